package kafkago

import (
	"context"
	"sync/atomic"
	"time"

	segment "github.com/segmentio/kafka-go"
)

const partitionPollInterval = time.Second

// A recordingBalancer is kafka-go's range balancer, and records how many partitions
// it assigned. Only the group's leader runs it.
type recordingBalancer struct {
	segment.RangeGroupBalancer
	assignedCount atomic.Pointer[int32] // nil unless this member computed the last assignment
}

// UserData is called for each JoinGroup request, before a leader is elected.
func (b *recordingBalancer) UserData() ([]byte, error) {
	b.assignedCount.Store(nil)
	return b.RangeGroupBalancer.UserData()
}

func (b *recordingBalancer) AssignGroups(members []segment.GroupMember, partitions []segment.Partition) segment.GroupMemberAssignments {
	b.assignedCount.Store(new(int32(len(partitions))))
	return b.RangeGroupBalancer.AssignGroups(members, partitions)
}

// waitForUnassignedPartitions returns when topic has more than assignedCount partitions,
// or when ctx ends. It replaces kafka-go's WatchPartitionChanges, which takes its first
// count after the rebalance and so never notices a partition added during it.
func (c *client) waitForUnassignedPartitions(ctx context.Context, topic string, assignedCount int32) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(partitionPollInterval):
		}
		if count, err := c.CountPartitions(ctx, topic); err == nil && count > assignedCount {
			return
		}
	}
}
