package normalize

import (
	"slices"
	"strconv"
	"strings"
)

// A patternNode is a regular expression over symbols. The zero node matches the empty
// string only.
type patternNode struct {
	kind        nodeKind
	isInWord    bool          // a gap has none of the keptPunctuation
	isWordStart bool          // a literal starts a word, or a context ends one
	symbols     string        // of a literal or class; a capital stands for a letter that ends a word
	children    []patternNode // a repeat has one
	min, max    int           // the iterations of a repeat

	// minSymbols counts the symbols that every match has outside gaps. A match has at
	// most width+allowance symbols: the allowance is for one unusually long word.
	minSymbols, width, allowance int
}

type nodeKind uint8

const (
	emptyNode nodeKind = iota
	literalNode
	classNode
	gapNode     // any symbols, or none
	contextNode // the symbol before a match
	sequenceNode
	choiceNode
	repeatNode
)

func (n patternNode) hasGap() bool {
	return n.kind == gapNode || slices.ContainsFunc(n.children, patternNode.hasGap)
}

// measureSize returns the number of nodes and symbols in n.
func (n patternNode) measureSize() int {
	size := 1 + len(n.symbols)
	for _, child := range n.children {
		size += child.measureSize()
	}
	return size
}

// hasPunctuation reports whether a match of n may have any of the keptPunctuation.
func (n patternNode) hasPunctuation() bool {
	return n.kind == gapNode && !n.isInWord || strings.ContainsAny(n.symbols, keptPunctuation) ||
		slices.ContainsFunc(n.children, patternNode.hasPunctuation)
}

// absorbs reports whether n is a gap that can take in its optional neighbour without
// admitting other symbols.
func (n patternNode) absorbs(neighbour patternNode) bool {
	return n.kind == gapNode && (!n.isInWord || !neighbour.hasPunctuation())
}

func (n patternNode) startsWithGap() bool {
	return n.kind == gapNode || n.kind == sequenceNode && n.children[0].startsWithGap() ||
		n.kind == choiceNode && slices.ContainsFunc(n.children, patternNode.startsWithGap)
}

// hasOptionalEdge reports whether n, or an alternative of it, has a node that may match
// nothing at that edge.
func (n patternNode) hasOptionalEdge(side edge) bool {
	switch {
	case n.kind == sequenceNode && side == startEdge:
		return n.children[0].hasOptionalEdge(side)
	case n.kind == sequenceNode:
		return n.children[len(n.children)-1].hasOptionalEdge(side)
	case n.kind == choiceNode:
		return slices.ContainsFunc(n.children, func(child patternNode) bool { return child.hasOptionalEdge(side) })
	}
	return n.minSymbols == 0
}

// splitLeadingGap returns a gap and a node without a leading gap, whose concatenation
// matches all that n does.
func splitLeadingGap(n patternNode) (gap, rest patternNode) {
	if !n.startsWithGap() {
		return patternNode{}, n
	}
	children := slices.Clone(n.children)
	switch n.kind {
	case sequenceNode:
		gap, children[0] = splitLeadingGap(children[0])
		nextGap, rest := splitLeadingGap(newSequence(children...))
		return newGap(gap.width+nextGap.width, max(gap.allowance, nextGap.allowance)), rest
	case choiceNode:
		for i, child := range children {
			var childGap patternNode
			childGap, children[i] = splitLeadingGap(child)
			gap = newGap(max(gap.width, childGap.width), max(gap.allowance, childGap.allowance))
		}
		return gap, newChoice(children)
	}
	return n, patternNode{}
}

func newLiteral(symbols string) patternNode {
	if symbols == "" {
		return patternNode{}
	}
	return patternNode{kind: literalNode, symbols: symbols, minSymbols: len(symbols), width: len(symbols)}
}

func newGap(width, allowance int) patternNode {
	return patternNode{kind: gapNode, width: min(width, maxGapSymbols), allowance: allowance}
}

func newRepeat(child patternNode, minCount, maxCount int) patternNode {
	const assumedIterations = 4
	if child.minSymbols == 0 && maxCount == 1 || minCount == 1 && maxCount == 1 {
		return child
	}
	if child.kind == repeatNode && child.min == 0 && child.max == 1 {
		return newRepeat(child.children[0], 0, maxCount)
	}
	iterations := maxCount
	if maxCount < 0 {
		iterations = minCount + assumedIterations
	}
	return patternNode{
		kind: repeatNode, children: []patternNode{child}, min: minCount, max: maxCount,
		minSymbols: minCount * child.minSymbols, width: iterations * child.width, allowance: child.allowance,
	}
}

