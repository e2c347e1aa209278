package allowfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"sluice/event"
)

// FuzzLoad checks that rewriting a valid file keeps each of its exceptions.
func FuzzLoad(f *testing.F) {
	f.Add([]byte("version: 1\nexceptions:\n  - rule: hide_from_user\n    tool: web_*\n    reason: \"a: b\"\n    expires: 2027-01-31\n"))
	f.Add([]byte("exceptions: [{content: 0123456789abcdef0123456789abcdef, agent: a, created: 2027-01-01T09:00:00+01:00}]"))
	path := filepath.Join(f.TempDir(), "allow.yaml")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		expected, err := Load(path)
		if err != nil {
			return
		}
		if err := updateFile(path, func(exceptions []event.Exception) ([]event.Exception, error) { return exceptions, nil }); err != nil {
			t.Fatal(err)
		}
		actual, err := Load(path)
		if diff := cmp.Diff(expected, actual, cmpopts.EquateEmpty()); diff != "" || err != nil {
			t.Errorf("after a rewrite, Load returned %v:\n%s", err, diff)
		}
	})
}
