package bench

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cloudflare/ahocorasick"

	"sluice/automata"
	"sluice/internal/libhs"
)

// A matcher is an implementation that reports which patterns match a record.
type matcher struct {
	name    string
	role    matcherRole
	compile func(context.Context, Patterns) (*compiledMatcher, error)
}

// A matcherRole says how a matcher's results are treated in a comparison.
type matcherRole int

const (
	roleSluice   matcherRole = iota // must agree with regexp
	rolePeer                        // may reject a pattern, or interpret it differently
	roleBaseline                    // a peer that ratios refer to
)

// A compiledMatcher is a matcher compiled for one set of patterns.
type compiledMatcher struct {
	matcher
	compileTime time.Duration  // CPU time
	rejected    map[int]string // pattern index to the reason for its rejection
	// appendMatches appends the patterns that match text, in ascending order.
	appendMatches func(ids []int, text []byte) ([]int, error)
	// countMatches, if set, counts the matches of all records in one call, which is
	// faster than appendMatches on each.
	countMatches func(*recordBuffer) (int, error)
}

// A compileKey identifies an entry of the runner's compile cache.
type compileKey struct {
	matcher, patterns string
	literal           bool
}

// compileMatcher compiles p for m. Results of baselines are cached, because they
// can take minutes.
func (r *runner) compileMatcher(ctx context.Context, m matcher, p Patterns) (*compiledMatcher, error) {
	key := compileKey{m.name, strings.Join(p.Sources, "\n"), p.Literal}
	if c := r.compileCache[key]; c != nil {
		return c, nil
	}
	r.reportProgress("compiling for " + m.name)
	start := readCPUTime()
	c, err := m.compile(ctx, p)
	if rejection, ok := errors.AsType[*automata.PatternError](err); ok {
		err = fmt.Errorf("%s: %w", p.describePattern(rejection.Index), rejection.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.name, err)
	}
	c.matcher = m
	c.compileTime += readCPUTime() - start // a child process may have done part of it
	if m.role == roleBaseline {
		r.compileCache[key] = c
	}
	return c, nil
}

// newScanCase returns a case that scans t, and fails if the match count varies
// between passes.
func (c *compiledMatcher) newScanCase(t *recordBuffer) benchmarkCase {
	count, first := c.countMatches, -1
	if count == nil {
		var ids []int
		count = func(t *recordBuffer) (matches int, err error) {
			for i := 0; i < len(t.ends) && err == nil; i++ {
				ids, err = c.appendMatches(ids[:0], t.getRecord(i))
				matches += len(ids)
			}
			return matches, err
		}
	}
	return benchmarkCase{c.name, len(t.bytes), len(t.ends), timeInProcess(func() error {
		matches, err := count(t)
		if first < 0 {
			first = matches
		}
		if err == nil && matches != first {
			return fmt.Errorf("a pass found %d matches, expected %d as in the first pass", matches, first)
		}
		return err
	}), megabytesPerCPUSecond}
}

// newBackendMatcher returns package automata with the given options.
func newBackendMatcher(name string, options ...automata.Option) matcher {
	return matcher{name, roleSluice, func(_ context.Context, p Patterns) (*compiledMatcher, error) {
		set, err := p.compileSet(options...)
		if err != nil {
			return nil, err
		}
		scanner := set.NewScanner()
		return &compiledMatcher{appendMatches: func(ids []int, text []byte) ([]int, error) { return scanner.Matching(ids, text), nil }}, nil
	}}
}

// newHyperscanMatcher returns the hyperscan back end. libhs cannot be cancelled, so
// a child process first shows that the compilation ends within Config.CompileTime.
func (r *runner) newHyperscanMatcher() matcher {
	backend := newBackendMatcher(automata.Hyperscan, automata.WithBackend(automata.Hyperscan))
	return matcher{backend.name, backend.role, func(ctx context.Context, p Patterns) (*compiledMatcher, error) {
		request := newCompileRequest("", p)
		request.UsesBackend = true
		if _, err := r.compileInChild(ctx, request); err != nil {
			return nil, err
		}
		return backend.compile(ctx, p)
	}}
}

func newVectorMatcher() matcher { return newBackendMatcher(automata.Vector) }

