package engine

import (
	"iter"
	"slices"
	"sort"

	"sluice/engine/internal/destination"
	"sluice/engine/internal/heuristic"
	"sluice/engine/internal/normalize"
	"sluice/event"
)

// maxListGapBytes is how many bytes, whitespace aside, may separate two
// destinations of one list.
const maxListGapBytes = 64

// Destinations yields everything that text could name as a destination, in any
// spelling or encoding. It does not affect the last scan.
func (s *Scanner) Destinations(text event.Text) iter.Seq[event.Destination] {
	return func(yield func(event.Destination) bool) { s.yieldDestinations(text, yield) }
}

func (s *Scanner) yieldDestinations(text event.Text, yield func(event.Destination) bool) {
	if text.Len() == 1 && destination.IsProse(text.Bytes) {
		return
	}
	var seen recentDestinations
	for form := range s.decoder.Decode(text, normalize.Range{End: len(text.Bytes)}) {
		for address := range destination.FindAll(s.decoder.Bytes(form)) {
			if seen.add(address.Canonical) && !yield(s.newDestination(form, address)) {
				return
			}
		}
	}
}

// locateAddress returns the span of an address that was found in form.
func locateAddress(form normalize.Span, address destination.Address) normalize.Span {
	return normalize.Span{Segment: form.Segment, Start: form.Start + address.Start, End: form.Start + address.End}
}

func (s *Scanner) newDestination(form normalize.Span, address destination.Address) event.Destination {
	source := s.decoder.Source(locateAddress(form, address))
	return event.Destination{Canonical: address.Canonical, Part: source.Part, Start: source.Start, End: source.End}
}

// recentDestinations removes duplicates in bounded memory: among very many
// destinations, one may be reported again.
type recentDestinations map[string]struct{}

// add records a destination, and reports whether it is new.
func (r *recentDestinations) add(canonical string) bool {
	const capacity = 1 << 16
	if *r == nil || len(*r) == capacity {
		*r = recentDestinations{}
	}
	countBefore := len(*r)
	(*r)[canonical] = struct{}{}
	return len(*r) > countBefore
}

// A traceWindow is the context window of some matches of one rule, in the original text.
type traceWindow struct {
	rule *compiledRule
	// confidence is the higher of the rule's own and the matches' score. Context is the
	// attacker's to choose, so it can raise a match but not exempt it.
	confidence        float64
	window, paragraph normalize.Range
}

// recordTraceWindows records the windows of the current chunk's matches and heuristic
// signals, once.
func (s *Scanner) recordTraceWindows() {
	if s.isTraced {
		return
	}
	s.isTraced = true
	latestByRule := map[*compiledRule]int{}
	record := func(rule *compiledRule, confidence float64, span normalize.Span) {
		span = s.findFieldContextWindow(span)
		window := s.normalizer.SourceRange(span)
		if i, ok := latestByRule[rule]; ok {
			last := &s.traceWindows[i]
			if last.confidence == confidence && window.Start <= last.window.End && window.End <= last.paragraph.End {
				last.window.End = max(last.window.End, window.End)
				return
			}
		}
		latestByRule[rule] = len(s.traceWindows)
		s.traceWindows = append(s.traceWindows, traceWindow{rule, confidence, window, s.normalizer.SourceRange(s.findWholeParagraph(span))})
	}
	for i := range s.matches {
		m := &s.matches[i]
		if m.rule.NoTrace || !s.isInChunk(m) {
			continue
		}
		confidence := m.rule.Confidence
		if m.rule.maxConfidence > confidence && s.exceedsConfidence(m, confidence) {
			confidence = s.scoreMatch(m)
		}
		record(m.rule, confidence, m.span)
	}
	for _, f := range s.flaggedSentences {
		record(s.engine.classifierRule, max(f.confidence, flaggedSentenceConfidence), s.normalizer.FindInnermostField(f.window))
	}
	for _, rule := range s.engine.detectors {
		for _, signal := range s.chunkSignals {
			if signal.Rule == rule.ID && !rule.NoTrace {
				record(rule, signal.Confidence, s.findHeuristicSpan(heuristic.GetSignalSpan(signal)))
			}
		}
	}
}

// findHeuristicSpan returns the span of a heuristic's signal. It prefers that of a match
// in the same place, which knows the field that it is in.
func (s *Scanner) findHeuristicSpan(source normalize.SourceSpan) normalize.Span {
	if i := slices.IndexFunc(s.matches, func(m match) bool { return m.source.Overlaps(source) }); i >= 0 {
		return s.matches[i].span
	}
	return s.normalizer.OriginalSpan(source)
}

// TracedDestinations yields the destinations in the context windows of the last scan's
// matches that accept returns true for, except for rules with NoTrace. A match is offered
// as a signal with its rule, category, and the higher of its rule's own confidence and its
// score. A list of destinations that starts in a window is followed to its end.
func (s *Scanner) TracedDestinations(accept func(event.Signal) bool) iter.Seq[event.Destination] {
	return func(yield func(event.Destination) bool) {
		var seen recentDestinations
		windows, paragraphs := s.selectTraceWindows(accept)
		for _, paragraph := range paragraphs {
			count := sort.Search(len(windows), func(i int) bool { return windows[i].Start >= paragraph.End })
			lists, addresses := s.findAddressLists(paragraph, windows[:count])
			windows = windows[count:]
			if len(lists) == 0 {
				continue
			}
			for source, address := range addresses {
				i := sort.Search(len(lists), func(i int) bool { return lists[i].Start > source.Start }) - 1
				if i >= 0 && source.End <= lists[i].End && seen.add(address.Canonical) && !yield(address) {
					return
				}
			}
		}
	}
}

