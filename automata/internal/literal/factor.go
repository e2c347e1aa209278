package literal

import (
	"math"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A Factor is a second set of literals, on the other side of a gap from some of a pattern's
// anchors: every match through one of those contains one of them. For send.{0,200}@, a hit
// of "@" then costs a DFA run only if "send" is near.
type Factor struct {
	// FirstAnchor and LastAnchor are the range of the anchors that require it.
	FirstAnchor, LastAnchor int32
	// Its literal is anchored from MinOffset to MaxOffset bytes after such an anchor.
	MinOffset, MaxOffset int
	Literals             []Literal
	// RareByte, if not zero, stands in for the literals: it is cheaper to look for around each
	// hit of an anchor than throughout the text.
	RareByte byte
}

const (
	// minGapBytes is the longest match of a node from which it counts as a gap.
	minGapBytes = 24
	// unboundedBytes is the length of a match that has no bound.
	unboundedBytes = math.MaxInt32 / 2
)

// A factor is searched for if it costs less than the DFA runs that it may save, plus
// factorMargin: the model cannot know which words are frequent in a given text.
const (
	minAnchorFrequency = 1e-5
	factorHitCycles    = 150
	factorMargin       = 0.001
	typicalPartBytes   = 2000

	maxRareByteFrequency = 1e-3
	maxRareByteDistance  = 2048
)

// ExtractFactors returns the factors of re that are worth searching for, given the results
// of [Extractor.ExtractFromRegexp].
func (e *Extractor) ExtractFactors(re *syntax.Regexp, literals []Literal, anchorNodes []*syntax.Regexp) []Factor {
	anchors := make(map[*syntax.Regexp]anchorRange, len(anchorNodes))
	for i := range literals {
		node := anchorNodes[literals[i].Anchor]
		anchors[node] = anchorRange{literals[i].Anchor, literals[i].Anchor, anchors[node].frequency + e.estimateFrequency(&literals[i])}
	}
	mergeAnchorRanges(re, anchors)
	return e.appendFactors(nil, re, anchors)
}

// An anchorRange describes the anchors within a node, which are numbered in its order.
type anchorRange struct {
	first, last int32
	frequency   float32 // of all their literals
}

// mergeAnchorRanges adds to anchors each node of re that has an anchor beneath it.
func mergeAnchorRanges(re *syntax.Regexp, anchors map[*syntax.Regexp]anchorRange) {
	for _, sub := range re.Sub {
		mergeAnchorRanges(sub, anchors)
		if inner, ok := anchors[sub]; ok {
			if outer, ok := anchors[re]; ok {
				inner = anchorRange{min(outer.first, inner.first), max(outer.last, inner.last), outer.frequency + inner.frequency}
			}
			anchors[re] = inner
		}
	}
}

// estimateFrequency returns the estimated hits of literal per byte.
func (e *Extractor) estimateFrequency(literal *Literal) float32 {
	if literal.Kind == ClassRun {
		return e.estimateRunFrequency(literal)
	}
	e.replayPath(literal)
	return e.steps[literal.Length].total.toProbability()
}

// appendFactors appends at most one factor for each anchor within re.
func (e *Extractor) appendFactors(factors []Factor, re *syntax.Regexp, anchors map[*syntax.Regexp]anchorRange) []Factor {
	if re.Op != syntax.OpConcat && re.Op != syntax.OpAlternate && re.Op != syntax.OpCapture {
		return factors
	}
	for index, sub := range re.Sub {
		within, ok := anchors[sub]
		if !ok {
			continue
		}
		if factor := e.extractFactor(re, index, within.frequency); factor.Literals != nil || factor.RareByte != 0 {
			factor.FirstAnchor, factor.LastAnchor = within.first, within.last
			factors = append(factors, factor)
		} else {
			factors = e.appendFactors(factors, sub, anchors)
		}
	}
	return factors
}

// extractFactor returns the cheapest factor beyond the gaps on each side of re.Sub[index],
// whose anchors have that frequency. It is zero if none would pay for itself.
func (e *Extractor) extractFactor(re *syntax.Regexp, index int, frequency float32) (factor Factor) {
	if re.Op != syntax.OpConcat {
		return factor
	}
	bound := frequency*verifyCycles + factorMargin
	offerSide := func(subs []*syntax.Regexp, minOffset, maxOffset int) {
		if rare := e.findRareByte(subs...); rare != 0 && maxOffset-minOffset <= maxRareByteDistance {
			bound, factor = 0, Factor{MinOffset: minOffset, MaxOffset: maxOffset, RareByte: rare}
			return
		}
		if frequency < minAnchorFrequency || bound == 0 {
			return
		}
		e.beginExtraction(re, factorHitCycles)
		cost := e.extractCheapest(&syntax.Regexp{Op: syntax.OpConcat, Sub: subs}, nil, noContinuation, bound)
		if cost >= bound {
			return
		}
		// A factor saves nothing at the anchors that have a hit of it in range by chance.
		var hitsInRange float32
		for i := range e.literals {
			hitsInRange += e.estimateFrequency(&e.literals[i]) * float32(min(maxOffset-minOffset, typicalPartBytes))
		}
		cost += frequency * verifyCycles * hitsInRange / (1 + hitsInRange)
		if cost < bound {
			bound, factor = cost, Factor{MinOffset: minOffset, MaxOffset: maxOffset, Literals: slices.Clone(e.literals)}
		}
	}
	for gap := index - 1; gap > 0; gap-- {
		if isGap(re.Sub[gap]) {
			offerSide(re.Sub[:gap], -measureMaxBytes(re.Sub[:index+1]...), 0)
			break
		}
	}
	if gap := index + 1 + slices.IndexFunc(re.Sub[index+1:], isGap); gap > index {
		offerSide(re.Sub[gap+1:], 0, measureMaxBytes(re.Sub[index:]...))
	}
	return factor
}

// findRareByte returns an ASCII byte that is rare in text and that every match of sequence
// contains, or zero.
func (e *Extractor) findRareByte(sequence ...*syntax.Regexp) byte {
	for _, re := range sequence {
		switch re.Op {
		case syntax.OpLiteral:
			for _, r := range re.Rune {
				if r > 0 && r < utf8.RuneSelf && unicode.SimpleFold(r) == r && e.model.EstimateByteFrequency(byte(r)) < maxRareByteFrequency {
					return byte(r)
				}
			}
		case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
			if rare := e.findRareByte(re.Sub...); rare != 0 {
				return rare
			}
		}
	}
	return 0
}

// isGap reports whether re repeats something over minGapBytes or more.
func isGap(re *syntax.Regexp) bool {
	return (re.Op == syntax.OpRepeat || re.Op == syntax.OpStar || re.Op == syntax.OpPlus) && measureMaxBytes(re) >= minGapBytes
}

// measureMaxBytes returns the length of the longest match of sequence, up to unboundedBytes.
func measureMaxBytes(sequence ...*syntax.Regexp) (total int) {
	for _, re := range sequence {
		length := 0
		switch re.Op {
		case syntax.OpLiteral:
			for _, r := range re.Rune {
				length += measureRuneBytes(r, re.Flags)
			}
		case syntax.OpCharClass:
			if len(re.Rune) > 0 {
				length = measureRuneBytes(re.Rune[len(re.Rune)-1], 0)
			}
		case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
			length = utf8.UTFMax
		case syntax.OpAlternate:
			for _, sub := range re.Sub {
				length = max(length, measureMaxBytes(sub))
			}
		case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
			length = unboundedBytes
			if re.Op == syntax.OpRepeat && re.Max >= 0 {
				length = int(min(int64(re.Max)*int64(measureMaxBytes(re.Sub...)), unboundedBytes))
			}
		default:
			length = measureMaxBytes(re.Sub...)
		}
		total = min(total+length, unboundedBytes)
	}
	return total
}

// measureRuneBytes returns the longest encoding of what r matches in a literal with flags.
func measureRuneBytes(r rune, flags syntax.Flags) int {
	highest := r
	for other := unicode.SimpleFold(r); flags&syntax.FoldCase != 0 && other != r; other = unicode.SimpleFold(other) {
		highest = max(highest, other)
	}
	if length := utf8.RuneLen(highest); length > 0 {
		return length
	}
	return utf8.UTFMax // a surrogate
}
