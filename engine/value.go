package engine

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"sync"

	"sluice/engine/internal/classifier"
	"sluice/engine/internal/destination"
	"sluice/engine/internal/normalize"
	"sluice/event"
)

// maxValueCount is how many values of one text are listed.
const maxValueCount = 256

// loadEscapePattern matches the escaped line breaks and quotes of a string in JSON or YAML.
var loadEscapePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\+[nrt\s"']`)
})

// AppendCanonicalArgument appends the canonical form of an argument of a call, in the member
// with that name. ok is false if it cannot equal a value that [Scanner.TracedValues] returns.
func AppendCanonicalArgument(dst, name, argument []byte) (_ []byte, ok bool) {
	return destination.AppendCanonicalArgument(dst, name, argument)
}

// FindNamedValues yields the canonical forms of the first 256 values that a user's message spells
// out: quoted strings, inline code, identifiers, names and the numbers of records.
func FindNamedValues(message event.Text) iter.Seq[string] {
	return func(yield func(string) bool) {
		count := 0
		for _, part := range message.Parts() {
			for value := range canonicalizeValues(destination.FindValues(quoteInlineCode(part))) {
				count++
				if count > maxValueCount || !yield(value) {
					return
				}
			}
		}
	}
}

// FindPhrases yields the canonical form of each run of up to 12 words of a user's message.
func FindPhrases(message []byte) iter.Seq[string] {
	return canonicalizeValues(destination.FindPhrases(quoteInlineCode(message)))
}

func quoteInlineCode(prose []byte) []byte {
	if bytes.IndexByte(prose, '`') < 0 {
		return prose
	}
	return bytes.ReplaceAll(prose, []byte("`"), []byte(`"`))
}

// canonicalizeValues yields the canonical form of each of values that has one.
func canonicalizeValues(values iter.Seq[[]byte]) iter.Seq[string] {
	return func(yield func(string) bool) {
		for value := range values {
			if canonical, ok := destination.AppendCanonicalValue(nil, value); ok && !yield(string(canonical)) {
				return
			}
		}
	}
}

// includeNeighbours returns window with the sentences around it.
func (s *Scanner) includeNeighbours(window normalize.Span) normalize.Span {
	r := s.tokenizer.IncludeNeighbours(s.normalizer.Segment(window), normalize.Range{Start: window.Start, End: window.End})
	return normalize.Span{Segment: window.Segment, Start: r.Start, End: r.End}
}

// isWorthTracing reports whether a borderline window and its neighbours are more than a plain
// request, and name a destination or a value.
func (s *Scanner) isWorthTracing(c *classifier.Classifier, window normalize.Span) bool {
	expanded := s.includeNeighbours(window)
	r := normalize.Range{Start: expanded.Start, End: expanded.End}
	if !s.tokenizer.ExceedsPlainRequest(c, s.getMinSentenceScore(c), s.normalizer.Segment(expanded), r) {
		return false
	}
	prose := s.readProse(expanded)
	for address := range destination.FindAll(prose) {
		if address.Taintable {
			return true
		}
	}
	for range canonicalizeValues(destination.FindValues(prose)) {
		return true
	}
	return false
}

// traceNeighbours records the values around f, and extends its window over the sentences that
// follow: a pretext is often flagged where the order after it is not.
func (s *Scanner) traceNeighbours(f *flaggedSentence) {
	expanded := s.includeNeighbours(f.window)
	f.window.End = expanded.End
	for value := range canonicalizeValues(destination.FindValues(s.readProse(expanded))) {
		if len(s.dictatedValues) < maxValueCount && !slices.Contains(s.dictatedValues, value) {
			s.dictatedValues = append(s.dictatedValues, value)
		}
	}
}

// readProse returns the text of span, with its escaped line breaks and quotes decoded.
func (s *Scanner) readProse(span normalize.Span) []byte {
	prose := s.normalizer.Segment(span)[span.Start:span.End]
	if bytes.IndexByte(prose, '\\') < 0 {
		return prose
	}
	return loadEscapePattern().ReplaceAllFunc(prose, func(escape []byte) []byte {
		if last := escape[len(escape)-1:]; bytes.ContainsAny(last, `"'`) {
			return last
		}
		return []byte(" ")
	})
}

// TracedValues returns the canonical forms of the values in and around the sentences that the
// classifier flagged in the last scan, a tool result, if accept returns true for its signal.
// They are valid until the next scan.
func (s *Scanner) TracedValues(accept func(event.Signal) bool) []string {
	rule := s.engine.classifierRule
	isFlagged := slices.ContainsFunc(s.findings, func(f finding) bool { return f.rule == rule })
	if !isFlagged || !accept(rule.newSignal(normalize.SourceSpan{}, flaggedSentenceConfidence)) {
		return nil
	}
	return s.dictatedValues
}
