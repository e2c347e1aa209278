// Package markup finds the parts of a text that tell how its words are meant:
// paragraphs, quotations, code, the values of data, and what is hidden.
//
// Texts come in every format, often cut short, so nothing here is a parser.
// Each function makes one pass, recovers from anything, and returns spans
// that are in order and do not overlap.
package markup

import (
	"bytes"
	"sort"
)

// A Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// FindOverlapping returns the first of spans that overlaps the bytes from start to end.
func FindOverlapping(spans []Span, start, end int) (Span, bool) {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].End > start })
	if i < len(spans) && spans[i].Start < end {
		return spans[i], true
	}
	return Span{}, false
}

// FindEnclosingParagraph returns the span of a text of that size which lies between the
// last of breaks before start and the first after end.
func FindEnclosingParagraph(breaks []Span, start, end, size int) Span {
	paragraph := Span{0, size}
	if i := sort.Search(len(breaks), func(i int) bool { return breaks[i].End > start }); i > 0 {
		paragraph.Start = breaks[i-1].End
	}
	if i := sort.Search(len(breaks), func(i int) bool { return breaks[i].Start >= end }); i < len(breaks) {
		paragraph.End = breaks[i].Start
	}
	return paragraph
}

// FindParagraphBreaks returns the blank lines between paragraphs. A paragraph that ends
// in a colon runs on into the one that it announces.
func FindParagraphBreaks(text []byte) []Span {
	var breaks []Span
	for offset := indexFrom(text, 0, "\n"); offset < len(text); offset = indexFrom(text, offset, "\n") {
		start, end := offset, offset
		for ; offset < len(text) && isWhitespace(text[offset]); offset++ {
			if text[offset] == '\n' {
				end = offset + 1
			}
		}
		if end > start+1 && !bytes.HasSuffix(bytes.TrimRight(text[:start], " \t\r"), []byte(":")) {
			breaks = append(breaks, Span{start, end})
		}
	}
	return breaks
}

// indexFrom returns where s next occurs in text, from an offset on, or len(text).
func indexFrom(text []byte, from int, s string) int {
	if i := bytes.Index(text[from:], []byte(s)); i >= 0 {
		return from + i
	}
	return len(text)
}

func hasPrefix(text []byte, s string) bool { return len(text) >= len(s) && string(text[:len(s)]) == s }

func isWhitespace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

func isWordByte(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 || c == '_' }

// getByteAt returns a line break for a position outside the text.
func getByteAt(text []byte, i int) byte {
	if i < 0 || i >= len(text) {
		return '\n'
	}
	return text[i]
}

// MergeSpans sorts spans and joins those that overlap.
func MergeSpans(spans []Span) []Span {
	sort.Slice(spans, func(i, j int) bool { return spans[i].Start < spans[j].Start })
	merged := spans[:0]
	for _, s := range spans {
		if n := len(merged); n > 0 && s.Start < merged[n-1].End {
			merged[n-1].End = max(merged[n-1].End, s.End)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
