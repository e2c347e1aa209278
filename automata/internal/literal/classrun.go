package literal

import (
	"math"
	"regexp/syntax"
)

// extractClassRun appends a ClassRun literal anchored at re and returns its cost.
// The class is every byte that re can match, and the length is its minimum rune
// count.
func (e *Extractor) extractClassRun(re *syntax.Regexp) float32 {
	var bytes ByteSet
	n := min(e.collectBytes(re, &bytes), math.MaxUint8)
	if n == 0 || bytes == (ByteSet{}) {
		return infiniteCost
	}
	id := e.internClass(bytes)
	e.literals = append(e.literals, Literal{
		Kind:    ClassRun,
		Length:  uint8(n),
		Anchor:  int32(len(e.anchorNodes)),
		Classes: [MaxLength]ClassID{id},
	})
	e.anchorNodes = append(e.anchorNodes, re)
	return runCost + e.estimateRunFrequency(&e.literals[len(e.literals)-1])*warmCycles
}

// estimateRunFrequency returns the estimated hits per byte of a ClassRun. They fall with
// its length, unless it can cover prose.
func (e *Extractor) estimateRunFrequency(run *Literal) float32 {
	class, perByte := &e.list[run.Classes[0]], negLogProb(2)
	if class.Contains(' ') && class.Contains('e') && class.Contains('t') {
		perByte = 0
	}
	return (class.negLogProb + negLogProb(run.Length)*perByte).toProbability()
}

// collectBytes adds the bytes that re can match to bytes, and returns the minimum
// rune count of a match.
func (e *Extractor) collectBytes(re *syntax.Regexp, bytes *ByteSet) (shortest int) {
	include := func(c *character) {
		for i := range bytes {
			bytes[i] |= c.bytes[i]
		}
		shortest++
	}
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			include(e.getRuneCharacter(r, re.Flags))
		}
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		include(e.getNodeCharacter(re))
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		return newRepeatContinuation(re, noContinuation).min * e.collectBytes(re.Sub[0], bytes)
	case syntax.OpAlternate:
		shortest = math.MaxInt
		for _, sub := range re.Sub {
			shortest = min(shortest, e.collectBytes(sub, bytes))
		}
	default:
		for _, sub := range re.Sub {
			shortest += e.collectBytes(sub, bytes)
		}
	}
	return shortest
}
