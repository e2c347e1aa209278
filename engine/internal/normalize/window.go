package normalize

import (
	"cmp"
	"slices"
)

const (
	// windowPadding is how many bytes, whitespace aside, a window has on each side of
	// what it is for.
	windowPadding = 192
	// touchRadius is how far the reach of a candidate may extend past its core.
	touchRadius = 40
	// maxTailBytes is how far a match may run on past the extent of its candidate.
	maxTailBytes = 4096
)

// padRange returns r with windowPadding on each side, within bounds.
func (n *Normalizer) padRange(text []byte, r, bounds Range) Range {
	text = text[bounds.Start:bounds.End]
	r = r.shiftBy(-bounds.Start)
	padded := Range{
		findWordStart(text, SkipBackward(text, r.Start, windowPadding)),
		findWordEnd(text, SkipForward(text, r.End, windowPadding)),
	}
	n.workBytes += r.Start - padded.Start + padded.End - r.End
	return padded.shiftBy(bounds.Start)
}

// growWindow returns the padded window around item first and the following items that it
// touches, and the index of the next item. Items are ordered by their starts. Padding is
// measured only within gaps, since it may cross any amount of whitespace.
func (n *Normalizer) growWindow(text []byte, bounds Range, first, count int, getItem func(int) Range) (window Range, next int) {
	window = getItem(first).clipTo(bounds)
	for next = first + 1; next < count; next++ {
		item := getItem(next).clipTo(bounds)
		if item.Start-window.End > 2*windowPadding && SkipForward(text[:item.Start], window.End, 2*windowPadding) < item.Start {
			break
		}
		window.End = max(window.End, item.End)
	}
	return n.padRange(text, window, bounds), next
}

// matchCandidates matches the pattern of each candidate against its extent in a segment,
// and returns the new matches.
func (n *Normalizer) matchCandidates(id int, candidates []candidate) []Match {
	start := len(n.candidates)
	for _, c := range candidates {
		if !c.isRotated {
			n.candidates = append(n.candidates, c)
		}
	}
	return n.matchPushedCandidates(id, start)
}

// matchPushedCandidates is matchCandidates for the top of the stack, which it pops. Each
// byte is read once for a pattern, however many of its candidates cover it.
func (n *Normalizer) matchPushedCandidates(id, start int) []Match {
	candidates, matchCount := n.candidates[start:], len(n.matches)
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(int(a.pattern-b.pattern), a.extent.Start-b.extent.Start) })
	for len(candidates) > 0 {
		pattern, extent, maxStart := candidates[0].pattern, candidates[0].extent, 0
		for ; len(candidates) > 0 && candidates[0].pattern == pattern && candidates[0].extent.Start <= extent.End; candidates = candidates[1:] {
			extent.End, maxStart = max(extent.End, candidates[0].extent.End), max(maxStart, candidates[0].reach.End)
		}
		switch {
		case pattern != allDirectPatterns:
			n.matchPattern(int(pattern), Span{id, extent.Start, extent.End}, maxStart)
		case n.segments[id].parent != rootSegment || n.segments[id].flags&isField == 0: // parts have been matched already
			n.matchDirect(Span{Segment: id})
		}
	}
	n.candidates = n.candidates[:start]
	return n.matches[matchCount:]
}

// removeMatchedCandidates removes the candidates whose core lies in one of matches, which
// are in the order of pattern and offset: decoding could only find the same words again.
func (n *Normalizer) removeMatchedCandidates(candidates []candidate, matches []Match) []candidate {
	if len(matches) == 0 || n.index.isExhaustive {
		return candidates
	}
	return slices.DeleteFunc(candidates, func(c candidate) bool {
		i, _ := slices.BinarySearchFunc(matches, c, func(m Match, c candidate) int { return cmp.Or(m.Pattern-int(c.pattern), m.Span.End-c.core.End) })
		isMatched := i < len(matches) && matches[i].Pattern == int(c.pattern) && matches[i].Span.Start <= c.core.Start
		return isMatched && !c.isRotated && !n.index.patterns[c.pattern].IsPrefix
	})
}

// matchPattern records the matches of a pattern that start in span, at maxStart at the
// latest. They may run on past its end.
func (n *Normalizer) matchPattern(pattern int, span Span, maxStart int) {
	re, text := n.selectRegexp(n.index.patterns[pattern].regexp, span.Segment), n.Segment(span)
	n.workBytes += span.End - span.Start
	for start, end := range re.Spans(text[:min(span.End+maxTailBytes, len(text))], span.Start, min(maxStart, span.End)) {
		n.addMatch(pattern, Span{span.Segment, start, end})
	}
}

func (n *Normalizer) addMatch(pattern int, span Span) {
	if n.segments[span.Segment].flags&needsVariant != 0 {
		span.End = skipBack(n.Segment(span), span.End, span.Start, func(c byte) bool { return c == softGap })
	}
	n.matches = append(n.matches, Match{pattern, span})
}

// A window is the text around some candidates, in its latest form.
type window struct {
	span       Span
	candidates []candidate
}

// decodeWindows decodes the text around candidates, which are in the order of the text,
// and matches them against each of its forms.
func (n *Normalizer) decodeWindows(id int, candidates []candidate) {
	for _, isRotated := range [...]bool{false, true} {
		marks := n.markStacks()
		selected := n.selectCandidates(window{candidates: candidates}, func(c candidate) bool { return c.isRotated == isRotated })
		n.decodeWindowsOfSort(id, selected.candidates, isRotated)
		n.popStacks(marks)
	}
}

