package automata

import (
	"iter"
	"regexp/syntax"

	"sluice/automata/internal/dfa"
)

// A Cache limits the memory of the DFA states of any number of sets and Regexps. Past the
// limit, states are dropped and built again when they are needed. It keeps its patterns from
// being garbage-collected, and is safe for concurrent use.
type Cache struct{ states *dfa.Cache }

// NewCache returns a cache for about limitBytes of states, or 2 GiB if that is less.
func NewCache(limitBytes int) *Cache { return &Cache{dfa.NewCache(limitBytes)} }

// A Regexp is one pattern without a prefilter, for a caller that already knows
// where to look. It costs almost nothing until it is first run, and is safe for
// concurrent use.
type Regexp struct{ pattern *dfa.Pattern }

// NewRegexp returns the Regexp for the expression that parse returns. It calls parse when
// it first needs the tree, and perhaps once more.
func (c *Cache) NewRegexp(parse func() *syntax.Regexp) Regexp {
	return Regexp{dfa.New(c.states, parse)}
}

// Spans yields the start and end of each match that starts from offset minStart to
// offset maxStart, as regexp's FindAllIndex finds them. Assertions such as ^ and \b still
// see the text before minStart.
func (re Regexp) Spans(text []byte, minStart, maxStart int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) { re.yieldSpans(text, minStart, maxStart, yield) }
}

func (re Regexp) yieldSpans(text []byte, minStart, maxStart int, yield func(int, int) bool) {
	if minStart < len(text) {
		minStart = findRuneStart(text, minStart)
	}
	search := re.pattern.NewSearch(text, minStart)
	search.LimitStart(min(maxStart, len(text)) + 1)
	for {
		start, end, ok := search.FindNext()
		if !ok || start > maxStart || !yield(start, end) {
			return
		}
	}
}
