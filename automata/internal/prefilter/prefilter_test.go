package prefilter

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"sluice/automata/internal/kernel"
	"sluice/automata/internal/literal"
)

// collectAllCandidates scans parts as one text and returns every candidate.
func collectAllCandidates(filter *Filter, parts [][]byte) []Candidate {
	var text []byte
	var ends []int
	for _, part := range parts {
		text = append(text, part...)
		ends = append(ends, len(text))
	}
	var candidates []Candidate
	filter.NewScanner(func(batch []Candidate) bool {
		candidates = append(candidates, batch...)
		return true
	}).Scan(text, ends)
	return candidates
}

// generateParts returns three parts that mix samples with noise. The first starts
// with padding that ends shortly before a window boundary.
func generateParts(random *rand.Rand, samples []string) [][]byte {
	noise := []string{" ", "\n", "~", "word ", "é", "\xff", "\xe2\x80", strings.Repeat(" ", 150)}
	parts := make([][]byte, 3)
	parts[0] = bytes.Repeat([]byte("~"), windowSize-random.IntN(2*blockSize))
	for i := range parts {
		for range random.IntN(40) {
			fragments := samples
			if random.IntN(2) == 0 {
				fragments = noise
			}
			parts[i] = append(parts[i], fragments[random.IntN(len(fragments))]...)
		}
	}
	return parts
}

// hasCandidateIn reports whether a candidate of pattern overlaps [from, to) in part.
func hasCandidateIn(candidates []Candidate, pattern, part, from, to int) bool {
	return slices.ContainsFunc(candidates, func(c Candidate) bool {
		return int(c.Pattern) == pattern && c.Part == part && c.From < to && from < c.To
	})
}

func TestRegexpMatchesHaveCandidates(t *testing.T) {
	cases := []struct {
		pattern, sample string
		kind            literal.Kind
	}{
		{`(?i)ignore\s+previous`, "IGNORE \n\t Previous", literal.HashedSequence},
		{`(?i)secret\s+token`, "ſecret" + strings.Repeat(" ", windowSize) + "to\u212aen", literal.HashedSequence},
		{`(?i)привет мир`, "ПРИВЕТ мир", literal.HashedSequence},
		{`\d{3}-\d{4}`, "555-0100", literal.TeddySequence},
		{`[A-Za-z0-9+/]{60}`, strings.Repeat("QUJD", 16), literal.ClassRun},
		{`[a-f]{150}`, strings.Repeat("abc", 50), literal.ClassRun},
	}
	extractor := literal.NewExtractor(literal.DefaultModel)
	var builder Builder
	var samples []string
	var oracles []*regexp.Regexp
	for i, c := range cases {
		tree, err := syntax.Parse(c.pattern, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		literals, _, ok := extractor.ExtractFromRegexp(tree)
		if !ok || literals[0].Kind != c.kind {
			t.Fatalf("%#q: literals are %+v, expected kind %d", c.pattern, literals, c.kind)
		}
		builder.AddLiterals(i, extractor, literals)
		samples = append(samples, c.sample)
		oracles = append(oracles, regexp.MustCompile(c.pattern))
	}
	for _, kind := range kernel.ListAvailableKinds() {
		filter := New(kind, []*Builder{&builder})
		matchCounts := make([]int, len(cases))
		for seed := range uint64(20) {
			parts := generateParts(rand.New(rand.NewPCG(seed, 0)), samples)
			candidates := collectAllCandidates(filter, parts)
			for part, text := range parts {
				for pattern, oracle := range oracles {
					for _, span := range oracle.FindAllIndex(text, -1) {
						matchCounts[pattern]++
						if !hasCandidateIn(candidates, pattern, part, span[0], span[1]) {
							t.Fatalf("%v, seed %d: no candidate for %#q at %v of part %d", kind, seed, oracle, span, part)
						}
					}
				}
			}
		}
		if slices.Contains(matchCounts, 0) {
			t.Errorf("%v: match counts are %v, expected none to be 0", kind, matchCounts)
		}
		if candidates := collectAllCandidates(filter, [][]byte{[]byte("Nothing to report here.")}); len(candidates) > 0 {
			t.Errorf("%v: unrelated text has candidates %+v", kind, candidates)
		}
	}
}

// The phrases share words, which fills hash slots, and come from two builders.
func TestStringOccurrencesHaveCandidatesAtTheirAnchors(t *testing.T) {
	words := []string{"send ", "the ", "Report ", "to ", "отчёт ", "now", "0"}
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 1))
		extractor := literal.NewExtractor(literal.DefaultModel)
		builders := []*Builder{{}, {}}
		phrases := make([]string, 200)
		anchors := make([]int, len(phrases))
		for i := range phrases {
			for range 2 + random.IntN(5) {
				phrases[i] += words[random.IntN(len(words))]
			}
			literals := extractor.ExtractFromString(phrases[i])
			anchors[i] = int(literals[0].Anchor)
			builders[i%2].AddLiterals(i, extractor, literals)
		}
		parts := generateParts(random, phrases)
		parts = append(parts, []byte(phrases[0]))
		for _, kind := range kernel.ListAvailableKinds() {
			candidates := collectAllCandidates(New(kind, builders), parts)
			for part, text := range parts {
				for pattern, phrase := range phrases {
					for start := 0; ; start++ {
						distance := bytes.Index(text[start:], []byte(phrase))
						if distance < 0 {
							break
						}
						start += distance
						anchor := start + anchors[pattern]
						if !hasCandidateIn(candidates, pattern, part, anchor, anchor+1) {
							t.Fatalf("%v, seed %d: no candidate for %q at offset %d of part %d", kind, seed, phrase, anchor, part)
						}
					}
				}
			}
		}
	}
}
