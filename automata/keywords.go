package automata

import (
	"slices"
	"sync"

	"sluice/automata/internal/kernel"
	"sluice/automata/internal/literal"
)

// For a regexp, the ahocorasick back end searches the folded text for keywords: the
// longest exact span of each extracted literal. A keyword hit makes the whole
// part a candidate for its patterns.

type keyword struct {
	symbols string
	pattern int32
}

// A keywordList collects keywords from several goroutines.
type keywordList struct {
	mu         sync.Mutex
	keywords   []keyword
	unfiltered []int32
}

// addPlan adds the keywords of p, or marks p as unfiltered if a literal has none.
func (l *keywordList) addPlan(p patternPlan) {
	var keywords []keyword
	for i := range p.literals {
		keywords = append(keywords, keyword{findLongestExactSpan(p.extractor, &p.literals[i]), int32(p.id)})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if p.needsFullScan || slices.ContainsFunc(keywords, func(k keyword) bool { return k.symbols == "" }) {
		l.unfiltered = append(l.unfiltered, int32(p.id))
	} else {
		l.keywords = append(l.keywords, keywords...)
	}
}

// findLongestExactSpan returns the symbols of the longest span of n whose classes have
// one symbol each.
func findLongestExactSpan(p *literal.Extractor, n *literal.Literal) string {
	var longest, current string
	for i := 0; n.Kind != literal.ClassRun && i < int(n.Length); i++ {
		symbols := p.GetClass(n, i).Symbols
		if len(symbols) > 1 {
			current = ""
			continue
		}
		current += string(symbols)
		if len(current) > len(longest) {
			longest = current
		}
	}
	return longest
}

// buildDictionary returns the distinct keywords, truncated to length, and the
// patterns of each.
func (l *keywordList) buildDictionary(length int) (keywords []string, patterns [][]int32) {
	indexes := map[string]int{}
	for _, k := range l.keywords {
		symbols := k.symbols[:min(length, len(k.symbols))]
		if _, ok := indexes[symbols]; !ok {
			indexes[symbols] = len(keywords)
			keywords, patterns = append(keywords, symbols), append(patterns, nil)
		}
		patterns[indexes[symbols]] = append(patterns[indexes[symbols]], k.pattern)
	}
	return keywords, patterns
}

// appendSymbols appends the symbols of text to dst, with those of a newline on both
// sides. Like the vector back end, it substitutes literal.FoldedRunes.
func appendSymbols(dst, text []byte) []byte {
	dst = append(slices.Grow(dst, len(text)+2), kernel.FoldByte('\n'))
	for len(text) > 0 {
		b, width := literal.SubstituteByte(text)
		dst, text = append(dst, kernel.FoldByte(b)), text[width:]
	}
	return append(dst, kernel.FoldByte('\n'))
}
