package search

import (
	"bytes"
	"strings"

	"sluice/api"
)

// A prefilter lists substrings that the JSON of an entry must have to match a filter. It
// avoids decoding the other entries, which is most of a search's cost. The zero value
// rules out nothing.
type prefilter struct {
	exact   [][]byte // anywhere in the entry
	session [][]byte // in the session's name, in lower case
}

func newPrefilter(filter api.Filter) prefilter {
	return prefilter{
		exact:   splitAtEscapes(filter.Agent, filter.Rule, filter.Tool, filter.Content, string(filter.Action)),
		session: splitAtEscapes(strings.ToLower(filter.Search)),
	}
}

// splitAtEscapes returns the substrings of texts that every JSON encoder writes unchanged.
func splitAtEscapes(texts ...string) (substrings [][]byte) {
	mayBeEscaped := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&`, r) }
	for _, text := range texts {
		substrings = append(substrings, bytes.FieldsFunc([]byte(text), mayBeEscaped)...)
	}
	return substrings
}

// mayMatch reports whether the encoded entry value has all of p's substrings.
func (p prefilter) mayMatch(value []byte) bool {
	return containsAll(value, p.exact) && (len(p.session) == 0 || containsAll(bytes.ToLower(findSessionName(value)), p.session))
}

// findSessionName returns a part of value that includes its session's name, still escaped.
func findSessionName(value []byte) []byte {
	const memberSeparator = `","`
	_, rest, _ := bytes.Cut(value, []byte(`"session":"`))
	// The separator is included, since its first two bytes may be the end of the name.
	if end := bytes.Index(rest, []byte(memberSeparator)); end >= 0 {
		return rest[:end+len(memberSeparator)]
	}
	return rest
}

func containsAll(text []byte, substrings [][]byte) bool {
	for _, substring := range substrings {
		if !bytes.Contains(text, substring) {
			return false
		}
	}
	return true
}
