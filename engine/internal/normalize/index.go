package normalize

import (
	"cmp"
	_ "embed" // for the frequency model
	"errors"
	"math"
	"regexp/syntax"
	"slices"

	"sluice/automata"
	"sluice/engine/internal/parallel"
)

// frequencyModel describes the skeletons of code, Markdown, HTML, JSON and the public benign
// corpus that docs/detection.md names. `make automata-model` rebuilds it.
//
//go:embed model.bin
var frequencyModel automata.FrequencyModel

// A Pattern is a regular expression to search for.
type Pattern struct {
	Source string
	// IsExact promises the matches of package regexp on the original text and on each
	// decoded opaque range, however long they are, and has all text decoded if the pattern
	// has no literal. It costs a pass over the original text.
	IsExact bool
	// IsPrefix has the text after a match decoded too, for a caller that reads on.
	IsPrefix bool
	// MaxPartBytes, if not zero, lets the search skip the parts of the text that are larger.
	MaxPartBytes int
}

type compiledPattern struct {
	Pattern
	regexp *Regexp
}

// An Index is a compiled list of patterns. It is safe for concurrent use.
type Index struct {
	patterns []compiledPattern

	// prefilter matches skeletons.
	prefilter        *automata.Set
	prefilterEntries []prefilterEntry // by descending maxPartBytes

	// direct matches text as it stands, for the patterns that are exact or have no
	// literal. It is nil if there are none.
	direct         *automata.Set
	directPatterns []int
	// isExhaustive is set if an exact pattern has no literal.
	isExhaustive bool
}

// A prefilterEntry says what a match in the skeleton stands for. That match starts with
// one symbol of context.
type prefilterEntry struct {
	pattern                   int32
	leadSymbols, trailSymbols int32
	minSymbols                int32
	isRotated, isLineAnchored bool
	hasTail                   bool
	punctuation               punctuationSet
	maxPartBytes              int
}

// These stand in for the index of a pattern.
const (
	contentBlockPattern = -1 // "type": "text", which may be followed by another block
	allDirectPatterns   = -2
)

// minLiteralSymbols is how many symbols a pattern must require to be worth a prefilter.
const minLiteralSymbols = 2

// A convertedPattern is the source of a skeleton pattern, with its meaning.
type convertedPattern struct {
	source string
	entry  prefilterEntry
}

// CompileIndex builds an index. An invalid pattern is reported as an
// [*automata.PatternError].
func (c *Compiler) CompileIndex(patterns []Pattern) (*Index, error) {
	converted := make([][]convertedPattern, len(patterns))
	err := parallel.Run(len(patterns), func(i int) error {
		tree, err := syntax.Parse(patterns[i].Source, syntax.Perl)
		if err != nil {
			return &automata.PatternError{Index: i, Err: err}
		}
		converted[i] = convertPattern(tree, i)
		for j := range converted[i] {
			entry := &converted[i][j].entry
			entry.hasTail, entry.maxPartBytes = entry.hasTail || patterns[i].IsPrefix, cmp.Or(patterns[i].MaxPartBytes, math.MaxInt)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	index := &Index{}
	for _, pattern := range patterns {
		index.patterns = append(index.patterns, compiledPattern{pattern, c.LoadRegexp(pattern.Source)})
	}
	if err := index.compilePrefilter(c, converted); err != nil {
		return nil, err
	}
	return index, index.compileDirect(c, patterns, converted)
}

// HasLiteral reports whether a valid pattern can be searched for in the skeleton. An
// exact pattern that cannot makes every search several times slower.
func HasLiteral(source string) bool {
	tree, err := syntax.Parse(source, syntax.Perl)
	return err == nil && convertPattern(tree, 0) != nil
}

// convertPattern returns the skeleton patterns of tree and of its ROT13, or nil if it
// has no literal.
func convertPattern(tree *syntax.Regexp, pattern int) (converted []convertedPattern) {
	punctuation := findRequiredPunctuation(tree)
	for _, isRotated := range [...]bool{false, true} {
		if isRotated {
			tree = selectLatinAlternatives(tree)
		}
		p := newSkeletonPattern(tree, isRotated)
		if p.root.minSymbols < minLiteralSymbols {
			break
		}
		source := string(prependContext(p.root).appendSource([]byte("(?i)")))
		converted = append(converted, convertedPattern{source, prefilterEntry{
			pattern: int32(pattern), leadSymbols: int32(p.leadSymbols), trailSymbols: int32(p.trailSymbols), minSymbols: int32(p.root.minSymbols),
			isRotated: isRotated, isLineAnchored: p.isLineAnchored, hasTail: p.hasTail, punctuation: punctuation,
		}})
	}
	return converted
}

// compilePrefilter compiles the skeleton patterns. It clears those of a pattern that
// has grown past a limit of package automata.
func (x *Index) compilePrefilter(compiler *Compiler, converted [][]convertedPattern) error {
	for {
		sources := []string{"(?i).type:text"}
		x.prefilterEntries = []prefilterEntry{{pattern: contentBlockPattern, maxPartBytes: math.MaxInt}}
		all := slices.Concat(converted...)
		slices.SortStableFunc(all, func(a, b convertedPattern) int { return cmp.Compare(b.entry.maxPartBytes, a.entry.maxPartBytes) })
		for _, c := range all {
			sources = append(sources, c.source)
			x.prefilterEntries = append(x.prefilterEntries, c.entry)
		}
		var err error
		x.prefilter, err = compiler.compileSet(sources, automata.WithFrequencyModel(frequencyModel))
		patternErr, ok := errors.AsType[*automata.PatternError](err)
		if !ok {
			return err
		}
		converted[x.prefilterEntries[patternErr.Index].pattern] = nil
	}
}

func (x *Index) compileDirect(compiler *Compiler, patterns []Pattern, converted [][]convertedPattern) error {
	var sources []string
	for i, pattern := range patterns {
		isUnfiltered := converted[i] == nil
		if pattern.IsExact || isUnfiltered {
			sources = append(sources, pattern.Source)
			x.directPatterns = append(x.directPatterns, i)
		}
		x.isExhaustive = x.isExhaustive || isUnfiltered && pattern.IsExact
	}
	if len(sources) == 0 {
		return nil
	}
	var err error
	x.direct, err = compiler.compileSet(sources)
	if patternErr, ok := errors.AsType[*automata.PatternError](err); ok {
		return &automata.PatternError{Index: x.directPatterns[patternErr.Index], Err: patternErr.Err}
	}
	return err
}
