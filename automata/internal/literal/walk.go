package literal

import (
	"regexp/syntax"
	"unicode/utf8"
)

// A walk enumerates the paths through a pattern from one anchor. At each branch
// it compares following all alternatives with ending the literal. Every walk
// function takes the path length n, appends literals and returns their cost. It
// may stop early, returning at least bound, once the cost reaches bound.

// A continuation is the rest of a pattern: sequence, then the continuation at
// index next.
type continuation struct {
	sequence []*syntax.Regexp
	next     int
	// If isRepeat is set, sequence is one node that occurs min to max more times.
	isRepeat bool
	min, max int
}

// noContinuation is the index that marks the end of the pattern.
const noContinuation = -1

// pushContinuation stores t and returns its index, or returns t.next if t is
// empty.
func (e *Extractor) pushContinuation(t continuation) int {
	if len(t.sequence) == 0 {
		return t.next
	}
	e.continuations = append(e.continuations, t)
	return len(e.continuations) - 1
}

// walkContinuation walks the continuation at index next.
func (e *Extractor) walkContinuation(n, next int, bound float32) float32 {
	e.stepBudget--
	if next == noContinuation || e.stepBudget < 0 || len(e.continuations) > maxWalkDepth || e.isSelectiveEnough(n) {
		return e.emitLiteral(n)
	}
	t, depth := e.continuations[next], len(e.continuations)
	var cost float32
	if t.isRepeat {
		cost = e.walkRepeat(n, t, bound)
	} else {
		cost = e.walkNode(n, t.sequence[0], e.pushContinuation(continuation{sequence: t.sequence[1:], next: t.next}), bound)
	}
	e.continuations = e.continuations[:depth]
	return cost
}

// maxWalkDepth stops walks that loop without extending the path, as in (|a)*.
const maxWalkDepth = 2000

// isSelectiveEnough reports whether extending the path past n classes would gain
// almost nothing.
func (e *Extractor) isSelectiveEnough(n int) bool {
	last := &e.steps[n]
	return n == MaxLength || n > LongKeyLength && last.total > 27*oneBit && last.variantCounts == [2]uint32{1, 1}
}

// walkNode walks re and then the continuation next.
func (e *Extractor) walkNode(n int, re *syntax.Regexp, next int, bound float32) float32 {
	switch re.Op {
	case syntax.OpLiteral:
		return e.walkRunes(n, re.Rune, re.Flags, next, bound)
	case syntax.OpCapture, syntax.OpConcat:
		return e.walkContinuation(n, e.pushContinuation(continuation{sequence: re.Sub, next: next}), bound)
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		return e.walkRepeat(n, newRepeatContinuation(re, next), bound)
	case syntax.OpAlternate:
		return e.walkBranches(n, len(re.Sub), bound, func(i int, bound float32) float32 { return e.walkNode(n, re.Sub[i], next, bound) })
	case syntax.OpWordBoundary:
		previous := e.steps[n].boundary
		e.steps[n].boundary = true
		cost := e.walkContinuation(n, next, bound)
		e.steps[n].boundary = previous
		return cost
	case syntax.OpEndLine, syntax.OpEndText:
		e.appendClass(n, e.lineBreak)
		return e.emitLiteral(n + 1)
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpBeginText, syntax.OpNoWordBoundary:
		return e.walkContinuation(n, next, bound)
	case syntax.OpNoMatch:
		return 0
	}
	return e.walkCharacter(n, e.getNodeCharacter(re), bound, func(n int, bound float32) float32 {
		return e.walkContinuation(n, next, bound)
	})
}

// walkBranches calls branch for each index below branches, unless ending the
// literal at n is cheaper.
func (e *Extractor) walkBranches(n, branches int, bound float32, branch func(i int, bound float32) float32) float32 {
	stop, _, _ := e.estimateCost(n)
	bound = min(bound, stop)
	literalCount, total := len(e.literals), float32(0)
	for i := range branches {
		if total+float32(branches-i)*literalCost >= bound {
			total = infiniteCost
			break
		}
		total += branch(i, bound-total)
	}
	if total < stop {
		return total
	}
	e.literals = e.literals[:literalCount]
	return e.emitLiteral(n)
}

