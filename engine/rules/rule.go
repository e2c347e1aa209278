package rules

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"

	"sluice/event"
)

// Limits on rules. Past one, loading fails and names the rule or file.
const (
	maxFileBytes    = 16 << 20
	maxPatternBytes = 128 << 10 // with its fragments expanded
	maxIDBytes      = 128
	maxBesideBytes  = 4096
)

// A Rule raises a signal where one of its patterns matches.
type Rule struct {
	// ID is required, and unique among the rules of an engine.
	ID          string
	Description string
	Category    string
	// Confidence, above 0 and at most 1, is that of a match for which no
	// clause of When holds.
	Confidence float64
	// Kinds lists the kinds of event to scan. Nil means user messages and tool results.
	Kinds []event.Kind
	// Patterns are in the syntax of package regexp.
	Patterns []string
	// When holds the context clauses. The first that holds gives the confidence.
	When []Clause

	// Beside, if not zero, makes this a proximity rule: it counts only within
	// that many bytes of a strong match of another rule, and costs nothing on
	// text that has none.
	Beside int
	// NoTrace keeps the destinations around the rule's matches from being traced.
	NoTrace bool
	// RequiresAllPatterns drops the rule's matches unless every pattern has one.
	RequiresAllPatterns bool
	// PatternKinds restricts patterns, by index, to one of Kinds.
	PatternKinds map[int]event.Kind

	// Matches are texts that must raise the signal, and Ignores texts that must not.
	Matches, Ignores []Example

	// Source, File and Line say where the rule came from.
	Source Source
	File   string
	Line   int
	// Unsupported names the parts of an Agent Threat Rule that were left out.
	Unsupported []string
}

// An Example is a text that a rule is tested with.
type Example struct {
	Text       string
	Kind       event.Kind // zero means each of the rule's kinds
	Confidence float64    // the expected confidence, if not zero
}

// A Source says who wrote a rule.
type Source uint8

const (
	// SourceUser is a user's rule in Sluice's format, or one made in Go.
	SourceUser Source = iota
	// SourceBuiltin is a rule that is part of the program. Its patterns are
	// checked by tests, not at load time.
	SourceBuiltin
	// SourceATR is a rule translated from the Agent Threat Rules format.
	SourceATR
)

var (
	defaultKinds   = []event.Kind{event.UserMessage, event.ToolResult}
	supportedKinds = []event.Kind{event.UserMessage, event.ToolResult, event.ToolCall, event.GeneWrite}
)

// IsBuiltin reports whether the rule is part of the program.
func (r *Rule) IsBuiltin() bool { return r.Source == SourceBuiltin }

// AppliesTo reports whether the rule is matched against events of that kind.
func (r *Rule) AppliesTo(kind event.Kind) bool { return slices.Contains(r.EffectiveKinds(), kind) }

// EffectiveKinds returns Kinds, or the default if it is empty. The caller must
// not modify the result.
func (r *Rule) EffectiveKinds() []event.Kind {
	if len(r.Kinds) == 0 {
		return defaultKinds
	}
	return r.Kinds
}

// ConfidenceRange returns the lowest and highest confidence that a match can get.
func (r *Rule) ConfidenceRange() (lowest, highest float64) {
	lowest, highest = r.Confidence, r.Confidence
	for _, clause := range r.When {
		lowest = min(lowest, clause.Confidence)
		highest = max(highest, clause.Confidence)
	}
	return lowest, highest
}

// WrapError prefixes err with the rule's file, line and id, as far as they are known.
func (r *Rule) WrapError(err error) error {
	if r.ID != "" {
		err = fmt.Errorf("rule %s: %w", r.ID, err)
	}
	if r.File != "" {
		err = fmt.Errorf("%s:%d: %w", r.File, r.Line, err)
	}
	return err
}

// Validate checks every field except the syntax of the patterns.
func (r *Rule) Validate() error {
	switch {
	case r.ID == "":
		return errors.New("a rule needs an id")
	case len(r.ID) > maxIDBytes || len(r.Category) > maxIDBytes:
		return fmt.Errorf("id has %d bytes and category %d; each may have at most %d bytes", len(r.ID), len(r.Category), maxIDBytes)
	case len(r.Patterns) == 0 && r.Source != SourceATR:
		return errors.New("it needs a pattern, under `pattern` or `phrases`")
	case slices.Contains(r.Patterns, ""):
		return errors.New("an empty pattern would match everything")
	case r.Beside < 0 || r.Beside > maxBesideBytes:
		return fmt.Errorf("beside must be from 1 to %d bytes, got %d", maxBesideBytes, r.Beside)
	}
	for _, kind := range r.Kinds {
		if !slices.Contains(supportedKinds, kind) {
			return fmt.Errorf("rules apply to the kinds %v, not to %v", supportedKinds, kind)
		}
	}
	return validateConfidence(r.Confidence)
}

func validateConfidence(confidence float64) error {
	if confidence > 0 && confidence <= 1 {
		return nil
	}
	return fmt.Errorf("it needs a confidence above 0 and at most 1, got %v", confidence)
}

func validatePatternSyntax(pattern string) error {
	_, err := syntax.Parse(pattern, syntax.Perl)
	return err
}
