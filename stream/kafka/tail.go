package kafka

import (
	"cmp"
	"context"
	"errors"

	"sluice/event"
)

// A Position selects the part of a topic to read.
type Position struct {
	// Timestamp is Earliest, Latest or a time in Unix milliseconds.
	Timestamp int64
	// Offsets overrides the timestamp for the partitions that it contains.
	Offsets map[int32]int64
	// StopAtEnd stops at the end offsets that the topic has when reading starts.
	StopAtEnd bool
}

// TailTopic calls visit for each batch of topic, without a consumer group, until ctx ends
// or visit fails. If an offset is out of range, it resumes at the log's start offset.
// Unless from.StopAtEnd is set, it also reads the partitions that are added meanwhile.
func (f *Fleet) TailTopic(ctx context.Context, topic string, from Position, visit func(*Batch) error) error {
	t, err := f.openCursor(ctx, topic, from)
	if err != nil {
		return err
	}
	return t.visitBatches(ctx, visit)
}

// FollowDecisions calls visit for each decision and its record. Delivery is at least
// once: a duplicate has the same Topic, Partition and Offset.
func (f *Fleet) FollowDecisions(ctx context.Context, from Position, visit func(*event.Decision, *Record) error) error {
	return f.TailTopic(ctx, f.config.Decisions, from, func(batch *Batch) error {
		if batch.Unreadable != nil {
			f.log.Warn("skipped an unreadable batch of decisions", "partition", batch.Partition, "next_offset", batch.Next, "error", batch.Unreadable)
		}
		for i := range batch.Records {
			record, decision := &batch.Records[i], new(event.Decision)
			if unmarshalDecision(record.Value, decision) != nil || decision.Action == "" {
				f.log.Warn("skipped a record that is not a decision", "partition", record.Partition, "offset", record.Offset)
			} else if err := visit(decision, record); err != nil {
				return err
			}
		}
		return nil
	})
}

// errStopIteration is returned by a visit function to stop reading early.
var errStopIteration = errors.New("read enough")

// A topicCursor tracks the offsets of a read that uses no consumer group.
type topicCursor struct {
	*Fleet
	topic string
	next  map[int32]int64 // of the partitions still to be read
	ends  []int64         // the offsets to stop at; nil to follow indefinitely
	// partitionCount is set if added partitions are read too.
	partitionCount *partitionCountCache
	// reportsGaps visits out-of-range offsets as an unreadable batch.
	reportsGaps bool
}

// openCursor resolves from to an offset for each partition of topic.
func (f *Fleet) openCursor(ctx context.Context, topic string, from Position) (*topicCursor, error) {
	t := &topicCursor{Fleet: f, topic: topic, next: map[int32]int64{}}
	err := f.runStartupStep(ctx, "open topic "+topic, func(ctx context.Context) error {
		starts, err := f.client.Offsets(ctx, topic, from.Timestamp)
		for partition, start := range starts {
			if offset, ok := from.Offsets[int32(partition)]; ok {
				start = offset
			}
			t.next[int32(partition)] = start
		}
		if err == nil && from.StopAtEnd {
			t.ends, err = f.client.Offsets(ctx, topic, Latest)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if !from.StopAtEnd {
		t.partitionCount = f.newPartitionCountCache(topic, int32(len(t.next)))
	}
	for partition, next := range t.next {
		t.setOffset(partition, next)
	}
	return t, nil
}

// setOffset moves partition to offset next, and removes it once it reaches its end offset.
func (t *topicCursor) setOffset(partition int32, next int64) {
	t.next[partition] = next
	if t.ends != nil && next >= t.ends[partition] {
		delete(t.next, partition)
	}
}

// visitBatches calls visit for each batch, and recovers from out-of-range offsets.
func (t *topicCursor) visitBatches(ctx context.Context, visit func(*Batch) error) error {
	for len(t.next) > 0 {
		err := t.readBatches(ctx, visit)
		if errors.Is(err, ErrOutOfRange) {
			err = t.resetInvalidOffsets(ctx, visit)
		} else if errors.Is(err, errPartitionsAdded) {
			err = t.addPartitions(ctx)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return err
		}
	}
	return nil
}

// readBatches calls visit for each batch from one Reader, until a non-retriable error or the end.
func (t *topicCursor) readBatches(ctx context.Context, visit func(*Batch) error) error {
	reader, err := t.client.Read(t.topic, t.next)
	if err != nil {
		return err
	}
	defer reader.Close()
	if t.partitionCount != nil {
		var stop func()
		ctx, stop = t.partitionCount.cancelOnGrowth(ctx, int32(len(t.next)))
		defer stop()
	}
	onError := t.newWarningLogger("cannot read " + t.topic)
	for batch := new(Batch); len(t.next) > 0; {
		if err := retryWithBackoff(ctx, onError, func() error { return reader.Fetch(ctx, batch) }); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		if _, isActive := t.next[batch.Partition]; isActive {
			if err := visit(batch); err != nil {
				return err
			}
			t.setOffset(batch.Partition, batch.Next)
		}
	}
	return nil
}

// addPartitions starts to read the topic's new partitions from their beginning.
func (t *topicCursor) addPartitions(ctx context.Context) error {
	count, err := t.partitionCount.getCount(ctx, countPollInterval, nil)
	for partition := range count {
		if _, ok := t.next[partition]; !ok {
			t.next[partition] = 0
		}
	}
	return err
}

// resetInvalidOffsets moves each partition whose offset is out of range to its start offset.
func (t *topicCursor) resetInvalidOffsets(ctx context.Context, visit func(*Batch) error) error {
	var starts, ends []int64
	if err := retryWithBackoff(ctx, t.newWarningLogger("cannot read "+t.topic), func() (err error) {
		if starts, err = t.client.Offsets(ctx, t.topic, Earliest); err == nil {
			ends, err = t.client.Offsets(ctx, t.topic, Latest)
		}
		return err
	}); err != nil {
		return err
	}
	for partition, next := range t.next {
		switch {
		case int(partition) >= min(len(starts), len(ends)):
			delete(t.next, partition)
		case next < starts[partition] || next > ends[partition]:
			t.log.Warn("offset is out of range; resuming at the start offset", "topic", t.topic, "partition", partition, "offset", next)
			if t.reportsGaps {
				if err := visit(&Batch{Partition: partition, Next: starts[partition], End: ends[partition], Unreadable: errExpired}); err != nil {
					return err
				}
			}
			t.setOffset(partition, starts[partition])
		}
	}
	return nil
}
