package automata

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// A wordPattern is a pattern such as (?i)\binvoice\b: a short case-insensitive
// ASCII string, optionally between word boundaries. Its only anchor is its start.
// Lists of these are common, and direct comparison avoids building their DFAs.
type wordPattern struct {
	lower                            string
	hasStartBoundary, hasEndBoundary bool
}

// parseWordPattern returns re as a wordPattern, or nil if it is not one.
func parseWordPattern(re *syntax.Regexp) *wordPattern {
	var w wordPattern
	parts := []*syntax.Regexp{re}
	if re.Op == syntax.OpConcat {
		parts = re.Sub
	}
	w.hasStartBoundary = len(parts) > 1 && parts[0].Op == syntax.OpWordBoundary
	if w.hasStartBoundary {
		parts = parts[1:]
	}
	w.hasEndBoundary = len(parts) == 2 && parts[1].Op == syntax.OpWordBoundary
	if len(parts) > 1 && !w.hasEndBoundary || parts[0].Op != syntax.OpLiteral || parts[0].Flags&syntax.FoldCase == 0 {
		return nil
	}
	w.lower = string(parts[0].Rune)
	if len(w.lower) != len(parts[0].Rune) {
		return nil
	}
	w.lower = strings.ToLower(w.lower)
	return &w
}

// compareAt reports whether w matches at text[offset]. isCertain is false at a
// non-ASCII byte, because k and s have non-ASCII case variants.
func (w *wordPattern) compareAt(text []byte, offset int) (matches, isCertain bool) {
	if len(text)-offset < len(w.lower) {
		return false, true
	}
	for i, c := range text[offset : offset+len(w.lower)] {
		if c-'A' < 26 {
			c |= 0x20
		}
		if c != w.lower[i] {
			return false, c < utf8.RuneSelf
		}
	}
	return (!w.hasStartBoundary || isBoundary(text, offset)) && (!w.hasEndBoundary || isBoundary(text, offset+len(w.lower))), true
}

func isBoundary(text []byte, offset int) bool {
	return (offset > 0 && syntax.IsWordChar(rune(text[offset-1]))) != (offset < len(text) && syntax.IsWordChar(rune(text[offset])))
}
