package litellm_test

import (
	"bytes"
	"encoding/json/jsontext"
	"os"
	"path/filepath"
	"testing"

	"sluice/internal/input/chat"
	"sluice/internal/input/litellm"
)

func FuzzReadCheck(f *testing.F) {
	paths, _ := filepath.Glob("../testdata/litellm/*.jsonl")
	for _, path := range paths {
		checks, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for check := range bytes.Lines(checks) {
			f.Add(check)
		}
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		batch := chat.NewTracker(chat.NewLinks(nil)).NewBatch()
		if _, err := litellm.ReadCheck(t.Context(), body, batch); err != nil && len(batch.Records) > 0 {
			t.Errorf("made events from a check that failed with %v", err)
		}
		for _, r := range batch.Records {
			if !jsontext.Value(r.Value).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
				t.Errorf("made %s", r.Value)
			}
		}
	})
}
