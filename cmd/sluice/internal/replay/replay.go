// Package replay decides past events under a baseline and a candidate pipeline, and
// reports the decisions whose action or reason differs. It keeps all state in memory.
package replay

import (
	"sync"

	"sluice/event"
	"sluice/gate"
	"sluice/pipeline"
	"sluice/stream"
)

// A Replayer compares two pipelines. It is not safe for concurrent use.
type Replayer struct {
	Baseline, Candidate *pipeline.Pipeline
	// Period selects the events to compare. Earlier ones only build their sessions' state.
	Period Period
	// OnChange receives each change, in the order of its stream. It must not retain it.
	OnChange func(*Change) error
	// OnUnreadable receives the error detail of each event in a file that cannot be decoded.
	OnUnreadable func(detail string)
	// Totals counts the events so far.
	Totals Totals

	batches [sideCount]stream.Batch
	states  map[int32][sideCount]*gate.State // by partition
}

// Indexes of the two sides of a comparison.
const (
	baselineSide = iota
	candidateSide
	sideCount
)

// A Period has an inclusive start and an exclusive end in Unix milliseconds. Since may
// be kafka.Earliest, and Until may be kafka.Latest.
type Period struct{ Since, Until int64 }

func (p Period) contains(timestamp int64) bool {
	return timestamp >= p.Since && (p.Until < 0 || timestamp < p.Until)
}

// decideRecords decides records on both sides in parallel, with the states of partition.
// decide completes the findings of the record at index. The results are valid until the next call.
func (r *Replayer) decideRecords(partition int32, records []event.Record,
	decide func(index int, state *gate.State, findings *gate.Findings),
) (before, after []gate.Findings) {
	if r.states == nil {
		r.states = map[int32][sideCount]*gate.State{}
	}
	states, ok := r.states[partition]
	if !ok {
		states = [sideCount]*gate.State{gate.NewState(), gate.NewState()}
		r.states[partition] = states
	}
	var group sync.WaitGroup
	for side, p := range [sideCount]*pipeline.Pipeline{baselineSide: r.Baseline, candidateSide: r.Candidate} {
		group.Go(func() {
			batch := &r.batches[side]
			batch.Records = records
			batch.Inspect(p)
			for i := range records {
				decide(i, states[side], &batch.Findings[i])
			}
		})
	}
	group.Wait()
	return r.batches[baselineSide].Findings, r.batches[candidateSide].Findings
}

// compareDecisions counts one event, and reports it if its decision changed.
// getLocation is called only then.
func (r *Replayer) compareDecisions(before, after *event.Decision, getLocation func() string) error {
	r.Totals.Events++
	transition := Transition{Outcome{before.Action, before.Reason}, Outcome{after.Action, after.Reason}}
	if transition.Before == transition.After {
		return nil
	}
	r.Totals.addChange(transition, after.Session)
	return r.OnChange(&Change{getLocation(), before, after})
}
