package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func loadSettingsText(t *testing.T, text string) (*Settings, error) {
	file := filepath.Join(t.TempDir(), DefaultFile)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(file, "")
}

func TestAgentPolicyAllocationsAreIndependentOfAgentCount(t *testing.T) {
	countAllocations := func(agents int) float64 {
		var text strings.Builder
		text.WriteString("agents:\n")
		for i := range agents {
			fmt.Fprintf(&text, "  a%d: {mode: monitor}\n", i)
		}
		s, err := loadSettingsText(t, text.String()+"min_confidence: 0.6\n")
		if err != nil {
			t.Fatal(err)
		}
		return testing.AllocsPerRun(1, func() {
			if p, err := s.BuildPolicy("a0"); err != nil || p.Gate.Mode != "monitor" || p.Gate.MinConfidence != 0.6 {
				t.Errorf("got %+v, %v", p.Gate, err)
			}
		})
	}
	if one, many := countAllocations(1), countAllocations(1000); many > 2*one {
		t.Errorf("%v allocations alone, and %v among many", one, many)
	}
}

func TestOversizedFileIsRejected(t *testing.T) {
	if _, err := loadSettingsText(t, strings.Repeat("#", 16<<20+1)); !strings.Contains(fmt.Sprint(err), "is larger than 16 MiB") {
		t.Errorf("got %v", err)
	}
}
