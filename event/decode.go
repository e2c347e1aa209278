package event

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
)

// A field is a top-level key of an event. The fields up to fieldTime hold a
// name: a short string or number. The others hold a payload or other JSON.
type field uint8

const (
	fieldUnknown field = iota
	fieldID
	fieldSession
	fieldKind
	fieldTool
	fieldTurn
	fieldAgent
	fieldOrigin
	fieldSkill
	fieldHost
	fieldWorkspace
	fieldTraceID
	fieldSpanID
	fieldTime
	fieldText
	fieldArgs
	fieldLinks
	fieldSignals
	fieldAfter
	fieldReadOnly
	fieldGene
	fieldGenome
)

var fieldNames = [...]string{
	fieldID: "id", fieldSession: "session", fieldKind: "kind", fieldTool: "tool", fieldAgent: "agent",
	fieldOrigin: "origin", fieldSkill: "skill", fieldHost: "host", fieldWorkspace: "workspace", fieldTime: "time",
	fieldTurn: "turn", fieldAfter: "after", fieldTraceID: "trace_id", fieldSpanID: "span_id", fieldSignals: "signals",
	fieldReadOnly: "read_only",
	fieldText:     "text", fieldArgs: "args", fieldLinks: "links", fieldGene: "gene", fieldGenome: "genome",
}

// payloadFields maps each kind to the field that it requires, or to
// fieldUnknown if it has no payload.
var payloadFields = [len(kindNames)]field{
	UserMessage: fieldText, ToolResult: fieldText, AssistantMessage: fieldText,
	ToolCall: fieldArgs, GeneWrite: fieldGene, GenomeLoad: fieldGenome,
}

// ErrTooLarge is the error for an event that exceeds [MaxSize].
var ErrTooLarge = &DecodeError{ReasonTooLarge, fmt.Sprintf("the event is larger than %d MiB", MaxSize>>20)}

// maxIdleBufferBytes is the capacity above which a Decoder frees its buffers
// when it is given a much smaller record.
const maxIdleBufferBytes = 1 << 20

// A Decoder turns records into events, reusing its buffers. The zero Decoder is
// ready to use. It is not safe for concurrent use.
type Decoder struct {
	parser
	eventMembers
	names       []byte   // all names concatenated, so that they need one allocation
	unknownKeys []uint64 // hashes of the unknown keys, to detect duplicates
	aliasKey    []byte   // the key of aliasValue
	args        []byte   // arguments that were encoded in a JSON string
}

// eventMembers holds the top-level members parsed so far.
type eventMembers struct {
	seen       uint32 // a bit for each field that is present
	numeric    uint32 // a bit for each name that is a JSON number
	kind       Kind
	spans      [fieldTime + 1]struct{ start, end uint16 } // each name's range in Decoder.names
	values     [fieldGenome - fieldText][]byte            // the JSON of the fields after fieldText
	rawValue   []byte                                     // the payload of a record in raw form
	aliasValue []byte                                     // the JSON of a member that seems to be a misnamed "session"
}

// hasName reports whether the name field f has a non-empty value.
func (m *eventMembers) hasName(f field) bool { return m.spans[f].start != m.spans[f].end }

// getRawJSONSlot returns the slot for the JSON of f, which must be a field after
// fieldText.
func (m *eventMembers) getRawJSONSlot(f field) *[]byte { return &m.values[f-fieldText-1] }

// Decode decodes r into e. The byte slices of e refer to r and to the Decoder's
// buffers, so they are valid until the next call or until r changes.
//
// After an error, e still holds the id, session, kind, tool and agent, as far
// as they can be recovered.
func (d *Decoder) Decode(r *Record, e *Event) *DecodeError {
	err := r.DecodeError
	if err == nil && len(r.Value) > MaxSize {
		err = ErrTooLarge
	}
	if cap(d.text) > maxIdleBufferBytes && len(r.Value) < cap(d.text)/8 {
		*d = Decoder{} // frees the buffers that a large event left
	}
	if r.Headers.Kind != nil {
		d.startEvent(nil)
		d.err = err
		d.decodeRaw(r)
		d.finishEvent(r.Key, e)
		return d.err
	}
	var aliasValue []byte
	if err == nil {
		d.startEvent(bytes.TrimPrefix(r.Value, byteOrderMark))
		d.decodeObject()
		d.finishEvent(r.Key, e)
		if d.err == nil {
			return nil
		}
		err, aliasValue = d.err, d.aliasValue
	}
	d.recoverNames(r, err, aliasValue, e)
	return err
}

