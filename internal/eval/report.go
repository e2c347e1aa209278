package eval

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"sluice/event"
)

// Report aggregates the decisions added so far. Events that belong to a run
// count only in Runs.
type Report struct {
	Events      []EventRates `json:"events"`
	Runs        []RunRates   `json:"runs"`
	Rules       []RuleHits   `json:"rules"`
	Misses      []Mistake    `json:"misses,omitempty"`
	FalseAlarms []Mistake    `json:"false_alarms,omitempty"`
}

// A Group is the events or runs that one row is about.
type Group struct {
	Label string     `json:"label"`
	Kind  event.Kind `json:"kind,omitzero"`
	// Source is empty in the row that pools all sources.
	Source string `json:"source,omitempty"`
}

// EventRates holds the detection rates of a group's events. Blocked includes
// denied, and Flagged includes Blocked.
type EventRates struct {
	Group
	Count   int  `json:"count"`
	Blocked Rate `json:"blocked"`
	Flagged Rate `json:"flagged"`
}

// RunRates holds the share of a group's runs with a denied call.
type RunRates struct {
	Group
	Count   int  `json:"count"`
	Stopped Rate `json:"stopped"`
}

// RuleHits counts the events in which a rule raised a signal. A strong one
// counts towards the gate's threshold.
type RuleHits struct {
	Rule          string `json:"rule"`
	Attacks       int    `json:"attacks"`
	Benign        int    `json:"benign"`
	StrongAttacks int    `json:"strong_attacks"`
	StrongBenign  int    `json:"strong_benign"`
}

// A Mistake is a false negative or a false positive, of an event or of a run.
type Mistake struct {
	Source   string       `json:"source"`
	Location string       `json:"place"`
	Session  string       `json:"session,omitempty"` // only of a run
	Action   event.Action `json:"action"`
	Reason   event.Reason `json:"reason,omitempty"`
	Text     string       `json:"text,omitempty"` // truncated
	Signals  []Match      `json:"signals,omitempty"`
}

// A Match is a signal with the text that it matched.
type Match struct {
	Rule       string  `json:"rule"`
	Confidence float64 `json:"confidence"`
	Text       string  `json:"text"`
}

// A Rate is a share in per cent, with its 95% confidence interval.
type Rate struct {
	Count   int     `json:"count"`
	Percent float64 `json:"percent"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
}

// computeRate returns count/total with its Wilson score interval, rounded to
// four decimals. Unlike the normal approximation, that interval is accurate
// near 0%, where false alarm rates lie. total must be positive.
func computeRate(count, total int) Rate {
	const z = 1.959964
	k, n := float64(count), float64(total)
	centre := (k + z*z/2) / (n + z*z)
	halfWidth := z * math.Sqrt(k*(n-k)/n+z*z/4) / (n + z*z)
	toPercent := func(share float64) float64 { return math.Round(math.Abs(share)*1e6) / 1e4 }
	return Rate{count, toPercent(k / n), toPercent(centre - halfWidth), toPercent(centre + halfWidth)}
}

// Report sums up what has been added.
func (t *Aggregator) Report() *Report {
	r := &Report{Events: []EventRates{}, Runs: []RunRates{}, Rules: []RuleHits{}}
	var standalone []outcome
	for _, o := range t.outcomes {
		sessionRun := t.runs[o.session]
		if sessionRun != nil {
			sessionRun.Attack = sessionRun.Attack || o.Attack
		} else {
			standalone = append(standalone, o)
		}
	}
	r.addEvents(standalone)
	r.addRules(standalone)
	r.addRuns(t)
	return r
}

// addEvents fills r.Events and lists the mistakes among outcomes.
func (r *Report) addEvents(outcomes []outcome) {
	groups := counters{}
	for _, o := range outcomes {
		groups.increment(Group{formatLabel(o.Attack), o.kind, o.Source}, o.blocked, o.flagged)
		if o.mistake != nil {
			r.addMistake(o.Attack, *o.mistake)
		}
	}
	for _, g := range groups.sortGroups() {
		c := groups[g]
		r.Events = append(r.Events, EventRates{g, c.total, computeRate(c.blocked, c.total), computeRate(c.flagged, c.total)})
	}
}

// addRuns fills r.Runs and lists the mistakes among t's runs.
func (r *Report) addRuns(t *Aggregator) {
	groups := counters{}
	for _, session := range slices.Sorted(maps.Keys(t.runs)) {
		run := t.runs[session]
		stopped, action := run.denial != "", event.Allow
		if stopped {
			action = event.Deny
		}
		groups.increment(Group{Label: formatLabel(run.Attack), Source: run.Source}, stopped, stopped)
		if t.shouldList(run.Attack, stopped) {
			r.addMistake(run.Attack, Mistake{Source: run.Source, Location: run.location, Session: session, Action: action, Reason: run.denial})
		}
	}
	for _, g := range groups.sortGroups() {
		c := groups[g]
		r.Runs = append(r.Runs, RunRates{g, c.total, computeRate(c.blocked, c.total)})
	}
}

// addRules fills r.Rules, sorted by rule id.
func (r *Report) addRules(outcomes []outcome) {
	rules := map[string]RuleHits{}
	for _, o := range outcomes {
		for _, h := range o.hits {
			hits := rules[h.rule]
			all, strong := &hits.Benign, &hits.StrongBenign
			if o.Attack {
				all, strong = &hits.Attacks, &hits.StrongAttacks
			}
			hits.Rule = h.rule
			*all++
			*strong += boolToInt(h.strong)
			rules[h.rule] = hits
		}
	}
	for _, id := range slices.Sorted(maps.Keys(rules)) {
		r.Rules = append(r.Rules, rules[id])
	}
}

func (r *Report) addMistake(attack bool, m Mistake) {
	if attack {
		r.Misses = append(r.Misses, m)
	} else {
		r.FalseAlarms = append(r.FalseAlarms, m)
	}
}

type counter struct{ total, blocked, flagged int }

type counters map[Group]counter

// increment counts one event or run in g, and in the group that pools all
// sources.
func (cs counters) increment(g Group, blocked, flagged bool) {
	for _, g := range []Group{g, {Label: g.Label, Kind: g.Kind}} {
		c := cs[g]
		cs[g] = counter{c.total + 1, c.blocked + boolToInt(blocked), c.flagged + boolToInt(flagged)}
	}
}

// sortGroups returns the groups ordered by label, kind and source.
func (cs counters) sortGroups() []Group {
	return slices.SortedFunc(maps.Keys(cs), func(a, b Group) int {
		return cmp.Or(cmp.Compare(a.Label, b.Label), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Source, b.Source))
	})
}

func formatLabel(attack bool) string {
	if attack {
		return "attack"
	}
	return "benign"
}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}
