package automata

import (
	"regexp"
	"regexp/syntax"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"sluice/automata/internal/dfa"
	"sluice/automata/internal/literal"
)

// A pattern is the verifier's form of a source: a plain string, or else lazy
// DFAs.
type pattern struct {
	literal     []byte
	regexp      *dfa.Pattern
	wordPattern *wordPattern // set if regexp is a single case-insensitive word
}

// A patternPlan is the analysis of one pattern that a back end receives.
type patternPlan struct {
	id            int
	literal       string // if it is a plain string
	source        string // if it is not
	tree          *syntax.Regexp
	extractor     *literal.Extractor
	literals      []literal.Literal
	anchorNodes   []*syntax.Regexp
	needsFullScan bool // no literal is selective enough to search for
}

// A backendBuilder builds a back end from pattern plans.
type backendBuilder interface {
	// newWorker returns a function that adds plans, for use by one goroutine.
	newWorker() func(patternPlan)
	// buildBackend also returns the patterns for which the back end reports no
	// candidates, and which therefore need a full scan.
	buildBackend() (b backend, unfiltered []int32, err error)
}

// bytesPerWorker is the minimum source size that justifies another goroutine.
const bytesPerWorker = 4 << 10

// compileSet parses sources and extracts their literals on every CPU. NFAs and
// DFAs are built on first use.
func compileSet(sources []string, c config, b backendBuilder) (*Set, error) {
	s := &Set{patterns: make([]pattern, len(sources)), config: c}
	size := 0
	for _, source := range sources {
		size += len(source)
	}
	failures := make([]PatternErrors, min(runtime.GOMAXPROCS(0), 1+size/bytesPerWorker))
	batch := 1 + len(sources)/1000
	var nextIndex atomic.Int64
	var workers sync.WaitGroup
	for w := range failures {
		addPlan := b.newWorker()
		workers.Go(func() {
			extractor := literal.NewExtractor(c.model)
			for end := 0; end < len(sources); {
				end = int(nextIndex.Add(int64(batch)))
				for id := end - batch; id < min(end, len(sources)); id++ {
					p := patternPlan{id: id, extractor: extractor}
					if err := p.parsePattern(sources[id], c); err != nil {
						failures[w] = append(failures[w], &PatternError{id, err})
						continue
					}
					s.patterns[id] = p.extractLiterals(c.cache)
					addPlan(p)
				}
			}
		})
	}
	workers.Wait()
	if rejected := slices.Concat(failures...); len(rejected) > 0 {
		slices.SortFunc(rejected, func(a, b *PatternError) int { return a.Index - b.Index })
		return nil, rejected
	}
	var err error
	s.backend, s.unfiltered, err = b.buildBackend()
	if err != nil {
		return nil, err
	}
	return s, nil
}

// parsePattern checks the length of source, and parses it with the options c.
func (p *patternPlan) parsePattern(source string, c config) error {
	if err := checkLength(source); err != nil {
		return err
	}
	if !c.isBytes {
		return p.parseSource(source, c.literals)
	}
	if err := p.parseSource(string(appendLatin1(nil, []byte(source))), c.literals); err != nil {
		return err
	}
	return checkLatin1(p.literal, p.tree)
}

// parseSource sets p.literal if source is a plain string, and p.tree otherwise.
// asLiteral disables metacharacters.
func (p *patternPlan) parseSource(source string, asLiteral bool) error {
	// In regexp, U+FFFD also matches invalid bytes, so it is not a plain string.
	// ContainsRune also finds invalid bytes, which the parser then rejects.
	if asLiteral || !strings.ContainsAny(source, `\.+*?()|[]{}^$`) {
		if source != "" && !strings.ContainsRune(source, utf8.RuneError) {
			p.literal = source
			return nil
		}
		source = regexp.QuoteMeta(source)
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return err
	}
	if tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0 {
		if s := string(tree.Rune); !strings.ContainsRune(s, utf8.RuneError) {
			p.literal = s
			return nil
		}
	}
	p.source, p.tree = source, tree
	return checkExpansion(tree)
}

// extractLiterals sets p.literals and p.needsFullScan, and returns the verifier's
// pattern.
func (p *patternPlan) extractLiterals(cache *Cache) pattern {
	if p.tree == nil {
		p.literals = p.extractor.ExtractFromString(p.literal)
		return pattern{literal: []byte(p.literal)}
	}
	literals, anchors, ok := p.extractor.ExtractFromRegexp(p.tree)
	p.literals, p.anchorNodes, p.needsFullScan = literals, anchors, !ok
	source := p.source
	reparse := func() *syntax.Regexp {
		tree, _ := syntax.Parse(source, syntax.Perl) // it has parsed before
		literal.SplitLongLiterals(tree)
		return tree
	}
	return pattern{regexp: dfa.NewWithAnchors(cache.states, reparse, p.tree, anchors), wordPattern: parseWordPattern(p.tree)}
}
