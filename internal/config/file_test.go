package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMisnamedDefaultFileIsAnError(t *testing.T) {
	for name, expected := range map[string]string{
		"sluice.yml": "is not read", "SLUICE.YML": "is not read", "sluice.yaml.txt": "is not read",
		"sluice.yaml": "<nil>", "sluice.yaml.bak": "<nil>", "rules.yml": "<nil>",
	} {
		state := t.TempDir()
		if err := os.WriteFile(filepath.Join(state, name), []byte("mode: monitor"), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load("", state); !strings.Contains(fmt.Sprint(err), expected) {
			t.Errorf("%s: got %v, expected %s", name, err, expected)
		}
	}
}

func TestNullValueIsAnErrorUnlessUnambiguous(t *testing.T) {
	for text, expected := range map[string]string{
		"keys:":                        "line 1: keys has no value",
		"mode: enforce\nread_only: ~":  "line 2: read_only has no value",
		"layers: {tracing: null}":      "tracing has no value",
		"agents:\n  payments:\n":       "payments has no value",
		"rules:\n  -\n":                "a list item is empty",
		"rules:\n  # - own.yaml\n":     "<nil>",
		"suppress: {categories: null}": "<nil>",
	} {
		if _, err := loadSettingsText(t, text); !strings.Contains(fmt.Sprint(err), expected) {
			t.Errorf("%q: got %v, expected %s", text, err, expected)
		}
	}
}

func TestPlaintextOffLoopbackNeedsPermission(t *testing.T) {
	for _, c := range []struct {
		service   Service
		isRefused bool
	}{
		{Service{Listen: ":7700"}, true},
		{Service{Listen: "[::]:7700"}, true},
		{Service{Listen: "192.0.2.1:7700"}, true},
		{Service{Listen: ":7700", AllowPlaintext: true}, false},
		{Service{Listen: ":7700", TLSCert: "cert.pem"}, false},
		{Service{Listen: "[::1]:7700"}, false},
	} {
		if _, err := c.service.ResolveListenAddress(); (err != nil) != c.isRefused {
			t.Errorf("%+v: got %v", c.service, err)
		}
	}
}