// newRegexpMatcher returns the reference implementation: regexp, one pattern at a
// time.
func newRegexpMatcher() matcher {
	return matcher{"regexp", roleSluice, func(_ context.Context, p Patterns) (*compiledMatcher, error) {
		expressions := make([]*regexp.Regexp, len(p.Sources))
		for i := range expressions {
			var err error
			if expressions[i], err = regexp.Compile(p.getExpression(i)); err != nil {
				return nil, &automata.PatternError{Index: i, Err: err}
			}
		}
		return &compiledMatcher{appendMatches: func(ids []int, text []byte) ([]int, error) {
			for i, expression := range expressions {
				if expression.Match(text) {
					ids = append(ids, i)
				}
			}
			return ids, nil
		}}, nil
	}}
}

// maxTrieBytes is the most bytes of literals that cloudflare/ahocorasick is given.
// It takes 4 KB of memory for each.
const maxTrieBytes = 200_000

// fitsTrie reports whether p is within maxTrieBytes. Only literals are limited.
func fitsTrie(p Patterns) bool { return !p.Literal || len(strings.Join(p.Sources, "")) <= maxTrieBytes }

// newCloudflareMatcher returns cloudflare/ahocorasick alone, for plain strings.
func newCloudflareMatcher() matcher {
	return matcher{"cloudflare/ahocorasick", rolePeer, func(_ context.Context, p Patterns) (*compiledMatcher, error) {
		trie := ahocorasick.NewStringMatcher(p.Sources)
		return &compiledMatcher{appendMatches: func(ids []int, text []byte) ([]int, error) {
			found := trie.Match(text)
			slices.Sort(found)
			return append(ids, found...), nil
		}}, nil
	}}
}

// openLibhs loads the system's libhs, if there is one, and those of Config.Libhs,
// and sets r.peers and r.streamPeers.
func (r *runner) openLibhs() error {
	for i, path := range append([]string{""}, r.Libhs...) {
		library, err := libhs.Open(path)
		if err != nil && i > 0 {
			return fmt.Errorf("--libhs %s: %w", path, err)
		} else if err != nil {
			r.addNote("The system's libhs was not measured: %v.", err)
			continue
		}
		if len(r.peers) == 0 {
			r.firstLibhs = path
		}
		version, _, _ := strings.Cut(library.Version(), " ")
		name := "libhs " + version
		if slices.ContainsFunc(r.peers, func(m matcher) bool { return m.name == name }) {
			name += " at " + path
		}
		r.peers = append(r.peers, r.newLibhsMatcher(name, library, path, libhs.Bare))
		r.streamPeers = append(r.streamPeers, r.newLibhsMatcher(name+", stream", library, path, libhs.Stream))
	}
	return nil
}

// newLibhsMatcher returns library, which was opened from path, as a baseline. It
// compiles in a child process, within Config.CompileTime.
func (r *runner) newLibhsMatcher(name string, library *libhs.Library, path string, mode libhs.Mode) matcher {
	return matcher{name, roleBaseline, func(ctx context.Context, p Patterns) (*compiledMatcher, error) {
		request := newCompileRequest(path, p)
		request.Mode |= mode
		response, err := r.compileInChild(ctx, request)
		if err != nil {
			return nil, err
		}
		return loadLibhsDatabase(library, request, response)
	}}
}

func loadLibhsDatabase(library *libhs.Library, request compileRequest, response *compileResponse) (*compiledMatcher, error) {
	database, err := library.Deserialize(response.Database, len(request.Sources))
	if err != nil {
		return nil, err
	}
	scratch, err := database.NewScratch()
	if err != nil {
		return nil, err
	}
	c := &compiledMatcher{compileTime: response.CPUTime, rejected: map[int]string{}}
	if request.Mode&libhs.Stream != 0 {
		c.appendMatches = func(ids []int, text []byte) ([]int, error) {
			return scratch.MatchingInChunks(ids, text, streamChunkBytes)
		}
	} else {
		c.appendMatches = scratch.Matching
		c.countMatches = func(t *recordBuffer) (int, error) { return scratch.Count(t.bytes, t.ends) }
	}
	for _, rejection := range response.Rejections {
		c.rejected[rejection.Index] = rejection.Reason
	}
	return c, nil
}
