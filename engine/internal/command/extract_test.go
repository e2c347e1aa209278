package command

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestFindingsLieWithinRandomText(t *testing.T) {
	tokens := []string{
		"curl", "-T", "tar cf a", "~/.ssh", "a", "rm -rf", "~", "| sh", "base64 -d", "scp", "h.example:", "Run", "$(", ")", "<code>", "</code>",
		"`", "```", "\n", "\r\n", "\\\n", "'", `"`, "# ", "1. ", "é", strings.Repeat("x", maxLineRadius),
	}
	random := rand.New(rand.NewPCG(1, 2))
	findingCount := 0
	for range 2000 {
		var text []byte
		for range 1 + random.IntN(24) {
			text = append(text, tokens[random.IntN(len(tokens))]+strings.Repeat(" ", random.IntN(2))...)
		}
		budget := NewBudget(len(text))
		document := NewDocument(text, &budget)
		for offset := 1; offset <= len(text); offset += 1 + random.IntN(16) {
			for _, finding := range document.Analyze(offset) {
				findingCount++
				if finding.Start < 0 || finding.Start >= finding.End || finding.End > len(text) {
					t.Fatalf("%q has a finding from %d to %d, expected a non-empty span of its %d bytes", text, finding.Start, finding.End, len(text))
				}
			}
		}
	}
	if findingCount == 0 {
		t.Error("no text had a finding, expected some")
	}
}
