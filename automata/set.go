// Package automata matches many regular expressions in one pass over a text.
//
// Patterns have the syntax of package regexp, and every result equals that
// package's, spans included. Time is linear in the text, and a warm [Scanner]
// allocates nothing.
//
// A back end is a prefilter: it reports candidates, with false positives but no
// false negatives. One verifier, shared by all back ends, confirms them with lazy
// DFAs. The default back end searches for each pattern's rarest literals with
// AVX-512, AVX2 or NEON instructions; the build tag noasm disables those.
package automata

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"sluice/automata/internal/kernel"
	"sluice/automata/internal/literal"
	"sluice/internal/libhs"
)

// A Set is a compiled list of patterns. It is safe for concurrent use.
type Set struct {
	patterns []pattern
	backend  backend
	// unfiltered are the patterns that the back end cannot look for.
	unfiltered []int32

	config        config
	getStreamPlan func() *streamPlan

	// The garbage collector empties a sync.Pool, so one scanner is kept outside
	// it.
	cachedScanner atomic.Pointer[Scanner]
	scanners      sync.Pool
}

// A backend is a prefilter. It may report false positives, never false negatives.
type backend interface {
	// newCandidateFinder returns a function that adds the candidates in the scanner's
	// current text to the scanner.
	newCandidateFinder(*Scanner) func()
}

// Compile builds a set from patterns in the syntax of package regexp. If any
// are invalid, the error is a [PatternErrors] that names them all.
func Compile(patterns []string, opts ...Option) (*Set, error) {
	c := config{kernel: Kernel(), model: literal.DefaultModel, cache: NewCache(DefaultCacheBytes), streamWindow: DefaultStreamWindow}
	for _, opt := range opts {
		opt(&c)
	}
	k := slices.Index(Kernels(), c.kernel)
	if k < 0 {
		return nil, fmt.Errorf("no kernel %q on this processor and build: use one of %v", c.kernel, Kernels())
	}
	if len(c.model) != literal.ModelSize {
		return nil, fmt.Errorf("the frequency model has %d bytes, expected %d", len(c.model), literal.ModelSize)
	}
	if c.streamWindow < 1 || c.streamWindow > MaxStreamWindow {
		return nil, fmt.Errorf("the stream window is %d bytes, expected 1 to %d", c.streamWindow, MaxStreamWindow)
	}
	if err := checkTotals(patterns); err != nil {
		return nil, err
	}
	var b backendBuilder
	switch c.backend {
	case "", Vector:
		b = &vectorBuilder{kernel: kernel.ListAvailableKinds()[k]}
	case AhoCorasick:
		b = new(trieBuilder)
	case Hyperscan:
		lib, err := libhs.Open("")
		if err != nil {
			return nil, err
		}
		b = newHyperscanBuilder(lib, kernel.ListAvailableKinds()[k])
	default:
		return nil, fmt.Errorf("unknown back end %q: use %s, %s or %s", c.backend, Vector, AhoCorasick, Hyperscan)
	}
	set, err := compileSet(patterns, c, b)
	if err != nil {
		return nil, err
	}
	sources := slices.Clone(patterns)
	set.getStreamPlan = sync.OnceValue(func() *streamPlan { return set.buildStreamPlan(sources) })
	return set, nil
}

// Len returns the number of patterns.
func (s *Set) Len() int { return len(s.patterns) }

// Matching appends to ids the indexes of the patterns that match text, ascending.
func (s *Set) Matching(ids []int, text []byte) []int {
	scanner := s.acquireScanner()
	ids = scanner.Matching(ids, text)
	s.releaseScanner(scanner)
	return ids
}

// acquireScanner takes a scanner from the pool, or creates one.
func (s *Set) acquireScanner() *Scanner {
	var scanner *Scanner
	if s.cachedScanner.Load() != nil {
		scanner = s.cachedScanner.Swap(nil)
	}
	if scanner == nil {
		scanner, _ = s.scanners.Get().(*Scanner)
	}
	if scanner == nil {
		scanner = s.NewScanner()
	}
	return scanner
}

func (s *Set) releaseScanner(scanner *Scanner) {
	if !s.cachedScanner.CompareAndSwap(nil, scanner) {
		s.scanners.Put(scanner)
	}
}

// Kernel names the vector kernel that sets use on this processor.
func Kernel() string { return kernel.SelectFastestKind().String() }

// Kernels lists the kernels that this processor can run, fastest first: some of
// avx512, avx2 and neon, and then generic, which is plain Go.
func Kernels() []string {
	var names []string
	for _, k := range kernel.ListAvailableKinds() {
		names = append(names, k.String())
	}
	return names
}

// Backends lists the back ends of this build.
func Backends() []string {
	if libhs.Built {
		return []string{Vector, AhoCorasick, Hyperscan}
	}
	return []string{Vector, AhoCorasick}
}
