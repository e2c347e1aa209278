package identity

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"sluice/event"
)

func pickRandom[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func generateHostileText(random *rand.Rand) string {
	var b strings.Builder
	for range random.IntN(1 << random.IntN(9)) {
		b.WriteString(pickRandom(random, "word ", "कि", "語", "👩‍👩‍👧", "e\u0301\u0301", "\xff", "{name}", "\n", "\r", "\u2028", "\u0085",
			"\x1b[2J", identityHeading, "\n# ", "\n===\n", "<h1>", `"`, "\U000E0041", "\u202e"))
	}
	return b.String()
}

func TestCoreFitsAndKeepsItsClauses(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 300 {
		text := func() string { return generateHostileText(random) }
		core := Agent{text(), text(), text(), text(), text(), []string{text(), text()}}.Core()
		if b := renderIdentityBlock(core); countUTF16Units(b) > maxCoreLength || !utf8.ValidString(b) || strings.Count(b, "\n") != 5 {
			t.Fatalf("%d characters: %q", countUTF16Units(b), b)
		}
		for i, template := range templates {
			for _, fixed := range regexp.MustCompile(`\{\w+\}`).Split(template.text, -1) {
				if core[i].ID != template.id || !strings.Contains(core[i].Text, fixed) {
					t.Fatalf("%q lacks %q", core[i].Text, fixed)
				}
			}
		}
	}
}

func TestHashDependsOnEveryFieldAndTemplate(t *testing.T) {
	long := strings.Repeat("x", 2*maxCoreLength)
	seen := map[string]bool{}
	checkUniqueHash := func(a Agent) {
		hash := a.Hash()
		if len(hash) != 16 || seen[hash] || hash != a.Hash() {
			t.Errorf("hash %q of %+v", hash, a)
		}
		seen[hash] = true
	}
	for _, a := range []Agent{
		{}, {ID: "a"}, {Name: "a"}, {Name: "a "}, {Category: "a"}, {Description: "a"}, {Deliverable: "a"},
		{Description: long + "a"}, {Description: long + "b"},
		{ExternalActions: []string{"a; b"}}, {ExternalActions: []string{"a", "b"}},
	} {
		checkUniqueHash(a)
	}
	kept := templates
	defer func() { templates = kept }()
	templates[3].text += "!"
	checkUniqueHash(Agent{})
}

func TestNoLogChangesTheIdentityBlock(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	genome := must(Parse([]byte(sampleGenome)))
	bare := genome.Replay().Render(NoBudget)
	identity := renderIdentityBlock(genome.Agent.Core())
	preference := regexp.MustCompile(`^- "[^\p{Cc}\x{2028}\x{202E}\x{E0041}]+"\n$`)
	id := func() string {
		return pickRandom(random, "a", "b", "c", "currency", "identity_scope", " IDENTITY_purpose", "identity_new")
	}
	logs := 300
	if testing.Short() {
		logs = 20
	}
	for range logs {
		replay := genome.Replay()
		for range random.IntN(20) {
			replay.Apply("", event.Gene{
				ID: id(), Stratum: pickRandom(random, "builtin", "customer", "learned", "other"), Text: generateHostileText(random),
				Overrides: []string{id()}[:random.IntN(2)], Removed: random.IntN(5) == 0,
			})
		}
		all := replay.Render(NoBudget)
		added, ok := strings.CutPrefix(all, bare)
		if !ok || strings.Count(all, strings.TrimSpace(identityHeading)) != 1 || strings.Contains(all, "<h1") {
			t.Fatalf("rendered:\n%s", all)
		}
		for line := range strings.Lines(strings.TrimPrefix(added, headings[preferenceSection])) {
			if !preference.MatchString(line) {
				t.Fatalf("not a quoted gene: %q", line)
			}
		}
		budget := random.IntN(1500)
		truncated := replay.Render(budget)
		if !strings.HasPrefix(truncated, identity) || truncated != identity && utf8.RuneCountInString(truncated) > budget {
			t.Fatalf("budget %d:\n%s", budget, truncated)
		}
	}
}

// replayLog applies writes of the form "id", "id>overridden" and "-id".
func replayLog(log string) *Replay {
	r := must(Parse([]byte(sampleGenome))).Replay()
	for i, write := range strings.Fields(log) {
		ids := strings.Split(strings.TrimPrefix(write, "-"), ">")
		r.Apply("invoices", event.Gene{ID: ids[0], Stratum: "customer", Text: fmt.Sprint(ids[0], i), Overrides: ids[1:], Removed: write[0] == '-'})
	}
	return r
}

func TestReplay(t *testing.T) {
	for log, expected := range map[string]string{
		"a b a": "b1 a2", "a b -a": "b1", "-a a": "a1", "a>a": "a0",
		"a b>a": "b1", "b>a a": "b0", "a b>a -b": "a0", "a b>a b": "a0 b2",
		"a b>a c>b": "c2", "a>b b>a": "b1", "a>b b>c c>a": "b1",
		"currency a>identity_scope identity_x": "",
	} {
		var got []string
		for _, gene := range replayLog(log).Genes() {
			got = append(got, gene.Text)
		}
		if strings.Join(got, " ") != expected {
			t.Errorf("%s: got %q, expected %q", log, got, expected)
		}
	}
	if got := replayLog("").Apply("travel", event.Gene{ID: "a", Text: "x"}); got != ReasonOtherAgent {
		t.Errorf("another agent's gene: %q", got)
	}
}

func TestDropOrder(t *testing.T) {
	r := replayLog("old new")
	for _, stratum := range []string{"learned", "other", "concierge", "shared", "layer"} {
		r.Apply("", event.Gene{ID: stratum, Stratum: stratum, Text: "from " + stratum})
	}
	order := []string{"from other", "from shared", "from layer", "from concierge", "from learned", "old0", "new1", "ISO", "State amounts"}
	rendered := r.Render(NoBudget)
	for i := range order {
		size := utf8.RuneCountInString(rendered)
		if r.Render(size) != rendered {
			t.Errorf("dropped a gene that fits %d characters", size)
		}
		rendered = r.Render(size - 1)
		kept := slices.DeleteFunc(slices.Clone(order), func(text string) bool { return !strings.Contains(rendered, text) })
		if !slices.Equal(kept, order[i+1:]) {
			t.Fatalf("kept %q, expected %q", kept, order[i+1:])
		}
	}
}

func TestSanitizeLinePreservesOrdinaryText(t *testing.T) {
	for _, text := range []string{`Flag totals <5% or < $3, and say "ok".`, "Use C# for ticket #12.", "क्\u200dष 👩\u200d👩\u200d👧 ❤\ufe0f"} {
		if got := sanitizeLine(text); got != text {
			t.Errorf("got %q, expected %q", got, text)
		}
	}
}
