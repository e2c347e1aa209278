package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"sluice/event"
)

// FetchRecord returns the record at offset in a partition of topic, or an error if
// there is none.
func (f *Fleet) FetchRecord(ctx context.Context, topic string, partition int32, offset int64) (record *Record, err error) {
	var ends []int64
	if err := f.runStartupStep(ctx, "open topic "+topic, func(ctx context.Context) error {
		ends, err = f.client.Offsets(ctx, topic, Latest)
		return err
	}); err != nil {
		return nil, err
	}
	errNotFound := fmt.Errorf("topic %s has no record at offset %d of partition %d: it has expired or never existed", topic, offset, partition)
	if partition < 0 || int(partition) >= len(ends) || offset < 0 || offset >= ends[partition] {
		return nil, errNotFound
	}
	reader, err := f.client.Read(topic, map[int32]int64{partition: offset})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	var batch Batch
	err = f.runStartupStep(ctx, "read topic "+topic, func(ctx context.Context) error { return reader.Fetch(ctx, &batch) })
	switch {
	case errors.Is(err, ErrOutOfRange):
		return nil, errNotFound
	case err != nil:
		return nil, err
	case batch.Unreadable != nil:
		return nil, batch.Unreadable
	case len(batch.Records) == 0 || batch.Records[0].Offset != offset:
		return nil, errNotFound
	}
	return &batch.Records[0], nil
}

// maxClockSkew is how far a producer's clock may be ahead of a scanner's.
const maxClockSkew = 5 * time.Minute

// FindDecision returns the stored decision for source, a record of the events topic.
// It returns nil if there is none, as for a plain allow.
func (f *Fleet) FindDecision(ctx context.Context, source *Record) (decision *event.Decision, err error) {
	t, err := f.openCursor(ctx, f.config.Decisions, Position{Timestamp: max(0, source.Time-maxClockSkew.Milliseconds()), StopAtEnd: true})
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(t.next, func(partition int32, _ int64) bool { return partition != source.Partition%int32(len(t.ends)) })
	err = t.visitBatches(ctx, func(batch *Batch) error {
		for _, record := range batch.Records {
			var d event.Decision
			if unmarshalDecision(record.Value, &d) != nil {
				continue
			}
			if d.Topic != f.config.Events || d.Partition != source.Partition || d.Offset < source.Offset {
				continue
			}
			if d.Offset == source.Offset {
				decision = &d
			}
			return errStopIteration
		}
		return nil
	})
	if errors.Is(err, errStopIteration) {
		err = nil
	}
	return decision, err
}
