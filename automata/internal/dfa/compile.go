package dfa

import (
	"regexp/syntax"
	"slices"
	"unicode"
)

// A compiler converts a syntax tree to an NFA whose edges have the priorities of package
// regexp. It works from the end of the pattern: each compile method takes the node that
// follows an expression, and returns the expression's first node.
type compiler struct {
	*program
	nodes []node
	edges [][2]uint32
	sets  runeSets

	// isApproximate compiles each gap x{m,n} as x{m} and then x*, between two nodes that
	// give its bounds.
	isApproximate bool
	anchorByNode  map[*syntax.Regexp]int
	isInGap       bool // of an approximate program
	gapCount      int  // so far
}

// compileProgram returns the program for re, and whether that has a gap. anchors gives the
// index of each anchor's node.
func compileProgram(re *syntax.Regexp, isApproximate bool, anchors map[*syntax.Regexp]int) (p *program, hasGap bool) {
	p = &program{anchors: make([][]uint32, len(anchors))}
	c := compiler{program: p, isApproximate: isApproximate, anchorByNode: anchors}
	first := c.compileNode(re, c.addNode(node{kind: patternEndNode}))
	p.origin = c.addNode(node{kind: runeNode, arg: c.sets.internSet(anyRune, false)}, first)
	if !startsWithBeginText(re) {
		c.addEdge(p.origin, p.origin)
	}
	c.addNode(node{kind: patternStartNode}, first)
	p.alphabet = newAlphabet(c.sets.list, p.hasAssertions)
	p.forward = graph{nodes: slices.Clone(c.nodes), gapKind: gapStartNode, acceptKind: patternEndNode}
	p.fillGraph(&p.forward, c.edges)
	return p, c.gapCount > 0
}

var (
	anyRune           = []rune{0, unicode.MaxRune}
	anyRuneButNewline = []rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune}

	assertionsByOp = [...]syntax.EmptyOp{
		syntax.OpBeginLine: syntax.EmptyBeginLine, syntax.OpEndLine: syntax.EmptyEndLine,
		syntax.OpBeginText: syntax.EmptyBeginText, syntax.OpEndText: syntax.EmptyEndText,
		syntax.OpWordBoundary: syntax.EmptyWordBoundary, syntax.OpNoWordBoundary: syntax.EmptyNoWordBoundary,
	}
)

func (c *compiler) addNode(n node, successors ...uint32) uint32 {
	index := uint32(len(c.nodes))
	c.nodes = append(c.nodes, n)
	for _, next := range successors {
		c.addEdge(index, next)
	}
	return index
}

// addEdge adds an edge with a lower priority than the earlier ones of from.
func (c *compiler) addEdge(from, to uint32) { c.edges = append(c.edges, [2]uint32{from, to}) }

// addBranch adds the edges by which from either enters the body of a repeat or leaves it.
func (c *compiler) addBranch(from, body, exit uint32, flags syntax.Flags) uint32 {
	if flags&syntax.NonGreedy != 0 {
		body, exit = exit, body
	}
	c.addEdge(from, body)
	c.addEdge(from, exit)
	return from
}

func (c *compiler) addRuneNode(runes []rune, isFolded bool, next uint32) uint32 {
	kind := runeNode
	if c.isInGap {
		kind = gapRuneNode
	}
	return c.addNode(node{kind: kind, arg: c.sets.internSet(runes, isFolded)}, next)
}

func (c *compiler) compileNode(re *syntax.Regexp, next uint32) uint32 {
	first := c.compileOperator(re, next)
	// An anchor inside a repeat is in a required iteration, so not in the gap.
	if anchor, ok := c.anchorByNode[re]; ok && !c.isInGap {
		first = c.addNode(node{}, first)
		c.anchors[anchor] = append(c.anchors[anchor], first)
	}
	return first
}

func (c *compiler) compileOperator(re *syntax.Regexp, next uint32) uint32 {
	switch re.Op {
	case syntax.OpNoMatch:
		return c.addNode(node{})
	case syntax.OpEmptyMatch:
		return next
	case syntax.OpLiteral:
		for i := range slices.Backward(re.Rune) {
			next = c.addRuneNode(re.Rune[i:i+1], re.Flags&syntax.FoldCase != 0, next)
		}
		return next
	case syntax.OpCharClass:
		return c.addRuneNode(re.Rune, false, next)
	case syntax.OpAnyChar:
		return c.addRuneNode(anyRune, false, next)
	case syntax.OpAnyCharNotNL:
		return c.addRuneNode(anyRuneButNewline, false, next)
	case syntax.OpConcat, syntax.OpCapture:
		return c.compileSequence(re.Sub, next)
	case syntax.OpAlternate:
		choice := c.addNode(node{})
		for _, sub := range re.Sub {
			c.addEdge(choice, c.compileNode(sub, next))
		}
		return choice
	case syntax.OpQuest:
		return c.compileOptional(re, 1, next)
	case syntax.OpStar:
		return c.compileStar(re, next)
	case syntax.OpPlus:
		_, body := c.compileLoop(re, next)
		return body
	case syntax.OpRepeat:
		return c.compileRepeat(re, next)
	}
	c.hasAssertions = true
	return c.addNode(node{kind: assertNode, arg: uint32(assertionsByOp[re.Op])}, next)
}

