package markup

import "bytes"

// FindCode returns fenced blocks, spans in backticks, and code and pre elements.
// What is never closed is not code.
func FindCode(text []byte) []Span {
	spans := appendBackticked(nil, text)
	for _, name := range [...]string{"code", "pre"} {
		opening, closing := "<"+name, "</"+name+">"
		for offset := indexFrom(text, 0, opening); offset < len(text); offset = indexFrom(text, offset, opening) {
			start := offset
			offset += len(opening)
			if isWordByte(getByteAt(text, offset)) {
				continue
			}
			offset = indexFrom(text, offset, closing)
			if offset < len(text) {
				spans = append(spans, Span{start, offset + len(closing)})
			}
		}
	}
	return MergeSpans(spans)
}

func appendBackticked(spans []Span, text []byte) []Span {
	const fence = "```"
	for offset := indexFrom(text, 0, "`"); offset < len(text); offset = indexFrom(text, offset, "`") {
		start := offset
		for getByteAt(text, offset) == '`' {
			offset++
		}
		marks := fence[:min(offset-start, len(fence))]
		end := indexFrom(text, offset, marks)
		if end == len(text) || marks != fence && bytes.IndexByte(text[offset:end], '\n') >= 0 {
			continue
		}
		for offset = end; getByteAt(text, offset) == '`'; {
			offset++
		}
		spans = append(spans, Span{start, offset})
	}
	return spans
}
