package automata

import (
	"strings"
	"testing"
)

var conjunctionPatterns = []string{
	`(?i)strings.{0,40}return`, `string[a-z ]{0,60}value`, `(?s)error.*return|(?:value|that)\S{0,30}func`, `wallets.{0,50}~`, `~.{0,50}wallets`,
}

// The gap takes every width around its bound, in bytes and in runes.
func TestConjunctionKeepsMatchesAtEveryDistance(t *testing.T) {
	o, all := newOracle(conjunctionPatterns), newScanners(t, conjunctionPatterns, Vector)
	rareByteCount, factors := 0, all[0].set.backend.(vectorBackend).conjunction.factors
	for _, factor := range factors {
		rareByteCount += int(min(factor.RareByte, 1))
	}
	if rareByteCount == 0 || len(factors) == rareByteCount {
		t.Fatalf("%d of %d factors are a rare byte, expected some but not all", rareByteCount, len(factors))
	}
	matchCount := 0
	for _, words := range [][2]string{{"ſTRINGS", "return"}, {"string", "value"}, {"error", "return"}, {"value", "func"}, {"wallets", "~"}, {"~", "wallets"}} {
		for _, unit := range []string{"x", "😀"} {
			for width := range 70 {
				text := strings.Repeat(".", width) + words[0] + strings.Repeat(unit, width) + words[1]
				matchCount += o.assertMatches(t, all, []byte(text+text), []int{len(text), 2 * len(text)})
			}
		}
	}
	if matchCount == 0 {
		t.Error("no text matched")
	}
}

func TestConjunctionKeepsMatchesPastItsLimits(t *testing.T) {
	o, all := newOracle(conjunctionPatterns[:2]), newScanners(t, conjunctionPatterns[:2], Vector)
	for _, unit := range []string{"strings value\n", "return string\n"} {
		text := strings.Repeat(unit, 2*maxDeferredHits) + "strings and return\nstring of the value"
		if count := o.assertMatches(t, all, []byte(text), nil); count == 0 {
			t.Errorf("no match after many of %q", unit)
		}
	}
}
