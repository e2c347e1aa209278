package engine

import (
	"slices"

	"sluice/engine/internal/normalize"
	"sluice/engine/rules"
)

// A clause is a [rules.Clause] whose context patterns have been compiled.
type clause struct {
	alternatives [][]term
	confidence   float64
}

type term struct {
	rules.Term
	patternIndex int // of the operand in Engine.contextPatterns
}

// compileClauses fills in the clauses of all rules, and gathers their context
// patterns without duplicates.
func (e *Engine) compileClauses() {
	indexes := map[string]int{}
	internPattern := func(pattern string) int {
		if _, ok := indexes[pattern]; !ok {
			indexes[pattern] = len(e.contextPatterns)
			e.contextPatterns = append(e.contextPatterns, e.compiler.LoadRegexp(pattern))
		}
		return indexes[pattern]
	}
	leading, trailing := rules.BuildNegationTerms()
	e.leadingNegation = internPattern(leading.Operand)
	e.trailingNegation = internPattern(trailing.Operand)
	for i := range e.rules {
		rule := &e.rules[i]
		for _, source := range rule.When {
			rule.clauses = append(rule.clauses, compileClause(source, internPattern))
		}
	}
}

func compileClause(source rules.Clause, internPattern func(string) int) clause {
	compiled := clause{confidence: source.Confidence}
	for _, alternative := range source.Alternatives {
		terms := make([]term, len(alternative))
		for i := range alternative {
			terms[i].Term = alternative[i]
			if terms[i].Predicate.HasPattern() {
				terms[i].patternIndex = internPattern(terms[i].Operand)
			}
		}
		compiled.alternatives = append(compiled.alternatives, terms)
	}
	return compiled
}

// scoreMatch returns the confidence of m, which it computes once.
func (s *Scanner) scoreMatch(m *match) float64 {
	if m.confidence == 0 {
		m.confidence = m.rule.Confidence
		for _, c := range m.rule.clauses {
			if s.evaluateClause(c, m) {
				m.confidence = c.confidence
				break
			}
		}
		if m.confidence > maxCatalogConfidence && m.rule.IsBuiltin() && s.isCatalogEntry(m) {
			m.confidence = maxCatalogConfidence
		}
	}
	return m.confidence
}

func (s *Scanner) isStrong(m *match) bool {
	return m.rule.maxConfidence >= strongConfidence && s.scoreMatch(m) >= strongConfidence
}

// exceedsConfidence reports whether m scores above threshold. It evaluates the
// clauses that could lower the score only if another one could raise it enough.
func (s *Scanner) exceedsConfidence(m *match, threshold float64) bool {
	raisesScore := func(c clause) bool { return c.confidence > threshold && s.evaluateClause(c, m) }
	mayExceed := m.confidence > 0 || m.rule.Confidence > threshold || slices.ContainsFunc(m.rule.clauses, raisesScore)
	return mayExceed && s.scoreMatch(m) > threshold
}

// evaluateClause reports whether all terms of some alternative hold for m.
func (s *Scanner) evaluateClause(c clause, m *match) bool {
	isFalse := func(t term) bool { return s.evaluatePredicate(t, m) == t.Not }
	return slices.ContainsFunc(c.alternatives, func(terms []term) bool { return !slices.ContainsFunc(terms, isFalse) })
}

// evaluatePredicate tests the predicate of t, without its negation.
func (s *Scanner) evaluatePredicate(t term, m *match) bool {
	switch t.Predicate {
	case rules.IsKind:
		return t.Operand == s.kind.String()
	case rules.IsQuoted:
		return s.isInsideFeature(quotationFeature, m.span)
	case rules.IsCode:
		return s.isInsideFeature(codeFeature, m.span)
	case rules.IsField:
		return s.isInRecordString(m.span) || s.isInsideFeature(valueFeature, m.span)
	case rules.IsHidden:
		return s.isHidden(m)
	case rules.IsDecoded:
		return m.isDecoded()
	case rules.IsNegated:
		return s.followsPattern(s.engine.leadingNegation, m.span, negationRadius) ||
			s.precedesPattern(s.engine.trailingNegation, m.span, negationRadius)
	case rules.NearRule:
		return s.isNearRule(t.Operand, m)
	case rules.NearPattern:
		return s.isNearPattern(t.patternIndex, m.span)
	case rules.AroundPattern:
		return s.isAroundPattern(t.patternIndex, m.span)
	case rules.AfterPattern:
		return s.followsPattern(t.patternIndex, m.span, adjacencyRadius)
	case rules.BeforePattern:
		return s.precedesPattern(t.patternIndex, m.span, adjacencyRadius)
	case rules.ContainsPattern:
		return s.containsPattern(t.patternIndex, m.span)
	}
	return false
}

// isHidden reports whether a person would not see m. It computes that once.
func (s *Scanner) isHidden(m *match) bool {
	if !m.isHiddenKnown {
		m.isHidden = m.encodings&normalize.Smuggled != 0 || s.isInsideFeature(hiddenFeature, m.span)
		m.isHiddenKnown = true
	}
	return m.isHidden
}