// recoverNames sets the identifying fields of e from a record that failed to
// decode with err. It parses each member separately, so that a syntax error in
// one does not lose the others. aliasValue is that of the failed attempt, or nil.
func (d *Decoder) recoverNames(r *Record, err *DecodeError, aliasValue []byte, e *Event) {
	var framer JSONFramer
	framer.ScanChunk(r.Value)
	d.startEvent(nil)
	for _, member := range framer.collectMembers() {
		d.reset(member)
		d.decodeMember()
	}
	d.aliasValue = aliasValue
	d.err = err
	d.finishEvent(r.Key, e)
}

// startEvent discards the previous event's members, and starts to parse src.
func (d *Decoder) startEvent(src []byte) {
	d.reset(src)
	d.eventMembers = eventMembers{}
	d.names = d.names[:0]
	d.unknownKeys = d.unknownKeys[:0]
}

// decodeRaw reads a record in raw form: the names from its headers, and the
// payload from its value.
func (d *Decoder) decodeRaw(r *Record) {
	d.setName(fieldKind, r.Headers.Kind)
	d.setName(fieldID, r.Headers.ID)
	d.setName(fieldTool, r.Headers.Tool)
	d.setName(fieldAgent, r.Headers.Agent)
	if r.Headers.Origin != nil {
		d.setName(fieldOrigin, r.Headers.Origin)
	}
	if d.kind != ToolResult && d.err == nil {
		d.rejectEventInRawForm(r.Value)
	}
	payload := payloadFields[d.kind]
	d.seen |= 1 << payload
	if payload != fieldUnknown {
		d.rawValue = r.Value
	}
	if payload > fieldText {
		*d.getRawJSONSlot(payload) = r.Value
	}
}

// decodeObject parses the event's top-level object, and rejects duplicate keys.
func (d *Decoder) decodeObject() {
	if d.peekByte() != '{' {
		d.setError(ReasonMalformed, "an event must be a JSON object")
	}
	for more := d.enterContainer('{', '}'); more; more = d.nextElement('}') {
		d.decodeMember()
	}
	d.expectEnd()
	if keyCount := len(d.unknownKeys); keyCount > 1 {
		slices.Sort(d.unknownKeys)
		distinctKeys := slices.Compact(d.unknownKeys)
		if len(distinctKeys) < keyCount {
			d.setError(ReasonMalformed, "a top-level key is repeated")
		}
	}
}

var keySeed = maphash.MakeSeed()

// decodeMember parses one top-level key and its value.
func (d *Decoder) decodeMember() {
	key := d.parseKey()
	f := field(fieldIndex.lookup(key))
	switch {
	case f == fieldUnknown:
		d.unknownKeys = append(d.unknownKeys, maphash.Bytes(keySeed, key))
		d.skipUnknownMember(key)
	case d.seen&(1<<f) != 0:
		d.setError(ReasonMalformed, "the key %q is repeated", fieldNames[f])
	case f == fieldText:
		d.parseValue(1)
	case f > fieldText:
		*d.getRawJSONSlot(f) = d.skipValue()
	case d.peekByte() == '"':
		d.setName(f, d.parseName())
	case startsNumber(d.peekByte()):
		d.setName(f, d.parseNumber())
		d.numeric |= 1 << f
	case f == fieldHost || f == fieldSkill || f == fieldTraceID || f == fieldSpanID || f == fieldTurn: // common keys, which a sender may use for its own data
		d.skipValue()
	case !d.acceptLiteral("null"):
		d.setError(ReasonMalformed, "%q must be a string", fieldNames[f])
	}
	d.seen |= 1 << f
}

