// Package stream evaluates an ordered stream of events on all CPUs, and reads
// such streams from files.
//
// [Loop] is an order-preserving worker pool. Inspection is stateless and runs in
// parallel; the gate and the sink process one batch at a time, in source order.
// After the sink returns an error, no later batch reaches it. The number of
// batches in memory never exceeds the number of workers.
package stream

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"sluice/event"
	"sluice/gate"
	"sluice/pipeline"
)

// A Batch is a sequence of consecutive records. A [Loop] reuses its batches.
type Batch struct {
	Records []event.Record
	// Findings has one entry per record. After Decide, each holds its decision.
	Findings []gate.Findings
	// Facts must be stored before the decisions are published.
	Facts []gate.Fact

	// Buffer and Attachment belong to the source: they hold the records' bytes and
	// any metadata for the sink. The Loop preserves both when it reuses the batch.
	Buffer     []byte
	Attachment any
}

// A Source appends the next records to an empty batch, and returns [io.EOF]
// at the end of the stream. Records returned with an error are still evaluated.
type Source func(context.Context, *Batch) error

// A Sink consumes a decided batch. It must not retain any part of it.
type Sink func(context.Context, *Batch) error

// A Loop inspects batches in parallel and decides them in order.
type Loop struct {
	// Pipeline returns the pipeline for the next batch, so that a reload takes
	// effect between two of them.
	Pipeline func() *pipeline.Pipeline
	// State is not accessed during a call of the sink, so the sink may use it.
	State *gate.State
	// Workers is the number of batches in flight, which bounds memory.
	// The default is GOMAXPROCS+2.
	Workers int
	// Decide, if set, is called instead of [Batch.Decide], for a stream that has
	// to modify the findings or the state first.
	Decide func(*Batch)
}

// Run moves batches from source to sink until one of them fails or the source
// ends. Neither is called concurrently with itself, and the sink receives the
// batches in source order. Run returns nil if the source ends with [io.EOF].
//
// One worker reads, inspects and decides a batch, so its bytes stay in one CPU's cache.
func (l *Loop) Run(ctx context.Context, source Source, sink Sink) error {
	sequencer := &batchSequencer{source: source, lastDone: make(chan struct{})}
	close(sequencer.lastDone)
	group, ctx := errgroup.WithContext(ctx)
	// The two extra workers read and inspect while others wait for an earlier batch.
	for range cmp.Or(l.Workers, runtime.GOMAXPROCS(0)+2) {
		group.Go(func() error { return l.runWorker(ctx, sequencer, sink) })
	}
	if err := group.Wait(); err != nil || errors.Is(sequencer.err, io.EOF) {
		return err
	}
	return sequencer.err
}

// runWorker processes batches until the source stops, the sink fails or ctx ends.
func (l *Loop) runWorker(ctx context.Context, sequencer *batchSequencer, sink Sink) error {
	var b Batch
	for {
		previousDone, done := sequencer.readNextBatch(ctx, &b)
		if previousDone == nil {
			return nil
		}
		b.Inspect(l.Pipeline())
		select {
		case <-previousDone:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if l.Decide != nil {
			l.Decide(&b)
		} else {
			b.Decide(l.State)
		}
		if err := sink(ctx, &b); err != nil {
			return err // done stays open, so no later batch gets through
		}
		close(done)
	}
}

// A batchSequencer serializes calls of the source, and chains the batches with
// channels so that each is decided after its predecessor.
type batchSequencer struct {
	mu       sync.Mutex
	source   Source
	lastDone chan struct{} // closed once the sink has consumed the latest batch
	err      error         // why the source stopped
}

// readNextBatch fills b from the source. The caller must wait for previousDone
// before it decides b, and close done after the sink has consumed b. Both
// channels are nil once the source has stopped.
func (q *batchSequencer) readNextBatch(ctx context.Context, b *Batch) (previousDone <-chan struct{}, done chan<- struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.err = cmp.Or(q.err, context.Cause(ctx))
	if q.err != nil {
		return nil, nil
	}
	b.Records, b.Facts = b.Records[:0], b.Facts[:0]
	q.err = q.source(ctx, b)
	if q.err != nil && len(b.Records) == 0 {
		return nil, nil
	}
	previousDone = q.lastDone
	q.lastDone = make(chan struct{})
	return previousDone, q.lastDone
}

// Inspect fills b.Findings. It needs no state, so batches can be inspected in
// any order.
func (b *Batch) Inspect(p *pipeline.Pipeline) {
	b.Findings = slices.Grow(b.Findings[:0], len(b.Records))[:len(b.Records)]
	p.InspectRecords(b.Records, b.Findings)
}

// Decide completes the decisions in b.Findings, and appends to b.Facts.
func (b *Batch) Decide(state *gate.State) {
	for i := range b.Records {
		b.Facts = state.Decide(b.Records[i].Offset, &b.Findings[i], b.Facts)
	}
}
