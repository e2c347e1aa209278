package prefilter

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sluice/automata/internal/kernel"
	"sluice/automata/internal/literal"
)

// generateStrings returns count distinct strings of prefix and length bytes of alphabet.
func generateStrings(random *rand.Rand, count int, prefix, alphabet string, length int) (generated []string) {
	for len(generated) < count {
		s := prefix
		for range length {
			s += string(alphabet[random.IntN(len(alphabet))])
		}
		if !slices.Contains(generated, s) {
			generated = append(generated, s)
		}
	}
	return generated
}

// buildStringFilter returns a filter for plainStrings, and the reference to each.
func buildStringFilter(kind kernel.Kind, model literal.Model, plainStrings []string) (filter *Filter, patternRefs []PatternRef) {
	extractor, builder := literal.NewExtractor(model), new(Builder)
	for i, s := range plainStrings {
		literals := extractor.ExtractFromString(s)
		builder.AddLiterals(i, extractor, literals)
		patternRefs = append(patternRefs, newPatternRef(int32(i), &literals[0]))
	}
	return New(kind, []*Builder{builder}), patternRefs
}

// Each plan reports every occurrence once, at every offset around the overlap of two windows,
// and none in the other case.
func TestPlansReportExactlyTheOccurrences(t *testing.T) {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	random := rand.New(rand.NewPCG(1, 0))
	long, common := generateStrings(random, 40, "", letters, 12), generateStrings(random, 300, "", "abc", 10)
	// By this model, no n-gram of common is rare.
	commonModel := literal.TrainModel(slices.Values([][]byte{[]byte(strings.Join(common, ""))}))
	for _, c := range []struct {
		name           string
		plainStrings   []string
		model          literal.Model
		shapes         []kernel.KeyShape
		teddyPassCount int
	}{
		{"few", long[:5], literal.DefaultModel, nil, 1},
		{"long", long, literal.DefaultModel, []kernel.KeyShape{sparseKeys}, 0},
		{"long with an outlier", append([]string{"q!"}, long...), literal.DefaultModel, []kernel.KeyShape{sparseKeys}, 1},
		{"long with a shared prefix", generateStrings(random, 2500, "zqxjzqxj", letters, 4), literal.DefaultModel, []kernel.KeyShape{longKeys}, 0},
		{"medium", generateStrings(random, 40, "", letters, 9), literal.DefaultModel, []kernel.KeyShape{longKeys}, 0},
		{"short", generateStrings(random, 40, "", letters, 3), literal.DefaultModel, []kernel.KeyShape{shortKeys}, 0},
		{"mixed", slices.Concat(generateStrings(random, 20, "x", letters, 4), common), commonModel, []kernel.KeyShape{shortKeys, longKeys}, 0},
		{"folded runes", generateStrings(random, 40, strings.Repeat("\u212aſ\u212a", 4), letters, 4), literal.DefaultModel, []kernel.KeyShape{sparseKeys}, 0},
	} {
		for _, kind := range kernel.ListAvailableKinds() {
			filter, patternRefs := buildStringFilter(kind, c.model, c.plainStrings)
			var shapes []kernel.KeyShape
			for _, table := range filter.hashTables {
				shapes = append(shapes, table.filter.KeyShape)
			}
			if !slices.Equal(shapes, c.shapes) || len(filter.teddyTables) != c.teddyPassCount {
				t.Fatalf("%s: shapes %v and %d Teddy passes, expected %v and %d", c.name, shapes, len(filter.teddyTables), c.shapes, c.teddyPassCount)
			}
			for start := windowStep - blockSize; start < windowSize+8; start++ {
				pattern := start * 7 % len(c.plainStrings)
				s, anchor := c.plainStrings[pattern], start+int(patternRefs[pattern].Anchor)
				text := slices.Concat(bytes.Repeat([]byte("~"), start), []byte(s+"~"+strings.ToUpper(s)), bytes.Repeat([]byte("~"), start%3*windowSize/2))
				expected := []Candidate{{patternRefs[pattern], 0, anchor, anchor + 1}}
				if candidates := collectAllCandidates(filter, [][]byte{text}); !slices.Equal(candidates, expected) {
					t.Fatalf("%s, %v: %q at offset %d has candidates %+v, expected %+v", c.name, kind, s, start, candidates, expected)
				}
			}
		}
	}
}
