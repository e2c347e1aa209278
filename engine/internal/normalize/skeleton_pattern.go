package normalize

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A skeletonPattern matches the skeleton of whatever a pattern matches, and more. The
// one exception is a wildcard without an upper bound, which gets one.
type skeletonPattern struct {
	root patternNode
	// leadSymbols is how many symbols of a match of the original may come before a match
	// of root, and trailSymbols how many may come after it.
	leadSymbols, trailSymbols int
	// isLineAnchored is set if every match starts a line. The leadSymbols are then part of root.
	isLineAnchored bool
	// hasTail is set if a match of the original may have symbols after the shortest match of root.
	hasTail bool
}

// The bounds, in symbols, that unbounded wildcards get.
const (
	typicalWordSymbols = 10
	longWordSymbols    = 54   // for a class such as \w: the local part of an address has up to 64
	longTextSymbols    = 160  // for one such as \S, which may match a URL or a sentence
	maxGapSymbols      = 1000 // also for one such as [^>], which may match many words

	maxClassSymbols = 16 // a larger class is a gap
	maxIterations   = 48
)

// A patternConverter makes skeleton patterns.
type patternConverter struct {
	isRotated      bool // it converts the ROT13 of the pattern
	symbolsPerRune int  // for a wildcard

	// These describe the neighbours of the node in every match.
	followsLetter, followsNonLetter, precedesNonLowercase, precedesPunctuation bool
}

// newSkeletonPattern converts tree, or its ROT13.
func newSkeletonPattern(tree *syntax.Regexp, isRotated bool) skeletonPattern {
	converter := patternConverter{isRotated: isRotated, symbolsPerRune: 1}
	if hasWideRune(tree) {
		converter.symbolsPerRune = 2
	}
	root := converter.convertNode(tree)
	p := skeletonPattern{isLineAnchored: isLineAnchored(tree)}
	p.trailSymbols = min(root.width+root.allowance, maxGapSymbols)
	trimmed, leadSymbols := trimEdge(root, startEdge)
	switch {
	case isRotated:
		p.root, _ = trimEdge(selectRareFactor(removeShortChoices(trimmed)), endEdge)
		p.leadSymbols, p.isLineAnchored = p.trailSymbols, false
		return p
	case p.isLineAnchored: // the start of a match of root must show whether it starts a line
		p.leadSymbols = leadSymbols
	default:
		root, p.leadSymbols = trimEscapeEnd(trimmed, 0), leadSymbols+1
	}
	var tailSymbols int
	p.root, tailSymbols = trimEdge(root, endEdge)
	p.hasTail = tailSymbols > 0 || p.root.hasGap()
	return p
}

