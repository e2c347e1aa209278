package automata_test

import (
	"regexp/syntax"
	"slices"
	"testing"

	"sluice/automata"
)

func TestSpansStartWithinTheirRange(t *testing.T) {
	cache := automata.NewCache(automata.DefaultCacheBytes)
	for _, c := range []struct {
		pattern, text      string
		minStart, maxStart int
		expected           []int
	}{
		{`a+`, "aa baa", 0, 6, []int{0, 2, 4, 6}},
		{`a+`, "aa baa", 1, 6, []int{1, 2, 4, 6}},
		{`\ba`, "aa a", 1, 4, []int{3, 4}},
		{`^a`, "aa", 1, 2, nil},
		{`é`, "éé", 3, 4, []int{2, 4}},
		{`a.{0,20}b`, "a a b", 1, 5, []int{2, 5}},
		{`a+`, "aa baa", 0, 3, []int{0, 2}},
		{`a+`, "aa baa", 2, 4, []int{4, 6}},
		{`a.{0,20}b`, "x a  b", 0, 1, nil},
		{`a.{0,20}b`, "x a  b", 0, 2, []int{2, 6}},
	} {
		tree, err := syntax.Parse(c.pattern, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		var actual []int
		for start, end := range cache.NewRegexp(func() *syntax.Regexp { return tree }).Spans([]byte(c.text), c.minStart, c.maxStart) {
			actual = append(actual, start, end)
		}
		if !slices.Equal(actual, c.expected) {
			t.Errorf("%s in %q from %d to %d: got %v, expected %v", c.pattern, c.text, c.minStart, c.maxStart, actual, c.expected)
		}
	}
}
