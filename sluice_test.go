package sluice_test

import (
	"errors"
	"io/fs"
	"testing"

	"sluice"
)

func TestLoadConfigAppliesFileAndEnvironment(t *testing.T) {
	t.Setenv("SLUICE_THRESHOLD_SIGNALS", "2")
	cfg, err := sluice.LoadConfig("testdata/sluice.yaml")
	if err != nil {
		t.Fatal(err)
	}
	base, researcher := cfg.Policy.Gate, cfg.Agents["researcher"].Gate
	if base.Mode != "enforce" || researcher.Mode != "monitor" {
		t.Errorf("got modes %q and %q, expected enforce and monitor", base.Mode, researcher.Mode)
	}
	if base.Threshold.Signals != 2 || researcher.Threshold.Signals != 2 {
		t.Errorf("got thresholds %v and %v, expected 2 signals", base.Threshold, researcher.Threshold)
	}
}

func TestLoadConfigLocatesDefaultFile(t *testing.T) {
	for _, c := range []struct {
		file, stateDirectory string
		expectedRuleCount    int
	}{
		{"testdata/sluice.yaml", t.TempDir(), 1},
		{"", "testdata", 1},
		{"", t.TempDir(), 0},
	} {
		t.Setenv("SLUICE_CONFIG", c.file)
		t.Setenv("SLUICE_STATE", c.stateDirectory)
		if cfg, err := sluice.LoadConfig(""); err != nil || len(cfg.Rules) != c.expectedRuleCount {
			t.Errorf("%+v: got %d rules, error %v", c, len(cfg.Rules), err)
		}
	}
}

func TestLoadPipelineRejectsMissingFile(t *testing.T) {
	if _, err := sluice.LoadPipeline("testdata/missing.yaml"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, expected fs.ErrNotExist", err)
	}
}
