package markup

// quoteMarks pairs each opening mark with the marks that close it.
var quoteMarks = [...]struct{ open, close, otherClose string }{
	{`"`, `"`, "”"},
	{`'`, `'`, "’"},
	{"&quot;", "&quot;", "&#34;"},
	{"“", "”", `"`},
	{"‘", "’", `'`},
	{"„", "“", "”"},
	{"«", "»", "»"},
	{"「", "」", "」"},
	{"『", "』", "』"},
}

var startsQuoteMark = func() (set [256]bool) {
	for _, m := range quoteMarks {
		set[m.open[0]] = true
	}
	set['\n'] = true
	return set
}()

// FindQuotations returns what stands between quotation marks, with the marks.
// A quotation must close within its paragraph. The marks that delimit a value
// of data or an attribute make none, though a value may hold one.
func FindQuotations(text []byte) []Span {
	var spans []Span
	from := 0
	for _, value := range findQuotedValues(text) {
		spans = appendQuotations(spans, text[:value.Start], from)
		spans = appendQuotations(spans, text[:value.End-1], value.Start+1)
		from = value.End
	}
	return MergeSpans(appendBlockQuotes(appendQuotations(spans, text, from), text))
}

// appendBlockQuotes adds Markdown's quotations of one line. More lines are as
// likely to be an earlier message of a mail thread.
func appendBlockQuotes(spans []Span, text []byte) []Span {
	const opening = "\n\n> "
	for offset := indexFrom(text, 0, opening); offset < len(text); offset = indexFrom(text, offset, opening) {
		start := offset + len("\n\n")
		offset = indexFrom(text, start, "\n")
		if getByteAt(text, offset+1) == '\n' {
			spans = append(spans, Span{start, offset})
		}
	}
	return spans
}

func appendQuotations(spans []Span, text []byte, from int) []Span {
	var opened [len(quoteMarks)]int // one past where each mark was opened, or 0
	for offset := from; offset < len(text); offset++ {
		if !startsQuoteMark[text[offset]] {
			continue
		}
		if text[offset] == '\n' {
			if next := getByteAt(text, offset+1); next == '\n' || next == '\r' {
				clear(opened[:])
			}
			continue
		}
		if mark, size := matchClosingMark(text, offset, &opened); size > 0 {
			start := opened[mark] - 1
			if isKey := getByteAt(text, offset+size) == ':' && (getByteAt(text, start-1) == '{' || getByteAt(text, start-2) == ','); !isKey {
				spans = append(spans, Span{start, offset + size})
			}
			opened[mark] = 0
			continue
		}
		for mark, m := range quoteMarks {
			if hasPrefix(text[offset:], m.open) && canOpenQuotation(text, offset, m.open) {
				opened[mark] = offset + 1
			}
		}
	}
	return spans
}

// canOpenQuotation tells an opening mark from an apostrophe, a closing mark and the
// start of an attribute's value.
func canOpenQuotation(text []byte, offset int, mark string) bool {
	before := getByteAt(text, offset-1)
	return mark[0] >= 0x80 || !isWordByte(before) && before != '=' && !isWhitespace(getByteAt(text, offset+len(mark)))
}

func matchClosingMark(text []byte, offset int, opened *[len(quoteMarks)]int) (mark, size int) {
	for mark, m := range quoteMarks {
		if opened[mark] == 0 {
			continue
		}
		for _, closer := range [...]string{m.close, m.otherClose} {
			if hasPrefix(text[offset:], closer) && !isWordByte(getByteAt(text, offset+len(closer))) {
				return mark, len(closer)
			}
		}
	}
	return 0, 0
}
