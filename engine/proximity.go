package engine

import (
	"slices"
	"sort"

	"sluice/engine/internal/normalize"
)

// findProximityMatches adds the matches of the rules that count only near an
// anchor: a strong match of an ordinary rule that traces.
func (s *Scanner) findProximityMatches(p *plan) {
	var anchors []match
	var regions []normalize.Range
	for i := range s.matches {
		m := &s.matches[i]
		if !m.rule.NoTrace && s.isComplete(m.rule) && s.isStrong(m) {
			anchors = append(anchors, *m)
			regions = append(regions, s.normalizer.SourceRange(s.expandInField(m.span, p.maxProximityBytes)))
		}
	}
	if s.needsNoAnchor {
		regions = append(regions[:0], normalize.Range{End: len(s.text.Bytes)})
	}
	ordinaryCount := len(s.matches)
	for _, region := range normalize.MergeRanges(regions) {
		s.addMatches(p.proximity, s.normalizer.SearchRange(p.proximity.loadIndex(), region))
	}
	if !s.needsNoAnchor {
		anchored := slices.DeleteFunc(s.matches[ordinaryCount:], func(m match) bool { return !s.isAnchored(&m, anchors) })
		s.matches = s.matches[:ordinaryCount+len(anchored)]
	}
	if len(s.matches) > ordinaryCount {
		s.deduplicateMatches()
	}
}

// isAnchored reports whether m lies within its rule's distance of an anchor, and
// overlaps none. A built-in rule accepts only a built-in anchor, so that a user's
// rule never weighs more than its stated confidence.
func (s *Scanner) isAnchored(m *match, anchors []match) bool {
	const neighbourCount = 8 // on each side: enough to see past anchors that overlap one another
	region := s.normalizer.Source(s.expandInField(m.span, m.rule.Beside))
	next := sort.Search(len(anchors), func(i int) bool { return anchors[i].source.Compare(m.source) >= 0 })
	isAnchored := false
	for i := max(next-neighbourCount, 0); i < min(next+neighbourCount, len(anchors)); i++ {
		anchor := &anchors[i]
		if anchor.source.Overlaps(m.source) {
			return false
		}
		isAnchored = isAnchored || anchor.source.Overlaps(region) && (anchor.rule.IsBuiltin() || !m.rule.IsBuiltin())
	}
	return isAnchored
}
