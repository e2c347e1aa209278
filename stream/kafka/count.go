package kafka

import (
	"context"
	"time"
)

// CountEvents returns how many offsets of the events topic lie at or after since.
func (f *Fleet) CountEvents(ctx context.Context, since time.Time) (count int64, err error) {
	starts, err := f.client.Offsets(ctx, f.config.Events, max(since.UnixMilli(), 0))
	if err != nil {
		return 0, err
	}
	ends, err := f.client.Offsets(ctx, f.config.Events, Latest)
	if err != nil {
		return 0, err
	}
	for partition := range min(len(starts), len(ends)) {
		count += ends[partition] - starts[partition]
	}
	return count, nil
}
