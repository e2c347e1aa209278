package kafkatest

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"sluice/internal/fakebroker"
	"sluice/stream/kafka"
	"sluice/stream/kafka/internal/admin"
)

// checkRebalancing checks assignments and commits while a second member joins and
// the first leaves. The members are numbered 2 and 3, so that a product identifies a pair.
func checkRebalancing(f *fixture) {
	var (
		owners    [2]atomic.Int32 // by partition: the member that has it
		lastClaim atomic.Pointer[kafka.Claim]
		joined    atomic.Bool
	)
	join := func(member int32) (leave func()) {
		ctx, cancel := context.WithCancel(f.ctx)
		var running sync.WaitGroup
		group := kafka.Group{
			Name: f.topic, Topic: f.topic, Timeout: 30 * time.Second,
			Joined: joined.Store, Trouble: func(err error) { f.Log(err) },
		}
		running.Go(func() {
			err := f.client.Join(ctx, group, func(ctx context.Context, claim kafka.Claim) {
				if !owners[claim.Partition].CompareAndSwap(0, member) {
					f.Errorf("partition %d has two owners", claim.Partition)
				}
				<-ctx.Done()
				time.Sleep(50 * time.Millisecond) // exposes a client that does not wait for this function
				if err := claim.Commit(f.ctx, int64(member)); err != nil {
					f.Logf("commit during revocation: %v", err) // a rebalance may reject any but the last commit
				}
				lastClaim.Store(&claim)
				owners[claim.Partition].Store(0)
			})
			f.assertEqual("the error of leaving", err, nil)
		})
		leave = func() { cancel(); running.Wait() }
		f.Cleanup(leave)
		return leave
	}
	waitForAssignment := func(product int32) {
		f.retryUntilSuccess(func() error {
			if a, b := owners[0].Load(), owners[1].Load(); a*b != product || !joined.Load() {
				return fmt.Errorf("the partitions are with members %d and %d", a, b)
			}
			return nil
		})
	}
	committed := func() (offsets map[int32]int64) {
		f.retryUntilSuccess(func() (err error) {
			offsets, err = f.client.Committed(f.ctx, f.topic, f.topic)
			return err
		})
		return offsets
	}

	f.assertEqual("a new group's offsets", len(committed()), 0)
	leaveFirst := join(2)
	waitForAssignment(2 * 2)
	leaveSecond := join(3)
	waitForAssignment(2 * 3)
	leaveFirst()
	staleClaim := lastClaim.Load()
	waitForAssignment(3 * 3)
	f.assertEqual("a former member's commit fails", staleClaim.Commit(f.ctx, 99) != nil, true)
	leaveSecond()
	f.assertEqual("offsets", committed(), map[int32]int64{0: 3, 1: 3})
}

// checkGrowthDuringRebalance adds a partition after the group's leader has computed
// the assignment and before the coordinator has received it.
func checkGrowthDuringRebalance(f *fixture, b *fakebroker.Broker) {
	peer := admin.Client{Requestor: f.newPeerProducer()}
	var growth sync.Once
	b.ControlKey(kmsg.SyncGroup.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		b.DropControl()
		b.SleepControl(func() {
			growth.Do(func() { f.assertEqual("the error of adding a partition", peer.AddPartitions(f.ctx, f.topic, 3), nil) })
		})
		return nil, nil, false
	})
	ctx, leave := context.WithCancel(f.ctx)
	defer leave()
	var isAssigned atomic.Bool
	group := kafka.Group{
		Name: f.topic, Topic: f.topic, Timeout: 30 * time.Second,
		Joined: func(bool) {}, Trouble: func(err error) { f.Log(err) },
	}
	f.requireNoError(f.client.Join(ctx, group, func(ctx context.Context, claim kafka.Claim) {
		if claim.Partition == 2 {
			isAssigned.Store(true)
			leave()
		}
		<-ctx.Done()
	}))
	f.assertEqual("the new partition is assigned", isAssigned.Load(), true)
}