func (c patternConverter) convertNode(re *syntax.Regexp) patternNode {
	switch re.Op {
	case syntax.OpLiteral:
		node := c.convertLiteral(re)
		node.isWordStart = node.kind == literalNode && c.startsWord(re.Rune)
		return node
	case syntax.OpCharClass:
		return c.convertClass(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return newGap(c.symbolsPerRune, 0)
	case syntax.OpCapture, syntax.OpConcat:
		return c.convertSequence(re.Sub)
	case syntax.OpAlternate:
		choices := make([]patternNode, len(re.Sub))
		for i, sub := range re.Sub {
			choices[i] = c.convertNode(sub)
		}
		return newChoice(choices)
	case syntax.OpStar:
		return c.convertRepeat(re.Sub[0], 0, -1)
	case syntax.OpPlus:
		return c.convertRepeat(re.Sub[0], 1, -1)
	case syntax.OpQuest:
		return c.convertRepeat(re.Sub[0], 0, 1)
	case syntax.OpRepeat:
		return c.convertRepeat(re.Sub[0], re.Min, re.Max)
	}
	return patternNode{} // an assertion
}

func (c patternConverter) convertSequence(subs []*syntax.Regexp) patternNode {
	nodes := make([]patternNode, 0, len(subs))
	outer := c
	for i, sub := range subs {
		c.precedesNonLowercase = hasEdge(subs[i+1:], startEdge, isNonLowercase, outer.precedesNonLowercase)
		c.precedesPunctuation = hasEdge(subs[i+1:], startEdge, isOpeningPunctuation, outer.precedesPunctuation)
		c.followsNonLetter = hasEdge(subs[:i], endEdge, isNonLetter, outer.followsNonLetter)
		if i > 0 {
			c.followsLetter = isLetterRun(subs[i-1])
		}
		if isAddressAtSign(subs, i) {
			nodes = appendToSequence(nodes, newLiteral("@"))
			continue
		}
		nodes = appendToSequence(nodes, c.convertNode(sub))
		isLongNumber := sub.Op == syntax.OpRepeat && sub.Min >= minLongNumberDigits && isDigitClass(sub.Sub[0].Op, sub.Sub[0].Rune)
		if isLongNumber && c.followsLetter && i+1 < len(subs) && subs[i+1].Op == syntax.OpWordBoundary {
			nodes = appendToSequence(nodes, newLiteral(string(longNumberSymbol)))
		}
	}
	return finishSequence(nodes)
}

// convertLiteral stops being exact where the skeleton would decode an escape that the
// literal spells out.
func (c patternConverter) convertLiteral(re *syntax.Regexp) patternNode {
	symbols := make([]byte, 0, 32)
	var converted patternNode // what precedes symbols
	for i, r := range re.Rune {
		isEscape := r < utf8.RuneSelf && strings.IndexByte("\\%&\x1b", byte(r)) >= 0 ||
			r == '=' && i+1 < len(re.Rune) && re.Rune[i+1] < 'a' && asciiSymbols[re.Rune[i+1]] != byte(re.Rune[i+1])
		switch {
		case r == '=' && i+1 == len(re.Rune) && !c.precedesPunctuation:
			return newSequence(converted, newLiteral(string(symbols)), newRepeat(newLiteral("="), 0, 1))
		case isEscape:
			rest := len(re.Rune) - i
			return newSequence(converted, newLiteral(string(symbols)), newGap(rest*c.symbolsPerRune, 0))
		case r < utf8.RuneSelf && !isDigit(byte(r)) && r != '@':
			symbols = appendSymbols(symbols, c.rotateRune(r))
			if isLetter(byte(r)) && c.isWordEnd(re.Rune[i+1:]) {
				symbols[len(symbols)-1] &^= caseBit
			}
			continue
		}
		if node := c.convertClass(listCaseRanges(r, re.Flags)); node.kind == literalNode || node.kind == emptyNode {
			symbols = append(symbols, node.symbols...)
		} else {
			converted, symbols = newSequence(converted, newLiteral(string(symbols)), node), symbols[:0]
		}
	}
	if converted.kind == emptyNode {
		return newLiteral(string(symbols))
	}
	return newSequence(converted, newLiteral(string(symbols)))
}

// startsWord reports whether the first symbol of a literal is that of a letter that no letter
// precedes, as in ".env".
func (c patternConverter) startsWord(literal []rune) bool {
	first := slices.IndexFunc(literal, func(r rune) bool { return r >= utf8.RuneSelf || asciiSymbols[r] != 0 })
	return (first > 0 || first == 0 && c.followsNonLetter) && literal[first] < utf8.RuneSelf && isLetter(byte(literal[first]))
}

// isWordEnd reports whether a word ends before the rest of a literal.
func (c patternConverter) isWordEnd(rest []rune) bool {
	if len(rest) == 0 {
		return c.precedesNonLowercase
	}
	return rest[0] < utf8.RuneSelf && !isAlnum(byte(rest[0]))
}

func (c patternConverter) rotateRune(r rune) rune {
	if c.isRotated && r < utf8.RuneSelf {
		return rune(rotateByte(byte(r)))
	}
	return r
}

// convertClass converts a class, given as the bounds of its ranges.
func (c patternConverter) convertClass(ranges []rune) patternNode {
	const maxRangeSize = 128
	if len(ranges) == 0 || ranges[len(ranges)-1] <= ' ' { // whitespace has no symbol
		return patternNode{}
	}
	if isDigitClass(syntax.OpCharClass, ranges) {
		return c.convertToGap(ranges)
	}
	single, symbols := make([]byte, 0, maxClassSymbols+2), make([]byte, 0, 8)
	var choices []patternNode
	for i := 0; i < len(ranges); i += 2 {
		if ranges[i+1]-ranges[i] >= maxRangeSize {
			return c.convertToGap(ranges)
		}
		for r := ranges[i]; r <= ranges[i+1]; r++ {
			symbols = appendSymbols(symbols[:0], c.rotateRune(r))
			switch {
			case len(symbols) != 1:
				if !slices.ContainsFunc(choices, func(n patternNode) bool { return n.symbols == string(symbols) }) {
					choices = append(choices, newLiteral(string(symbols)))
				}
			case !slices.Contains(single, symbols[0]):
				single = append(single, symbols[0])
			}
			if r < utf8.RuneSelf && isDigit(byte(r)) && !slices.Contains(single, longNumberSymbol) {
				single = append(single, longNumberSymbol)
			}
			if len(single)+len(choices) > maxClassSymbols {
				return c.convertToGap(ranges)
			}
		}
	}
	if slices.Contains(single, '@') {
		single = append(single, strayAtSymbol)
	}
	if slices.Contains(single, '=') && !c.precedesPunctuation { // a soft line break has no symbol
		choices = append(choices, patternNode{})
	}
	node := newLiteral(string(single))
	if len(single) > 1 {
		node = patternNode{kind: classNode, symbols: string(single), minSymbols: 1, width: 1}
	}
	switch {
	case len(choices) == 0:
		return node
	case len(single) > 0:
		choices = append(choices, node)
	}
	return newChoice(choices)
}

// convertToGap returns the gap that stands for one character of a class.
func (c patternConverter) convertToGap(ranges []rune) patternNode {
	gap := newGap(c.symbolsPerRune, 0)
	gap.isInWord = !strings.ContainsFunc(keptPunctuation, func(r rune) bool { return containsRune(ranges, r) })
	return gap
}

// convertRepeat converts sub{minCount,maxCount}; a maxCount of -1 means no bound.
func (c patternConverter) convertRepeat(sub *syntax.Regexp, minCount, maxCount int) patternNode {
	const assumedIterations = 4 // of a group without a bound
	c.followsLetter = false
	if maxCount != 1 {
		c.followsNonLetter, c.precedesNonLowercase, c.precedesPunctuation = false, false, false
	}
	node := c.convertNode(sub)
	isCharacter := sub.Op == syntax.OpCharClass || sub.Op == syntax.OpAnyChar || sub.Op == syntax.OpAnyCharNotNL
	switch {
	case node.kind == emptyNode || maxCount == 0:
		return patternNode{}
	case node.kind == gapNode && maxCount < 0 && isCharacter:
		allowance := longWordSymbols
		switch {
		case sub.Op != syntax.OpCharClass || containsRune(sub.Rune, ' ') && containsRune(sub.Rune, 'e'):
			allowance = maxGapSymbols
		case containsRune(sub.Rune, '.') && containsRune(sub.Rune, '/'):
			allowance = longTextSymbols
		}
		node.width, node.allowance = min(max(minCount, typicalWordSymbols), maxGapSymbols), allowance
		return node
	case node.hasGap() && (node.minSymbols == 0 || maxCount != 1):
		count := maxCount
		if maxCount < 0 {
			count = max(minCount, assumedIterations)
			node.allowance = longTextSymbols
		}
		if minCount > 0 && node.minSymbols > 0 {
			return newSequence(node, newGap((count-1)*node.width, node.allowance))
		}
		return newGap(count*node.width, node.allowance)
	case minCount > maxIterations:
		return newSequence(newRepeat(node, maxIterations, maxIterations), newGap(maxGapSymbols, 0))
	case maxCount < 0 && minCount == 0 && isCharacter && node.hasPunctuation():
		return newRepeat(node, 0, maxIterations)
	case maxCount > maxIterations:
		return newRepeat(node, minCount, -1)
	}
	return newRepeat(node, minCount, maxCount)
}

// escapeEndSymbols are those of the letters that an escape or a terminal sequence can end in. The skeleton
// drops the n of "\new", so a pattern's first letter must not be needed if it is one.
const escapeEndSymbols = "ntrabcdefmk"

// minTrimmedSymbols is the shortest run of symbols that stays rare without its first.
const minTrimmedSymbols = 7

// trimEscapeEnd removes the first symbol of each long alternative of n, if it is one of
// the escapeEndSymbols. followingSymbols is how many are required directly after n.
func trimEscapeEnd(n patternNode, followingSymbols int) patternNode {
	children := slices.Clone(n.children)
	switch n.kind {
	case literalNode:
		if len(n.symbols)+followingSymbols >= minTrimmedSymbols && strings.IndexByte(escapeEndSymbols, n.symbols[0]|caseBit) >= 0 {
			return newLiteral(n.symbols[1:])
		}
	case choiceNode:
		for i, child := range children {
			children[i] = trimEscapeEnd(child, followingSymbols)
		}
		return newChoice(children)
	case sequenceNode:
		for _, child := range slices.Backward(children[1:]) {
			if child.kind == gapNode {
				followingSymbols = 0
			}
			followingSymbols += child.minSymbols
		}
		children[0] = trimEscapeEnd(children[0], followingSymbols)
		return newSequence(children...)
	}
	return n
}

// trimEdge removes from the start or the end of n what rules no text out, and returns
// how many symbols that may have matched.
func trimEdge(n patternNode, side edge) (trimmed patternNode, symbolCount int) {
	switch {
	case n.minSymbols == 0:
		return patternNode{}, n.width + n.allowance
	case !n.hasOptionalEdge(side):
	case n.kind == choiceNode:
		choices := slices.Clone(n.children)
		for i := range choices {
			var count int
			choices[i], count = trimEdge(choices[i], side)
			symbolCount = max(symbolCount, count)
		}
		return newChoice(choices), symbolCount
	case n.kind == sequenceNode:
		children := slices.Clone(n.children)
		for step := range children {
			i := step
			if side == endEdge {
				i = len(children) - 1 - step
			}
			isRequired := children[i].minSymbols > 0
			var count int
			children[i], count = trimEdge(children[i], side)
			symbolCount += count
			if isRequired {
				break
			}
		}
		return newSequence(children...), symbolCount
	}
	return n, 0
}

// prependContext returns n after one more symbol, which ends a word wherever n starts one.
func prependContext(n patternNode) patternNode {
	children := slices.Clone(n.children)
	switch n.kind {
	case choiceNode:
		for i, child := range children {
			children[i] = prependContext(child)
		}
		return newChoice(children)
	case sequenceNode:
		children[0] = prependContext(children[0])
		return newSequence(children...)
	}
	return newSequence(patternNode{kind: contextNode, isWordStart: n.isWordStart, minSymbols: 1, width: 1}, n)
}
