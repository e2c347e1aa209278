package kafka

import (
	"context"
	"errors"
)

// readState calls visit for each batch in one partition of the state topic. It
// writes a barrier record and reads up to its offset, because a new leader's high
// watermark may lag behind writes that were acknowledged to earlier processors.
func (f *Fleet) readState(ctx context.Context, partition int32, onError func(error), visit func(*Batch)) error {
	barrier := []Record{{Partition: partition, Key: []byte(barrierKey), Value: []byte{layoutVersion}}}
	if err := f.produceRecords(ctx, f.config.State, barrier, onError); err != nil {
		return err
	}
	// A compacted log nearly always starts at offset 0, so try that first: listing
	// the offsets would also need a leader for every other partition.
	err := f.readStateRange(ctx, partition, 0, barrier[0].Offset, onError, visit)
	if !errors.Is(err, ErrOutOfRange) {
		return err
	}
	var starts []int64
	if err := retryWithBackoff(ctx, onError, func() (err error) {
		starts, err = f.client.Offsets(ctx, f.config.State, Earliest)
		return err
	}); err != nil {
		return err
	}
	return f.readStateRange(ctx, partition, starts[partition], barrier[0].Offset, onError, visit)
}

// readStateRange calls visit for the batches of partition from offset first
// through at least offset last.
func (f *Fleet) readStateRange(ctx context.Context, partition int32, first, last int64, onError func(error), visit func(*Batch)) error {
	reader, err := f.client.Read(f.config.State, map[int32]int64{partition: first})
	if err != nil {
		return err
	}
	defer reader.Close()

	for batch := (Batch{}); batch.Next <= last; {
		if err := retryWithBackoff(ctx, onError, func() error { return reader.Fetch(ctx, &batch) }); err != nil {
			return err
		}
		visit(&batch)
	}
	return nil
}
