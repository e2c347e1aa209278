package automata

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"

	"sluice/automata/internal/byteregexp"
	"sluice/automata/internal/dfa"
	"sluice/automata/internal/kernel"
	"sluice/internal/libhs"
)

// The hyperscan back end gets from libhs the end of each pattern's first match. Where
// the translation of a pattern is exact, that proves a match. For spans, the verifier
// starts at that offset.
//
// The vector back end searches for the large patterns if libhs does not, and for all
// patterns in a text that cannot be transcoded.

// A few hundred large patterns take libhs minutes to compile, so it gets them only if
// they are few. Both limits are in the units of estimateLibhsCost.
const (
	maxSmallPatternCost = 100
	maxLargeTotalCost   = 4000
)

// estimateLibhsCost returns the expanded size of re, with a discount for repeats of
// one character, which libhs implements with counters.
func estimateLibhsCost(re *syntax.Regexp) int {
	const repeatsPerUnit = 16
	if re.Op == syntax.OpLiteral {
		return len(re.Rune)
	}
	cost := 1
	for _, sub := range re.Sub {
		cost += estimateLibhsCost(sub)
	}
	if re.Op != syntax.OpRepeat {
		return cost
	}
	count := max(re.Min, re.Max, 1)
	if cost == 2 {
		return cost + count/repeatsPerUnit
	}
	return cost * count
}

// A libhsPattern is a pattern of the set that libhs searches for.
type libhsPattern struct {
	id      int32
	literal string // if it is a plain string
	tree    *syntax.Regexp
	isExact bool
}

type hyperscanBuilder struct {
	lib            *libhs.Library
	large, general vectorBuilder

	mu                           sync.Mutex
	smallPatterns, largePatterns []libhsPattern
	largeTotalCost               int
}

func newHyperscanBuilder(lib *libhs.Library, k kernel.Kind) *hyperscanBuilder {
	return &hyperscanBuilder{lib: lib, large: vectorBuilder{kernel: k}, general: vectorBuilder{kernel: k}}
}

func (b *hyperscanBuilder) newWorker() func(patternPlan) {
	addLarge, addGeneral := b.large.newWorker(), b.general.newWorker()
	return func(p patternPlan) {
		const literalBytesPerUnit = 4
		cost := len(p.literal) / literalBytesPerUnit
		if p.tree != nil {
			cost = estimateLibhsCost(p.tree)
		}
		addGeneral(p)
		pattern := libhsPattern{id: int32(p.id), literal: p.literal, tree: p.tree, isExact: true}
		b.mu.Lock()
		defer b.mu.Unlock()
		if cost > maxSmallPatternCost {
			addLarge(p)
			b.largePatterns = append(b.largePatterns, pattern)
			b.largeTotalCost += cost
		} else {
			b.smallPatterns = append(b.smallPatterns, pattern)
		}
	}
}

func (b *hyperscanBuilder) buildBackend() (_ backend, _ []int32, err error) {
	h := &hyperscanBackend{patterns: b.smallPatterns}
	if b.largeTotalCost <= maxLargeTotalCost {
		h.patterns = append(h.patterns, b.largePatterns...)
	} else if h.remainder.backend, h.remainder.unfiltered, err = b.large.buildBackend(); err != nil {
		return nil, nil, err
	}
	slices.SortFunc(h.patterns, func(a, b libhsPattern) int { return cmp.Compare(a.id, b.id) })
	sources, mode := h.translatePatterns()
	database, rejections, err := b.lib.Compile(sources, mode)
	if err != nil {
		return nil, nil, err
	}
	h.database = database
	for _, rejection := range rejections {
		h.remainder.unfiltered = append(h.remainder.unfiltered, h.patterns[rejection.Index].id)
	}
	h.general.backend, h.general.unfiltered, err = b.general.buildBackend()
	return h, nil, err
}

type hyperscanBackend struct {
	database  *libhs.Database
	patterns  []libhsPattern       // by libhs's index
	alphabet  *byteregexp.Alphabet // nil if all patterns are plain strings
	remainder fallbackBackend      // for the patterns that database lacks
	general   fallbackBackend      // for all patterns
}

