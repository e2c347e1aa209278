package literal

import (
	"regexp/syntax"
	"slices"
)

// ExtractFromRegexp returns literals of which every match of re contains at least
// one, and the nodes of re that their Anchor fields index. ok is false if a full
// scan is cheaper. The literals are valid until the next call. It modifies re
// with [SplitLongLiterals].
func (e *Extractor) ExtractFromRegexp(re *syntax.Regexp) (literals []Literal, anchorNodes []*syntax.Regexp, ok bool) {
	e.beginExtraction(re, verifyCycles)
	if e.extractCheapest(re, nil, noContinuation, fullScanCost) >= fullScanCost {
		return nil, nil, false
	}
	last := int32(-1)
	for i := range e.literals {
		n := &e.literals[i]
		if n.Anchor != last {
			last, anchorNodes = n.Anchor, append(anchorNodes, e.anchorNodes[n.Anchor])
		}
		n.Anchor = int32(len(anchorNodes) - 1)
	}
	e.result, e.literals = e.literals, e.result
	return e.result, anchorNodes, true
}

// beginExtraction prepares e for literals within re, whose hits cost hitCycles each.
func (e *Extractor) beginExtraction(re *syntax.Regexp, hitCycles float32) {
	e.literals, e.anchorNodes, e.continuations = e.literals[:0], e.anchorNodes[:0], e.continuations[:0]
	e.stepBudget, e.hitCycles = 1000+stepsPerNode*SplitLongLiterals(re), hitCycles
}

// stepsPerNode keeps extraction linear in the pattern size: once the step budget
// is spent, each walk ends its literal where it is.
const stepsPerNode = 200

// SplitLongLiterals rewrites long literal nodes of re as concatenations, so that
// an extracted literal can start inside one. It returns the node count.
func SplitLongLiterals(re *syntax.Regexp) (nodes int) {
	const chunkRunes = 8
	if re.Op == syntax.OpLiteral && len(re.Rune) > MaxLength {
		for runes := range slices.Chunk(re.Rune, chunkRunes) {
			re.Sub = append(re.Sub, &syntax.Regexp{Op: syntax.OpLiteral, Flags: re.Flags, Rune: runes})
		}
		re.Op, re.Rune = syntax.OpConcat, nil
	}
	for _, sub := range re.Sub {
		nodes += SplitLongLiterals(sub)
	}
	return nodes + 1
}

// acceptableCost is the cost below which the search for a cheaper choice stops.
const acceptableCost = 60 * literalCost

// A minCostSelector keeps the cheapest of several alternative sets of literals.
type minCostSelector struct {
	start, end int // the best so far, in Extractor.literals
	cost       float32
}

func (e *Extractor) newSelector(bound float32) minCostSelector {
	return minCostSelector{len(e.literals), len(e.literals), bound}
}

// offerCandidate keeps the literals appended since the previous call if cost is
// the lowest so far, and discards them otherwise.
func (c *minCostSelector) offerCandidate(e *Extractor, cost float32) {
	if cost < c.cost {
		c.cost, c.end = cost, c.start+copy(e.literals[c.start:], e.literals[c.end:])
	}
	e.literals = e.literals[:c.end]
}

// extractCheapest appends the cheapest literals that start within re and returns
// their cost, or bound if none is cheaper. before is the node known to precede
// re, or nil; next is the continuation after re.
func (e *Extractor) extractCheapest(re, before *syntax.Regexp, next int, bound float32) float32 {
	depth := len(e.continuations)
	defer func() { e.continuations = e.continuations[:depth] }()
	switch re.Op {
	case syntax.OpNoMatch:
		return 0
	case syntax.OpLiteral, syntax.OpCharClass:
		return e.extractAt(re, re, before, next, bound)
	case syntax.OpAlternate:
		var total float32
		for i, sub := range re.Sub {
			remainingBudget := bound - total - float32(len(re.Sub)-i-1)*literalCost
			if remainingBudget <= 0 {
				return bound
			}
			cost := e.extractCheapest(sub, before, next, remainingBudget)
			if cost >= remainingBudget {
				return bound
			}
			total += cost
		}
		return total
	case syntax.OpCapture, syntax.OpConcat:
		best := e.newSelector(bound)
		// The literals that start after a literal node are suffixes of those that start with
		// it, and so no rarer, unless those were truncated.
		isSuffix := false
		for i, sub := range re.Sub {
			if !isSuffix && (best.cost > acceptableCost || best.end == best.start) {
				rest := e.pushContinuation(continuation{sequence: re.Sub[i+1:], next: next})
				best.offerCandidate(e, e.extractCheapest(sub, before, rest, best.cost))
				e.continuations, isSuffix = e.continuations[:depth], !e.isTruncated
			}
			isSuffix = isSuffix && sub.Op == syntax.OpLiteral && re.Sub[min(i+1, len(re.Sub)-1)].Op == syntax.OpLiteral
			before = e.findLastNode(sub, before)
		}
		return best.cost
	case syntax.OpPlus, syntax.OpRepeat:
		t, best := newRepeatContinuation(re, next), e.newSelector(bound)
		switch {
		case t.min == 0:
			return bound
		case e.getNodeCharacter(re.Sub[0]) != nil:
			best.offerCandidate(e, e.extractAt(re, re.Sub[0], before, next, bound))
		default:
			best.offerCandidate(e, e.extractCheapest(re.Sub[0], before, e.pushContinuation(t.consumeIteration()), bound))
		}
		if t.min > 1 && best.cost > runCost {
			best.offerCandidate(e, e.extractClassRun(re))
		}
		return best.cost
	}
	return bound
}

// extractAt appends the literals anchored at the start of re, and returns their cost
// or at least bound. head is the literal or class node that matches the first rune of re.
func (e *Extractor) extractAt(re, head, before *syntax.Regexp, next int, bound float32) float32 {
	e.beginPath(len(e.anchorNodes), e.hitCycles)
	e.anchorNodes = append(e.anchorNodes, re)
	if id, ok := e.getContextClass(before, e.getCharacterAt(head, 0)); ok {
		e.appendClass(0, id)
		e.contextLength = 1
	}
	return e.walkNode(e.contextLength, re, next, bound)
}
