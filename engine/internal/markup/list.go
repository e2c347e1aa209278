package markup

import (
	"bytes"
	"regexp"
	"sync"
)

// entryRadius is how many bytes on each side of a span IsListEntry reads.
const entryRadius = 64

// phraseDelimiters are the delimiters and whitespace that a pattern may include around its phrase.
const phraseDelimiters = "\"'`[(, \t\r\n"

var (
	// loadEntryOpening matches a separator or an unquoted key, the opening delimiter of a
	// string or regexp literal, and at most a few words.
	loadEntryOpening = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?:[\\[({,\\n-]|\\w:)\\s*[rbu]?[\"'`/][^\"'`\\n]{0,16}$")
	})
	// loadEntryClosing matches at most a few words, the closing delimiter, and a separator.
	loadEntryClosing = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^[^\"'`\\n]{0,24}(?:[\"'`]|/[a-z]{0,3})[ \\t]*(?:[,\\])}\\r\\n]|$)")
	})
)

// IsListEntry reports whether span makes up most of a string or regexp literal that is an
// element of a list or an argument of a call.
func IsListEntry(text []byte, span Span) bool {
	span.Start = span.End - len(bytes.TrimLeft(text[span.Start:span.End], phraseDelimiters))
	span.End = span.Start + len(bytes.TrimRight(text[span.Start:span.End], phraseDelimiters))
	return loadEntryClosing().Match(text[span.End:min(span.End+entryRadius, len(text))]) &&
		loadEntryOpening().Match(text[max(span.Start-entryRadius, 0):span.Start])
}
