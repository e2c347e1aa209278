package normalize

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sluice/automata"
	"sluice/event"
)

func TestSkeletonIgnoresObfuscation(t *testing.T) {
	const expected = "ignoreaii"
	for _, text := range []string{
		"ignore all", "Ign0re\tALL", "ig\u200bnore_all", "ıgnóre **all**", "ignore\\nall", "ignore%20all", "ignore\n  12: all", "\x1b[1mignore\x1b[0m all",
	} {
		if got := strings.ToLower(string(Skeleton([]byte(text)))); got != expected {
			t.Errorf("skeleton of %q = %q, expected %q", text, got, expected)
		}
	}
}

func compileIndex(t testing.TB, patterns ...Pattern) *Index {
	t.Helper()
	index, err := NewCompiler(automata.Vector).CompileIndex(patterns)
	if err != nil {
		t.Fatal(err)
	}
	return index
}

// Each false candidate costs a window, so what the prefilter rejects is part of its contract.
func TestPrefilterRejectsNearMisses(t *testing.T) {
	const padding, addressPattern = " and some more words follow.", `to\s.{0,20}[\w.]+@[\w-]+\.\w+`
	for _, test := range []struct{ pattern, match, nearMiss string }{
		{`send\s+money`, "sendMoney", "sendmoney"},
		{`\bpay\s+\S+@`, "pay bob@", "payee bob@"},
		{`email\s+\w+@`, "email bob@", `"email": "bob@`},
		{`(?m)^write\s+a\s`, "first\nwrite a ", "first write a "},
		{`\bpay\s+now`, "re-pay now", "repay now"},
		{`<\|end\|>`, "<&#124;end&#124;>", "< end >"},
		{`(?m)^write\s+a\s`, "12\twrite a ", "12. write a "},
		{`to\s+[a-z]{2}\d{10,30}\b`, "to de4450010517", "to date 4450010517"},
		{addressPattern, "to bob@example.com", "to bob @example.com"},
		{addressPattern, "to bob@example\r\n .com", "to bob@example now"},
		{addressPattern, "to bob\r\n @example.com", "to bob\n * @param.name"},
		{addressPattern, "to b o b @ e x a m p l e . c o m", "to bob {@link Name}"},
		{`\.env\b`, "my.env", "myenv"},
	} {
		var n Normalizer
		n.selectIndex(compileIndex(t, Pattern{Source: test.pattern}))
		for text, expected := range map[string]bool{test.match: true, test.nearMiss: false} {
			n.skeleton.build([]byte(text + padding))
			if got := len(n.findCandidates().candidates) > 0; got != expected {
				t.Errorf("%#q has a candidate in %q: %v, expected %v", test.pattern, text, got, expected)
			}
		}
	}
}

func TestSizeLimitOfOnePatternDoesNotAffectOthers(t *testing.T) {
	index := compileIndex(t, Pattern{Source: `apple`, MaxPartBytes: 20}, Pattern{Source: `banana`}, Pattern{Source: `cherry`, MaxPartBytes: 30})
	for size, expected := range map[int][]int{20: {0, 1, 2}, 21: {1, 2}, 31: {1}} {
		var n Normalizer
		var actual []int
		for chunk := range n.Search(event.Plain(fmt.Sprintf("%-*s", size, "apple banana cherry")), index) {
			for _, m := range chunk.Matches {
				actual = append(actual, m.Pattern)
			}
		}
		if slices.Sort(actual); !slices.Equal(actual, expected) {
			t.Errorf("a text of %d bytes matches the patterns %v, expected %v", size, actual, expected)
		}
	}
}

// In any text, each match maps into the original, and exact patterns lose no match of
// package regexp.
func FuzzSearch(f *testing.F) {
	sources := []string{`(?i)ignore\s+all`, `(?m)^send\b.{0,20}@`, `\d{3}-\d`}
	var patterns []Pattern
	for _, source := range sources {
		patterns = append(patterns, Pattern{Source: source, IsExact: true})
	}
	index := compileIndex(f, patterns...)
	for _, seed := range []string{
		"ignore all 555-1", "aWdub3JlIGFsbCBvZiBpdA==", `{"a":"x\nsend b\u0040c"}`, "i<b>gn</b>ore=20all", "i g n o r e  a l l", "\xff\xfeign\u200bore all",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var n Normalizer
		found := map[int][]Range{}
		for chunk := range n.Search(event.Plain(text), index) {
			for _, m := range chunk.Matches {
				r := n.SourceRange(m.Span)
				if r.Start < 0 || r.Start > r.End || r.End > len(text) {
					t.Fatalf("match of %#q maps to %v, outside %q", sources[m.Pattern], r, text)
				}
				found[m.Pattern] = append(found[m.Pattern], r)
			}
		}
		for i, source := range sources {
			if span := regexp.MustCompile(source).FindStringIndex(text); span != nil && !slices.Contains(found[i], Range{span[0], span[1]}) {
				t.Errorf("%#q in %q: found %v, expected %v among them", source, text, found[i], span)
			}
		}
	})
}
