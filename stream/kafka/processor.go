package kafka

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"sluice/gate"
	"sluice/stream"
)

const (
	commitInterval = time.Second
	// drainTimeout is how long in-flight batches may take once a partition is revoked.
	// The next assignee evaluates again whatever is unacknowledged by then.
	drainTimeout = 5 * time.Second
)

// A partitionProcessor evaluates one partition within one claim and one generation. No
// state outlives it: the next processor restores from the state topic.
type partitionProcessor struct {
	*Scanner
	claim Claim

	partitioning *partitioning
	generation   int
	handoffs     map[int]int64 // by generation
	endOffset    int64         // where the next generation starts, at the latest
	snapshot     *snapshot     // nil in generation 0
	// sessionGenerations has, for each session with state from after generation 0, the
	// latest generation in which it was adopted or got a fact.
	sessionGenerations map[gate.SessionHash]int
	// restrictAllOffsets has the fact offsets from which a replay must restrict every session.
	restrictAllOffsets map[int64]bool

	stateMu sync.Mutex // guards state against the clean-up goroutine
	state   *gate.State
	output  produceBuffer // used only by the batch that is being decided or delivered

	// deliveredOffset is the offset below which all facts and decisions are
	// acknowledged. No commit exceeds it.
	deliveredOffset              atomic.Int64
	logStartOffset, logEndOffset atomic.Int64 // as last polled
	restrictedCount              atomic.Int64
	restored                     atomic.Bool
}

// processPartition restores the state, and evaluates events from minOffset or later until
// ctx ends, partitions are added or the generation ends.
func (p *partitionProcessor) processPartition(ctx context.Context, minOffset int64) (err error) {
	if p.partitioning, err = p.getPartitioning(ctx); err != nil {
		return err
	}
	if err := p.restoreState(ctx, minOffset); err != nil {
		return fmt.Errorf("restore from %s: %w", p.config.State, err)
	}
	err = p.evaluateEvents(ctx)
	if errors.Is(err, errHandoff) || err == nil && p.deliveredOffset.Load() >= p.endOffset {
		return p.storeHandoff(ctx)
	}
	return err
}

// evaluateEvents runs the loop. When that stops fetching, it drains the in-flight
// batches for at most drainTimeout, and commits.
func (p *partitionProcessor) evaluateEvents(ctx context.Context) error {
	fetchCtx, stopFetching := p.partitionCount.cancelOnGrowth(ctx, p.partitioning.getLatest().Partitions)
	defer stopFetching()
	drainCtx, cancelDrain := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelDrain()
	context.AfterFunc(fetchCtx, func() { time.AfterFunc(drainTimeout, cancelDrain) })

	queue := newFetchQueue(p, p.deliveredOffset.Load())
	defer queue.closeReader()
	var background sync.WaitGroup
	loopDone := make(chan struct{})
	background.Go(func() { p.runCommitLoop(drainCtx, loopDone) })
	background.Go(func() { p.runCleanupLoop(fetchCtx) })

	// Two workers let one batch be inspected while another awaits its
	// acknowledgement. More help only where partitions are fewer than cores.
	workers := 2 + 2*runtime.GOMAXPROCS(0)/int(p.partitioning.getLatest().Partitions)
	loop := stream.Loop{Pipeline: p.options.Pipeline, Decide: p.decideBatch, Workers: workers}
	err := loop.Run(drainCtx,
		func(_ context.Context, b *stream.Batch) error { return queue.readChunk(fetchCtx, b) },
		func(ctx context.Context, b *stream.Batch) error {
			err := p.deliverBatch(ctx, b)
			if err != nil {
				stopFetching()
			}
			return err
		})
	stopFetching()
	close(loopDone)
	background.Wait()
	if drainCtx.Err() != nil {
		return nil // the next processor evaluates the rest again
	}
	return err
}

// runCommitLoop commits deliveredOffset every commitInterval, and a last time when
// loopDone is closed. A failed commit causes only duplicate decisions.
func (p *partitionProcessor) runCommitLoop(ctx context.Context, loopDone <-chan struct{}) {
	ticker := time.NewTicker(commitInterval)
	defer ticker.Stop()
	for committed, isFinal := int64(-1), false; !isFinal; {
		select {
		case <-ticker.C:
		case <-loopDone:
			isFinal = true
		}
		if next := p.deliveredOffset.Load(); next != committed {
			if err := p.commitOffset(ctx, next); err != nil {
				p.errorLog.newRetryHandler(ErrorKindCommit)(err)
			} else {
				committed = next
			}
		}
	}
}

// commitOffset retries for half a commitInterval, since a rebalance rejects commits briefly.
func (p *partitionProcessor) commitOffset(ctx context.Context, next int64) error {
	retryCtx, cancel := context.WithTimeout(ctx, commitInterval/2)
	defer cancel()
	return retryWithBackoff(retryCtx, nil, func() error { return p.claim.Commit(ctx, next) })
}

// runCleanupLoop writes tombstones for facts that were superseded below the log's start
// offset. No replay can need those, even if an operator resets the group's offsets.
func (p *partitionProcessor) runCleanupLoop(ctx context.Context) {
	for sleepContext(ctx, p.pollInterval) {
		limit := min(p.logStartOffset.Load(), p.deliveredOffset.Load())
		number := min(p.generation, p.partitioning.findGeneration(p.claim.Partition, p.handoffs, limit))
		p.stateMu.Lock()
		keys := p.state.TakeObsoleteKeys(toFactOffset(max(number, 0), limit))
		p.stateMu.Unlock()
		// A restriction of the whole partition still applies to the sessions that have left it.
		keys = slices.DeleteFunc(keys, func(key gate.FactKey) bool {
			return isRestrictAll(key) && key.Offset < getFirstFactOffset(p.generation)
		})

		tombstones := make([]Record, len(keys))
		for i, key := range keys {
			tombstones[i] = Record{Partition: p.claim.Partition, Key: key.AppendKey(nil)}
		}
		if p.produceRecords(ctx, p.config.State, tombstones, p.errorLog.newRetryHandler(ErrorKindProduce)) != nil {
			return // tombstones must be written in order; the next assignee finds these keys again
		}
	}
}
