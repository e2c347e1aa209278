package franzgo

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/stream/kafka"
	"sluice/stream/kafka/internal/admin"
)

// A groupMember only maintains the group membership: Readers do the fetching. It uses
// cooperative rebalancing, so a partition that does not move is not interrupted.
type groupMember struct {
	group   kafka.Group
	process func(context.Context, kafka.Claim)
	// workers is accessed only by kgo's callbacks, which run one at a time.
	workers map[int32]partitionWorker
}

// A partitionWorker is the goroutine that processes one assigned partition.
type partitionWorker struct {
	stop context.CancelFunc
	done chan struct{}
}

func (c *client) Join(ctx context.Context, group kafka.Group, process func(context.Context, kafka.Claim)) error {
	m := &groupMember{group: group, process: process, workers: map[int32]partitionWorker{}}
	consumer, err := c.newKgoClient(
		kgo.ConsumerGroup(group.Name),
		kgo.SessionTimeout(group.Timeout),
		kgo.HeartbeatInterval(min(group.Timeout/6, time.Second)),
		kgo.MetadataMaxAge(time.Second), // the leader rebalances when it sees new partitions
		kgo.DisableAutoCommit(),
		kgo.OnPartitionsAssigned(m.handleAssigned),
		kgo.OnPartitionsRevoked(m.handleRevoked),
		kgo.OnPartitionsLost(m.handleLost),
	)
	if err != nil {
		return err
	}
	consumer.PauseFetchTopics(group.Topic)
	consumer.AddConsumeTopics(group.Topic)

	for ctx.Err() == nil {
		if err := consumer.PollFetches(ctx).Err(); err != nil && ctx.Err() == nil {
			group.Trouble(err)
		}
	}
	consumer.Close() // revokes every partition, and then leaves
	return nil
}

// handleAssigned starts a worker for each newly assigned partition.
func (m *groupMember) handleAssigned(_ context.Context, consumer *kgo.Client, assigned map[string][]int32) {
	for _, partition := range assigned[m.group.Topic] {
		ctx, stop := context.WithCancel(context.Background())
		done := make(chan struct{})
		m.workers[partition] = partitionWorker{stop, done}
		commit := func(ctx context.Context, next int64) error {
			id, generation := consumer.GroupMetadata()
			return admin.CommitOffset(ctx, consumer, m.group, admin.Member{ID: id, Generation: generation}, partition, next)
		}
		go func() {
			defer close(done)
			m.process(ctx, kafka.Claim{Partition: partition, Commit: commit})
		}()
	}
	m.group.Joined(true)
}

// handleRevoked cancels the workers of the revoked partitions and waits for them.
func (m *groupMember) handleRevoked(_ context.Context, _ *kgo.Client, revoked map[string][]int32) {
	var stopping []partitionWorker
	for _, partition := range revoked[m.group.Topic] {
		if worker, ok := m.workers[partition]; ok {
			delete(m.workers, partition)
			worker.stop()
			stopping = append(stopping, worker)
		}
	}
	for _, worker := range stopping {
		<-worker.done
	}
}

// handleLost reports the loss of the membership and stops the workers.
func (m *groupMember) handleLost(ctx context.Context, consumer *kgo.Client, revoked map[string][]int32) {
	m.group.Joined(false)
	m.handleRevoked(ctx, consumer, revoked)
}
