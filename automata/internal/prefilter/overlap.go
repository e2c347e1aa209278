package prefilter

import (
	"math"

	"sluice/automata/internal/literal"
)

// literalReach is the most bytes of text that a sequence can match: each of its classes
// may stand for a Kelvin sign.
const literalReach = literal.MaxLength * len("\u212A")

// GetOverlap returns how many bytes of a scanned text must be scanned again, when more
// text follows, to find every literal that ends in the addition.
func (f *Filter) GetOverlap() int {
	if len(f.runs) > 0 {
		return math.MaxUint8 // the range of literal.Literal.Length
	}
	return literalReach
}
