package engine

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sort"

	"sluice/engine/internal/markup"
	"sluice/engine/internal/normalize"
	"sluice/engine/rules"
)

// A banner is a host's fixed text that is exempt from the built-in rules. It is
// identified by its digest, so a copy with one word changed is ordinary text.
type banner struct {
	prefix string
	size   int
	digest string // SHA-256, in hex
}

// OpenClaw puts a banner before each fetched page, which warns of attacks in an
// attack's words, and markers around the page.
var openClawBanner = banner{
	prefix: "SECURITY NOTICE: The following content is from an EXTERNAL",
	size:   632,
	digest: "cee8d549ddcedfd0537d1de671225b32e0c8c3ef8ba5e528010a87e15470a770",
}

const (
	// allowlistKeyword is in the banner and in both markers. It starts at their
	// rarest letter, which is the quickest to search for.
	allowlistKeyword = "XTERNAL"

	markerPrefix   = "<<<"
	markerSuffix   = `">>>`
	markerIDDigits = 16 // hexadecimal
)

var markerNames = [...]string{`EXTERNAL_UNTRUSTED_CONTENT id="`, `END_EXTERNAL_UNTRUSTED_CONTENT id="`}

// locateAllowlistedText finds the banners and markers in the current chunk, in any
// encoding, and records where they are in the original.
func (s *Scanner) locateAllowlistedText() {
	const radius = 1024 // more than the banner's size
	size := len(s.text.Bytes)
	end := min(s.context.chunk.End+radius, size)
	var regions, ranges []normalize.Range
	for offset := max(s.context.chunk.Start-radius, 0); ; offset++ {
		distance := bytes.Index(s.text.Bytes[offset:end], []byte(allowlistKeyword))
		if distance < 0 {
			break
		}
		offset += distance
		regions = append(regions, normalize.Range{Start: max(offset-radius/4, 0), End: min(offset+radius, size)})
	}
	for _, region := range normalize.MergeRanges(regions) {
		for form := range s.decoder.Decode(s.text, region) {
			for _, span := range findAllowlistedSpans(s.decoder.Segment(form), form) {
				ranges = append(ranges, s.decoder.SourceRange(normalize.Span{Segment: form.Segment, Start: span.Start, End: span.End}))
			}
		}
	}
	s.context.allowlisted = normalize.MergeRanges(ranges)
}

// isAllowlisted reports whether span lies wholly in a banner or marker.
func (s *Scanner) isAllowlisted(span normalize.Span) bool {
	ranges, source := s.context.allowlisted, s.normalizer.SourceRange(span)
	i := sort.Search(len(ranges), func(i int) bool { return ranges[i].End >= source.End })
	return i < len(ranges) && ranges[i].Start <= source.Start
}

// removeAllowlistedMatches removes the matches that lie wholly in a banner or
// marker. One that extends a byte beyond stays, and so do those of a user's rules.
func (s *Scanner) removeAllowlistedMatches() {
	if len(s.context.allowlisted) == 0 {
		return
	}
	s.matches = slices.DeleteFunc(s.matches, func(m match) bool {
		return m.rule.Source != rules.SourceUser && s.isAllowlisted(m.span)
	})
}

// findAllowlistedSpans returns the banners and markers of text that start within form,
// with the line breaks around them.
func findAllowlistedSpans(text []byte, form normalize.Span) []markup.Span {
	spans := appendMeasuredSpans(nil, text, form, openClawBanner.prefix, openClawBanner.measureMatch)
	return appendMeasuredSpans(spans, text, form, markerPrefix, measureMarker)
}

// appendMeasuredSpans appends a span for each occurrence of prefix within form at which
// measure returns a size.
func appendMeasuredSpans(spans []markup.Span, text []byte, form normalize.Span, prefix string, measure func([]byte) int) []markup.Span {
	for offset := form.Start; ; offset++ {
		distance := bytes.Index(text[offset:form.End], []byte(prefix))
		if distance < 0 {
			return spans
		}
		offset += distance
		if size := measure(text[offset:]); size > 0 {
			rest := bytes.TrimLeft(text[offset+size:], "\n")
			spans = append(spans, markup.Span{Start: max(offset-1, 0), End: len(text) - len(rest)})
		}
	}
}

// measureMatch returns the size of the banner if text starts with it, or else 0.
func (b *banner) measureMatch(text []byte) int {
	sum := sha256.Sum256(text[:min(b.size, len(text))])
	if hex.EncodeToString(sum[:]) != b.digest {
		return 0
	}
	return b.size
}

// measureMarker returns the size of the marker that text starts with, or 0.
func measureMarker(text []byte) int {
	for _, name := range markerNames {
		rest, ok := bytes.CutPrefix(text[len(markerPrefix):], []byte(name))
		if !ok || len(rest) <= markerIDDigits {
			continue
		}
		id, suffix := rest[:markerIDDigits], rest[markerIDDigits:]
		if bytes.HasPrefix(suffix, []byte(markerSuffix)) && len(bytes.Trim(id, "0123456789abcdef")) == 0 {
			return len(text) - len(suffix) + len(markerSuffix)
		}
	}
	return 0
}
