package literal

import "regexp/syntax"

// findLastNode returns a literal, class or assertion with which every match of re
// ends, or nil. If re can match the empty string, before must end the same way.
func (e *Extractor) findLastNode(re, before *syntax.Regexp) *syntax.Regexp {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpBeginLine, syntax.OpBeginText:
		return re
	case syntax.OpWordBoundary:
		if before == nil {
			return re
		}
		return before
	case syntax.OpEmptyMatch:
		return before
	case syntax.OpCapture, syntax.OpConcat:
		if last := re.Sub[len(re.Sub)-1]; last.Op == syntax.OpLiteral {
			return last
		}
		for _, sub := range re.Sub {
			before = e.findLastNode(sub, before)
		}
		return before
	case syntax.OpAlternate:
		end := e.findLastNode(re.Sub[0], before)
		for _, sub := range re.Sub[1:] {
			if end == nil || !e.haveSameContext(end, e.findLastNode(sub, before)) {
				return nil
			}
		}
		return end
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		if end := e.findLastNode(re.Sub[0], nil); newRepeatContinuation(re, noContinuation).min > 0 || e.haveSameContext(end, before) {
			return end
		}
	}
	return nil
}

// haveSameContext reports whether the results a and b of findLastNode imply the
// same preceding character.
func (e *Extractor) haveSameContext(a, b *syntax.Regexp) bool {
	if a == nil || b == nil {
		return false
	}
	x, y := e.getCharacterAt(a, len(a.Rune)-1), e.getCharacterAt(b, len(b.Rune)-1)
	return x == y && (x != nil || a.Op == b.Op)
}

// getCharacterAt returns character i of a literal node, the character of a class
// node, or nil.
func (e *Extractor) getCharacterAt(re *syntax.Regexp, i int) *character {
	if re.Op == syntax.OpLiteral {
		return e.getRuneCharacter(re.Rune[i], re.Flags)
	}
	return e.getNodeCharacter(re)
}

// getContextClass returns the class that must precede the character first, given
// the result before of findLastNode.
func (e *Extractor) getContextClass(before *syntax.Regexp, first *character) (id ClassID, ok bool) {
	switch {
	case before == nil:
		return 0, false
	case before.Op == syntax.OpWordBoundary:
		return e.nonword, first.isWordChar
	case before.Op == syntax.OpBeginLine || before.Op == syntax.OpBeginText:
		return e.lineBreak, true
	}
	c := e.getCharacterAt(before, len(before.Rune)-1)
	if c.matchesInvalidUTF8 || len(c.encodings) != 1 {
		return 0, false
	}
	return c.encodings[0][len(c.encodings[0])-1], true
}