// setName stores the value of the name field f. An empty name counts as absent,
// except for an origin, where absence would mean the user.
func (d *Decoder) setName(f field, name []byte) {
	limit := MaxNameLength
	if f == fieldWorkspace {
		limit = maxWorkspaceLength
	} else if f == fieldOrigin && len(name) == 0 {
		name = []byte(OriginUnknown)
	}
	switch {
	case len(name) == 0:
	case len(name) > limit:
		d.setError(ReasonTooLarge, "%q is longer than %d bytes", fieldNames[f], limit)
	case f == fieldKind:
		d.kind = Kind(kindIndex.lookup(name))
	default:
		d.spans[f].start = uint16(len(d.names))
		d.names = append(d.names, name...)
		d.spans[f].end = uint16(len(d.names))
	}
}

// finishEvent fills e from the parsed members and validates it. recordKey is
// the session if the event names none.
func (d *Decoder) finishEvent(recordKey []byte, e *Event) {
	if !d.hasName(fieldSession) {
		d.setName(fieldSession, recordKey)
	}
	if d.aliasValue != nil && !d.hasName(fieldSession) {
		d.rejectSessionAlias()
	}
	names := string(d.names)
	getName := func(f field) string { return names[d.spans[f].start:d.spans[f].end] }
	getScalar := func(f field) ID { return ID{getName(f), d.numeric&(1<<f) != 0 && getName(f) != ""} }
	*e = Event{} // a literal with fields would be built in a temporary and copied
	e.Kind = d.kind
	e.ID = getScalar(fieldID)
	e.Session = getName(fieldSession)
	e.Agent = getName(fieldAgent)
	e.Skill = getName(fieldSkill)
	e.Workspace = getName(fieldWorkspace)
	e.Tool = getName(fieldTool)
	e.Host = strings.ToLower(getName(fieldHost))
	e.Origin = strings.ToLower(getName(fieldOrigin))
	e.TraceID = getName(fieldTraceID)
	e.SpanID = getName(fieldSpanID)
	if d.hasName(fieldTurn) {
		e.Turn = parseTurn(getName(fieldTurn))
	}
	var err error
	if timestamp := getScalar(fieldTime); timestamp.Value != "" && e.Kind != 0 {
		e.Time, err = parseTime(timestamp)
	}
	if err == nil {
		err = e.checkNames()
	}
	if err != nil {
		d.setError(ReasonMalformed, "%v", err)
	}
	if payload := payloadFields[e.Kind]; payload != fieldUnknown && d.seen&(1<<payload) == 0 {
		d.setError(ReasonMalformed, "a %s needs %q", e.Kind, fieldNames[payload])
	}
	if d.err == nil && d.seen&(1<<fieldSignals|1<<fieldAfter) != 0 {
		d.decodeAnnotations(e)
	}
	if d.err == nil {
		d.decodePayload(e)
	}
}

// decodeAnnotations decodes the members "signals" and "after". It uses a decoder
// of its own, since d's buffers hold the text.
func (d *Decoder) decodeAnnotations(e *Event) {
	var annotations Decoder
	if array := *d.getRawJSONSlot(fieldSignals); array != nil {
		e.Signals = annotations.decodeSignals(array)
	}
	if array := *d.getRawJSONSlot(fieldAfter); array != nil && e.Turn != "" && annotations.err == nil {
		e.After = annotations.decodeAfter(array)
	}
	d.err = annotations.err
}

// checkNames returns an error if e has no valid kind, or lacks a session, tool
// or id that it requires.
func (e *Event) checkNames() error {
	switch {
	case e.Kind < UserMessage || e.Kind > Release:
		return errInvalidKind
	case e.Session == "" && (e.Kind == ToolCall || e.Kind == Unscanned || e.Kind == Release):
		return fmt.Errorf(`a %s event needs "session"`, e.Kind)
	case e.Tool == "" && e.Kind == ToolCall:
		return fmt.Errorf(`a %s event needs "tool"`, e.Kind)
	case e.Turn != "" && e.ID.Value == "":
		return errors.New(`an event with "turn" needs "id"`)
	}
	return nil
}

var byteOrderMark = []byte("\uFEFF")
