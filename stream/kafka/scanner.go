package kafka

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"sluice/pipeline"
)

// ScanOptions configure a [Scanner].
type ScanOptions struct {
	// Pipeline returns the pipeline for the next batch.
	Pipeline func() *pipeline.Pipeline
	// All also produces the decisions that are a plain allow.
	All      bool
	Observer Observer
}

// A Scanner is one member of the consumer group that evaluates a fleet's events.
type Scanner struct {
	*Fleet
	options        ScanOptions
	layout         *layout
	partitionCount *partitionCountCache // of the events topic
	errorLog       *rateLimitedLogger
	// restoreSemaphore limits concurrent restores, as each briefly takes several
	// times the memory of the restored state.
	restoreSemaphore chan struct{}

	partitioningLock *semaphore.Weighted
	partitioning     *partitioning // guarded by partitioningLock

	snapshotLock    *semaphore.Weighted // guards the two snapshots
	snapshot        *snapshot
	partialSnapshot snapshot

	// End offsets are polled every pollInterval, and start offsets every pollsPerCleanup polls.
	pollInterval    time.Duration
	pollsPerCleanup int

	joined, unreachable atomic.Bool
	mu                  sync.Mutex
	processors          map[int32]*partitionProcessor // by partition; guarded by mu
}

// NewScanner creates any missing topics. It returns an error if the existing ones
// are configured so that a restriction could be lost.
func (f *Fleet) NewScanner(ctx context.Context, options ScanOptions) (*Scanner, error) {
	events, err := f.ensureEventsTopic(ctx)
	if err != nil {
		return nil, err
	}
	state, err := f.ensureTopic(ctx, f.config.State, events.Partitions, "compact")
	if err != nil {
		return nil, err
	}
	if err := checkStateTopic(state); err != nil {
		return nil, err
	}
	if _, err := f.ensureTopic(ctx, f.config.Decisions, events.Partitions, "delete"); err != nil {
		return nil, err
	}
	storedLayout, err := f.loadOrCreateLayout(ctx, events)
	if err != nil {
		return nil, err
	}
	options.Observer.setDefaults()
	s := &Scanner{
		Fleet:            f,
		options:          options,
		layout:           storedLayout,
		partitionCount:   f.newPartitionCountCache(events.Name, events.Partitions),
		partitioningLock: semaphore.NewWeighted(1),
		snapshotLock:     semaphore.NewWeighted(1),
		snapshot:         &snapshot{},
		errorLog:         &rateLimitedLogger{log: f.log, count: options.Observer.Failed, lastLogged: map[ErrorKind]time.Time{}},
		restoreSemaphore: make(chan struct{}, 2),
		pollInterval:     5 * time.Second,
		pollsPerCleanup:  12,
		processors:       map[int32]*partitionProcessor{},
	}
	if err := f.runStartupStep(ctx, "open topic "+f.config.State, func(ctx context.Context) error {
		if err := f.growTopic(ctx, f.config.State, events.Partitions); err != nil {
			return err
		}
		return s.updatePartitioning(ctx, events.Partitions)
	}); err != nil {
		return nil, err
	}
	return s, nil
}

// Run evaluates the assigned partitions. Once ctx ends it drains the in-flight
// batches, commits, leaves the group and returns nil. It retries through broker
// outages, and returns only errors that an operator has to fix.
func (s *Scanner) Run(ctx context.Context) error {
	var poller sync.WaitGroup
	defer poller.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	poller.Go(func() { s.runOffsetPollLoop(ctx) })

	defer s.joined.Store(false)
	return s.joinGroup(ctx, Group{
		Name: s.config.Group, Topic: s.config.Events, Timeout: s.config.SessionTimeout,
		Joined: s.joined.Store, Trouble: s.errorLog.newRetryHandler(ErrorKindGroup),
	}, s.processClaim)
}

