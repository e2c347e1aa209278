package kafka

import (
	"context"
	"fmt"
	"math"
	"time"

	"sluice/gate"
)

// restoreSlotTimeout is how long a partition waits for Scanner.restoreSemaphore.
const restoreSlotTimeout = 3 * time.Second

// restoreState rebuilds the gate's state as of the committed offset, or of minOffset if
// that is higher. If facts may be lost, it restricts every session of the partition.
func (p *partitionProcessor) restoreState(ctx context.Context, minOffset int64) error {
	startTime := time.Now()
	partition := p.claim.Partition
	onError := p.errorLog.newRetryHandler(ErrorKindFetch)
	var start int64
	if int(partition) < len(p.layout.Starts) {
		start = p.layout.Starts[partition]
	}
	// Read the offset before the facts. The previous assignee may still be running,
	// and this order guarantees that the facts cover everything below the offset.
	next, err := p.fetchResumeOffset(ctx, p.config.Group, p.config.Events, partition, start, onError)
	if err != nil {
		return err
	}
	next = max(next, minOffset)
	stored, err := p.loadState(ctx, next, onError)
	if err != nil {
		return err
	}

	if p.layout.Inherited && next == start && p.generation == 0 {
		p.errorLog.reportPartitionRestricted(ErrorKindLostState, partition, "the group has committed offsets, but the state topic is new")
		p.output.addFact(partition, p.state.RestrictAll(next))
	}
	p.handleInvalidRecords(stored, next)
	if err := p.flushBuffer(ctx); err != nil {
		return err
	}
	factCount := len(stored.facts)
	if p.generation > 0 {
		if p.snapshot, err = p.getSnapshot(ctx, p.partitioning, p.generation); err != nil {
			return err
		}
	}
	p.deliveredOffset.Store(next)
	p.restrictedCount.Store(int64(p.state.CountRestrictedSessions()))
	p.restored.Store(true)
	p.options.Observer.Restored(time.Since(startTime))
	p.log.Info("took over a partition", "partition", partition, "offset", next, "facts", factCount, "took", time.Since(startTime))
	return nil
}

// loadState sets p.state and p's generation from the state topic, for a replay from offset
// next. It returns errPartitionsAdded if that generation is later than p.partitioning.
func (p *partitionProcessor) loadState(ctx context.Context, next int64, onError func(error)) (*partitionState, error) {
	if p.claim.Partition >= p.partitioning.getLatest().Partitions {
		return nil, errPartitionsAdded
	}
	select {
	case p.restoreSemaphore <- struct{}{}:
		defer func() { <-p.restoreSemaphore }()
	case <-time.After(restoreSlotTimeout): // the semaphore's holders may be waiting for a leader
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	stored, err := p.readPartitionState(ctx, p.claim.Partition, onError)
	if err != nil {
		return nil, err
	}
	p.handoffs = stored.handoffs
	p.generation = p.partitioning.findGeneration(p.claim.Partition, p.handoffs, next)
	switch {
	case p.generation < 0:
		return nil, errPartitionsAdded
	case p.hasNextHandoff():
		p.endOffset = p.handoffs[p.generation+1]
	case p.generation < p.partitioning.getLatest().Number:
		p.endOffset = p.partitioning.generations[p.generation+1].Ends[p.claim.Partition]
	default:
		p.endOffset = math.MaxInt64
	}

	facts, nextFactOffset := stored.facts, toFactOffset(p.generation, next)
	p.sessionGenerations, p.restrictAllOffsets = stored.adoptions, map[int64]bool{}
	p.trackSessionGenerations(facts)
	for _, fact := range facts {
		if isRestrictAll(fact.FactKey) && fact.Offset >= nextFactOffset {
			p.restrictAllOffsets[fact.Offset] = true
		}
	}
	p.state = gate.Restore(facts, nextFactOffset)
	return stored, nil
}

// handleInvalidRecords raises an alarm until the invalid records of stored are repaired.
// Each restricts the partition once, from offset next.
func (p *partitionProcessor) handleInvalidRecords(stored *partitionState, next int64) {
	partition := p.claim.Partition
	if unhandled := stored.listInvalidFrom(stored.restrictedBelow); len(unhandled) > 0 {
		last := unhandled[len(unhandled)-1]
		p.errorLog.reportPartitionRestricted(ErrorKindLostState, partition,
			fmt.Sprintf(`offset %d of %s: %v; run "sluice repair"`, last.Offset, p.config.State, last.Cause))
		p.output.addFact(partition, p.state.RestrictAll(toFactOffset(p.generation, next)))
		p.output.facts = append(p.output.facts, newAnnotationRecord(partition, "restricted", annotation{RestrictedBelow: last.Offset + 1}))
	} else if unrepaired := stored.listInvalidFrom(stored.repairedBelow); len(unrepaired) > 0 && p.errorLog.recordError(ErrorKindLostState) {
		p.log.Error(`the state topic has invalid records: run "sluice repair"`,
			"error_kind", ErrorKindLostState, "partition", partition, "records", len(unrepaired))
	}
}
