package automata

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"sluice/automata/internal/kernel"
)

// A streamPlan is what the streams of a set share. It is built on first use.
type streamPlan struct {
	// set has the vector back end, whose hits do not depend on the rest of a match,
	// which may be in another chunk.
	set    *Set
	window int
}

// buildStreamPlan returns the plan for s, which was compiled from sources.
func (s *Set) buildStreamPlan(sources []string) *streamPlan {
	plan := &streamPlan{set: s, window: s.config.streamWindow}
	if _, ok := s.backend.(vectorBackend); !ok {
		kind := kernel.ListAvailableKinds()[slices.Index(Kernels(), s.config.kernel)]
		plan.set, _ = compileSet(sources, s.config, &vectorBuilder{kernel: kind}) // they have compiled before
	}
	for id, source := range sources {
		length := len(s.patterns[id].literal)
		if length == 0 {
			var p patternPlan
			_ = p.parsePattern(source, s.config) // it has parsed before
			length, _ = countMaxBytes(p.tree)
		}
		plan.window = max(plan.window, length)
	}
	return plan
}

// countMaxBytes returns an upper bound on the length of a match of re, or 0 and
// false if there is none.
func countMaxBytes(re *syntax.Regexp) (n int, isBounded bool) {
	if re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Max < 0 {
		return 0, false
	}
	for _, sub := range re.Sub {
		length, ok := countMaxBytes(sub)
		switch {
		case !ok:
			return 0, false
		case re.Op == syntax.OpAlternate:
			n = max(n, length)
		default:
			n += length
		}
	}
	switch re.Op {
	case syntax.OpLiteral:
		n = len(re.Rune) * utf8.UTFMax
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		n = utf8.UTFMax
	case syntax.OpRepeat:
		n *= re.Max
	}
	return n, true
}
