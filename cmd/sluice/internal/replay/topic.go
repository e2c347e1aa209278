package replay

import (
	"context"
	"fmt"
	"time"

	"sluice/event"
	"sluice/gate"
	"sluice/stream/kafka"
)

// TopicOptions configure [Replayer.ReplayTopic].
type TopicOptions struct {
	// Topic is the name of the events topic.
	Topic string
	// WarmUp is how long before the period reading starts, to build the sessions' state.
	WarmUp time.Duration
	// UseStored makes an event's stored decision, if it has one, replace the baseline's.
	UseStored bool
}

// ReplayTopic compares the events of fleet's events topic, by their records' timestamps.
func (r *Replayer) ReplayTopic(ctx context.Context, fleet *kafka.Fleet, options TopicOptions) error {
	start := r.Period.Since
	if start > 0 {
		start = max(0, start-options.WarmUp.Milliseconds())
	}
	var records []event.Record
	return fleet.ReadHistory(ctx, start, r.Period.Until, func(events []kafka.PastEvent) error {
		records = records[:0]
		for i := range events {
			records = append(records, events[i].Event())
		}
		before, after := r.decideRecords(events[0].Partition, records, func(i int, state *gate.State, findings *gate.Findings) {
			e, d := &events[i], &findings.Decision
			e.DecideAgain(state, findings)
			d.Topic, d.Partition, d.Offset = options.Topic, e.Partition, e.Offset
		})
		for i, e := range events {
			if !r.Period.contains(e.Time) {
				continue
			}
			previous, next := &before[i].Decision, &after[i].Decision
			switch {
			case !options.UseStored:
			case e.Decision != nil && e.Decision.Reason == event.ReasonMisplaced: // no setting of a pipeline changes that
				previous, next = e.Decision, e.Decision
			case e.Decision != nil:
				previous = e.Decision
			case e.IsCommitted && !next.Routine():
				previous = &event.Decision{
					ID: next.ID, Session: next.Session, Kind: next.Kind, Action: event.Allow,
					Topic: next.Topic, Partition: next.Partition, Offset: next.Offset,
				}
			case e.IsCommitted:
				previous = next
			}
			getLocation := func() string { return fmt.Sprintf("%d:%d", e.Partition, e.Offset) }
			if err := r.compareDecisions(previous, next, getLocation); err != nil {
				return err
			}
		}
		return nil
	})
}
