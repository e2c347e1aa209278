package chat

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"strconv"

	lru "github.com/hashicorp/golang-lru/v2"

	"sluice/event"
)

// A Tracker remembers the items that were delivered to the gate, so that history
// is scanned once. The gate recognizes any that it forgets. It is safe for
// concurrent use.
type Tracker struct {
	Links *Links

	delivered    *lru.Cache[digest, struct{}] // by session and id
	toolNames    *lru.Cache[digest, string]   // by session and call id
	replyLines   *lru.Cache[digest, struct{}] // see recordReply
	firstResults *lru.Cache[string, digest]   // by derived session
}

// NewTracker returns a tracker that has seen nothing.
func NewTracker(links *Links) *Tracker {
	return &Tracker{links, newCache[digest, struct{}](), newCache[digest, string](), newCache[digest, struct{}](), newCache[string, digest]()}
}

// A Batch collects the events of conversations. It is not safe for concurrent use.
type Batch struct {
	*Tracker
	Records []event.Record
	// Err is set if a session could not be looked up. Records must then be discarded.
	Err error

	added          map[digest]struct{} // the keys that Commit adds to Tracker.delivered
	hasReadLinkLog bool
}

// NewBatch returns an empty batch.
func (t *Tracker) NewBatch() *Batch { return &Batch{Tracker: t, added: map[digest]struct{}{}} }

// Commit records that the gate has received b.Records, so that later batches omit them.
func (b *Batch) Commit() {
	for key := range b.added {
		b.delivered.Add(key, struct{}{})
	}
}

// AddEvent appends one event. If err is not nil, the event only identifies a
// session, and is decided as an error.
func (b *Batch) AddEvent(fields *event.Fields, err error) {
	const headerBytes = 384
	record := event.Record{Value: fields.AppendJSON(make([]byte, 0, headerBytes+len(fields.Text)+len(fields.Args)+len(fields.After)))}
	if err != nil && !errors.As(err, &record.DecodeError) {
		record.DecodeError = &event.DecodeError{Reason: event.ReasonMalformed, Detail: err.Error()}
	}
	b.Records = append(b.Records, record)
}

// Add appends an event for each item of c that has not been delivered, and sets
// c.Common.Session if it is empty. It reports whether that session is provisional:
// derived for a conversation that has no call yet.
func (b *Batch) Add(c *Conversation) (isProvisional bool) {
	if c.Err != nil {
		b.AddEvent(&c.Common, c.Err)
		return false
	}
	c.pairCalls()
	if c.Common.Session == "" && c.IsHistory {
		c.Common.Session, isProvisional = b.deriveSession(c)
	}
	e := emitter{Batch: b, Conversation: c, cacheScope: c.Common.Session, occurrences: map[digest]int{}}
	if isProvisional && c.IsolatedSession != "" {
		c.Common.Session, e.isIsolated = c.IsolatedSession, true
	}
	e.emitItems()
	return isProvisional
}

// maxListedContextIDs bounds the ids of context items in all events of one conversation.
const maxListedContextIDs = 1 << 18

// An emitter converts the items of one conversation, in order.
type emitter struct {
	*Batch
	*Conversation
	cacheScope  string
	isIsolated  bool // the session is new, and needs the current turn even if that was delivered
	occurrences map[digest]int
	lastCallID  string
	// lastMessageID has the id of the user's message that precedes the next item, if any.
	lastMessageID []digest
}

// emitItems puts the context after the user's last message, which must not clear
// a restriction that the context of the same request causes.
func (e *emitter) emitItems() {
	lastUserIndex := e.FindLastUserMessage()
	responseIndex := len(e.Items) - e.responseCount
	contextIDs := make([]digest, len(e.context))
	for i := range e.context {
		contextIDs[i] = e.context[i].hashIdentity()
	}
	// Each user message lists these, so their number is bounded to keep the output linear.
	listedContextIDs := contextIDs[:min(len(contextIDs), maxListedContextIDs/max(len(e.Items), 1))]
	var predecessorIDs []digest // since the user's previous message
	for i := 0; i <= len(e.Items); i++ {
		if i == lastUserIndex+1 {
			for j := range e.context {
				e.emitItem(&e.context[j], contextIDs[j], event.TurnHistory, e.isIsolated)
			}
		}
		if i == len(e.Items) {
			break
		}
		it := &e.Items[i]
		id, turn := e.assignID(it), event.TurnHistory
		isLive := e.IsEnforced && i >= responseIndex
		if isLive || i == lastUserIndex && e.hasOnlyUserMessages(i, responseIndex) {
			turn = event.TurnLatest
		}
		isForced := isLive || e.isIsolated && i >= lastUserIndex
		if !it.isFromUser() {
			e.emitNonUserItem(it, id, turn, isForced)
			predecessorIDs = append(predecessorIDs, id)
			continue
		}
		e.lastMessageID = append(e.lastMessageID[:0], id)
		if len(predecessorIDs) == 0 { // any of the leading messages may be a summary
			if turn == event.TurnLatest && e.isSummary(it) {
				turn = event.TurnHistory
			}
			e.emitItem(it, id, turn, isForced)
			continue
		}
		e.emitItem(it, id, turn, isForced, listedContextIDs, predecessorIDs)
		predecessorIDs = append(predecessorIDs[:0], id)
	}
}

