package automata

import (
	"fmt"
	"strings"

	"sluice/automata/internal/literal"
)

// The back ends. They differ in how they look for candidates and give the
// same answers.
const (
	Vector      = "vector"      // the default: a SIMD literal prefilter
	AhoCorasick = "ahocorasick" // github.com/cloudflare/ahocorasick
	Hyperscan   = "hyperscan"   // libhs; needs the build tag hyperscan
)

// An Option changes how [Compile] builds a set.
type Option func(*config)

type config struct {
	backend  string
	kernel   string
	literals bool
	isBytes  bool
	model    literal.Model
	cache    *Cache

	streamWindow int
}

// WithBackend chooses [Vector], [AhoCorasick] or [Hyperscan].
// The empty name means [Vector].
func WithBackend(name string) Option {
	return func(c *config) { c.backend = name }
}

// WithKernel makes the vector back end use one of [Kernels] in place of the
// fastest. It is meant for tests and benchmarks.
func WithKernel(name string) Option {
	return func(c *config) { c.kernel = name }
}

// WithCache counts the set's DFA states towards the limit of cache. By default a set has
// [DefaultCacheBytes] of its own.
func WithCache(cache *Cache) Option {
	return func(c *config) { c.cache = cache }
}

// AsLiterals reads each pattern as a plain string, as if it had been passed
// through regexp.QuoteMeta, and skips the cost of parsing it.
func AsLiterals() Option {
	return func(c *config) { c.literals = true }
}

// AsBytes matches raw bytes in place of UTF-8, as RE2's Latin-1 mode does: each byte
// of a pattern or text is the character with that number. So . matches one byte,
// the escape \xff and the raw byte both match the byte 0xFF, and (?i) also folds the
// letters of Latin-1. It combines with [AsLiterals].
func AsBytes() Option {
	return func(c *config) { c.isBytes = true }
}

// WithStreamWindow sets the length in bytes up to which a [Stream] neither splits
// nor omits a match, in place of [DefaultStreamWindow]. The window is raised to fit
// every pattern of bounded length. With [AsBytes], a byte above 0x7F counts twice.
func WithStreamWindow(byteCount int) Option {
	return func(c *config) { c.streamWindow = byteCount }
}

// A PatternError reports the index of a pattern that [Compile] rejected, and the
// cause.
type PatternError struct {
	Index int
	Err   error
}

// Error returns the pattern index and the cause.
func (e *PatternError) Error() string { return fmt.Sprintf("pattern %d: %v", e.Index, e.Err) }

// Unwrap returns the cause.
func (e *PatternError) Unwrap() error { return e.Err }

// PatternErrors lists every pattern that [Compile] rejected, by ascending index.
type PatternErrors []*PatternError

// Error returns one line for each pattern.
func (e PatternErrors) Error() string {
	lines := make([]string, len(e))
	for i, err := range e {
		lines[i] = err.Error()
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the elements, so errors.As finds the first [*PatternError].
func (e PatternErrors) Unwrap() []error {
	errs := make([]error, len(e))
	for i, err := range e {
		errs[i] = err
	}
	return errs
}
