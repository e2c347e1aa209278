package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync"

	"sluice/automata"
	"sluice/engine/internal/classifier"
	"sluice/engine/internal/command"
	"sluice/engine/internal/heuristic"
	"sluice/engine/internal/normalize"
	"sluice/engine/rules"
	"sluice/event"
	"sluice/internal/fileio/yamlfile"
)

// maxPatternCount limits the patterns of all rules together.
const maxPatternCount = 100_000

// Options are an engine's settings.
type Options struct {
	// Backend names a back end of package automata. Empty means its default.
	Backend string
	// Heuristics also raises the built-in signals that are not patterns.
	Heuristics bool
	// Classifier also raises the signal of the sentence classifier, [ClassifierRuleID].
	Classifier bool
	// ClassifierWeights, if not nil, is a file from package training that replaces the
	// built-in weights. It must not be modified afterwards.
	ClassifierWeights []byte
}

// An Engine is a compiled set of rules. It is safe for concurrent use.
//
// Built-in patterns are compiled when an event first needs them, so that a
// program pays only for the kinds of event that it sees.
type Engine struct {
	rules     []compiledRule
	detectors []*compiledRule // the tail of rules
	version   string
	backend   string
	compiler  *normalize.Compiler

	// These are nil without a classifier.
	classifierRule *compiledRule
	model          *classifier.Model

	plans       [event.Release + 1]*plan // by kind
	canaryPlan  *plan                    // for a scan without signals
	loadSecrets func() *automata.Set

	// contextPatterns holds the operands of all terms. The two indexes are those of
	// the patterns behind `negated`.
	contextPatterns                   []*normalize.Regexp
	leadingNegation, trailingNegation int
}

// A compiledRule is a rule with what an engine derives from it.
type compiledRule struct {
	rules.Rule
	index         int // in Engine.rules
	maxConfidence float64
	clauses       []clause
	effect        command.Effect // set for a built-in command rule

	// These are set for a heuristic only.
	detector         *heuristic.Detector
	detectorPatterns []*normalize.Regexp
}

// New compiles ruleList. An error names the rule, its file and its line.
func New(ruleList []rules.Rule, options Options) (*Engine, error) {
	if _, err := automata.Compile(nil, automata.WithBackend(options.Backend)); err != nil {
		return nil, err
	}
	var detectors []heuristic.Detector
	if options.Heuristics {
		detectors = heuristic.ListDetectors()
	}
	// The capacity is final, so pointers into rules stay valid.
	e := &Engine{
		backend:  options.Backend,
		compiler: normalize.NewCompiler(options.Backend),
		rules:    make([]compiledRule, 0, len(ruleList)+len(detectors)+1),
	}
	patternCount := 0
	for _, rule := range ruleList {
		if err := rule.Validate(); err != nil {
			return nil, rule.WrapError(err)
		}
		patternCount += len(rule.Patterns)
		if patternCount > maxPatternCount {
			return nil, rule.WrapError(fmt.Errorf("the rules may have at most %d patterns in all", maxPatternCount))
		}
		e.addRule(rule)
	}
	if options.Classifier {
		if err := e.addClassifier(options.ClassifierWeights); err != nil {
			return nil, err
		}
	}
	for i := range detectors {
		e.addDetector(&detectors[i])
	}
	if err := e.validateNames(); err != nil {
		return nil, err
	}
	e.compileClauses()
	e.version = e.computeDigest()
	e.loadSecrets = sync.OnceValue(e.compileSecrets)
	return e, e.buildPlans()
}

func (e *Engine) addRule(rule rules.Rule) *compiledRule {
	_, maxConfidence := rule.ConfidenceRange()
	e.rules = append(e.rules, compiledRule{Rule: rule, index: len(e.rules), maxConfidence: maxConfidence})
	compiled := &e.rules[len(e.rules)-1]
	if rule.IsBuiltin() {
		compiled.effect = commandEffects[rule.ID]
	}
	return compiled
}

func (e *Engine) addDetector(detector *heuristic.Detector) {
	rule := e.addRule(detector.Rule)
	rule.Source = rules.SourceBuiltin
	rule.detector = detector
	for _, pattern := range rule.Patterns {
		rule.detectorPatterns = append(rule.detectorPatterns, e.compiler.LoadRegexp(pattern))
	}
	e.detectors = append(e.detectors, rule)
}

// validateNames checks that ids are unique and that each `near` names a rule or a
// category. Built-in rules skip the second check, so that they can be left out
// one by one.
func (e *Engine) validateNames() error {
	rulesByID := make(map[string]*compiledRule, len(e.rules))
	names := make(map[string]bool, len(e.rules))
	for i := range e.rules {
		rule := &e.rules[i]
		if other := rulesByID[rule.ID]; other != nil {
			if rule.IsBuiltin() {
				rule, other = other, rule
			}
			return rule.WrapError(fmt.Errorf("the id is taken by %s; choose another", other.describeLocation()))
		}
		rulesByID[rule.ID] = rule
		names[rule.ID] = true
		names[rule.Category] = true
	}
	for i := range e.rules {
		rule := &e.rules[i]
		if rule.IsBuiltin() {
			continue
		}
		for _, clause := range rule.When {
			for term := range clause.Terms() {
				if term.Predicate == rules.NearRule && !names[term.Operand] {
					nearest := yamlfile.FindNearestName(term.Operand, slices.Sorted(maps.Keys(names)))
					return rule.WrapError(fmt.Errorf("no rule or category is named %q; did you mean %q?", term.Operand, nearest))
				}
			}
		}
	}
	return nil
}

func (r *compiledRule) describeLocation() string {
	if r.IsBuiltin() {
		return "a built-in rule"
	}
	return fmt.Sprintf("the rule at %s:%d", cmp.Or(r.File, "?"), r.Line)
}

// computeDigest hashes everything that the rules' signals depend on.
func (e *Engine) computeDigest() string {
	hash := sha256.New()
	writeField := func(s string) { _, _ = io.WriteString(hash, s+"\x00") } // a hash cannot fail
	for i := range e.rules {
		rule := &e.rules[i]
		writeField(fmt.Sprintf("%q %v %q %v %d %t %t %v", rule.ID, rule.Confidence, rule.Category, rule.EffectiveKinds(),
			rule.Beside, rule.NoTrace, rule.RequiresAllPatterns, rule.PatternKinds))
		for _, pattern := range rule.Patterns {
			writeField(pattern)
		}
		for _, clause := range rule.When {
			writeField(strconv.FormatFloat(clause.Confidence, 'g', -1, 64))
			for _, terms := range clause.Alternatives {
				for _, term := range terms {
					writeField(strconv.Itoa(int(term.Predicate)) + strconv.FormatBool(term.Not) + term.Operand)
				}
				writeField("")
			}
		}
	}
	if e.model != nil {
		writeField(string(e.model.Digest))
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}

// Version identifies the rule set: it changes when any rule's meaning does.
func (e *Engine) Version() string { return e.version }

// Rules returns a copy of the engine's rules, heuristics last, with Kinds filled in.
func (e *Engine) Rules() []rules.Rule {
	ruleList := make([]rules.Rule, len(e.rules))
	for i := range e.rules {
		ruleList[i] = e.rules[i].Rule
		ruleList[i].Kinds = slices.Clone(ruleList[i].EffectiveKinds())
	}
	return ruleList
}