// emitNonUserItem is emitItem for an item that the user did not type. A result lists
// the message of its turn, by which the gate tells it from an equal one of an earlier turn.
func (e *emitter) emitNonUserItem(it *Item, id digest, turn event.Turn, isForced bool) {
	if it.Kind == event.ToolResult {
		e.emitItem(it, id, turn, isForced, e.lastMessageID)
	} else {
		e.emitItem(it, id, turn, isForced)
	}
}

// hasOnlyUserMessages reports whether e.Items[start:end] are all user messages.
func (e *emitter) hasOnlyUserMessages(start, end int) bool {
	for i := start; i < end; i++ {
		if e.Items[i].Kind != event.UserMessage {
			return false
		}
	}
	return true
}

// assignID returns the id of the next item. That of the first of equal items
// depends on nothing else in the list, so it survives trimming. A later one
// includes the preceding call, so that a second "continue" is a new message.
func (e *emitter) assignID(it *Item) digest {
	id := it.hashIdentity()
	if it.Kind != event.ToolCall && e.PredecessorID != "" {
		id = id.combine(e.PredecessorID)
	}
	if e.occurrences[id] > 0 {
		id = id.combine(e.lastCallID)
	}
	e.occurrences[id]++
	if count := e.occurrences[id]; count > 1 {
		id = id.combine(strconv.Itoa(count))
	}
	e.lastCallID = cmp.Or(it.CallID, e.lastCallID)
	return id
}

// emitItem appends the event of an item, unless it was delivered and isForced is
// false. afterIDs are the item's predecessors.
func (e *emitter) emitItem(it *Item, id digest, turn event.Turn, isForced bool, afterIDs ...[]digest) {
	if e.IsHistory {
		key := id.combine(e.cacheScope)
		if it.Kind == event.ToolResult && len(afterIDs) > 0 && len(afterIDs[0]) > 0 { // it is new in each turn
			key = id.combine(e.cacheScope, string(afterIDs[0][0][:]))
		}
		_, isDelivered := e.delivered.Get(key)
		if _, isAdded := e.added[key]; (isAdded || isDelivered) && !isForced {
			return
		}
		e.added[key] = struct{}{}
	}
	e.resolveToolName(it)
	e.recordReply(it)
	fields := it.ApplyTo(e.Common)
	if e.IsHistory {
		fields.ID, fields.Turn, fields.After = appendID(nil, id), turn, encodeIDs(afterIDs)
	} else if it.CallID != "" {
		fields.ID = event.JSONString(it.CallID)
	}
	e.AddEvent(&fields, nil)
}

// resolveToolName records the tool of a call, or sets that of a result whose call
// was in an earlier record.
func (e *emitter) resolveToolName(it *Item) {
	if it.CallID == "" {
		return
	}
	key := digest{}.combine(e.Common.Session, it.CallID)
	if it.Kind == event.ToolCall && len(it.Tool) <= event.MaxNameLength {
		e.toolNames.Add(key, it.Tool)
	} else if tool, ok := e.toolNames.Get(key); ok && it.Tool == "" {
		it.Tool = tool
	}
}

func appendID(dst []byte, id digest) []byte {
	return append(append(append(dst, '"'), id.String()...), '"')
}

// encodeIDs returns the last [event.MaxAfterIDs] ids of lists as a JSON array, or
// nil if there are none.
func encodeIDs(lists [][]digest) jsontext.Value {
	var ids []digest
	for _, list := range lists {
		ids = append(ids, list[max(len(list)-event.MaxAfterIDs, 0):]...)
	}
	if len(ids) == 0 {
		return nil
	}
	array := []byte{'['}
	for _, id := range ids[max(len(ids)-event.MaxAfterIDs, 0):] {
		array = append(appendID(array, id), ',')
	}
	array[len(array)-1] = ']'
	return array
}
