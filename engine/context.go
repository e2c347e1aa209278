package engine

import (
	"sort"

	"sluice/engine/internal/markup"
	"sluice/engine/internal/normalize"
)

// How many bytes on each side of a match the conditions read.
const (
	contextRadius   = 1024 // the context window: `near`, and tracing
	topicRadius     = 2048 // `around` and `discussed`, across paragraphs
	adjacencyRadius = 200  // `after` and `before`
	negationRadius  = 64
)

// maxFieldBytes separates a field of a record from a document in a JSON string.
const maxFieldBytes = 4096

// isInsideFeature reports whether span, or a form that it was decoded from, lies
// inside a span of f. Hidden text need only overlap it, since a rule may match
// from the markup on.
func (s *Scanner) isInsideFeature(f feature, span normalize.Span) bool {
	for form := range s.normalizer.Ancestors(span) {
		spans := s.lookupFeature(f, form, s.findFeatureBounds(form))
		outer, ok := markup.FindOverlapping(spans, form.Start, form.End)
		if ok && (f == hiddenFeature || outer.Start <= form.Start && form.End <= outer.End) {
			return true
		}
	}
	return false
}

// getSegmentBounds returns the extent of the segment that span lies in.
func (s *Scanner) getSegmentBounds(span normalize.Span) markup.Span {
	return markup.Span{End: len(s.normalizer.Segment(span))}
}

// isInRecordString reports whether span lies in a short string of structured data.
func (s *Scanner) isInRecordString(span normalize.Span) bool {
	field := s.normalizer.EnclosingField(span)
	return s.normalizer.IsRecordField(field) && len(s.normalizer.Segment(field)) <= maxFieldBytes
}

// findParagraph returns the paragraphs that span lies in, or at least as much of
// them as is within contextRadius.
func (s *Scanner) findParagraph(span normalize.Span) markup.Span {
	bounds := s.getSegmentBounds(span)
	return markup.FindEnclosingParagraph(s.lookupFeature(paragraphBreakFeature, span, bounds), span.Start, span.End, bounds.End)
}

// findWholeParagraph returns all of the paragraphs that span lies in, up to
// maxFeatureRadius on each side.
func (s *Scanner) findWholeParagraph(span normalize.Span) normalize.Span {
	bounds := s.findFeatureBounds(span)
	region := normalize.Span{Segment: span.Segment, Start: bounds.Start, End: bounds.End}
	paragraph := markup.FindEnclosingParagraph(s.lookupFeature(paragraphBreakFeature, region, bounds), span.Start, span.End, bounds.End)
	span.Start, span.End = max(paragraph.Start, bounds.Start), paragraph.End
	return span
}

// findContextWindow returns the paragraph around span in its own segment, up to
// contextRadius on each side.
func (s *Scanner) findContextWindow(span normalize.Span) normalize.Span {
	paragraph := s.findParagraph(span)
	span.Start = max(paragraph.Start, span.Start-contextRadius)
	span.End = min(paragraph.End, span.End+contextRadius)
	return span
}

// findFieldContextWindow returns the context window of span in the field that holds it.
func (s *Scanner) findFieldContextWindow(span normalize.Span) normalize.Span {
	paragraph := s.findParagraph(s.normalizer.EnclosingField(span))
	span = s.expandInField(span, contextRadius)
	span.Start = max(paragraph.Start, span.Start)
	span.End = min(paragraph.End, span.End)
	return span
}

// expandInField returns the part of span's field that lies within radius of it,
// in any of the forms that the text takes between the two.
func (s *Scanner) expandInField(span normalize.Span, radius int) normalize.Span {
	expanded := span
	for form := range s.normalizer.Ancestors(span) {
		if expanded.Segment != form.Segment {
			expanded = s.normalizer.Parent(expanded)
		}
		expanded.Start = min(expanded.Start, max(form.Start-radius, 0))
		expanded.End = max(expanded.End, min(form.End+radius, len(s.normalizer.Segment(form))))
	}
	return expanded
}

// isNearRule reports whether another rule with that id or category matched in the
// context window of m.
func (s *Scanner) isNearRule(name string, m *match) bool {
	others := s.lookupRuleSpans(name, m.rule)
	if len(others) == 0 {
		return false
	}
	window := s.normalizer.Source(s.findFieldContextWindow(m.span))
	i := sort.Search(len(others), func(i int) bool { return others[i].Compare(window) >= 0 })
	return i < len(others) && others[i].Overlaps(window) || i > 0 && others[i-1].Overlaps(window)
}

// isNearPattern reports whether a context pattern matches in the context window
// of span, in any of its forms.
func (s *Scanner) isNearPattern(patternIndex int, span normalize.Span) bool {
	for form := range s.normalizer.Ancestors(span) {
		window := s.findContextWindow(form)
		spans := s.lookupFeature(firstPatternFeature+feature(patternIndex), form, s.findParagraph(form))
		if _, ok := markup.FindOverlapping(spans, window.Start, window.End); ok {
			return true
		}
	}
	return false
}

// isAroundPattern reports whether a context pattern matches within topicRadius of span.
func (s *Scanner) isAroundPattern(patternIndex int, span normalize.Span) bool {
	span = s.normalizer.EnclosingField(span)
	bounds := s.getSegmentBounds(span)
	// lookupFeature adds contextRadius on each side.
	span.Start = max(span.Start-topicRadius+contextRadius, 0)
	span.End = min(span.End+topicRadius-contextRadius, bounds.End)
	spans := s.lookupFeature(firstPatternFeature+feature(patternIndex), span, bounds)
	_, ok := markup.FindOverlapping(spans, span.Start-contextRadius, span.End+contextRadius)
	return ok
}

// followsPattern matches a context pattern against the radius bytes of the
// paragraph before span.
func (s *Scanner) followsPattern(patternIndex int, span normalize.Span, radius int) bool {
	span.Start, span.End = max(s.findParagraph(span).Start, span.Start-radius), span.Start
	return s.containsPattern(patternIndex, span)
}

// precedesPattern matches a context pattern against the radius bytes of the
// paragraph after span.
func (s *Scanner) precedesPattern(patternIndex int, span normalize.Span, radius int) bool {
	span.Start, span.End = span.End, min(s.findParagraph(span).End, span.End+radius)
	return s.containsPattern(patternIndex, span)
}

func (s *Scanner) containsPattern(patternIndex int, span normalize.Span) bool {
	for range s.normalizer.FindSpans(s.engine.contextPatterns[patternIndex], span) {
		return true
	}
	return false
}
