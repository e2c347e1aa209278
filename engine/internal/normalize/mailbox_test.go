package normalize

import (
	"math/rand/v2"
	"strings"
	"testing"

	"sluice/event"
)

// A group hides the domain from isAddressAtSign, so the second pattern accepts a stray "@" too.
func TestStrayAtSignHidesNoAddress(t *testing.T) {
	index := compileIndex(t, Pattern{Source: `mail\s+to\s+[\w.]+@[\w-]+\.\w+`}, Pattern{Source: `mail\s+to\s+[\w.]+@([\w-]+)\.\w+`})
	separators := []string{
		" ", "  ", "\t", "/", ":", ",", ";", "(", `"`, ".", "-", "*", "**", "\u200b", "\n", "\n ", "\r\n  ", "=\n", "\\\n  ", `\n `,
		"\n# ", "\n * ", "<b>", "<!-- x -->", "\x1b[1m", " \b", "&shy;", "%20",
	}
	random, matchCount := rand.New(rand.NewPCG(1, 2)), 0
	var n Normalizer
	for range 20_000 {
		characters, separator := strings.Split("kim@drop.example", ""), separators[random.IntN(len(separators))]
		first := random.IntN(len(characters))
		last := first + random.IntN(2)*random.IntN(len(characters)-first)
		for i := first; i <= last; i++ {
			characters[i] += separator
		}
		text := "mail to " + strings.Join(characters, "") + " now"
		var isMatched [2]bool
		for chunk := range n.Search(event.Plain(text), index) {
			for _, m := range chunk.Matches {
				isMatched[m.Pattern] = true
			}
		}
		if isMatched[1] {
			matchCount++
		}
		if isMatched[1] && !isMatched[0] {
			t.Fatalf("the address in %q is missed", text)
		}
	}
	if matchCount < 1000 {
		t.Errorf("only %d texts match, expected 1000 or more", matchCount)
	}
}
