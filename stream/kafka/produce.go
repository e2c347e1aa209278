package kafka

import (
	"context"
	"errors"
	"fmt"

	"sluice/event"
)

// maxProduceBytes keeps a request below Kafka's default max.message.bytes of 1 MiB,
// unless a single record is larger.
const maxProduceBytes = 512 << 10

// getMessageLimit returns the max.message.bytes of topic, or 0 if it is unknown.
func (f *Fleet) getMessageLimit(topic string) int {
	value, _ := f.messageLimits.Load(topic)
	limit, _ := value.(int)
	return limit
}

// produceRecords writes records to topic in order, and retries until ctx ends.
func (f *Fleet) produceRecords(ctx context.Context, topic string, records []Record, onError func(error)) error {
	_, err := f.produceUntilError(ctx, topic, records, onError)
	return err
}

// produceUntilError is produceRecords, and also returns the number of records written.
// After ErrRecordTooLarge, the next record is one that the topic refuses by itself.
func (f *Fleet) produceUntilError(ctx context.Context, topic string, records []Record, onError func(error)) (written int, err error) {
	limit, requestBytes := f.getMessageLimit(topic), maxProduceBytes
	if limit > 0 {
		requestBytes = min(requestBytes, limit/2)
	}
	// A Client may combine concurrent writes, so a record within the limit can be refused with another.
	const maxRefusals = 3
	for refusals := 0; written < len(records); {
		request := sliceRequest(records[written:], requestBytes)
		err := retryWithBackoff(ctx, onError, func() error { return f.client.Produce(ctx, topic, request) })
		switch isTooLarge := errors.Is(err, ErrRecordTooLarge); {
		case err == nil:
			written, refusals = written+len(request), 0
		case isTooLarge && len(request) > 1:
			requestBytes /= 2
		case isTooLarge && request[0].estimateSize() <= limit && refusals < maxRefusals:
			refusals++
		default:
			return written, fmt.Errorf("write to %s: %w", topic, err)
		}
	}
	return written, nil
}

// sliceRequest returns the first record, and as many more as fit in maxBytes with it.
func sliceRequest(records []Record, maxBytes int) []Record {
	size := records[0].estimateSize()
	for n := 1; n < len(records); n++ {
		size += records[n].estimateSize()
		if size > maxBytes {
			return records[:n]
		}
	}
	return records
}

// produceEvents writes records to the events topic. A record that is too large for the
// topic is replaced in records by a stub that restricts its session. It returns the
// number of records written.
func (f *Fleet) produceEvents(ctx context.Context, records []Record, onError func(error)) (written int, err error) {
	for stubIndex := -1; ; stubIndex = written {
		n, err := f.produceUntilError(ctx, f.config.Events, records[written:], onError)
		written += n
		if !errors.Is(err, ErrRecordTooLarge) || written == stubIndex {
			return written, err
		}
		records[written] = records[written].buildStub(&event.DecodeError{
			Reason: event.ReasonTooLarge,
			Detail: fmt.Sprintf("the event has %d bytes, which exceeds max.message.bytes of topic %s", len(records[written].Value), f.config.Events),
		})
	}
}

// estimateSize returns an upper bound on the record's encoded size in a batch.
func (r *Record) estimateSize() int {
	size := 32 + len(r.Key) + len(r.Value)
	for _, header := range r.Headers {
		size += 10 + len(header.Key) + len(header.Value)
	}
	return size
}