// processClaim runs one partitionProcessor after another for claim: each stops when
// partitions are added, or at the end of its generation.
func (s *Scanner) processClaim(ctx context.Context, claim Claim) error {
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.processors, claim.Partition)
	}()
	for minOffset := int64(0); ctx.Err() == nil; {
		p := &partitionProcessor{Scanner: s, claim: claim}
		s.mu.Lock()
		s.processors[claim.Partition] = p
		s.mu.Unlock()
		if err := p.processPartition(ctx, minOffset); errors.Is(err, errPartitionsAdded) {
			sleepContext(ctx, countPollInterval) // until the broker that is asked knows them
		} else if err != nil {
			return err
		}
		minOffset = max(minOffset, p.deliveredOffset.Load())
	}
	return nil
}

// listProcessors returns the running processors, sorted by partition.
func (s *Scanner) listProcessors() []*partitionProcessor {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.processors), func(a, b *partitionProcessor) int {
		return cmp.Compare(a.claim.Partition, b.claim.Partition)
	})
}

// Ready reports whether the scanner is in its group, reaches the brokers, and
// has restored every assigned partition.
func (s *Scanner) Ready() bool {
	restoring := slices.ContainsFunc(s.listProcessors(), func(p *partitionProcessor) bool { return !p.restored.Load() })
	return s.joined.Load() && !s.unreachable.Load() && !restoring
}

// A PartitionStatus describes a partition that is assigned to a scanner.
type PartitionStatus struct {
	Partition int32
	// Lag counts the offsets whose decisions are not acknowledged yet.
	Lag int64
	// Restricted counts restricted sessions.
	Restricted int
}

// Status returns the status of each assigned and restored partition, in ascending order.
func (s *Scanner) Status() []PartitionStatus {
	var statuses []PartitionStatus
	for _, p := range s.listProcessors() {
		if p.restored.Load() {
			statuses = append(statuses, PartitionStatus{
				Partition:  p.claim.Partition,
				Lag:        max(0, p.logEndOffset.Load()-p.deliveredOffset.Load()),
				Restricted: int(p.restrictedCount.Load()),
			})
		}
	}
	return statuses
}

// runOffsetPollLoop polls end offsets, so that the lag stays accurate while a partition
// is blocked, and start offsets, so that the processors can delete obsolete facts.
func (s *Scanner) runOffsetPollLoop(ctx context.Context) {
	for round := 1; ; round++ {
		if !sleepContext(ctx, s.pollInterval) {
			return
		}
		s.pollOffsets(ctx, Latest, func(p *partitionProcessor, end int64) { p.logEndOffset.Store(end) })
		if round%s.pollsPerCleanup == 0 {
			s.pollOffsets(ctx, Earliest, func(p *partitionProcessor, start int64) { p.logStartOffset.Store(start) })
		}
	}
}

// pollOffsets lists the events topic's offsets at timestamp, passes each to update
// with its processor, and records whether the cluster is reachable.
func (s *Scanner) pollOffsets(ctx context.Context, timestamp int64, update func(*partitionProcessor, int64)) {
	timeoutCtx, cancel := context.WithTimeout(ctx, s.config.ConnectTimeout)
	defer cancel()
	offsets, err := s.client.Offsets(timeoutCtx, s.config.Events, timestamp)
	if err == nil {
		s.unreachable.Store(false)
		for _, p := range s.listProcessors() {
			if int(p.claim.Partition) < len(offsets) {
				update(p, offsets[p.claim.Partition])
			}
		}
		return
	}
	// One partition without a leader must not take every instance out of service.
	timeoutCtx, cancel = context.WithTimeout(ctx, s.config.ConnectTimeout)
	defer cancel()
	_, unreachable := s.client.Brokers(timeoutCtx)
	s.unreachable.Store(unreachable != nil)
	if ctx.Err() == nil {
		s.errorLog.newRetryHandler(ErrorKindFetch)(err)
	}
}
