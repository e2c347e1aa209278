package engine

import (
	"fmt"
	"slices"

	"sluice/engine/rules"
	"sluice/event"
)

// A Failure is an example that its rule gets wrong.
type Failure struct {
	Rule    *rules.Rule
	Example rules.Example
	Problem string
	// Expected is set if the example may be one for an unsupported part of its rule.
	Expected bool
}

// Error names the rule, the problem and the example.
func (f Failure) Error() string {
	return f.Rule.WrapError(fmt.Errorf("%s: %q", f.Problem, f.Example.Text)).Error()
}

// RunExamples scans the examples of every rule, and returns those that fail. A
// proximity rule is tried without an anchor.
func (e *Engine) RunExamples() []Failure {
	scanner := e.NewScanner()
	scanner.needsNoAnchor = true
	var failures []Failure
	for i := range e.rules {
		rule := &e.rules[i].Rule
		for _, example := range rule.Matches {
			confidences := scanner.scoreExample(rule, example)
			switch {
			case slices.Max(confidences) == 0:
				failures = append(failures, Failure{rule, example, "does not match", len(rule.Unsupported) > 0})
			case example.Confidence != 0 && !slices.Contains(confidences, example.Confidence):
				problem := fmt.Sprintf("gives %v, not %v", slices.Max(confidences), example.Confidence)
				failures = append(failures, Failure{rule, example, problem, false})
			}
		}
		for _, example := range rule.Ignores {
			if slices.Max(scanner.scoreExample(rule, example)) > 0 {
				failures = append(failures, Failure{rule, example, "matches what it should ignore", false})
			}
		}
	}
	return failures
}

// scoreExample returns the confidence of rule's signal on example, for each kind
// of event that the example stands for. It is 0 where there is no signal.
func (s *Scanner) scoreExample(rule *rules.Rule, example rules.Example) []float64 {
	kinds := rule.EffectiveKinds()
	if example.Kind != 0 {
		kinds = []event.Kind{example.Kind}
	}
	confidences := make([]float64, len(kinds))
	for i, kind := range kinds {
		for _, signal := range s.Scan(kind, event.Plain(example.Text), Signals).Signals {
			if signal.Rule == rule.ID {
				confidences[i] = signal.Confidence
			}
		}
	}
	return confidences
}
