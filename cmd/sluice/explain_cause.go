package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"sluice/event"
	"sluice/gate"
	"sluice/pipeline"
	"sluice/stream/kafka"
)

// isTracedBy reports whether result alone makes p deny denied for its destination.
func isTracedBy(p *pipeline.Pipeline, denied, result *event.Event) bool {
	state := gate.NewState()
	p.Judge(state, result)
	return p.Judge(state, denied).Reason == event.ReasonTracedDestination
}

// hasEarlierCause reports whether d denies because of an earlier event of its session.
func hasEarlierCause(d *event.Decision) bool {
	return d.Action == event.Deny && (d.Reason == event.ReasonTracedDestination || d.Reason == event.ReasonRestricted)
}

// loadCauses reads the decisions that block or trace, by session, on its first call.
func (e *explainer) loadCauses(ctx context.Context) error {
	if e.causes != nil {
		return nil
	}
	e.causes = map[string][]event.Decision{}
	return e.fleet.FollowDecisions(ctx, kafka.Position{Timestamp: kafka.Earliest, StopAtEnd: true}, func(d *event.Decision, _ *kafka.Record) error {
		if d.Traced || d.Action == event.Block {
			e.causes[d.Session] = append(e.causes[d.Session], *d)
		}
		return nil
	})
}

// printCause explains the latest event that restricted the session or traced the
// destination for which d denies the event denied.
func (e *explainer) printCause(ctx context.Context, d *event.Decision, denied *event.Event) error {
	if err := e.loadCauses(ctx); err != nil {
		return err
	}
	isTrace := d.Reason == event.ReasonTracedDestination
	for _, cause := range slices.Backward(e.causes[d.Session]) {
		isLater := cause.Partition == d.Partition && cause.Offset >= d.Offset
		if isLater || isTrace && !cause.Traced || !isTrace && cause.Action != event.Block {
			continue
		}
		record, err := e.fleet.FetchRecord(ctx, cause.Topic, cause.Partition, cause.Offset)
		if err != nil {
			fmt.Fprintf(e.out, "  A possible cause, %d:%d, cannot be fetched.\n", cause.Partition, cause.Offset)
			continue
		}
		source, result := record.Event(), event.Event{}
		if isTrace && (new(event.Decoder).Decode(&source, &result) != nil || !isTracedBy(e.pipeline, denied, &result)) {
			continue
		}
		fmt.Fprintln(e.out, "  Caused by:")
		return e.printExplanation(ctx, record, &cause)
	}
	_, err := io.WriteString(e.out, "  No stored decision is its cause under the present rules and exceptions.\n")
	return err
}
