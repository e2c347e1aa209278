package metrics

import (
	"strconv"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"sluice/event"
	"sluice/gate"
	"sluice/internal/lazyregexp"
)

const (
	// maxAgentLabels is the number of agent names that events can add as label values.
	maxAgentLabels = 100
	// otherAgentLabel stands for every further or invalid name. No valid name equals it.
	otherAgentLabel = "(other)"
)

// agentLabelPattern matches the names that may be label values. It excludes prose and markup.
var agentLabelPattern = lazyregexp.New(`^[\w.:/-]{0,64}$`)

// An agentCounter counts decisions by agent, with a bounded number of series.
type agentCounter struct {
	decisions *prometheus.CounterVec

	mu         sync.Mutex
	labels     map[string]bool
	addedCount int // of the labels that came from events
}

// ReserveAgentLabels gives each of names its own agent label, however many other agents there are.
func (m *Metrics) ReserveAgentLabels(names []string) {
	m.agents.mu.Lock()
	defer m.agents.mu.Unlock()
	for _, name := range names {
		m.agents.labels[strings.ToLower(name)] = true
	}
}

// resolveLabel returns the label value for the agent name, which owns its memory.
func (c *agentCounter) resolveLabel(name string) string {
	label := strings.Clone(strings.ToLower(name))
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.labels[label] {
		if c.addedCount == maxAgentLabels || !agentLabelPattern().MatchString(label) {
			return otherAgentLabel
		}
		c.labels[label] = true
		c.addedCount++
	}
	return label
}

// countDecisions sums findings locally, and then updates each series once.
func (c *agentCounter) countDecisions(findings []gate.Findings) {
	type seriesKey struct {
		agent     string
		action    event.Action
		isMonitor bool
	}
	getKey := func(i int) seriesKey {
		d := &findings[i].Decision
		return seriesKey{d.Agent, d.Action, d.Monitor}
	}
	counts := map[seriesKey]int{}
	for start, end := 0, 0; start < len(findings); start = end {
		key := getKey(start)
		for end++; end < len(findings) && getKey(end) == key; {
			end++
		}
		counts[key] += end - start
	}
	for key, count := range counts {
		c.decisions.WithLabelValues(c.resolveLabel(key.agent), string(key.action), strconv.FormatBool(key.isMonitor)).Add(float64(count))
	}
}