// newChoice returns the alternation of choices, whose array it takes over. It is one gap if
// any of them is a gap.
func newChoice(choices []patternNode) patternNode {
	choice := patternNode{kind: choiceNode, minSymbols: maxGapSymbols, children: choices[:0]}
	isOptional, isGap := false, false
	for _, n := range choices {
		choice.width = max(choice.width, n.width)
		choice.allowance = max(choice.allowance, n.allowance)
		isOptional = isOptional || n.kind == emptyNode
		isGap = isGap || n.minSymbols == 0 && n.hasGap()
		if n.kind != emptyNode {
			choice.children = append(choice.children, n)
			choice.minSymbols = min(choice.minSymbols, n.minSymbols)
		}
	}
	switch {
	case isGap:
		return newGap(choice.width, choice.allowance)
	case len(choice.children) == 0:
		return patternNode{}
	case len(choice.children) == 1:
		choice = choice.children[0]
	}
	if isOptional {
		return newRepeat(choice, 0, 1)
	}
	return choice
}

// newSequence returns the concatenation of nodes.
func newSequence(nodes ...patternNode) patternNode {
	children := make([]patternNode, 0, len(nodes))
	for _, n := range nodes {
		children = appendToSequence(children, n)
	}
	return finishSequence(children)
}

// appendToSequence appends n to the children of a sequence. It joins neighbouring literals,
// and a gap absorbs the optional nodes on both sides of it.
func appendToSequence(children []patternNode, n patternNode) []patternNode {
	switch {
	case n.kind == emptyNode:
		return children
	case n.kind == sequenceNode:
		for _, child := range n.children {
			children = appendToSequence(children, child)
		}
		return children
	case len(children) == 0:
		return append(children, n)
	}
	switch last := children[len(children)-1]; {
	case n.kind == literalNode && last.kind == literalNode:
		joined := newLiteral(last.symbols + n.symbols)
		joined.isWordStart = last.isWordStart
		return append(children[:len(children)-1], joined)
	case last.kind == gapNode && !last.isInWord && n.kind == choiceNode && n.startsWithGap():
		// Each symbol of the first gap would enter the second, and neither would expire.
		gap, rest := splitLeadingGap(n)
		return appendToSequence(appendToSequence(children, gap), rest)
	case last.minSymbols+n.minSymbols == 0 && (last.absorbs(n) || n.absorbs(last)):
		gap := newGap(last.width+n.width, max(last.allowance, n.allowance))
		gap.isInWord = !last.hasPunctuation() && !n.hasPunctuation()
		return appendToSequence(children[:len(children)-1], gap)
	}
	return append(children, n)
}

// finishSequence returns the node for the children that appendToSequence has collected.
func finishSequence(children []patternNode) patternNode {
	switch len(children) {
	case 0:
		return patternNode{}
	case 1:
		return children[0]
	}
	sequence := patternNode{kind: sequenceNode, children: children}
	for _, n := range children {
		sequence.minSymbols += n.minSymbols
		sequence.width += n.width
		sequence.allowance = max(sequence.allowance, n.allowance)
	}
	return sequence
}

// appendSource appends n in the syntax of package regexp. Repeats are not greedy, since
// the shortest match is enough.
func (n patternNode) appendSource(dst []byte) []byte {
	switch n.kind {
	case emptyNode:
	case literalNode:
		dst = appendQuoted(dst, n.symbols)
	case classNode:
		dst = append(appendQuoted(append(dst, '['), n.symbols), ']')
	case contextNode:
		if n.isWordStart {
			return append(dst, `(?-i:[!-@\[-~])`...)
		}
		dst = append(dst, '.')
	case gapNode:
		// A class of ASCII alone bounds the gap in bytes too.
		dst = append(dst, `(?-i:[^\x80-\x{10FFFF}`...)
		if n.isInWord {
			dst = appendQuoted(dst, keptPunctuation)
		}
		dst = append(dst, "])"...)
		dst = strconv.AppendInt(append(dst, "{0,"...), int64(min(n.width+n.allowance, maxGapSymbols)), 10)
		dst = append(dst, "}?"...)
	case sequenceNode:
		for _, child := range n.children {
			dst = child.appendSource(dst)
		}
	case choiceNode:
		separator := "(?:"
		for _, child := range n.children {
			dst = child.appendSource(append(dst, separator...))
			separator = "|"
		}
		dst = append(dst, ')')
	case repeatNode:
		dst = append(n.children[0].appendSource(append(dst, "(?:"...)), "){"...)
		dst = append(strconv.AppendInt(dst, int64(n.min), 10), ',')
		if n.max >= 0 {
			dst = strconv.AppendInt(dst, int64(n.max), 10)
		}
		dst = append(dst, "}?"...)
	}
	return dst
}

func appendQuoted(dst []byte, symbols string) []byte {
	for _, c := range []byte(symbols) {
		switch {
		case isUpper(c):
			dst = append(append(append(dst, "(?-i)"...), c|caseBit), "(?i)"...)
		case isAlnum(c):
			dst = append(dst, c)
		default:
			dst = append(dst, '\\', c)
		}
	}
	return dst
}
