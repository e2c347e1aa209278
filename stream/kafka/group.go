package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// joinGroup calls process for each assigned partition, until ctx ends or a call fails.
func (f *Fleet) joinGroup(ctx context.Context, group Group, process func(context.Context, Claim) error) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	var (
		once    sync.Once
		failure error
	)
	err := f.client.Join(ctx, group, func(ctx context.Context, claim Claim) {
		// An error after revocation is ignored: if it persists, the next assignee gets it.
		if err := process(ctx, claim); err != nil && ctx.Err() == nil {
			once.Do(func() { failure = fmt.Errorf("partition %d of %s: %w", claim.Partition, group.Topic, err) })
			leave()
		}
	})
	return errors.Join(failure, err)
}

// fetchResumeOffset returns the group's committed offset in partition, or start if it has none.
func (f *Fleet) fetchResumeOffset(ctx context.Context, group, topic string, partition int32, start int64, onError func(error)) (int64, error) {
	var committed map[int32]int64
	err := retryWithBackoff(ctx, onError, func() (err error) {
		committed, err = f.client.Committed(ctx, group, topic)
		return err
	})
	if next, ok := committed[partition]; ok {
		return next, err
	}
	return start, err
}
