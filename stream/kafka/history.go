package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sluice/event"
	"sluice/gate"
)

// A PastEvent is a record of the events topic, with the decision that a scanner stored for it.
type PastEvent struct {
	*Record
	// Decision is the stored decision. It is nil for a plain allow, and for an event
	// that no scanner has reached.
	Decision *event.Decision
	// IsCommitted means that the scanners' group has committed the event's offset.
	IsCommitted bool
}

// DecideAgain completes findings, those of e's record, as the next event of state. It
// applies the record's headers as a scanner does, and discards the facts.
func (e *PastEvent) DecideAgain(state *gate.State, findings *gate.Findings) {
	e.setRequestTime(&findings.Decision)
	if findings.DecodeError != nil && e.isGap() {
		state.RestrictAll(e.Offset)
	}
	state.Decide(e.Offset, findings, nil)
}

// ReadHistory calls visit for each non-empty batch of the events topic from the timestamp
// since to the timestamp until, as for [Client.Offsets]. A batch is from one partition,
// and is valid only during the call. ReadHistory writes nothing and joins no group.
// It continues after offsets that are unreadable or have expired, and reports them.
func (f *Fleet) ReadHistory(ctx context.Context, since, until int64, visit func([]PastEvent) error) error {
	cursor, err := f.openCursor(ctx, f.config.Events, Position{Timestamp: since, StopAtEnd: true})
	if err != nil {
		return err
	}
	cursor.reportsGaps = true
	var committed map[int32]int64
	if err := f.runStartupStep(ctx, "open topic "+f.config.Events, func(ctx context.Context) (err error) {
		// Read before the decisions, so that each committed event's decision is among them.
		if committed, err = f.client.Committed(ctx, f.config.Group, f.config.Events); err == nil {
			cursor.ends, err = f.client.Offsets(ctx, f.config.Events, until)
		}
		return err
	}); err != nil {
		return err
	}
	for partition, next := range cursor.next {
		cursor.setOffset(partition, next)
	}
	decisions, err := f.readDecisions(ctx, cursor, since)
	if err != nil {
		return err
	}
	var (
		events     []PastEvent
		skippedErr error
	)
	err = cursor.visitBatches(ctx, func(batch *Batch) error {
		if batch.Unreadable != nil {
			skippedErr = errors.Join(skippedErr, fmt.Errorf("partition %d: offsets %d to %d were not read: %w",
				batch.Partition, cursor.next[batch.Partition], batch.Next-1, batch.Unreadable))
		}
		events = events[:0]
		for i := range batch.Records {
			record := &batch.Records[i]
			if record.Offset >= cursor.ends[batch.Partition] {
				break
			}
			events = append(events, PastEvent{record, decisions[recordKey{batch.Partition, record.Offset}], record.Offset < committed[batch.Partition]})
		}
		if len(events) == 0 {
			return nil
		}
		return visit(events)
	})
	return errors.Join(err, skippedErr)
}

type recordKey struct {
	partition int32
	offset    int64
}

// readDecisions returns the stored decisions of the events that cursor has still to read,
// which begin at the timestamp since. It omits plain allows, to bound memory.
func (f *Fleet) readDecisions(ctx context.Context, cursor *topicCursor, since int64) (map[recordKey]*event.Decision, error) {
	decisions := map[recordKey]*event.Decision{}
	if _, err := f.client.Describe(ctx, f.config.Decisions); errors.Is(err, ErrNoTopic) {
		return decisions, nil
	}
	if since > 0 {
		since = max(0, since-maxClockSkew.Milliseconds())
	}
	return decisions, f.FollowDecisions(ctx, Position{Timestamp: since, StopAtEnd: true}, func(d *event.Decision, _ *Record) error {
		next, isActive := cursor.next[d.Partition]
		if isActive && d.Topic == f.config.Events && d.Offset >= next && d.Offset < cursor.ends[d.Partition] && !d.Routine() {
			decisions[recordKey{d.Partition, d.Offset}] = d
		}
		return nil
	})
}

// setRequestTime gives the decision of a request with no time the timestamp of its
// record r, which is the same in a replay.
func (r *Record) setRequestTime(decision *event.Decision) {
	if _, isRequest := r.findHeader(replyHeader); isRequest && decision.Time.IsZero() && r.Time > 0 {
		decision.Time = event.Time{At: time.UnixMilli(r.Time).UTC()}
	}
}
