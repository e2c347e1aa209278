package rules

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"sluice/event"
	"sluice/internal/fileio/yamlfile"
)

// A Clause is one entry of a rule's `when`, in disjunctive normal form: it
// gives its Confidence to a match for which all terms of some alternative hold.
type Clause struct {
	Alternatives [][]Term
	Confidence   float64
}

// A Term is one predicate on a match, or its negation.
type Term struct {
	Predicate Predicate
	Not       bool
	// Operand is a kind for IsKind, a rule's id or category for NearRule, and a
	// context pattern if [Predicate.HasPattern].
	Operand string
}

// A Predicate is a test of a match's context. docs/rules.md defines each.
type Predicate uint8

// The predicates. Their values are part of an engine's version.
const (
	IsKind Predicate = iota
	IsQuoted
	IsCode
	IsField
	IsHidden
	IsDecoded
	IsNegated
	NearRule
	NearPattern
	AroundPattern
	AfterPattern
	BeforePattern
	ContainsPattern
)

// HasPattern reports whether the operand of p is a context pattern: one that is
// searched for only around matches.
func (p Predicate) HasPattern() bool { return p >= NearPattern }

// keywordTerms are the terms that are written as one word.
var keywordTerms = map[string]Term{
	"quoted":    {Predicate: IsQuoted},
	"code":      {Predicate: IsCode},
	"field":     {Predicate: IsField},
	"hidden":    {Predicate: IsHidden},
	"decoded":   {Predicate: IsDecoded},
	"negated":   {Predicate: IsNegated},
	"discussed": {Predicate: AroundPattern, Operand: ExpandPhrase(discussionPhrase)},

	event.UserMessage.String(): {Predicate: IsKind, Operand: event.UserMessage.String()},
	event.ToolResult.String():  {Predicate: IsKind, Operand: event.ToolResult.String()},
	event.ToolCall.String():    {Predicate: IsKind, Operand: event.ToolCall.String()},
	event.GeneWrite.String():   {Predicate: IsKind, Operand: event.GeneWrite.String()},
}

// operatorPredicates are the predicates that are written with an operand.
var operatorPredicates = map[string]Predicate{
	"near":   NearPattern,
	"around": AroundPattern,
	"after":  AfterPattern,
	"before": BeforePattern,
	"has":    ContainsPattern,
}

// parseClause parses the `if` of a clause.
func parseClause(condition string, confidence float64, expander *fragmentExpander) (Clause, error) {
	clause := Clause{Confidence: confidence}
	condition = strings.Join(strings.Fields(condition), " ")
	for alternative := range strings.SplitSeq(condition, " or ") {
		var terms []Term
		for source := range strings.SplitSeq(alternative, " and ") {
			source, not := strings.CutPrefix(source, "not ")
			term, err := parseTerm(source, expander)
			if err != nil {
				return clause, err
			}
			term.Not = not
			terms = append(terms, term)
		}
		clause.Alternatives = append(clause.Alternatives, terms)
	}
	return clause, validateConfidence(confidence)
}

// parseTerm parses one term, without its `not`.
func parseTerm(source string, expander *fragmentExpander) (Term, error) {
	if source == "discussed" && expander.isDefined(source) {
		body, err := expander.expandFragment(source)
		return Term{Predicate: AroundPattern, Operand: ExpandPhrase(body)}, err
	}
	if term, ok := keywordTerms[source]; ok {
		return term, nil
	}
	operator, operand, _ := strings.Cut(source, " ")
	predicate, takesOperand := operatorPredicates[operator]
	name, isFragment := strings.CutPrefix(operand, "{{")
	switch {
	case source == "":
		return Term{}, errors.New("a clause of `when` needs an `if`")
	case !takesOperand:
		known := slices.Concat(slices.Sorted(maps.Keys(keywordTerms)), slices.Sorted(maps.Keys(operatorPredicates)))
		return Term{}, fmt.Errorf("unknown condition %q; did you mean %q?", source, yamlfile.FindNearestName(operator, known))
	case !isFragment && predicate == NearPattern && operand != "":
		return Term{Predicate: NearRule, Operand: operand}, nil
	case !isFragment:
		return Term{}, fmt.Errorf("%q needs a fragment, as in `%s {{name}}`", operator, operator)
	}
	body, err := expander.expandFragment(strings.TrimSuffix(name, "}}"))
	return Term{Predicate: predicate, Operand: buildContextPattern(predicate, body)}, err
}

// buildContextPattern expands body as a phrase. For AfterPattern and
// BeforePattern it is anchored to the end of the text that touches the match.
func buildContextPattern(predicate Predicate, body string) string {
	switch predicate {
	case AfterPattern:
		return ExpandPhrase(body + `\s*$`)
	case BeforePattern:
		return ExpandPhrase(`^\s*` + body)
	default:
		return ExpandPhrase(body)
	}
}

// Terms yields the terms of all alternatives.
func (c Clause) Terms() iter.Seq[Term] { return slices.Values(slices.Concat(c.Alternatives...)) }

// validateSyntax checks the clause's context patterns.
func (c Clause) validateSyntax() error {
	for term := range c.Terms() {
		if !term.Predicate.HasPattern() {
			continue
		}
		if err := validatePatternSyntax(term.Operand); err != nil {
			return err
		}
	}
	return nil
}
