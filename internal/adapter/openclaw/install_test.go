package openclaw

import (
	"encoding/json/v2"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"sluice/internal/adapter"
)

func decodeJSON[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestPluginNeedsNothingOutsideItsDirectory(t *testing.T) {
	dir := t.TempDir()
	if err := writePlugin(dir, adapter.Setup{Executable: "sluice"}); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*.js"))
	if len(files) == 0 {
		t.Fatal("no module was written")
	}
	for _, file := range files {
		source, _ := os.ReadFile(file)
		for _, match := range regexp.MustCompile(`(?m)^(?:import|export) .* from "(?:node:.*|(.*))";$`).FindAllSubmatch(source, -1) {
			if _, err := os.Stat(filepath.Join(dir, string(match[1]))); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
	}
}

func TestProteClawsSettingsAreMigrated(t *testing.T) {
	entries := `{"proteclaw":{"config":{"layers":{"tagging":false},"logLevel":"warn"}},"sluice":{"config":{"logLevel":"debug"}}}`
	got, _ := json.Marshal(Installer{Progress: io.Discard}.planChanges(decodeJSON[map[string]pluginSettings](t, entries), adapter.Setup{})[2:])
	if expected := `[{"path":"plugins.entries.sluice.config.layers","value":{"tagging":false}}]`; string(got) != expected {
		t.Errorf("got %s, expected %s", got, expected)
	}
}

func TestPartialLoadIsAnError(t *testing.T) {
	for report, loads := range map[string]bool{
		`{"plugin":{"status":"loaded"},"typedHooks":[{"name":"before_tool_call"},{"name":"before_agent_run"}]}`: true,
		`{"plugin":{"status":"loaded"},"typedHooks":[{"name":"before_tool_call"}]}`:                             false,
		`{"plugin":{"status":"error"}}`: false,
	} {
		if err := new(decodeJSON[loadReport](t, report)).checkLoaded(); (err == nil) != loads {
			t.Errorf("%s: %v", report, err)
		}
	}
}
