package dfa

import (
	"math"
	"regexp/syntax"
	"strings"
)

// A gap bounds the text that the optional iterations of a counted repeat can
// consume, in runes or in whitespace runs. Unlike an iteration count, this bound
// is the same for every thread.
type gap struct {
	runes          uint16
	whitespaceRuns uint8
}

// The minimum numbers of optional iterations that are tracked outside the DFA
// states.
const minGapRunes, minGapWords = 6, 2

const unboundedRunes, unboundedRuns = math.MaxUint16, math.MaxUint8

// measureGap returns the gap of re, or the zero gap if re is not tracked as one.
func measureGap(re *syntax.Regexp) gap {
	if re.Op != syntax.OpRepeat {
		return gap{}
	}
	iterations, sub := re.Max-re.Min, re.Sub[0]
	if n := iterations * countWhitespaceRuns(sub); countMaxRunes(sub) > 1 && iterations >= minGapWords && 0 < n && n < unboundedRuns {
		return gap{whitespaceRuns: uint8(n)}
	}
	if n := iterations * countMaxRunes(sub); iterations >= minGapRunes && n < unboundedRunes {
		return gap{runes: uint16(n)}
	}
	return gap{}
}

// countMaxRunes returns the rune count of the longest match of re, or
// unboundedRunes.
func countMaxRunes(re *syntax.Regexp) (n int) {
	for _, sub := range re.Sub {
		if re.Op == syntax.OpAlternate {
			n = max(n, countMaxRunes(sub))
		} else {
			n += countMaxRunes(sub)
		}
	}
	switch {
	case isCharacter(re):
		return 1
	case re.Op == syntax.OpStar, re.Op == syntax.OpPlus, re.Op == syntax.OpRepeat && re.Max < 0:
		return unboundedRunes
	case re.Op == syntax.OpRepeat:
		n *= re.Max
	}
	return min(n+len(re.Rune), unboundedRunes)
}

func (g gap) packBounds() uint32 { return uint32(g.runes)<<8 | uint32(g.whitespaceRuns) }
func unpackGap(n uint32) gap     { return gap{uint16(n >> 8), uint8(n)} }
func (g gap) mergeBounds(h gap) gap {
	return gap{max(g.runes, h.runes), max(g.whitespaceRuns, h.whitespaceRuns)}
}

func isCharacter(re *syntax.Regexp) bool {
	return re.Op == syntax.OpCharClass || re.Op == syntax.OpAnyChar || re.Op == syntax.OpAnyCharNotNL
}

// whitespace is the set that \s matches.
const whitespace = " \t\n\f\r"

const whitespaceBits uint64 = 1<<' ' | 1<<'\t' | 1<<'\n' | 1<<'\f' | 1<<'\r'

func isWhitespace(r rune) bool { return whitespaceBits>>uint32(r)&1 != 0 }

// countWhitespaceRuns returns how many whitespace runs a match of re can overlap,
// or unboundedRuns. A run shared by two subexpressions counts twice.
func countWhitespaceRuns(re *syntax.Regexp) (n int) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			if isWhitespace(r) {
				n++
			}
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		n = 1
	case syntax.OpCharClass:
		if strings.ContainsFunc(whitespace, runeSet(re.Rune).containsRune) {
			n = 1
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			n = max(n, countWhitespaceRuns(sub))
		}
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		iterations := unboundedRuns
		if isOnlyWhitespace(re.Sub[0]) {
			iterations = 1
		} else if re.Op == syntax.OpRepeat && re.Max >= 0 {
			iterations = re.Max
		}
		n = iterations * countWhitespaceRuns(re.Sub[0])
	default:
		for _, sub := range re.Sub {
			n += countWhitespaceRuns(sub)
		}
	}
	return min(n, unboundedRuns)
}

// isOnlyWhitespace reports whether re is a literal or class of whitespace only.
func isOnlyWhitespace(re *syntax.Regexp) bool {
	for i, r := range re.Rune {
		// A whitespace range has at most two runes.
		if !isWhitespace(r) || re.Op == syntax.OpCharClass && i%2 == 1 && r > re.Rune[i-1]+1 {
			return false
		}
	}
	return len(re.Rune) > 0
}

// A gapLimit is the furthest position that any gap entered so far can reach.
// Threads that are still inside a gap are dropped there. Positions increase along
// the scan, so those of a backward scan are negative.
type gapLimit struct {
	offset int
	// Whitespace runs are counted only once the scan reaches offset, and then in
	// chunks, because most scans end sooner.
	counted, remaining int
	whitespaceRuns     uint8 // of the widest gap
}

const noLimit = math.MaxInt

// enterGap extends the limit for the gap g, which consumed the rune before
// position.
func (d *gapLimit) enterGap(g gap, position int) {
	if reach := position + max(int(g.runes), 2*int(g.whitespaceRuns)); d.offset == noLimit || reach > d.offset {
		d.offset = reach
	}
	if g.whitespaceRuns > 0 {
		d.whitespaceRuns = max(d.whitespaceRuns, g.whitespaceRuns)
		d.counted, d.remaining = position, int(d.whitespaceRuns)+1
	}
}

// extendForRune moves the limit past the extra bytes of a rune of width bytes.
func (d *gapLimit) extendForRune(width int) {
	if d.offset != noLimit {
		d.offset += width - 1
	}
}

// checkExpired reports whether a scan that has reached d.offset is past all gaps,
// and otherwise advances d.offset. The byte after position is
// text[position^flip]: flip is 0 forward and -1 backward.
func (d *gapLimit) checkExpired(text []byte, position, flip int) bool {
	const chunkBytes = 48
	next, remaining, before := d.counted, uint64(d.remaining), uint64(1)
	if i := (next - 1) ^ flip; uint(i) < uint(len(text)) {
		before = whitespaceBits >> text[i] & 1
	}
	for ; remaining > 0 && next < position+chunkBytes && uint(next^flip) < uint(len(text)); next++ {
		isSpace := whitespaceBits >> text[next^flip] & 1
		remaining, before = remaining-isSpace&^before, isSpace
	}
	switch {
	case remaining > 0:
		d.offset, d.counted, d.remaining = position+chunkBytes, next, int(remaining)
	case d.remaining > 0 && next > position:
		d.offset, d.remaining = next, 0
	default:
		*d = gapLimit{offset: noLimit}
		return true
	}
	return false
}