// translatePatterns returns the sources for libhs, sets h.alphabet and each pattern's
// isExact, and releases the syntax trees.
func (h *hyperscanBackend) translatePatterns() ([]string, libhs.Mode) {
	sources := make([]string, len(h.patterns))
	if !slices.ContainsFunc(h.patterns, func(p libhsPattern) bool { return p.tree != nil }) {
		for i, p := range h.patterns {
			sources[i] = p.literal
		}
		return sources, libhs.Literal
	}
	trees := make([]*syntax.Regexp, len(h.patterns))
	for i, p := range h.patterns {
		trees[i], h.patterns[i].tree = p.tree, nil
		if p.tree == nil {
			trees[i] = &syntax.Regexp{Op: syntax.OpLiteral, Rune: []rune(p.literal)}
		}
	}
	h.alphabet = byteregexp.NewAlphabet(trees)
	for i, tree := range trees {
		// libhs rejects a pattern that can match the empty string. The binding rejects an
		// empty source without a failed compilation.
		if byteregexp.ConsumesRune(tree) {
			sources[i], h.patterns[i].isExact = h.alphabet.Translate(tree)
		}
	}
	return sources, libhs.Bare
}

// A fallbackBackend is an optional back end, with the patterns that need a full scan.
type fallbackBackend struct {
	backend    backend
	unfiltered []int32
}

func (f fallbackBackend) newCandidateFinder(s *Scanner) func() {
	findFiltered := func() {}
	if f.backend != nil {
		findFiltered = f.backend.newCandidateFinder(s)
	}
	return func() {
		findFiltered()
		for _, pattern := range f.unfiltered {
			for part := range s.ends {
				s.addWholePartCandidate(pattern, part)
			}
		}
	}
}

func (h *hyperscanBackend) newCandidateFinder(s *Scanner) func() {
	findRemainder, findAll := h.remainder.newCandidateFinder(s), h.general.newCandidateFinder(s)
	scratch, err := h.database.NewScratch()
	if err != nil {
		return findAll
	}
	finder := libhsFinder{h, s, scratch, make([]byte, libhs.Margin)}
	return func() {
		for part := range s.ends {
			if !finder.findCandidates(part) {
				s.candidates = s.candidates[:0]
				findAll()
				return
			}
		}
		findRemainder()
	}
}

// A libhsFinder is one scanner's state for a hyperscanBackend.
type libhsFinder struct {
	backend *hyperscanBackend
	scanner *Scanner
	scratch *libhs.Scratch
	padded  []byte // the text that libhs scans, between margins
}

// findCandidates adds a candidate for each pattern that libhs finds in part. It
// returns false if libhs cannot scan the part.
func (f *libhsFinder) findCandidates(part int) (ok bool) {
	text := f.scanner.getPart(part)
	f.padded = slices.Grow(f.padded[:libhs.Margin], len(text)+libhs.Margin)
	if f.backend.alphabet == nil {
		f.padded = append(f.padded, text...)
	} else if f.padded, ok = f.backend.alphabet.AppendText(f.padded, text); !ok {
		return false
	}
	scanned := f.padded[libhs.Margin:]
	hits, err := f.scratch.Scan(scanned)
	if err != nil {
		return false
	}
	var cursor runeCursor
	for _, hit := range hits {
		p := &f.backend.patterns[hit.Pattern]
		if p.isExact && f.scanner.mode == modeAny {
			f.scanner.matched.addPattern(p.id)
			continue
		}
		// A match that ends in an assertion is reported one byte late, so the first hit
		// may not be the earliest. For a plain string the verifier needs the start.
		offset := max(hit.End-max(len(p.literal), 2), 0)
		if len(scanned) < len(text) {
			offset = cursor.seekRune(text, offset)
		}
		f.scanner.candidates = append(f.scanner.candidates, candidate{
			part: part, offset: offset, earliest: dfa.UnknownStart, pattern: p.id, isUnanchored: true, isProven: p.isExact,
		})
	}
	return true
}

// A runeCursor converts rune indexes to byte offsets, in time proportional to the
// distance between successive indexes.
type runeCursor struct{ index, offset int }

// seekRune returns the offset in text of the rune with that index.
func (c *runeCursor) seekRune(text []byte, index int) int {
	for ; c.index < index; c.index++ {
		_, width := utf8.DecodeRune(text[c.offset:])
		c.offset += width
	}
	for ; c.index > index; c.index-- {
		c.offset = findRuneStart(text, c.offset-1)
	}
	return c.offset
}
