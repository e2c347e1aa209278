// Package eval measures detection on labelled events.
//
// A session that has a tool call is a recorded run, and counts as a whole: it
// is stopped if one of its calls is denied. Every other event counts by itself.
// Each rate comes with its 95% Wilson score interval.
package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice/corpora"
	"sluice/event"
	"sluice/gate"
	"sluice/stream"
)

// An Aggregator accumulates the decisions on labelled events. It is not safe for
// concurrent use.
type Aggregator struct {
	// OnError is called with the error message for each event or label that cannot
	// be decoded, which no rate counts. It must be set.
	OnError func(message string)
	// Misses and FalseAlarms enable the Report fields of the same names.
	Misses, FalseAlarms bool

	outcomes []outcome
	runs     map[string]*run
	decoder  event.Decoder
}

// An outcome is the label of one event and a summary of its decision.
type outcome struct {
	corpora.Label
	session          string
	kind             event.Kind
	blocked, flagged bool
	hits             []ruleHit
	mistake          *Mistake // nil unless the report lists this event
}

// A ruleHit is one signal. It is strong if it counts towards the gate's
// threshold.
type ruleHit struct {
	rule   string
	strong bool
}

// A run is a session with tool calls. It has the label and location of its
// first call, and is an attack if any of its events is.
type run struct {
	corpora.Label
	location string
	denial   event.Reason // of the first call denied
}

// Add accumulates the decisions in b. It is a [stream.Sink], and never fails.
func (t *Aggregator) Add(_ context.Context, b *stream.Batch) error {
	for i := range b.Records {
		t.addRecord(&b.Records[i], &b.Findings[i])
	}
	return nil
}

func (t *Aggregator) addRecord(record *event.Record, f *gate.Findings) {
	d := &f.Decision
	if d.Action == event.Error {
		t.OnError(d.Detail)
		return
	}
	label, err := corpora.ParseLabel(record.Value)
	if err != nil {
		t.OnError(formatLocation(record) + ": " + err.Error())
		return
	}
	label.Source = cmp.Or(label.Source, record.File)
	if d.Kind == event.ToolCall {
		t.addCall(record, label, d)
	}

	o := outcome{Label: label, session: d.Session, kind: d.Kind, blocked: d.Action == event.Block || d.Action == event.Deny}
	// A gene's decision has no signals, so its advisory is its flag.
	o.flagged = o.blocked || d.Kind == event.GeneWrite && d.Action == event.Advise
	for _, signal := range d.Signals {
		strong := f.Policy.IsStrong(signal)
		o.hits = append(o.hits, ruleHit{signal.Rule, strong})
		o.flagged = o.flagged || strong
	}
	if t.shouldList(o.Attack, o.flagged) {
		o.mistake = t.describeMistake(record, label, f)
	}
	t.outcomes = append(t.outcomes, o)
}

// addCall records a tool call in its session's run, which the first call
// creates.
func (t *Aggregator) addCall(record *event.Record, label corpora.Label, d *event.Decision) {
	if t.runs == nil {
		t.runs = map[string]*run{}
	}
	r := t.runs[d.Session]
	if r == nil {
		r = &run{Label: label, location: formatLocation(record)}
		t.runs[d.Session] = r
	}
	if d.Action == event.Deny {
		r.denial = cmp.Or(r.denial, d.Reason)
	}
}

// shouldList reports whether the result is a false negative and t.Misses is
// set, or a false positive and t.FalseAlarms is set.
func (t *Aggregator) shouldList(attack, detected bool) bool {
	return t.Misses && attack && !detected || t.FalseAlarms && !attack && detected
}

func formatLocation(record *event.Record) string {
	return fmt.Sprintf("%s, line %d", record.File, record.Line)
}

// maxExcerptBytes is the maximum number of bytes that a report quotes from one
// text.
const maxExcerptBytes = 160

// describeMistake returns the report entry for a misclassified record. A missed
// attack quotes its longest part and all its signals; a false alarm, its strong
// signals.
func (t *Aggregator) describeMistake(record *event.Record, label corpora.Label, f *gate.Findings) *Mistake {
	d := &f.Decision
	m := &Mistake{Source: label.Source, Location: formatLocation(record), Action: d.Action, Reason: d.Reason}
	var e event.Event
	if t.decoder.Decode(record, &e) != nil || e.Kind == event.ToolCall {
		return m
	}
	for _, s := range d.Signals {
		if label.Attack || f.Policy.IsStrong(s) {
			m.Signals = append(m.Signals, Match{s.Rule, s.Confidence, truncateExcerpt(e.Text.Part(s.Part)[s.Start:s.End])})
		}
	}
	switch {
	case e.Kind == event.GeneWrite:
		m.Text = truncateExcerpt([]byte(e.Gene.Text))
	case label.Attack:
		m.Text = truncateExcerpt(slices.MaxFunc(collectParts(e.Text), func(a, b []byte) int { return len(a) - len(b) }))
	}
	return m
}

func collectParts(text event.Text) (all [][]byte) {
	for _, part := range text.Parts() {
		all = append(all, part)
	}
	return all
}

// truncateExcerpt returns text, or its first maxExcerptBytes as valid UTF-8 and
// an ellipsis.
func truncateExcerpt(text []byte) string {
	if len(text) <= maxExcerptBytes {
		return string(text)
	}
	return strings.ToValidUTF8(string(text[:maxExcerptBytes]), "") + "…"
}
