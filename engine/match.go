package engine

import (
	"bytes"
	"cmp"
	"slices"

	"sluice/engine/internal/normalize"
	"sluice/event"
)

// strongConfidence is the confidence from which a match anchors proximity rules.
const strongConfidence = 0.8

// A match is one occurrence of a rule's pattern, in the original text or in a
// decoded form of it.
type match struct {
	*patternEntry
	span      normalize.Span
	source    normalize.SourceSpan
	encodings normalize.Encoding // those that were removed from span

	// These are computed on demand.
	isHidden, isHiddenKnown bool
	confidence              float64 // zero until the match is scored
}

// isDecoded reports whether m appears only under a deliberate encoding.
func (m *match) isDecoded() bool { return m.encodings&normalize.Deliberate != 0 }

// addMatches records what a search for set found.
func (s *Scanner) addMatches(set *patternSet, found []normalize.Match) {
	for _, m := range found {
		entry := &set.entries[m.Pattern]
		switch {
		case entry.rule == nil:
			s.result.Canary = s.result.Canary || s.flags&Canaries != 0 && startsWithCanary(s.normalizer.Segment(m.Span)[m.Span.Start:])
		case !s.isRedundantMatch(entry, m.Span):
			s.recordMatchedPattern(entry)
			s.matches = append(s.matches, match{
				patternEntry: entry,
				span:         m.Span,
				source:       s.normalizer.Source(m.Span),
				encodings:    s.normalizer.LookupEncodings(m.Span),
			})
		}
	}
}

// recordMatchedPattern notes the match of a pattern whose rule requires all of them.
func (s *Scanner) recordMatchedPattern(entry *patternEntry) {
	if !entry.rule.RequiresAllPatterns {
		return
	}
	if s.matchedPatterns == nil {
		s.matchedPatterns = map[*compiledRule]map[int]bool{}
	}
	if s.matchedPatterns[entry.rule] == nil {
		s.matchedPatterns[entry.rule] = map[int]bool{}
	}
	s.matchedPatterns[entry.rule][entry.patternIndex] = true
}

// isComplete reports whether the matches of rule count: it is false while a rule that
// requires all of its patterns lacks one.
func (s *Scanner) isComplete(rule *compiledRule) bool {
	return !rule.RequiresAllPatterns || len(s.matchedPatterns[rule]) == len(rule.Patterns)
}

// isRedundantMatch reports whether a match of a user's rule without clauses
// follows closely on the last one, on the same line. Dropping those spares a
// pattern that matches every byte a record for each.
func (s *Scanner) isRedundantMatch(entry *patternEntry, span normalize.Span) bool {
	const maxDistanceBytes = 64
	if len(s.matches) == 0 || len(entry.rule.clauses) > 0 || entry.rule.Beside > 0 || entry.rule.IsBuiltin() {
		return false
	}
	last := &s.matches[len(s.matches)-1]
	isClose := last.span.Segment == span.Segment && last.span.End <= span.Start && span.End-last.span.Start < maxDistanceBytes
	return last.patternEntry == entry && isClose && bytes.IndexByte(s.normalizer.Segment(span)[last.span.Start:span.End], '\n') < 0
}

// scoreMatches turns the chunk's matches into signals: the strongest of each rule.
func (s *Scanner) scoreMatches(p *plan) {
	s.locateAllowlistedText()
	s.deduplicateMatches()
	if p.maxProximityBytes > 0 {
		s.findProximityMatches(p)
	}
	strongest := map[*compiledRule]*match{}
	for i := range s.matches {
		m := &s.matches[i]
		best := strongest[m.rule]
		if s.isInChunk(m) && (best == nil || s.exceedsConfidence(m, s.scoreMatch(best))) {
			strongest[m.rule] = m
		}
	}
	for i := range s.matches {
		if m := &s.matches[i]; strongest[m.rule] == m {
			s.addSignal(m)
		}
	}
}

// isInChunk reports whether m starts in the current chunk's own range, and not in the
// margin that a neighbour is responsible for.
func (s *Scanner) isInChunk(m *match) bool {
	start := s.locateInText(m.source).Start
	return s.context.chunk.Start <= start && start < s.context.chunk.End
}

// addSignal records m as the strongest match of its rule in the current chunk.
func (s *Scanner) addSignal(m *match) {
	signal := m.rule.newSignal(m.source, s.scoreMatch(m))
	s.chunkSignals = append(s.chunkSignals, signal)
	if f := s.addFinding(m.rule, signal); f != nil && m.encodings != 0 {
		f.decoded.Start = len(s.decodedText)
		s.decodedText = s.normalizer.AppendReadable(s.decodedText, m.span)
		f.decoded.End = len(s.decodedText)
	}
}

func (r *compiledRule) newSignal(span normalize.SourceSpan, confidence float64) event.Signal {
	return event.Signal{Rule: r.ID, Category: r.Category, Confidence: confidence, Part: span.Part, Start: span.Start, End: span.End}
}

// deduplicateMatches sorts the matches in the order of the original text, and
// removes those that do not count.
func (s *Scanner) deduplicateMatches() {
	slices.SortFunc(s.matches, func(a, b match) int {
		if order := a.source.Compare(b.source); order != 0 {
			return order
		}
		return cmp.Or(a.rule.index-b.rule.index, s.normalizer.Level(a.span)-s.normalizer.Level(b.span), b.source.End-a.source.End,
			a.patternIndex-b.patternIndex, a.span.Segment-b.span.Segment)
	})
	s.removeDuplicateMatches()
	s.removeAllowlistedMatches()
}

// removeDuplicateMatches keeps one of the matches that are the same words in
// several segments: the one in the innermost field, and there the one in the
// widest segment, which has the most accurate context.
func (s *Scanner) removeDuplicateMatches() {
	if len(s.matches) < 2 {
		return
	}
	latestByRule := map[*compiledRule]int{}
	kept := s.matches[:0]
	for _, m := range s.matches {
		i, ok := latestByRule[m.rule]
		if !ok || !isDuplicateMatch(&kept[i], &m) {
			latestByRule[m.rule] = len(kept)
			kept = append(kept, m)
			continue
		}
		first := &kept[i]
		first.encodings &= m.encodings
		fieldDepthGain := s.findFieldLevel(m.span) - s.findFieldLevel(first.span)
		if cmp.Or(fieldDepthGain, s.normalizer.Level(first.span)-s.normalizer.Level(m.span)) > 0 {
			first.span, first.patternEntry = m.span, m.patternEntry
		}
	}
	s.matches = kept
}

func (s *Scanner) findFieldLevel(span normalize.Span) int {
	return s.normalizer.Level(s.normalizer.EnclosingField(span))
}

// isDuplicateMatch reports whether two matches are equal, or else lie in different
// segments and start or end together in the original.
func isDuplicateMatch(a, b *match) bool {
	sharesEdge := a.source.Start == b.source.Start || a.source.End == b.source.End
	return a.source.Overlaps(b.source) && sharesEdge && (a.span.Segment != b.span.Segment || a.span == b.span)
}
