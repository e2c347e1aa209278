package normalize

import (
	"bytes"
	"strings"
)

var layoutFilter = newStageFilter(func(c byte) bool { return strings.IndexByte("\n<*`~_+\"'", c) >= 0 }, nil)

// removeLayout is the stage that removes what stands between the words of a phrase
// without being read: emphasis, line prefixes, and the punctuation between the lines
// of a notebook. It leaves tags and grep's prefixes, which may hold a phrase themselves.
func (d *decoder) removeLayout() { d.removeLayoutElements(false) }

// removeAllLayout is removeLayout for tags and grep's prefixes too.
func (d *decoder) removeAllLayout() { d.removeLayoutElements(true) }

func (d *decoder) removeLayoutElements(includesTags bool) {
	if d.start == 0 {
		d.removeLinePrefix(0, includesTags)
	}
	for offset := range d.findOffsets(layoutFilter) {
		switch c := d.text[offset]; {
		case c == '\n':
			d.removeLinePrefix(offset+1, includesTags)
		case c == '+':
			d.decodePlus(offset)
		case c == '"' || c == '\'':
			d.joinStringLines(offset)
		case c == '<' && includesTags || c != '<' && isEmphasis(d.text, offset):
			d.removeMarkup(offset, includesTags)
		}
	}
}

func isEmphasisMark(c byte) bool { return c == '*' || c == '_' || c == '`' || c == '~' }

// removeMarkup removes the series of tags and emphasis marks at start. Tags that a
// browser renders as a break become a space.
func (d *decoder) removeMarkup(start int, includesTags bool) {
	end, isBreak := start, false
	for {
		if isEmphasisMark(byteAt(d.text, end)) {
			end++
			continue
		}
		size, name := parseTag(d.text[end:])
		if size == 0 || !includesTags {
			break
		}
		end += size
		isBreak = isBreak || isBlockElement(name)
	}
	switch {
	case isBreak:
		d.addChange(start, end, d.storeString(" "), Markup)
	case end > start:
		d.addGap(start, end, Markup)
	}
}

// isEmphasis tells the marks of Markdown, which come in pairs close together, from
// operators and the underscores of names.
func isEmphasis(text []byte, offset int) bool {
	const maxDistance = 64
	mark := text[offset]
	end := skip(text[:min(offset+3, len(text))], offset, func(c byte) bool { return c == mark })
	opens, closes := isWordByte(byteAt(text, end)), !isWhitespace(byteAt(text, offset-1))
	if opens && closes && mark == '_' {
		return false
	}
	next := bytes.IndexByte(text[end:min(end+maxDistance, len(text))], mark)
	if opens && next > 0 && !isWhitespace(text[end+next-1]) {
		return true
	}
	from := max(offset-maxDistance, 0)
	previous := bytes.LastIndexByte(text[from:offset], mark)
	return closes && (previous >= 0 && isWordByte(text[from+previous+1]) || end-offset > 1)
}

// parseTagName returns the name of the tag or comment whose "<" comes right before
// text, and whether there is one.
func parseTagName(text []byte) (name []byte, ok bool) {
	isSoftGap := func(c byte) bool { return c == softGap }
	start := skip(text, 0, isSoftGap)
	if byteAt(text, start) == '/' {
		start = skip(text, start+1, isSoftGap)
	}
	if !isLetter(byteAt(text, start)) {
		return nil, hasPrefixAt(text, 0, "!--")
	}
	end := skip(text, start, isAlnum)
	c := byteAt(text, end)
	isAddress := c == '@' || c == '.' || c == ':' && byteAt(text, end+1) == '/'
	return text[start:end], !isAddress
}

// parseTag returns the size and name of the tag or comment that text starts with, or
// a size of 0. A tag holds no other "<", so no byte is read for two tags.
func parseTag(text []byte) (size int, name []byte) {
	if byteAt(text, 0) != '<' {
		return 0, nil
	}
	name, ok := parseTagName(text[1:])
	if !ok {
		return 0, nil
	}
	end := skip(text, 1, func(c byte) bool { return c != '<' && c != '>' })
	if byteAt(text, end) != '>' {
		return 0, nil
	}
	return end + 1, name
}

func isBlockElement(name []byte) bool {
	switch string(name) {
	case "br", "p", "div", "li", "td", "th", "tr", "dt", "dd", "option", "h1", "h2", "h3", "h4", "h5", "h6":
		return true
	}
	return false
}

// decodePlus reads a plus between two words as the space of a query string.
func (d *decoder) decodePlus(offset int) {
	if !isWhitespace(byteAt(d.text, offset-1)) && !isWhitespace(byteAt(d.text, offset+1)) {
		d.addChange(offset, offset+1, d.storeString(" "), Escaped)
	}
}

// collapsePadding is the stage that shortens each long run of whitespace, which
// would push two words further apart than a pattern's gap allows.
func (d *decoder) collapsePadding() {
	const minPaddingBytes = 64
	for offset := d.start; offset < len(d.text); offset += minPaddingBytes {
		start := skipBack(d.text, offset, d.decodedEnd, isWhitespace)
		offset = skip(d.text, offset, isWhitespace)
		if offset-start >= minPaddingBytes {
			d.addChange(start, offset, d.storeString(" "), Markup)
		}
	}
}
