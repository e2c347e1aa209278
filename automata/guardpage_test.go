//go:build unix

package automata

import (
	"strings"
	"testing"

	"sluice/automata/internal/guardpage"
)

func TestTextNextToUnmappedPages(t *testing.T) {
	patterns := listCasePatterns()
	all := newScanners(t, patterns, Backends()...)
	o, pages := newOracle(patterns), guardpage.New(t, 3*4096)
	assertNearGuardPages := func(text string, ends []int) {
		t.Helper()
		o.assertMatches(t, all, pages.CopyToStart([]byte(text)), ends)
		o.assertMatches(t, all, pages.CopyToEnd([]byte(text)), ends)
	}
	for _, c := range cases {
		// A truncated match would expose a read past the end of the text.
		for n := range min(len(c.text), 32) {
			assertNearGuardPages(c.text[:n], nil)
			assertNearGuardPages(c.text[n:], nil)
		}
		assertNearGuardPages(c.text+c.text, []int{len(c.text), 2 * len(c.text)})
	}

	// The prefilter reads a window in place if another block follows it, and
	// otherwise copies it. These lengths are on both sides of that threshold and of a
	// block boundary.
	patterns = []string{`needle`, `\d{3}-\d{4}`, `[A-Z]{60}`}
	o, all = newOracle(patterns), newScanners(t, patterns, Vector)
	edge := "needle 555-0100 " + strings.Repeat("Q", 60)
	for _, base := range []int{2 * len(edge), 2*4096 - 4} {
		for n := base; n < base+72; n++ {
			assertNearGuardPages(edge+strings.Repeat("~", n-2*len(edge))+edge, nil)
		}
	}
}
