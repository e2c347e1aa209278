package engine

import (
	"slices"

	"sluice/engine/internal/markup"
	"sluice/engine/internal/normalize"
)

// A feature is a kind of span that the context of a match is evaluated by.
type feature int

const (
	paragraphBreakFeature feature = iota
	quotationFeature
	valueFeature
	codeFeature
	hiddenFeature
	firstPatternFeature // and one more for each further context pattern
)

// contextCache keeps what has been computed of the text around matches. They are
// scored in order, so each byte is read a bounded number of times however many
// matches are near it.
type contextCache struct {
	chunk       normalize.Range // see normalize.Chunk
	features    map[featureKey]*featureSpans
	ruleSpans   map[ruleSpansKey][]normalize.SourceSpan
	allowlisted []normalize.Range // in the original
}

// A featureKey fits a machine word, which maps hash fastest.
type featureKey struct{ segment, feature int32 }

// featureSpans lists the spans of one feature in a region of a segment.
type featureSpans struct {
	region markup.Span
	spans  []markup.Span
}

type ruleSpansKey struct {
	name     string
	excluded *compiledRule
}

// lookupFeature returns the spans of f that lie within bounds and within
// contextRadius of span, and maybe others.
func (s *Scanner) lookupFeature(f feature, span normalize.Span, bounds markup.Span) []markup.Span {
	region := markup.Span{Start: max(span.Start-contextRadius, bounds.Start), End: min(span.End+contextRadius, bounds.End)}
	key := featureKey{int32(span.Segment), int32(f)}
	cached := s.context.features[key]
	switch {
	case cached != nil && cached.region.Start <= region.Start && region.End <= cached.region.End:
		return cached.spans
	case f == codeFeature || f == hiddenFeature: // these may have begun anywhere
		region = bounds
	case cached != nil: // after a second match, more are likely
		region.End = min(region.End+4*contextRadius, bounds.End)
	}
	s.featureBytes += region.End - region.Start
	spans := s.findFeatureSpans(f, normalize.Span{Segment: span.Segment, Start: region.Start, End: region.End})
	if f >= firstPatternFeature && len(s.context.allowlisted) > 0 { // a host's warning of attacks must not excuse one
		spans = slices.DeleteFunc(spans, func(found markup.Span) bool {
			span.Start, span.End = found.Start, found.End
			return s.isAllowlisted(span)
		})
	}
	if s.context.features == nil {
		s.context.features = map[featureKey]*featureSpans{}
	}
	s.context.features[key] = &featureSpans{region, spans}
	return spans
}

// maxFeatureRadius bounds how far from a match a code block, a hidden element or a
// paragraph is followed, so that memory does not grow with the text.
const maxFeatureRadius = 512 << 10

// findFeatureBounds returns the segment of span, or of a very large one at least
// maxFeatureRadius on each side. Neighbouring spans mostly get the same bounds.
func (s *Scanner) findFeatureBounds(span normalize.Span) markup.Span {
	return markup.Span{
		Start: max(span.Start/maxFeatureRadius-1, 0) * maxFeatureRadius,
		End:   min((span.End/maxFeatureRadius+2)*maxFeatureRadius, len(s.normalizer.Segment(span))),
	}
}

// markupFinders has the function for each feature before firstPatternFeature.
var markupFinders = [firstPatternFeature]func([]byte) []markup.Span{
	paragraphBreakFeature: markup.FindParagraphBreaks,
	quotationFeature:      markup.FindQuotations,
	valueFeature:          markup.FindValues,
	codeFeature:           markup.FindCode,
	hiddenFeature:         markup.FindHidden,
}

// findFeatureSpans returns the spans of f in region, at their offsets in its segment.
func (s *Scanner) findFeatureSpans(f feature, region normalize.Span) (spans []markup.Span) {
	if f >= firstPatternFeature {
		for start, end := range s.normalizer.FindSpans(s.engine.contextPatterns[f-firstPatternFeature], region) {
			spans = append(spans, markup.Span{Start: start, End: end})
		}
		return spans
	}
	spans = markupFinders[f](s.normalizer.Bytes(region))
	for i := range spans {
		spans[i].Start += region.Start
		spans[i].End += region.Start
	}
	return spans
}

// lookupRuleSpans returns where the rules with that id or category matched, apart
// from excluded and from proximity rules.
func (s *Scanner) lookupRuleSpans(name string, excluded *compiledRule) []normalize.SourceSpan {
	key := ruleSpansKey{name, excluded}
	spans, ok := s.context.ruleSpans[key]
	if ok {
		return spans
	}
	for i := range s.matches {
		rule := s.matches[i].rule
		if rule != excluded && rule.Beside == 0 && (rule.ID == name || rule.Category == name) {
			spans = append(spans, s.matches[i].source)
		}
	}
	if s.context.ruleSpans == nil {
		s.context.ruleSpans = map[ruleSpansKey][]normalize.SourceSpan{}
	}
	s.context.ruleSpans[key] = spans
	return spans
}
