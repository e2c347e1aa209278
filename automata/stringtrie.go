package automata

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/cloudflare/ahocorasick"

	"sluice/automata/internal/prefilter"
)

const (
	// maxStringNodes limits a stringTrie, whose nodes take 4 KB each.
	maxStringNodes = 64_000
	// maxPrefixBytes limits a key, because the library's construction is superlinear
	// in its length.
	maxPrefixBytes = 128
	// trieWindowBytes is the length of the text within which a hit is located.
	trieWindowBytes = 256
)

type plainString struct {
	text    string
	pattern int32
}

// A stringTrie finds plain strings with cloudflare/ahocorasick. Its keys are their
// prefixes, of the greatest length that fits in maxStringNodes.
//
// If no string is truncated, a hit proves a match. Otherwise, and for spans, the trie
// scans short windows, because the library reports no offsets. Each hit is located
// in its window, and the strings with that prefix are narrowed by binary search.
type stringTrie struct {
	trie         *ahocorasick.Matcher
	prefixes     [][]byte
	groups       [][]plainString // by prefix, in lexicographic order
	prefixLength int             // of the longest prefix
	isTruncated  bool
}

// newStringTrie sorts and retains plainStrings, which must not be empty.
func newStringTrie(plainStrings []plainString) *stringTrie {
	slices.SortFunc(plainStrings, func(a, b plainString) int { return strings.Compare(a.text, b.text) })
	length := sort.Search(maxPrefixBytes, func(i int) bool {
		nodeCount := 0
		visitPrefixGroups(plainStrings, i+1, func(prefix string, _ []plainString) { nodeCount += len(prefix) })
		return nodeCount > maxStringNodes
	})
	t := &stringTrie{isTruncated: slices.ContainsFunc(plainStrings, func(s plainString) bool { return len(s.text) > length })}
	visitPrefixGroups(plainStrings, length, func(prefix string, group []plainString) {
		t.prefixes, t.groups = append(t.prefixes, []byte(prefix)), append(t.groups, group)
		t.prefixLength = max(t.prefixLength, len(prefix))
	})
	t.trie = ahocorasick.NewMatcher(t.prefixes)
	return t
}

// visitPrefixGroups calls visit with each run of sorted strings that are equal when
// truncated to length.
func visitPrefixGroups(sorted []plainString, length int, visit func(prefix string, group []plainString)) {
	getPrefix := func(i int) string { return sorted[i].text[:min(length, len(sorted[i].text))] }
	for start, end := 0, 0; start < len(sorted); start = end {
		for end < len(sorted) && getPrefix(end) == getPrefix(start) {
			end++
		}
		visit(getPrefix(start), sorted[start:end])
	}
}

// findCandidates adds the occurrences in part to s.
func (t *stringTrie) findCandidates(s *Scanner, part int) {
	text := s.getPart(part)
	if !t.isTruncated && s.mode == modeAny {
		for _, key := range t.trie.MatchThreadSafe(text) {
			for _, match := range t.groups[key] {
				s.matched.addPattern(match.pattern)
			}
		}
		return
	}
	for start := 0; start < len(text); start += trieWindowBytes {
		window := text[start:min(start+trieWindowBytes+t.prefixLength-1, len(text))]
		for _, key := range t.trie.MatchThreadSafe(window) {
			for from := 0; ; from++ {
				i := bytes.Index(window[from:], t.prefixes[key])
				from += i
				if i < 0 || from >= trieWindowBytes {
					break
				}
				t.checkGroup(s, key, part, start+from)
			}
		}
	}
}

// checkGroup passes to the verifier each string that may occur at offset, where the
// prefix with index key occurs. It compares at most maxPrefixBytes itself: the
// verifier's budget keeps the time for longer strings linear.
func (t *stringTrie) checkGroup(s *Scanner, key, part, offset int) {
	group, text := t.groups[key], s.getPart(part)[offset:]
	for depth := len(t.prefixes[key]); len(group) > 0; depth++ {
		// The strings of group equal text up to depth. Those that end there sort first.
		for len(group) > 0 && (len(group[0].text) == depth || depth == maxPrefixBytes) {
			s.checkCandidate(&prefilter.Candidate{Pattern: group[0].pattern, Part: part, From: offset, To: offset + 1})
			group = group[1:]
		}
		if depth == len(text) {
			return
		}
		group = group[sort.Search(len(group), func(i int) bool { return group[i].text[depth] >= text[depth] }):]
		group = group[:sort.Search(len(group), func(i int) bool { return group[i].text[depth] > text[depth] })]
	}
}
