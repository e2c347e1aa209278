package kafka

import (
	"sluice/event"
	"sluice/gate"
)

// A produceBuffer holds the records that a partitionProcessor has not produced yet.
type produceBuffer struct {
	facts, events, decisions []Record

	bytes             []byte // their keys and values
	headers           []Header
	unscannedSessions map[string]bool // the sessions with an unscanned event in events
	session           []byte          // scratch space for hashing a session ID
}

// commitAppend sets b.bytes to grown, the result of appending to it, and returns
// the appended bytes.
func (b *produceBuffer) commitAppend(grown []byte) []byte {
	added := grown[len(b.bytes):]
	b.bytes = grown
	return added
}

func (b *produceBuffer) addFact(partition int32, fact gate.Fact) {
	key := b.commitAppend(fact.AppendKey(b.bytes))
	b.facts = append(b.facts, Record{Partition: partition, Key: key, Value: b.commitAppend(fact.AppendValue(b.bytes))})
}

// addDecision buffers decision for partition. If isRequest is set, the record
// has reply, truncated to event.MaxNameLength, as its reply header.
func (b *produceBuffer) addDecision(partition int32, decision *event.Decision, reply []byte, isRequest bool) {
	record := Record{Partition: partition, Value: b.commitAppend(decision.AppendJSON(b.bytes))}
	if decision.Session != "" {
		record.Key = b.commitAppend(append(b.bytes, decision.Session...))
	}
	if isRequest {
		b.headers = append(b.headers, Header{replyHeader, reply[:min(len(reply), event.MaxNameLength)]})
		record.Headers = b.headers[len(b.headers)-1:]
	}
	b.decisions = append(b.decisions, record)
}

// addUnscanned buffers an event that restricts session on partition, once per flush.
func (b *produceBuffer) addUnscanned(partition int32, session string) {
	if b.unscannedSessions[session] {
		return
	}
	if b.unscannedSessions == nil {
		b.unscannedSessions = map[string]bool{}
	}
	b.unscannedSessions[session] = true
	b.events = append(b.events, newUnscannedRecord(partition, session))
}

func (b *produceBuffer) reset() {
	clear(b.headers) // these point into a fetch
	clear(b.events)
	b.facts = b.facts[:0]
	b.events = b.events[:0]
	b.decisions = b.decisions[:0]
	b.bytes = b.bytes[:0]
	b.headers = b.headers[:0]
	b.unscannedSessions = nil
}
