package automata

import (
	"regexp"
	"slices"
	"testing"
)

// A namedScanner is a scanner for one back end and kernel.
type namedScanner struct {
	name string
	*Scanner
}

// newScanners compiles patterns for each of backends, and for Vector on every
// kernel.
func newScanners(t testing.TB, patterns []string, backends ...string) []namedScanner {
	t.Helper()
	var all []namedScanner
	for _, backend := range backends {
		for _, kernel := range Kernels() {
			set, err := Compile(patterns, WithBackend(backend), WithKernel(kernel))
			if err != nil {
				t.Fatalf("%s: %v", backend, err)
			}
			all = append(all, namedScanner{backend + "/" + kernel, set.NewScanner()})
			if backend != Vector {
				break
			}
		}
	}
	return all
}

// An oracle computes the expected matches with package regexp.
type oracle []*regexp.Regexp

func newOracle(patterns []string) oracle {
	var o oracle
	for _, p := range patterns {
		o = append(o, regexp.MustCompile(p))
	}
	return o
}

func (o oracle) findAll(text []byte, ends []int) (all []Match) {
	if ends == nil {
		ends = []int{len(text)}
	}
	start := 0
	for part, end := range ends {
		for pattern, re := range o {
			for _, span := range re.FindAllIndex(text[start:end], -1) {
				all = append(all, Match{pattern, part, span[0], span[1]})
			}
		}
		start = end
	}
	return all
}

// maxApproximateChecks bounds a comparison that takes quadratic time.
const maxApproximateChecks = 200

// assertMatches compares every method of scanners with the oracle, and returns
// the match count.
func (o oracle) assertMatches(t testing.TB, scanners []namedScanner, text []byte, ends []int) int {
	t.Helper()
	all := o.findAll(text, ends)
	first := slices.CompactFunc(slices.Clone(all), func(a, b Match) bool { return a.Pattern == b.Pattern && a.Part == b.Part })
	for _, c := range scanners {
		assertEqual := func(method string, got, expected []Match) {
			t.Helper()
			for i := range max(len(got), len(expected)) {
				if got, expected := got[i:min(i+1, len(got))], expected[i:min(i+1, len(expected))]; !slices.Equal(got, expected) {
					m := slices.Concat(expected, got)
					t.Fatalf("%s: %s of %.400q with ends %v:\ngot %v, expected %v, where patterns are %#q and %#q",
						c.name, method, text, ends, got, expected, o[m[0].Pattern], o[m[len(m)-1].Pattern])
				}
			}
		}
		assertEqual("FindAll", c.FindAll(nil, text, ends), all)
		assertEqual("Find", c.Find(nil, text, ends), first)
		patternCount := len(o) - len(text)%2 // half of the texts leave out the last pattern
		approximate := c.FindApproximate(nil, text, ends, patternCount)
		if i := slices.IndexFunc(approximate, func(a Match) bool { return a.Pattern >= patternCount }); i >= 0 {
			t.Fatalf("%s: FindApproximate for %d patterns reports %v", c.name, patternCount, approximate[i])
		}
		for _, m := range all[:min(len(all), maxApproximateChecks)] {
			if m.Pattern < patternCount && !slices.ContainsFunc(approximate, func(a Match) bool {
				return a.Pattern == m.Pattern && a.Part == m.Part && a.Start <= m.End && m.Start <= a.End
			}) {
				t.Fatalf("%s: FindApproximate of %.400q has no span at %v, where the pattern is %#q", c.name, text, m, o[m.Pattern])
			}
		}
		if ends != nil {
			continue
		}
		if ids := c.Matching(nil, text); !slices.EqualFunc(ids, first, func(id int, m Match) bool { return id == m.Pattern }) {
			t.Fatalf("%s: Matching of %.400q = %v, expected the patterns of %v", c.name, text, ids, first)
		}
		if c != scanners[0] {
			continue
		}
		var spans []Match
		for pattern := range o {
			for start, end := range c.Spans(pattern, text) {
				spans = append(spans, Match{pattern, 0, start, end})
			}
		}
		assertEqual("Spans", spans, all)
	}
	return len(all)
}