// walkRunes walks the runes of a literal node and then the continuation next.
func (e *Extractor) walkRunes(n int, runes []rune, flags syntax.Flags, next int, bound float32) float32 {
	for i, r := range runes {
		if e.isSelectiveEnough(n) {
			return e.emitLiteral(n)
		}
		c := e.getRuneCharacter(r, flags)
		id, ok := c.getSingleClass()
		if !ok {
			return e.walkCharacter(n, c, bound, func(n int, bound float32) float32 {
				return e.walkRunes(n, runes[i+1:], flags, next, bound)
			})
		}
		e.appendClass(n, id)
		n++
		e.steps[n].isWordChar = c.isWordChar
	}
	return e.walkContinuation(n, next, bound)
}

// walkCharacter branches on the encodings of c, and calls then after each.
func (e *Extractor) walkCharacter(n int, c *character, bound float32, then func(n int, bound float32) float32) float32 {
	e.stepBudget--
	isUnselective := c.matchesInvalidUTF8 && (n == e.contextLength || c.isCommon && e.endsInWildcard(n))
	if len(c.encodings) == 0 || isUnselective || n == MaxLength || e.stepBudget < 0 {
		return e.emitLiteral(n)
	}
	branchCount := len(c.encodings)
	if c.matchesInvalidUTF8 {
		branchCount++
	}
	walkBranch := func(i int, bound float32) float32 {
		n := n
		if c.matchesInvalidUTF8 && i == branchCount-1 {
			return e.walkNonASCII(n, utf8.UTFMax, bound, then)
		}
		for _, id := range c.encodings[i] {
			if n == MaxLength {
				return e.emitLiteral(n)
			}
			e.appendClass(n, id)
			n++
		}
		e.steps[n].isWordChar = c.isWordChar
		return then(n, bound)
	}
	if branchCount == 1 {
		return walkBranch(0, bound)
	}
	return e.walkBranches(n, branchCount, bound, walkBranch)
}

// endsInWildcard reports whether the last of n classes accepts most symbols.
// Following a second wildcard would multiply the literals for little gain.
func (e *Extractor) endsInWildcard(n int) bool {
	return len(e.list[e.steps[n].class].Symbols) > symbolCount/2
}

// walkNonASCII branches on the length of a non-ASCII rune or an invalid byte, from 1 to
// maxBytes, and calls then after each.
func (e *Extractor) walkNonASCII(n, maxBytes int, bound float32, then func(n int, bound float32) float32) float32 {
	e.appendClass(n, e.nonASCII)
	n++
	switch {
	case n == MaxLength:
		return e.emitLiteral(n)
	case maxBytes == 1:
		return then(n, bound)
	}
	return e.walkBranches(n, 2, bound, func(i int, bound float32) float32 {
		if i == 0 {
			return then(n, bound)
		}
		return e.walkNonASCII(n, maxBytes-1, bound, then)
	})
}

// newRepeatContinuation converts the repetition operator re to min and max
// counts.
func newRepeatContinuation(re *syntax.Regexp, next int) continuation {
	t := continuation{sequence: re.Sub, next: next, isRepeat: true, min: re.Min, max: re.Max}
	switch re.Op {
	case syntax.OpStar:
		t.min, t.max = 0, -1
	case syntax.OpPlus:
		t.min, t.max = 1, -1
	case syntax.OpQuest:
		t.min, t.max = 0, 1
	}
	return t
}

// consumeIteration returns the repetition that remains of t after one iteration.
func (t continuation) consumeIteration() continuation {
	t.min = max(t.min-1, 0)
	if t.max > 0 {
		t.max--
	}
	return t
}

// endsInPair reports whether the last two of n classes are both c. Following an
// unbounded repeat of c any further would multiply the literals for little gain.
func (e *Extractor) endsInPair(n int, c *character) bool {
	return n >= 2 && e.steps[n].class == e.steps[n-1].class && c.isSingleClass(e.steps[n].class)
}

// walkRepeat walks the repetition t, branching where another iteration is
// optional.
func (e *Extractor) walkRepeat(n int, t continuation, bound float32) float32 {
	if t.max == 0 {
		return e.walkContinuation(n, t.next, bound)
	}
	c := e.getNodeCharacter(t.sequence[0])
	if c != nil && t.min == 0 && (c.isCommon && t.max != 1 || t.max < 0 && e.endsInPair(n, c)) {
		return e.emitLiteral(n)
	}
	walkIteration := func(bound float32) float32 {
		return e.walkNode(n, t.sequence[0], e.pushContinuation(t.consumeIteration()), bound)
	}
	if t.min > 0 {
		return walkIteration(bound)
	}
	return e.walkBranches(n, 2, bound, func(i int, bound float32) float32 {
		if i == 0 {
			return walkIteration(bound)
		}
		return e.walkContinuation(n, t.next, bound)
	})
}
