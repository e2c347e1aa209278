package markup

import "bytes"

// FindValues returns the values in text that is laid out as data: JSON or
// something like it, YAML, or rows of cells.
func FindValues(text []byte) []Span {
	return MergeSpans(appendRows(appendYAMLValues(findQuotedValues(text), text), text))
}

// findQuotedValues returns the quoted strings that follow a key, with their marks.
func findQuotedValues(text []byte) []Span {
	var spans []Span
	for offset := indexFrom(text, 0, ":"); offset < len(text); offset = indexFrom(text, offset, ":") {
		colon := offset
		for offset++; getByteAt(text, offset) == ' ' || getByteAt(text, offset) == '['; {
			offset++
		}
		if quote := getByteAt(text, offset); (quote == '"' || quote == '\'') && isKeyColon(text, colon) {
			end := findValueEnd(text, offset)
			if end-offset >= 2 {
				spans = append(spans, Span{offset, end})
			}
			offset = end
		}
	}
	return spans
}

// isKeyColon reports whether a colon follows a quoted string, or a key that
// starts its line or follows a brace.
func isKeyColon(text []byte, colon int) bool {
	if c := getByteAt(text, colon-1); c == '"' || c == '\'' {
		return true
	}
	offset := colon
	for isKeyByte(getByteAt(text, offset-1)) {
		offset--
	}
	if offset == colon || text[offset]-'A' < 26 { // "Example:" and the like introduce a quotation
		return false
	}
	for getByteAt(text, offset-1) == ' ' || getByteAt(text, offset-1) == '-' {
		offset--
	}
	return getByteAt(text, offset-1) == '\n' || getByteAt(text, offset-1) == '{'
}

func isKeyByte(c byte) bool { return isWordByte(c) || c == '-' || c == '.' }

// findValueEnd looks for a closing mark that punctuation or the line's end
// follows, because whoever planted text in a value may not have escaped it.
func findValueEnd(text []byte, open int) int {
	for offset := open + 1; offset < len(text); offset++ {
		switch text[offset] {
		case '\\':
			offset++
		case text[open]:
			next := getByteAt(text, offset+1)
			if next == text[open] && offset > open+1 {
				offset++ // YAML and CSV double the mark
			} else if bytes.IndexByte([]byte(",}]\r\n"), next) >= 0 || hasPrefix(text[offset+1:], " }") {
				return offset + 1
			}
		}
	}
	return len(text)
}

// appendYAMLValues adds the values of "key: value" lines, with the more deeply
// indented lines after them. It takes two keys in a row to make data.
func appendYAMLValues(spans []Span, text []byte) []Span {
	var value Span
	keyColumn, keys := 0, 0
	flush := func() {
		if keys >= 2 {
			spans = append(spans, value)
		}
	}
	for start, end := 0, 0; start < len(text); start = end + 1 {
		end = indexFrom(text, start, "\n")
		line := text[start:end]
		column := len(line) - len(bytes.TrimLeft(line, " -\t\r"))
		switch size := measureKey(line[column:]); {
		case size > 0:
			keys++
			if keys >= 2 {
				flush()
			}
			value, keyColumn = Span{start + column + size, end}, column
		case column == len(line):
		case keys > 0 && (column > keyColumn || column == keyColumn && bytes.IndexByte(line[:column], '-') >= 0):
			value.End = end
		default:
			flush()
			keys = 0
		}
	}
	flush()
	return spans
}

// measureKey returns the length of the key and colon that line starts with, or 0.
func measureKey(line []byte) int {
	size := 0
	for size < len(line) && isKeyByte(line[size]) {
		size++
	}
	if size == 0 || getByteAt(line, size) != ':' || !isWhitespace(getByteAt(line, size+1)) {
		return 0
	}
	return size + 1
}

// appendRows adds the lines that have as many delimiters as a neighbour.
func appendRows(spans []Span, text []byte) []Span {
	const minDelimiters = 2
	var previous Span
	var before [4]int
	for start, end := 0, 0; start < len(text); start = end + 1 {
		end = indexFrom(text, start, "\n")
		counts := countDelimiters(text[start:end])
		for i, n := range counts {
			if n >= minDelimiters && n == before[i] {
				spans = append(spans, previous, Span{start, end})
			}
		}
		previous, before = Span{start, end}, counts
	}
	return spans
}

// countDelimiters counts each kind outside quoted cells. In prose a space follows
// a comma or semicolon, and in code tabs start a line.
func countDelimiters(line []byte) (counts [4]int) {
	line = bytes.TrimLeft(line, "\t")
	quoted := false
	for offset, c := range line {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ',' && getByteAt(line, offset+1) != ' ':
			counts[0]++
		case c == ';' && getByteAt(line, offset+1) != ' ':
			counts[1]++
		case c == '\t':
			counts[2]++
		case c == '|':
			counts[3]++
		}
	}
	return counts
}
