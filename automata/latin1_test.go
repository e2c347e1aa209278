package automata

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// decodeLatin1 returns text with each byte as one rune, and the offset in text of
// each rune boundary of the result.
func decodeLatin1(text []byte) (decoded []byte, offsets map[int]int) {
	offsets = map[int]int{0: 0}
	for i, b := range text {
		decoded = append(decoded, string(rune(b))...)
		offsets[len(decoded)] = i + 1
	}
	return decoded, offsets
}

// findAllBytes is findAll for AsBytes.
func (o oracle) findAllBytes(text []byte, ends ...int) (all []Match) {
	start := 0
	for part, end := range ends {
		decoded, offsets := decodeLatin1(text[start:end])
		for _, m := range o.findAll(decoded, nil) {
			all = append(all, Match{m.Pattern, part, offsets[m.Start], offsets[m.End]})
		}
		start = end
	}
	return all
}

func TestAsBytesAgreesWithRegexpOnLatin1(t *testing.T) {
	patterns := []string{`\xffSMB`, "\xde\xad\xbe\xef", `(?s)MZ.{3}\x90`, `[\x80-\xff]{4,9}`, `[^\x00]\x00{1,3}`, "é", `(?i)\bsmb\b`, `\xc3.?`, `^.|.$`}
	var decodedPatterns []string
	for _, p := range patterns {
		decoded, _ := decodeLatin1([]byte(p))
		decodedPatterns = append(decodedPatterns, string(decoded))
	}
	o, g := newOracle(decodedPatterns), generator{rand.New(rand.NewPCG(0, 6))}
	for _, backend := range Backends() {
		set := mustCompile(t, patterns, AsBytes(), WithBackend(backend), WithStreamWindow(1))
		scanner, stream := set.NewScanner(), set.NewStream()
		for range 30 {
			var text []byte
			for range g.IntN(400) {
				text = append(text, pickRandom(g, "\xff", "SMB", "\xde\xad", "\xbe\xef", "MZ", "\x90", "\x00", "é", "😀", "plain ASCII text", string([]byte{byte(g.Uint32())}))...)
			}
			expected := o.findAllBytes(text, len(text))
			var spans []Match
			for pattern := range patterns {
				for start, end := range scanner.Spans(pattern, text) {
					spans = append(spans, Match{pattern, 0, start, end})
				}
			}
			for _, got := range [][]Match{scanner.FindAll(nil, text, nil), spans, slices.Collect(set.Matches(text)), g.scanRandomChunks(stream, text)} {
				o.assertSameMatches(t, text, got, expected)
			}
			ends := []int{g.IntN(len(text) + 1), len(text)}
			expected = o.findAllBytes(text, ends...)
			if got := scanner.FindAll(nil, text, ends); !slices.Equal(got, expected) {
				t.Fatalf("%s: FindAll of %q with ends %v = %v, expected %v", backend, text, ends, got, expected)
			}
		}
	}
}

func TestAsBytesAcceptsEveryByteInLiterals(t *testing.T) {
	var patterns []string
	for b := range 256 {
		patterns = append(patterns, string([]byte{byte(b), '.', 0xff}))
	}
	set := mustCompile(t, patterns, AsBytes(), AsLiterals())
	for id, p := range patterns {
		if got := set.Matching(nil, []byte("\xe2"+p+"\x80")); !slices.Equal(got, []int{id}) {
			t.Errorf("%q matches %v, expected [%d]", p, got, id)
		}
	}
}

func TestAsBytesRejectsWideCharacters(t *testing.T) {
	for _, pattern := range []string{`\x{100}`, `a+(b|\x{100}c)`} {
		if _, err := Compile([]string{pattern}, AsBytes()); err == nil || !strings.Contains(err.Error(), "U+0100 is not a byte") {
			t.Errorf("%#q: got %v, expected an error for U+0100", pattern, err)
		}
	}
}
