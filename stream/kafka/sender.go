package kafka

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"sluice/event"
)

// sendTimeout is how long Send retries while the brokers are unavailable.
const sendTimeout = 2 * time.Minute

// A Sender writes events to their sessions' partitions. It is safe for
// concurrent use.
type Sender struct {
	*Fleet
	partitionCount *partitionCountCache
	roundRobin     atomic.Uint32 // distributes the events that have no session
}

// NewSender returns a Sender. It creates the events topic if that is missing.
func (f *Fleet) NewSender(ctx context.Context) (*Sender, error) {
	events, err := f.ensureEventsTopic(ctx)
	if err != nil {
		return nil, err
	}
	return &Sender{Fleet: f, partitionCount: f.newPartitionCountCache(events.Name, events.Partitions)}, nil
}

var decoders = sync.Pool{New: func() any { return new(event.Decoder) }}

// Send returns once the brokers have acknowledged all events. It sets the DecodeError of
// those that cannot be decoded or are too large for the topic, and sends them or a stub
// too, as their sessions must be restricted.
func (s *Sender) Send(ctx context.Context, events []event.Record) error {
	decoder := decoders.Get().(*event.Decoder)
	records := make([]Record, len(events))
	for i := range events {
		var e event.Event
		events[i].DecodeError = decoder.Decode(&events[i], &e)
		records[i] = newEventRecord([]byte(e.Session), &events[i])
	}
	decoders.Put(decoder)

	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	onError := s.newWarningLogger(sendWarning)
	count, err := s.partitionCount.getCount(ctx, maxCountAge, onError)
	if err != nil {
		return err
	}
	_, err = s.sendRecords(ctx, records, count, onError)
	for i := range records {
		if _, isStub := records[i].findHeader(errorHeader); isStub && events[i].DecodeError == nil {
			events[i].DecodeError = records[i].Event().DecodeError
		}
	}
	return err
}

const sendWarning = "sending events failed and will be retried"

// sendRecords writes each record to its key's partition among count, and returns the
// number written. Records with no key are distributed.
func (s *Sender) sendRecords(ctx context.Context, records []Record, count int32, onError func(error)) (written int, err error) {
	first := s.roundRobin.Add(1)
	for i := range records {
		records[i].Partition = s.selectPartition(records[i].Key, first+uint32(i*int(count)/len(records)), count)
	}
	return s.produceEvents(ctx, records, onError)
}

// selectPartition returns the partition of key among count, or fallback modulo count
// if key is empty.
func (s *Sender) selectPartition(key []byte, fallback uint32, count int32) int32 {
	if len(key) == 0 {
		return int32(fallback % uint32(count))
	}
	return s.config.Hash.Partition(key, count)
}

// sendGap restricts every session, since events of unknown ones were lost for cause.
func (s *Sender) sendGap(ctx context.Context, cause *event.DecodeError) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	onError := s.newWarningLogger(sendWarning)
	count, err := s.partitionCount.getCount(ctx, maxCountAge, onError)
	if err != nil {
		return err
	}
	records := make([]Record, count)
	for partition := range count {
		records[partition] = Record{Partition: partition, Value: []byte{}, Headers: []Header{newErrorHeader(cause), {gapHeader, []byte{}}}}
	}
	return s.produceRecords(ctx, s.config.Events, records, onError)
}
