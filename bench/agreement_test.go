package bench

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
)

var fruitPatterns = Patterns{Name: "fruit", Sources: []string{`apples?`, `pe.r`, `\bplum\b`}}

func newRecordBuffer(records ...string) *recordBuffer {
	t := new(recordBuffer)
	for _, record := range records {
		t.appendRecord([]byte(record))
	}
	return t
}

// newSubstitutingMatcher returns a matcher that compiles the pattern to in place
// of from.
func newSubstitutingMatcher(role matcherRole, from, to string) matcher {
	return matcher{"other", role, func(ctx context.Context, p Patterns) (*compiledMatcher, error) {
		p.Sources = slices.Clone(p.Sources)
		if i := slices.Index(p.Sources, from); i >= 0 {
			p.Sources[i] = to
		}
		return newRegexpMatcher().compile(ctx, p)
	}}
}

// newRejectingMatcher returns a baseline that rejects the given patterns.
func newRejectingMatcher(patterns ...string) matcher {
	return matcher{"picky", roleBaseline, func(ctx context.Context, p Patterns) (*compiledMatcher, error) {
		c, err := newRegexpMatcher().compile(ctx, p)
		c.rejected = map[int]string{}
		for i, source := range p.Sources {
			if slices.Contains(patterns, source) {
				c.rejected[i] = "Too fruity."
			}
		}
		return c, err
	}}
}

func TestPeersAreComparedOnSupportedPatterns(t *testing.T) {
	r := newTestRunner()
	r.peers = []matcher{newRejectingMatcher(`\bplum\b`)}
	rows, fastest, err := r.compareMatchers(t.Context(), matcherComparison{
		patterns: fruitPatterns, text: newRecordBuffer("apple, pear", "peer", "plum", "apples"),
		others: []matcher{newSubstitutingMatcher(rolePeer, `pe.r`, `pear`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		if *row.Matches != 2 || row.Baseline != "picky" || fastest.Name != "picky" {
			t.Errorf("%s has %d matches and the baseline %q", row.Name, *row.Matches, row.Baseline)
		}
	}
	notes := strings.Join(r.report.Tables[0].Notes, "\n")
	for _, expected := range []string{
		"With 3 patterns, Sluice finds 5 matches",
		"pattern 2: pe.r (other reads it differently: 1 matches, not 2)",
		`pattern 3: \bplum\b (picky rejects it: Too fruity)`,
	} {
		if !strings.Contains(notes, expected) {
			t.Errorf("the notes lack %q:\n%s", expected, notes)
		}
	}
}

func TestPeerRejectingAllPatternsIsExcluded(t *testing.T) {
	g, err := newTestRunner().findAgreement(t.Context(), fruitPatterns, newRecordBuffer("plum"),
		[]matcher{newVectorMatcher(), newRejectingMatcher(fruitPatterns.Sources...)})
	if err != nil || len(g.results) != 1 || g.results[0].matches != 1 {
		t.Errorf("got %+v, %v", g, err)
	}
}

func TestSluiceMismatchesAreErrors(t *testing.T) {
	text := newRecordBuffer("pear", "peer", "poor")
	missing := newSubstitutingMatcher(roleSluice, `pe.r`, `pear`)
	inventing := newSubstitutingMatcher(roleSluice, `pe.r`, `p..r`)
	for name, matchers := range map[string][]matcher{
		"a second back end, with the same count": {newVectorMatcher(), newSubstitutingMatcher(roleSluice, `pe.r`, `p[eo][ao]r`)},
		"the first, beside a peer":               {missing, newSubstitutingMatcher(rolePeer, "", "")},
		"a miss, alone":                          {missing},
		"a false match, alone":                   {inventing},
	} {
		r := newTestRunner()
		g, err := r.findAgreement(t.Context(), fruitPatterns, text, matchers)
		if err == nil {
			_, err = r.verifyWithRegexp(t.Context(), g)
		}
		if !errors.Is(err, errMismatch) || !strings.Contains(err.Error(), "other disagrees") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestRegexpRunsOnASampleUnlessExhaustive(t *testing.T) {
	text := newRecordBuffer(slices.Repeat([]string{strings.Repeat("no fruit ", 100) + "plum"}, 100)...)
	for _, exhaustive := range []bool{false, true} {
		r := newTestRunner()
		r.Exhaustive, r.Rounds = exhaustive, 1
		rows, _, err := r.compareMatchers(t.Context(), matcherComparison{patterns: fruitPatterns, text: text, timeRegexp: true})
		if err != nil {
			t.Fatal(err)
		}
		sampled := strings.Contains(r.report.Tables[0].Notes[0], "confirms 100 of the 100, and finds no others in a sample")
		if *rows[0].Matches != 100 || sampled == exhaustive || (rows[1].Matches != nil) != exhaustive {
			t.Errorf("exhaustive %t: %+v, %q", exhaustive, rows[1], r.report.Tables[0].Notes)
		}
	}
}
