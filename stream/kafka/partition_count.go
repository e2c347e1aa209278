package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// maxCountAge is the age up to which a partition count is used to route events.
	// It bounds the rate of metadata requests.
	maxCountAge = 20 * time.Millisecond
	// countPollInterval is how often an idle reader checks for new partitions.
	countPollInterval = 500 * time.Millisecond
	// countTimeout abandons a request to an unresponsive broker, so that a retry can use another.
	countTimeout = 3 * time.Second
)

// errPartitionsAdded is the cause of the contexts that cancelOnGrowth cancels.
var errPartitionsAdded = errors.New("partitions were added to the topic")

// A partitionCountCache shares the requests for one topic's partition count among
// concurrent callers. The count never decreases, although brokers may briefly disagree.
type partitionCountCache struct {
	*Fleet
	topic string

	lock        *semaphore.Weighted // guards the fields below
	count       int32
	requestTime time.Time
}

// newPartitionCountCache returns a cache for topic, which has at least count partitions.
func (f *Fleet) newPartitionCountCache(topic string, count int32) *partitionCountCache {
	return &partitionCountCache{Fleet: f, topic: topic, count: count, lock: semaphore.NewWeighted(1)}
}

// getCount returns the count from a request that started at most maxAge before
// the call. It retries until ctx ends.
func (c *partitionCountCache) getCount(ctx context.Context, maxAge time.Duration, onError func(error)) (count int32, err error) {
	oldest := time.Now().Add(-maxAge)
	err = retryWithBackoff(ctx, onError, func() error {
		if err := c.lock.Acquire(ctx, 1); err != nil {
			return err
		}
		defer c.lock.Release(1)
		if c.requestTime.Before(oldest) {
			requestTime := time.Now()
			timeoutCtx, cancel := context.WithTimeout(ctx, countTimeout)
			defer cancel()
			current, err := c.countPartitions(timeoutCtx, c.topic)
			if err != nil {
				return fmt.Errorf("count the partitions of %s: %w", c.topic, err)
			}
			c.count, c.requestTime = max(c.count, current), requestTime
		}
		count = c.count
		return nil
	})
	return count, err
}

// cancelOnGrowth returns a context that ends with the cause errPartitionsAdded once the
// topic has more than count partitions. The caller must call stop.
func (c *partitionCountCache) cancelOnGrowth(ctx context.Context, count int32) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	var poller sync.WaitGroup
	poller.Go(func() {
		for sleepContext(ctx, countPollInterval) {
			if current, err := c.getCount(ctx, countPollInterval, nil); err == nil && current > count {
				cancel(errPartitionsAdded)
			}
		}
	})
	return ctx, func() { cancel(nil); poller.Wait() }
}

// countPartitions requests the partition count of topic.
func (f *Fleet) countPartitions(ctx context.Context, topic string) (int32, error) {
	if counter, ok := f.client.(PartitionCounter); ok {
		return counter.CountPartitions(ctx, topic)
	}
	description, err := f.client.Describe(ctx, topic)
	return description.Partitions, err
}

// growTopic adds partitions to topic until it has at least count.
func (f *Fleet) growTopic(ctx context.Context, topic string, count int32) error {
	current, err := f.countPartitions(ctx, topic)
	if err != nil || current >= count {
		return err
	}
	err = fmt.Errorf("%w: the client is not a kafka.PartitionAdder", ErrRefused)
	if adder, ok := f.client.(PartitionAdder); ok {
		err = adder.AddPartitions(ctx, topic, count)
	}
	if err != nil {
		return fmt.Errorf("topic %s has %d partitions and needs %d: %w; run kafka-topics.sh --alter --topic %[1]s --partitions %[3]d",
			topic, current, count, err)
	}
	return nil
}
