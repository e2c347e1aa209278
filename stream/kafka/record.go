package kafka

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strings"

	"sluice/event"
)

const (
	// replyHeader requests a decision even for a plain allow. The decision has
	// the same header, truncated to event.MaxNameLength bytes.
	replyHeader = "reply"
	// errorHeader marks an event that its sender could not decode or send in
	// full. Its value is a reason, a space, and the detail.
	errorHeader = "sluice-fault"
	// gapHeader, on a record with errorHeader, says that events of unknown sessions
	// were lost before they reached the topic. It restricts the whole partition.
	gapHeader = "sluice-gap"
)

// allowedErrorReasons are the reasons accepted in errorHeader. Any other becomes
// "malformed", since reasons are metric labels and must have bounded cardinality.
var allowedErrorReasons = []event.Reason{event.ReasonTooLarge, "unavailable"}

// findHeader returns the value of the last header that matches name, ignoring case.
func (r *Record) findHeader(name string) (value []byte, found bool) {
	for _, header := range slices.Backward(r.Headers) {
		if len(header.Key) == len(name) && strings.EqualFold(header.Key, name) {
			return header.Value, true
		}
	}
	return nil, false
}

// Event returns the event that r carries, without copying its bytes.
func (r *Record) Event() (e event.Record) {
	r.fillEvent(&e)
	return e
}

// fillEvent is Event with a caller-supplied destination, which must be zero.
func (r *Record) fillEvent(e *event.Record) {
	e.Key, e.Value, e.Offset = r.Key, r.Value, r.Offset
	for _, header := range r.Headers {
		if header.Key != errorHeader {
			e.Headers.Set(header.Key, header.Value)
			continue
		}
		reason, detail, _ := bytes.Cut(header.Value, []byte(" "))
		e.DecodeError = &event.DecodeError{Reason: event.ReasonMalformed, Detail: string(detail[:min(len(detail), event.MaxNameLength)])}
		if i := slices.Index(allowedErrorReasons, event.Reason(reason)); i >= 0 {
			e.DecodeError.Reason = allowedErrorReasons[i]
		}
	}
}

// decodeNames returns the event of r with its session and kind, as far as they can be read.
func (r *Record) decodeNames() (e event.Event) {
	record := r.Event()
	_ = new(event.Decoder).Decode(&record, &e) // the names are set after an error too
	return e
}

func (r *Record) isGap() bool {
	_, found := r.findHeader(gapHeader)
	return found
}

// buildStub returns r with cause in errorHeader, and with a value that only identifies
// the event. Its decision is an error that restricts the session.
func (r *Record) buildStub(cause *event.DecodeError) Record {
	stub := Record{Partition: r.Partition, Key: r.Key, Value: []byte{}}
	if _, isRaw := r.findHeader("kind"); !isRaw {
		var framer event.JSONFramer
		framer.ScanChunk(r.Value)
		stub.Value = framer.BuildStub()
	}
	for _, header := range r.Headers {
		// One byte past the limit keeps an oversized name invalid.
		stub.Headers = append(stub.Headers, Header{header.Key, header.Value[:min(len(header.Value), event.MaxNameLength+1)]})
	}
	stub.Headers = append(stub.Headers, newErrorHeader(cause))
	return stub
}

func newErrorHeader(cause *event.DecodeError) Header {
	return Header{errorHeader, []byte(string(cause.Reason) + " " + cause.Detail)}
}

// newEventRecord returns a record, keyed by session, that shares e's bytes. An oversized
// event is replaced by a stub that gets the same decision, so its session is still restricted.
func newEventRecord(session []byte, e *event.Record) Record {
	r := Record{Value: e.Value}
	if len(session) > 0 {
		r.Key = session
	}
	for _, header := range [...]Header{
		{"kind", e.Headers.Kind}, {"id", e.Headers.ID}, {"tool", e.Headers.Tool}, {"agent", e.Headers.Agent}, {"origin", e.Headers.Origin},
	} {
		if header.Value != nil {
			r.Headers = append(r.Headers, header)
		}
	}
	if len(e.Value) > event.MaxSize {
		return r.buildStub(event.ErrTooLarge)
	}
	if e.DecodeError != nil {
		r.Headers = append(r.Headers, newErrorHeader(e.DecodeError))
	}
	return r
}

// newUnscannedRecord returns an unscanned event, which restricts session.
func newUnscannedRecord(partition int32, session string) Record {
	return Record{
		Partition: partition, Key: []byte(session), Value: []byte{},
		Headers: []Header{{"kind", []byte(event.Unscanned.String())}},
	}
}

// unmarshalDecision decodes a record of the decisions topic. It accepts invalid
// UTF-8 and duplicate names, since a decision repeats values from its event.
func unmarshalDecision(value []byte, decision *event.Decision) error {
	return json.Unmarshal(value, decision, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}
