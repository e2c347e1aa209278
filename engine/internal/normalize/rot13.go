package normalize

import "slices"

// rotateByte returns the ROT13 of c.
func rotateByte(c byte) byte {
	switch {
	case !isLetter(c):
		return c
	case c|0x20 <= 'm':
		return c + 13
	}
	return c - 13
}

var rotatedBytes = func() (rotated [256]byte) {
	for c := range rotated {
		rotated[c] = rotateByte(byte(c))
	}
	return rotated
}()

// rotateLetters is the stage that applies ROT13 to the whole range.
func (d *decoder) rotateLetters() {
	d.scratch = append(d.scratch, d.text[d.start:]...)
	for i, c := range d.scratch {
		d.scratch[i] = rotatedBytes[c]
	}
	d.addChange(d.start, len(d.text), d.extentSince(0), Encoded)
}

const (
	// minRotatedSymbols keeps a short word from being taken for the ROT13 of another, as
	// "one" would be of "bar".
	minRotatedSymbols = 5
	// rareRotatedSymbols is how many symbols in ROT13 make a candidate by themselves.
	rareRotatedSymbols = 8
)

// removeShortChoices removes from n, or from its alternatives, what cannot match
// minRotatedSymbols.
func removeShortChoices(n patternNode) patternNode {
	choices := []patternNode{n}
	if n.kind == choiceNode {
		choices = slices.Clone(n.children)
	}
	return newChoice(slices.DeleteFunc(choices, func(choice patternNode) bool { return choice.width < minRotatedSymbols }))
}

// selectRareFactor returns the smallest part of n that every match contains and that has
// rareRotatedSymbols, or else n. It takes a fraction of the time of n to compile.
func selectRareFactor(n patternNode) patternNode {
	switch n.kind {
	case choiceNode:
		choices := slices.Clone(n.children)
		for i := range choices {
			choices[i] = selectRareFactor(choices[i])
		}
		return newChoice(choices)
	case sequenceNode:
		best, bestSize := n.children, n.measureSize()
		for first := range n.children {
			symbolCount, size := 0, 0
			for last := first; last < len(n.children) && n.children[last].kind != gapNode && symbolCount < rareRotatedSymbols; last++ {
				symbolCount, size = symbolCount+n.children[last].minSymbols, size+n.children[last].measureSize()
				if symbolCount >= rareRotatedSymbols && size < bestSize {
					best, bestSize = n.children[first:last+1], size
				}
			}
		}
		return newSequence(best...)
	}
	return n
}
