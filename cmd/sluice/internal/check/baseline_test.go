package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzLoadBaseline checks that each file gives either a baseline or an error that names it.
func FuzzLoadBaseline(f *testing.F) {
	f.Add([]byte(`{"findings":[{"path":"a","action":"block","fingerprint":"0f","signals":[{"rule":"r","line":1}]},{}]}`))
	f.Add([]byte(`{"runs":[{"results":[{"partialFingerprints":{"` + fingerprintKey + `":"0f"}},{}]}]}`))
	path := filepath.Join(f.TempDir(), "baseline")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		baseline, err := LoadBaseline(path)
		if (baseline == nil) == (err == nil) || err != nil && !strings.Contains(err.Error(), path) {
			t.Errorf("LoadBaseline returned %v and %v", baseline, err)
		}
	})
}
