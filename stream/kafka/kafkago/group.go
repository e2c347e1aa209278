package kafkago

import (
	"context"
	"errors"
	"sync"
	"time"

	segment "github.com/segmentio/kafka-go"

	"sluice/stream/kafka"
	"sluice/stream/kafka/internal/admin"
)

// Join uses eager rebalancing, the only protocol that kafka-go supports: each
// membership change revokes every partition before any is assigned.
func (c *client) Join(ctx context.Context, group kafka.Group, process func(context.Context, kafka.Claim)) error {
	balancer := &recordingBalancer{}
	membership, err := segment.NewConsumerGroup(segment.ConsumerGroupConfig{
		ID: group.Name, Topics: []string{group.Topic}, Brokers: c.brokers, Dialer: c.dialer,
		SessionTimeout:    group.Timeout,
		HeartbeatInterval: min(group.Timeout/6, time.Second),
		JoinGroupBackoff:  250 * time.Millisecond,
		GroupBalancers:    []segment.GroupBalancer{balancer},
	})
	if err != nil {
		return err
	}
	var workers sync.WaitGroup
	for ctx.Err() == nil {
		generation, err := membership.Next(ctx)
		// kafka-go does not wait for goroutines started after their generation ended.
		if ctx.Err() == nil {
			workers.Wait()
		}
		switch {
		case err == nil:
			c.startWorkers(generation, group, process, &workers)
			if assignedCount := balancer.assignedCount.Load(); assignedCount != nil {
				// Returning ends the generation, and a leader that rejoins rebalances the group.
				generation.Start(func(ctx context.Context) { c.waitForUnassignedPartitions(ctx, group.Topic, *assignedCount) })
			}
			group.Joined(true)
		case ctx.Err() == nil && !errors.Is(err, segment.RebalanceInProgress):
			group.Joined(false)
			group.Trouble(err)
		}
	}
	defer workers.Wait()
	return membership.Close()
}

// startWorkers runs process for each partition assigned in generation.
func (c *client) startWorkers(
	generation *segment.Generation, group kafka.Group, process func(context.Context, kafka.Claim), workers *sync.WaitGroup,
) {
	member := admin.Member{ID: generation.MemberID, Generation: generation.ID}
	for _, assignment := range generation.Assignments[group.Topic] {
		claim := kafka.Claim{Partition: int32(assignment.ID)}
		claim.Commit = func(ctx context.Context, next int64) error {
			return admin.CommitOffset(ctx, c.Requestor, group, member, claim.Partition, next)
		}
		workers.Add(1)
		generation.Start(func(ctx context.Context) {
			defer workers.Done()
			process(ctx, claim)
			<-ctx.Done() // returning would end the generation
		})
	}
}