func (c *compiler) compileSequence(sequence []*syntax.Regexp, next uint32) uint32 {
	for len(sequence) > 0 {
		last, count := sequence[len(sequence)-1], 1
		if c.isApproximate {
			last, count = mergeTrailingGaps(sequence)
		}
		next, sequence = c.compileNode(last, next), sequence[:len(sequence)-count]
	}
	return next
}

// compileLoop compiles one or more iterations of the repeat re. It returns the node that
// chooses whether to iterate, and the first node of an iteration.
func (c *compiler) compileLoop(re *syntax.Regexp, next uint32) (choice, body uint32) {
	choice = c.addNode(node{})
	body = c.compileNode(re.Sub[0], choice)
	return c.addBranch(choice, body, next, re.Flags), body
}

// compileStar compiles any number of iterations of the repeat re. As in package regexp, x* is
// (x+)? if x may be empty, which gives an empty first iteration its priority.
func (c *compiler) compileStar(re *syntax.Regexp, next uint32) uint32 {
	choice, body := c.compileLoop(re, next)
	if mayBeEmpty(re.Sub[0]) {
		return c.addBranch(c.addNode(node{}), body, next, re.Flags)
	}
	return choice
}

// compileOptional compiles up to count iterations of the repeat re, as (x(x)?)?.
func (c *compiler) compileOptional(re *syntax.Regexp, count int, next uint32) uint32 {
	first := next
	for range count {
		body := c.compileNode(re.Sub[0], first)
		first = c.addBranch(c.addNode(node{}), body, next, re.Flags)
	}
	return first
}

func (c *compiler) compileRepeat(re *syntax.Regexp, next uint32) uint32 {
	requiredCount := re.Min
	switch g := measureGap(re); {
	case re.Max < 0 && re.Min == 0:
		return c.compileStar(re, next)
	case re.Max < 0:
		_, next = c.compileLoop(re, next)
		requiredCount--
	case g == gap{}:
		next = c.compileOptional(re, re.Max-re.Min, next)
	case c.isApproximate:
		next = c.compileApproximateGap(re, g, next)
	default:
		next = c.compileExactGap(re, next)
	}
	for range requiredCount {
		next = c.compileNode(re.Sub[0], next)
	}
	return next
}

// compileApproximateGap compiles the optional iterations of the repeat re, without a limit.
func (c *compiler) compileApproximateGap(re *syntax.Regexp, g gap, next uint32) uint32 {
	wasInGap := c.isInGap
	c.gapCount, c.isInGap, c.widestGap = c.gapCount+1, true, c.widestGap.mergeBounds(g)
	loop := c.compileStar(re, c.addNode(node{kind: gapEndNode, arg: g.packBounds()}, next))
	c.isInGap = wasInGap
	return c.addNode(node{kind: gapStartNode, arg: g.packBounds()}, loop)
}

// compileExactGap compiles the optional iterations of the repeat re. If they contain no other
// gap, it sets the lastCopy of their nodes.
func (c *compiler) compileExactGap(re *syntax.Regexp, next uint32) uint32 {
	count, start, previousGapCount := re.Max-re.Min, len(c.nodes), c.gapCount
	first := c.compileOptional(re, count, next)
	if copies := c.nodes[start:]; c.gapCount == previousGapCount {
		for i := range copies {
			copies[i].lastCopy = uint32(start + i%(len(copies)/count))
		}
	}
	c.gapCount++
	return first
}

// mayBeEmpty reports whether re may match without consuming a rune.
func mayBeEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return false
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, mayBeEmpty)
	case syntax.OpStar, syntax.OpQuest:
		return true
	}
	return re.Op == syntax.OpRepeat && re.Min == 0 || !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !mayBeEmpty(sub) })
}

func startsWithBeginText(re *syntax.Regexp) bool {
	isSequence := (re.Op == syntax.OpConcat || re.Op == syntax.OpCapture) && len(re.Sub) > 0
	return re.Op == syntax.OpBeginText || isSequence && startsWithBeginText(re.Sub[0])
}

// mergeTrailingGaps returns one gap that covers the optional characters at the end of sequence,
// or else its last node, and the count of nodes replaced. Unmerged, each rune of one gap would
// re-enter the next, and neither would expire.
func mergeTrailingGaps(sequence []*syntax.Regexp) (last *syntax.Regexp, count int) {
	maxCount := 0
	for _, re := range slices.Backward(sequence) {
		if re.Op != syntax.OpRepeat || re.Min > 0 || re.Max < minGapRunes || !isCharacter(re.Sub[0]) || maxCount+re.Max >= unboundedRunes {
			break
		}
		count, maxCount = count+1, maxCount+re.Max
	}
	if count < 2 {
		return sequence[len(sequence)-1], 1
	}
	either := &syntax.Regexp{Op: syntax.OpAlternate}
	for _, re := range sequence[len(sequence)-count:] {
		either.Sub = append(either.Sub, re.Sub[0])
	}
	return &syntax.Regexp{Op: syntax.OpRepeat, Max: maxCount, Sub: []*syntax.Regexp{either}}, count
}
