package byteregexp

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func parsePatterns(t *testing.T, patterns ...string) (trees []*syntax.Regexp) {
	t.Helper()
	for _, pattern := range patterns {
		tree, err := syntax.Parse(pattern, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		trees = append(trees, tree)
	}
	return trees
}

func TestTranslationIsExactOnTranscodedText(t *testing.T) {
	patterns := []string{`^.{3}$`, `(?i)привет`, `[а-я]+é`, `\x{fffd}\b`, `(?m)^a[^a]$`, `(?i)ask\W`}
	trees := parsePatterns(t, patterns...)
	alphabet := NewAlphabet(trees)
	for _, text := range []string{"a忽\xff", "ПриВет", "яé", "Яé", "\xe2\x84x", "b\naé\n", "ASK😀", "asks", ""} {
		transcoded, ok := alphabet.AppendText(nil, []byte(text))
		var runes []rune // regexp reads \x80 as U+0080
		for _, b := range transcoded {
			runes = append(runes, rune(b))
		}
		for i, pattern := range patterns {
			source, isExact := alphabet.Translate(trees[i])
			got, expected := regexp.MustCompile(source).MatchString(string(runes)), regexp.MustCompile(pattern).MatchString(text)
			if !ok || !isExact || got != expected {
				t.Errorf("%s as %s on %q: match %t, expected %t; ok %t, exact %t", pattern, source, text, got, expected, ok, isExact)
			}
		}
	}
	if _, ok := alphabet.AppendText(nil, []byte("aſk!")); ok {
		t.Error("a text with an omitted case variant was accepted")
	}
}

func TestSharedCodesMakeOnlyTheirPatternsInexact(t *testing.T) {
	patterns := []string{`a.b`}
	for r := range rune(200) {
		patterns = append(patterns, string('一'+r))
	}
	trees := parsePatterns(t, patterns...)
	alphabet := NewAlphabet(trees)
	for i, expected := range []bool{true, false} {
		if _, isExact := alphabet.Translate(trees[i]); isExact != expected {
			t.Errorf("%s: exact %t, expected %t", patterns[i], isExact, expected)
		}
	}
}

func TestTranscodingDecodesLikeUTF8(t *testing.T) {
	alphabet := NewAlphabet(parsePatterns(t, `[а-я]é忽😀\x{fffd}\x{7ff}\x{800}`))
	random := rand.New(rand.NewPCG(1, 0))
	pieces := []string{"a", strings.Repeat("b", 13), "я", "é", "忽", "😀", "ſ", "\u07ff", "\u0800", "\uffff",
		"\x80", "\xc1\xbf", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xe5\xbf", "\xd1", "\xff", strings.Repeat("c", 40)}
	for range 500 {
		var text string
		for range random.IntN(40) {
			text += pieces[random.IntN(len(pieces))]
		}
		expected := []byte("prefix")
		for _, r := range text {
			if r >= utf8.RuneSelf {
				r = rune(alphabet.codes[alphabet.findInterval(r)])
			}
			expected = append(expected, byte(r))
		}
		if got, ok := alphabet.AppendText([]byte("prefix"), []byte(text)); !ok || !slices.Equal(got, expected) {
			t.Fatalf("AppendText(%q) = %q, %t, expected %q", text, got, ok, expected)
		}
	}
}
