package automata

import (
	"strings"
	"sync"

	"github.com/cloudflare/ahocorasick"

	"sluice/automata/internal/literal"
)

// The ahocorasick back end has two tries. One holds the plain strings and scans the
// text itself; see stringTrie. The other holds keywords of the regexps and scans the
// folded text. Its candidates are whole parts, because the library reports no offsets.

// maxKeywordNodes limits the trie of keywords, whose nodes take 4 KB each. Keywords
// are truncated until they fit.
const maxKeywordNodes = 24_000

type trieBuilder struct {
	keywordList

	plainStringsMu sync.Mutex
	plainStrings   []plainString
}

func (b *trieBuilder) newWorker() func(patternPlan) {
	return func(p patternPlan) {
		if p.tree != nil {
			b.addPlan(p)
			return
		}
		b.plainStringsMu.Lock()
		defer b.plainStringsMu.Unlock()
		b.plainStrings = append(b.plainStrings, plainString{p.literal, int32(p.id)})
	}
}

func (b *trieBuilder) buildBackend() (backend, []int32, error) {
	var t trieBackend
	if len(b.plainStrings) > 0 {
		t.stringTrie = newStringTrie(b.plainStrings)
	}
	for length := literal.MaxLength; len(b.keywords) > 0 && t.keywordTrie == nil; length-- {
		if keywords, patterns := b.buildDictionary(length); len(strings.Join(keywords, "")) <= maxKeywordNodes {
			t.keywordTrie, t.patterns = ahocorasick.NewStringMatcher(keywords), patterns
		}
	}
	return t, b.unfiltered, nil
}

type trieBackend struct {
	stringTrie  *stringTrie          // nil if there is no plain string
	keywordTrie *ahocorasick.Matcher // nil if there is no keyword
	patterns    [][]int32            // by keyword
}

func (t trieBackend) newCandidateFinder(s *Scanner) func() {
	var symbols []byte
	return func() {
		for part := range s.ends {
			if t.stringTrie != nil {
				t.stringTrie.findCandidates(s, part)
			}
			if t.keywordTrie == nil {
				continue
			}
			symbols = appendSymbols(symbols[:0], s.getPart(part))
			for _, keyword := range t.keywordTrie.MatchThreadSafe(symbols) {
				for _, pattern := range t.patterns[keyword] {
					s.addWholePartCandidate(pattern, part)
				}
			}
		}
	}
}