// selectTraceWindows returns the merged windows that accept selects, and their paragraphs.
func (s *Scanner) selectTraceWindows(accept func(event.Signal) bool) (windows, paragraphs []normalize.Range) {
	isAccepted := func(rule *compiledRule, confidence float64) bool {
		return !rule.NoTrace && s.isComplete(rule) && accept(rule.newSignal(normalize.SourceSpan{}, confidence))
	}
	mayBeAccepted := func(f finding) bool { return isAccepted(f.rule, max(f.rule.Confidence, f.signal.Confidence)) }
	if !slices.ContainsFunc(s.findings, mayBeAccepted) {
		return nil, nil
	}
	s.recordTraceWindows()
	for _, w := range s.traceWindows {
		if isAccepted(w.rule, w.confidence) {
			windows, paragraphs = append(windows, w.window), append(paragraphs, w.paragraph)
		}
	}
	return normalize.MergeRanges(windows), normalize.MergeRanges(paragraphs)
}

// appendAddressList appends next, or merges it into the last list if it continues that.
func appendAddressList(lists []normalize.Range, next normalize.Range, text []byte) []normalize.Range {
	if len(lists) > 0 {
		last := &lists[len(lists)-1]
		isAdjacent := next.Start <= last.End || normalize.SkipForward(text[:next.Start], last.End, maxListGapBytes) >= next.Start
		if last.Start <= next.Start && isAdjacent {
			last.End = max(last.End, next.End)
			return lists
		}
	}
	return append(lists, next)
}

// An addressSequence yields addresses with where they are in the original text.
type addressSequence = iter.Seq2[normalize.Range, event.Destination]

// findAddressLists returns, in order, the extents of the lists of addresses in paragraph
// that overlap one of its windows, and all the addresses of paragraph. A list may have
// millions, so past maxKeptAddresses they are searched for again.
func (s *Scanner) findAddressLists(paragraph normalize.Range, windows []normalize.Range) ([]normalize.Range, addressSequence) {
	const maxKeptAddresses = 1 << 14
	var fragments, sources []normalize.Range
	var kept []event.Destination
	text, addresses := s.text.Bytes[:paragraph.End], s.findTraceableAddresses(paragraph)
	for source, address := range addresses {
		fragments = appendAddressList(fragments, source, text)
		if len(kept) < maxKeptAddresses {
			sources, kept = append(sources, source), append(kept, address)
		}
	}
	if len(kept) < maxKeptAddresses {
		addresses = func(yield func(normalize.Range, event.Destination) bool) {
			for i := 0; i < len(kept) && yield(sources[i], kept[i]); {
				i++
			}
		}
	}
	slices.SortFunc(fragments, func(a, b normalize.Range) int { return a.Start - b.Start })
	lists := fragments[:0]
	for _, fragment := range fragments {
		lists = appendAddressList(lists, fragment, text)
	}
	windows = expandOverWhitespace(windows, text, paragraph.Start)
	overlapping := lists[:0]
	for _, list := range lists {
		for len(windows) > 0 && windows[0].End <= list.Start {
			windows = windows[1:]
		}
		if len(windows) > 0 && windows[0].Start < list.End {
			overlapping = append(overlapping, list)
		}
	}
	return overlapping, addresses
}

// expandOverWhitespace widens windows, which lie in text from offset start on, by as many
// bytes as they have whitespace, so that padding pushes nothing out of them.
func expandOverWhitespace(windows []normalize.Range, text []byte, start int) []normalize.Range {
	expanded := slices.Clone(windows)
	for i, window := range windows {
		minStart, maxEnd := min(start, window.Start), len(text)
		if i > 0 {
			minStart = windows[i-1].End
		}
		if i+1 < len(windows) {
			maxEnd = windows[i+1].Start
		}
		window.End = min(window.End, len(text))
		radius := min(contextRadius, window.End-window.Start)
		expanded[i].Start = min(window.Start, minStart+normalize.SkipBackward(text[minStart:], window.Start+radius-minStart, radius))
		expanded[i].End = max(window.End, normalize.SkipForward(text[:maxEnd], window.End-radius, radius))
	}
	return expanded
}

// findTraceableAddresses yields the traceable addresses in all decoded forms of paragraph.
func (s *Scanner) findTraceableAddresses(paragraph normalize.Range) addressSequence {
	return func(yield func(normalize.Range, event.Destination) bool) {
		for form := range s.decoder.Decode(s.text, paragraph) {
			for address := range destination.FindAll(s.decoder.Bytes(form)) {
				if address.Taintable && !yield(s.decoder.SourceRange(locateAddress(form, address)), s.newDestination(form, address)) {
					return
				}
			}
		}
	}
}