// decodeWindowsOfSort is decodeWindows for candidates that are all in ROT13, or all not.
func (n *Normalizer) decodeWindowsOfSort(id int, candidates []candidate, isRotated bool) {
	text, bounds := n.segments[id].text, n.findSegmentBounds(id)
	for first := 0; first < len(candidates); {
		r, next := n.growWindow(text, bounds, first, len(candidates), func(i int) Range { return candidates[i].core })
		for _, c := range candidates[first:next] {
			// A long extent is worth decoding, but not the padding in it.
			r.Start = min(r.Start, findWordStart(text, max(c.reach.Start, c.core.Start-maxTailBytes, bounds.Start)))
			r.End = max(r.End, min(c.extent.End, c.core.End+maxTailBytes, bounds.End))
		}
		n.decodeWindow(window{Span{id, r.Start, r.End}, candidates[first:next]}, isRotated)
		first = next
	}
}

// decodeWindow decodes the characters of w, and then its layout and words, with and
// without its tags.
func (n *Normalizer) decodeWindow(w window, isRotated bool) {
	n.applyLocalStage(&w, (*decoder).collapsePadding)
	marks := n.markStacks()
	rotatedFirst := n.selectCandidates(w, func(c candidate) bool { return c.isRotated })
	n.decodeAllCharacters(&w)
	// ROT13 may lie under an escape, or over an accented letter.
	if isRotated && w.span != rotatedFirst.span {
		n.applyRotation(&rotatedFirst)
		n.decodeAllCharacters(&rotatedFirst)
	}
	if isRotated {
		n.applyRotation(&w)
	}
	for _, isTagless := range [...]bool{false, true} {
		n.popStacks(marks)
		if selected := n.selectCandidates(w, func(c candidate) bool { return c.isTagless == isTagless }); len(selected.candidates) > 0 {
			n.decodeWords(selected, isTagless)
		}
	}
	n.popStacks(marks)
}

// selectCandidates pushes the candidates of w that accept selects, and returns their window.
func (n *Normalizer) selectCandidates(w window, accept func(candidate) bool) window {
	marks := n.markStacks()
	for _, c := range w.candidates {
		if accept(c) {
			n.candidates = append(n.candidates, c)
		}
	}
	return window{w.span, n.listSince(marks).candidates}
}

func (n *Normalizer) applyRotation(w *window) {
	for i := range w.candidates {
		w.candidates[i].isRotated = false
	}
	n.applyStage(w, (*decoder).rotateLetters)
}

func (n *Normalizer) decodeAllCharacters(w *window) {
	for range MaxDepth {
		if !n.applyLocalStage(w, (*decoder).decodeCharacters) {
			return
		}
	}
}

// decodeWords applies the stages that would garble an escape, and so come last.
func (n *Normalizer) decodeWords(w window, isTagless bool) {
	if isTagless {
		n.applyStage(&w, (*decoder).removeAllLayout)
	} else {
		n.applyLocalStage(&w, (*decoder).removeLayout)
	}
	n.applyLocalStage(&w, (*decoder).closeSpacedLetters)
	n.applyLocalStage(&w, (*decoder).splitJoinedWords)
	text := n.Segment(w.span)
	needsRespelling := func(c candidate) bool { return slices.ContainsFunc(text[c.reach.Start:c.reach.End], mayBeRespelt) }
	if slices.ContainsFunc(w.candidates, needsRespelling) {
		n.applyStage(&w, (*decoder).respellWords)
	}
}

// applyLocalStage is applyStage for a stage whose changes depend only on the words and
// lines that they are in. It tries the reach of the candidates first, which is a small
// part of the window and seldom changes.
func (n *Normalizer) applyLocalStage(w *window, stage func(*decoder)) bool {
	const radius = 16
	text, bounds := n.Segment(w.span), Range{w.span.Start, w.span.End}
	for rest := w.candidates; len(rest) > 0; {
		reach := rest[0].reach
		for rest = rest[1:]; len(rest) > 0 && rest[0].reach.Start <= reach.End+2*radius; rest = rest[1:] {
			reach = Range{min(reach.Start, rest[0].reach.Start), max(reach.End, rest[0].reach.End)}
		}
		probe := Range{findWordStart(text, max(reach.Start-radius, 0)), findWordEnd(text, min(reach.End+radius, len(text)))}.clipTo(bounds)
		if n.runStage(Span{w.span.Segment, probe.Start, probe.End}, stage) && n.decoder.touchesRange(reach) {
			return n.applyStage(w, stage)
		}
	}
	return false
}

// applyStage applies stage to w if it changes the text within reach of a candidate, and
// reports whether it did. It matches those candidates against the result.
func (n *Normalizer) applyStage(w *window, stage func(*decoder)) bool {
	if !n.runStage(w.span, stage) {
		return false
	}
	isTouched := func(c candidate) bool { return n.decoder.touchesRange(c.reach) }
	if !slices.ContainsFunc(w.candidates, isTouched) {
		return false
	}
	w.span = n.writeChanges(w.span, 0)
	start := len(n.candidates)
	for i := range w.candidates {
		c := &w.candidates[i]
		needsMatching := isTouched(*c) && !c.isRotated
		n.mapCandidateToChild(w.span.Segment, c)
		if needsMatching {
			n.candidates = append(n.candidates, *c)
		}
	}
	w.candidates = n.removeMatchedCandidates(w.candidates, n.matchPushedCandidates(w.span.Segment, start))
	return true
}
