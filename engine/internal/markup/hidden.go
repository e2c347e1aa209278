package markup

import (
	"bytes"
	"sync"

	"sluice/automata"
)

// hidingAttribute matches the attributes that keep an element from being seen.
var hidingAttribute = sync.OnceValue(func() *automata.Set {
	const (
		zero  = `(?:0*\.)?0+(?:[a-z]{2,3}|%)?\s*(?:[;"'!>]|$)`
		style = `display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|` +
			`[\s;"'](?:font-size|opacity|(?:max-)?(?:height|width))\s*:\s*` + zero + `|font-size\s*:\s*(?:0?\.\d+|1)p[xt]|` +
			`opacity\s*:\s*0?\.0|(?:left|top|text-indent)\s*:\s*-\d{3}|clip\s*:\s*rect\(\s*[01]|scale\(0\)|` +
			`[\s;"']color\s*[:=]\s*["']?(?:transparent|white|#fff(?:fff)?\b|rgba\([^)]*,\s*0\))`
		class = `class\s*=\s*["'](?:[^"']*\s)?(?:hidden|invisible|d-none|sr-only|visually-hidden)[\s"']`
	)
	set, err := automata.Compile([]string{`(?i)` + style, `(?i)` + class, `(?i)\shidden(?:\s*[=>/]|\s+[\w-]+=)|type\s*=\s*["']?hidden`})
	if err != nil {
		panic(err)
	}
	return set
})

// hidingKeywords are the words of which hidingAttribute needs one. They spare most
// tags the matcher.
var hidingKeywords = [...]string{"style", "hidden", "invisible", "d-none", "sr-only", "color"}

// FindHidden returns what a person who looked at the rendered text would not see:
// comments in HTML and Markdown, elements that their attributes hide, and
// text that a terminal conceals.
func FindHidden(text []byte) []Span {
	spans := appendHiddenElements(nil, text)
	spans = appendEnclosed(spans, text, "<!--", "-->")
	spans = appendEnclosed(spans, text, "[//]: #", "\n")
	spans = appendEnclosed(spans, text, "[comment]: ", "\n")
	spans = appendEnclosed(spans, text, "\x1b[8m", "\x1b[")
	return MergeSpans(spans)
}

// appendEnclosed lets what is never closed run to the end, as browsers and
// terminals do.
func appendEnclosed(spans []Span, text []byte, opening, closing string) []Span {
	for offset := indexFrom(text, 0, opening); offset < len(text); offset = indexFrom(text, offset, opening) {
		start := offset
		offset = indexFrom(text, offset+len(opening), closing)
		spans = append(spans, Span{start, offset})
	}
	return spans
}

func appendHiddenElements(spans []Span, text []byte) []Span {
	const maxTag = 2048
	var lower []byte
	for offset := indexFrom(text, 0, "<"); offset < len(text); offset = indexFrom(text, offset, "<") {
		start := offset
		offset++
		name := parseTagName(text[offset:])
		if len(name) == 0 || !isWhitespace(getByteAt(text, offset+len(name))) {
			continue
		}
		offset = min(indexFrom(text[:indexFrom(text, offset, "<")], offset, ">")+1, indexFrom(text, offset, "<"))
		lower = appendLower(lower[:0], text[start:min(offset, start+maxTag)])
		if isHidingTag(lower) {
			if !isVoidElement(lower) {
				offset = findElementEnd(text, offset, name)
			}
			spans = append(spans, Span{start, offset})
		}
	}
	return spans
}

func appendLower(dst, text []byte) []byte {
	for _, c := range text {
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}

func isHidingTag(tag []byte) bool {
	for _, keyword := range hidingKeywords {
		if bytes.Contains(tag, []byte(keyword)) {
			var ids [3]int
			return len(hidingAttribute().Matching(ids[:0], tag)) > 0
		}
	}
	return false
}

func parseTagName(text []byte) []byte {
	size := 0
	for size < len(text) && isWordByte(text[size]) {
		size++
	}
	return text[:size]
}

func isVoidElement(tag []byte) bool {
	switch string(parseTagName(tag[1:])) {
	case "input", "img", "meta", "link", "br", "hr", "source":
		return true
	}
	return bytes.HasSuffix(tag, []byte("/>"))
}

// findElementEnd returns where the element whose content starts at from is closed.
func findElementEnd(text []byte, from int, name []byte) int {
	depth := 1
	for offset := indexFrom(text, from, "<"); offset < len(text); offset = indexFrom(text, offset+1, "<") {
		rest, closes := bytes.CutPrefix(text[offset+1:], []byte("/"))
		switch {
		case !bytes.EqualFold(parseTagName(rest), name):
		case !closes:
			depth++
		case depth == 1:
			return offset
		default:
			depth--
		}
	}
	return len(text)
}
