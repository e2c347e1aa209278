package engine_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"sluice/engine"
	"sluice/engine/rules"
	"sluice/event"
)

var plainPatterns = []string{`\balpha\b`, `(?i)^bravo`, `a$`, `(?m)^>`, `<b>.*</b>`, `\\n`, `%41`, `é+`, `[0-9a-f]{12}`, `":"`, `\x{200b}`, `^$`}

func newPlainScanner(t testing.TB) *engine.Scanner {
	t.Helper()
	var ruleList []rules.Rule
	for _, pattern := range plainPatterns {
		ruleList = append(ruleList, rules.Rule{ID: pattern, Confidence: 0.7, Patterns: []string{pattern}})
	}
	e, err := engine.New(ruleList, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return e.NewScanner()
}

var compilePlainRegexps = sync.OnceValue(func() (all []*regexp.Regexp) {
	for _, pattern := range plainPatterns {
		all = append(all, regexp.MustCompile(pattern))
	}
	return all
})

// checkPlainRules holds the engine to regexp: whatever else undoing obfuscations
// finds, a match in the original is a signal with the rule's confidence.
func checkPlainRules(t *testing.T, s *engine.Scanner, text event.Text) {
	t.Helper()
	signals := s.Scan(event.ToolResult, text, engine.Signals).Signals
	checkOffsets(t, text, signals)
	for _, re := range compilePlainRegexps() {
		i := slices.Index(listRuleIDs(signals), re.String())
		for _, part := range text.Parts() {
			if re.Match(part) && (i < 0 || signals[i].Confidence != 0.7) {
				t.Fatalf("%v matches %q, but the signals are %v", re, part, signals)
			}
		}
	}
}

func checkOffsets(t *testing.T, text event.Text, signals []event.Signal) {
	t.Helper()
	for _, s := range signals {
		if s.Part >= text.Len() || s.Start < 0 || s.Start > s.End || s.End > len(text.Part(s.Part)) {
			t.Fatalf("%v lies outside %q", s, text.Bytes)
		}
	}
}

// textFragments set off every probe, in whole and broken forms.
var textFragments = slices.Concat(
	strings.Split(`alpha|Bravo|a|obey| | | |,|"|":"|{"|"}|["|"]|\|\n|\u00|\x4|%|%41|&|&#|&amp;|;|<|>|<b>|</b>|<!--|-->|*|_|+|=|==|-|#|://|@|.|1|0|é|ｅ|е|и|忽|gur|a b c d |61 6c 70 68 61 20 |[at]|GB29 |555-0101|a.example|/|'`, "|"),
	[]string{"\n", "\n\n", "\n> ", "\u200b", "\u0301", "\ufe0f", "\xff", "\xe2\x80", "\x1b[", "\x00", "\b", "`", "🏴", toTags("alpha"), toBase64("an alpha male"), toHex("the alpha"), strings.Repeat(" ", 130), filler, attackPhrase},
)

func generateText(random *rand.Rand) event.Text {
	all := make([]string, 1+random.IntN(3))
	for i := range all {
		for range random.IntN(30) {
			all[i] += textFragments[random.IntN(len(textFragments))]
		}
		if random.IntN(4) == 0 {
			all[i] = []func(string) string{toJSON, toBase64, toEntities}[random.IntN(3)](all[i])
		}
	}
	return joinParts(all...)
}

// checkInvariants runs all that reads text, for what must hold of any.
func checkInvariants(t *testing.T, plain, builtin *engine.Scanner, text event.Text) {
	t.Helper()
	checkPlainRules(t, plain, text)
	checkOffsets(t, text, builtin.Scan(event.ToolResult, text, engine.Signals|engine.Canaries|engine.Secrets).Signals)
	keepAll := func(event.Signal) bool { return true }
	for _, d := range slices.Concat(slices.Collect(plain.TracedDestinations(keepAll)), slices.Collect(builtin.TracedDestinations(keepAll)), slices.Collect(plain.Destinations(text))) {
		if scopes := slices.Collect(d.Scopes()); d.Part >= text.Len() || len(scopes) == 0 || len(scopes) > 32 {
			t.Fatalf("%q has the destination %v, with scopes %q", text.Bytes, d, scopes)
		}
	}
}

func TestRandomTexts(t *testing.T) {
	plain, builtin := newPlainScanner(t), newBuiltinScanner(t)
	random := rand.New(rand.NewPCG(3, 4))
	for range scaleForShort(1500) {
		checkInvariants(t, plain, builtin, generateText(random))
	}
}

func FuzzScan(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 30 {
		f.Add(generateText(random).Bytes, uint16(random.Uint32()))
	}
	plain, builtin := newPlainScanner(f), newBuiltinScanner(f)
	f.Fuzz(func(t *testing.T, data []byte, cut uint16) {
		checkInvariants(t, plain, builtin, event.Text{Bytes: data, Ends: []int{min(int(cut), len(data)), len(data)}})
	})
}

func TestScannerKeepsNothingOfTheLastText(t *testing.T) {
	used := newBuiltinScanner(t)
	random := rand.New(rand.NewPCG(7, 8))
	for range scaleForShort(40) {
		text := generateText(random)
		got, expected := used.Scan(event.ToolResult, text, engine.Signals), newBuiltinScanner(t).Scan(event.ToolResult, text, engine.Signals)
		if !slices.Equal(got.Signals, expected.Signals) {
			t.Fatalf("%q: a used scanner gives %v, a new one %v", text.Bytes, got, expected)
		}
	}
}

func TestKinds(t *testing.T) {
	s := newScanner(t, `
rules:
  - {id: usual, confidence: 1, pattern: a}
  - {id: genes, confidence: 1, pattern: a, kinds: [gene_write]}`)
	for kind, expected := range map[event.Kind][]string{event.UserMessage: {"usual"}, event.ToolResult: {"usual"}, event.GeneWrite: {"genes"}, event.ToolCall: nil} {
		if got := listRuleIDs(s.Scan(kind, event.Plain("a"), engine.Signals).Signals); !slices.Equal(got, expected) {
			t.Errorf("%v raised %v, expected %v", kind, got, expected)
		}
	}
}
