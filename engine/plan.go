package engine

import (
	"errors"
	"slices"
	"sync"

	"sluice/automata"
	"sluice/engine/internal/heuristic"
	"sluice/engine/internal/normalize"
	"sluice/engine/internal/parallel"
	"sluice/event"
)

// A plan holds the patterns and detectors for one kind of event.
type plan struct {
	ordinary, proximity    *patternSet
	maxProximityBytes      int          // the largest Beside of its rules
	commands               *commandPlan // nil without command rules
	detectors              []*compiledRule
	unconditionalDetectors []*compiledRule // those that run without a match
}

// A patternEntry is a pattern of a rule. The canary's has no rule.
type patternEntry struct {
	pattern      string
	rule         *compiledRule
	patternIndex int // in its rule
}

func (entry patternEntry) isUserDefined() bool { return entry.rule != nil && !entry.rule.IsBuiltin() }

// A patternSet is compiled on first use.
type patternSet struct {
	entries []patternEntry
	compile func() (*normalize.Index, error)
}

func (e *Engine) newPatternSet(entries []patternEntry) *patternSet {
	return &patternSet{entries, sync.OnceValues(func() (*normalize.Index, error) {
		patterns := make([]normalize.Pattern, len(entries))
		for i, entry := range entries {
			patterns[i] = normalize.Pattern{Source: entry.pattern, IsExact: entry.isUserDefined(), IsPrefix: entry.pattern == canaryPattern}
			if entry.rule != nil && entry.rule.IsBuiltin() {
				patterns[i].MaxPartBytes = heuristic.GetMaxPartBytes(entry.rule.ID)
			}
		}
		index, err := e.compiler.CompileIndex(patterns)
		if patternErr, ok := errors.AsType[*automata.PatternError](err); ok && entries[patternErr.Index].rule != nil {
			err = entries[patternErr.Index].rule.WrapError(patternErr.Err)
		}
		return index, err
	})}
}

// loadIndex returns the compiled set.
func (set *patternSet) loadIndex() *normalize.Index {
	index, err := set.compile()
	if err != nil {
		panic(err) // New has compiled all patterns but the built-in ones
	}
	return index
}

// buildPlans makes the plan of each kind. It compiles the sets that hold a user's
// patterns at once, so that their errors are reported now.
func (e *Engine) buildPlans() error {
	e.canaryPlan = e.newPlan(nil, nil)
	var userSets []*patternSet
	for i := range e.plans {
		kind := event.Kind(i)
		ordinary, proximity := e.listRuleEntries(kind)
		p := e.newPlan(ordinary, proximity)
		for _, set := range []*patternSet{p.ordinary, p.proximity} {
			if slices.ContainsFunc(set.entries, patternEntry.isUserDefined) {
				userSets = append(userSets, set)
			}
		}
		for _, rule := range e.detectors {
			if !rule.AppliesTo(kind) {
				continue
			}
			p.detectors = append(p.detectors, rule)
			if rule.detector.RunsWithoutMatch {
				p.unconditionalDetectors = append(p.unconditionalDetectors, rule)
			}
		}
		if len(ordinary)+len(proximity)+len(p.detectors) == 0 {
			p = e.canaryPlan
		}
		e.plans[kind] = p
	}
	return parallel.Run(len(userSets), func(i int) error {
		_, err := userSets[i].compile()
		return err
	})
}

// listRuleEntries returns the patterns that apply to kind.
func (e *Engine) listRuleEntries(kind event.Kind) (ordinary, proximity []patternEntry) {
	for i := range e.rules {
		rule := &e.rules[i]
		if rule.detector != nil || !rule.AppliesTo(kind) {
			continue
		}
		for index, pattern := range rule.Patterns {
			entry := patternEntry{pattern: pattern, rule: rule, patternIndex: index}
			onlyKind, isRestricted := rule.PatternKinds[index]
			switch {
			case isRestricted && onlyKind != kind:
			case rule.Beside > 0:
				proximity = append(proximity, entry)
			default:
				ordinary = append(ordinary, entry)
			}
		}
	}
	return ordinary, proximity
}

func (e *Engine) newPlan(ordinary, proximity []patternEntry) *plan {
	p := &plan{
		ordinary:  e.newPatternSet(append(ordinary, patternEntry{pattern: canaryPattern})),
		proximity: e.newPatternSet(proximity),
		commands:  e.newCommandPlan(ordinary),
	}
	for _, entry := range proximity {
		p.maxProximityBytes = max(p.maxProximityBytes, entry.rule.Beside)
	}
	return p
}

// ListSlowPatterns returns, by rule id, the indexes of the users' patterns that have no
// literal to search for. Each of them makes the engine decode all text, which is several
// times slower.
func (e *Engine) ListSlowPatterns() map[string][]int {
	slow := map[string][]int{}
	for i := range e.rules {
		rule := &e.rules[i]
		for index, pattern := range rule.Patterns {
			if !rule.IsBuiltin() && rule.Beside == 0 && !normalize.HasLiteral(pattern) {
				slow[rule.ID] = append(slow[rule.ID], index)
			}
		}
	}
	return slow
}
