package markup

import (
	"bytes"
	"regexp"
	"sync"
)

const (
	maxEntryBytes   = 160  // of a catalog's entry, on each side of the span
	maxSiblingBytes = 2048 // between an entry and the key of its list
	maxKeyBytes     = 40
)

// loadCatalogKey matches the end of a key whose values are specimens of text.
var loadCatalogKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:keyword|pattern|phrase|regex|signature|indicator|example|sample|test_?case|` +
		`deny|denied|blocked|block_?list|banned|forbidden|attack|injection|jailbreak)[\w-]*\\*["']?\s*(?:: [\w\[\]]+ )?[:=]$`)
})

// IsCatalogEntry reports whether span lies in a short string that names no destination,
// under a key such as "keyword" or "examples": as its value, or in a list that is.
func IsCatalogEntry(text []byte, span Span) bool {
	span.Start = span.End - len(bytes.TrimLeft(text[span.Start:span.End], phraseDelimiters))
	return isCatalogString(text, span, '"') || isCatalogString(text, span, '\'')
}

// isCatalogString is IsCatalogEntry for strings that quote delimits.
func isCatalogString(text []byte, span Span, quote byte) bool {
	windowStart := max(span.Start-maxEntryBytes, 0)
	opening := bytes.LastIndexByte(text[windowStart:span.Start], quote)
	length := bytes.IndexByte(text[span.Start:min(span.End+maxEntryBytes, len(text))], quote)
	if opening < 0 || length < 0 {
		return false
	}
	opening += windowStart
	if entry := text[opening : span.Start+length]; bytes.ContainsAny(entry, "@\n") || bytes.Contains(entry, []byte("://")) {
		return false
	}
	before := trimSeparators(text[max(opening-maxSiblingBytes, 0):opening])
	for len(before) > 0 && before[len(before)-1] == quote { // an earlier entry
		before = trimSeparators(before[:max(bytes.LastIndexByte(before[:len(before)-1], quote), 0)])
	}
	return loadCatalogKey().Match(before[max(len(before)-maxKeyBytes, 0):])
}

// trimSeparators removes from the end of text what stands between a key and the entries of
// its list, also where all of that is escaped in a JSON string.
func trimSeparators(text []byte) []byte {
	for {
		trimmed := bytes.TrimSuffix(bytes.TrimRight(text, " \t\r\n,-[(\\"), []byte(`\n`))
		if len(trimmed) == len(text) {
			return text
		}
		text = trimmed
	}
}
