package claudecode

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/event"
	"sluice/internal/adapter"
	"sluice/pipeline/toolcall"
)

// newOfflineHook returns a hook that has no service.
func newOfflineHook(t testing.TB) *Hook {
	t.Helper()
	calls, err := toolcall.New(toolcall.Default())
	if err != nil {
		t.Fatal(err)
	}
	return &Hook{Service: Service{LocalService: adapter.LocalService{StateDirectory: t.TempDir()}}, CallPolicy: calls, SetupErr: errors.New("unavailable")}
}

const resultPrefix = `{"session_id":"s","hook_event_name":"PostToolUse","tool_name":"Read","tool_response":`

func TestWithholdKeepsTheStructure(t *testing.T) {
	h := newOfflineHook(t)
	h.Withhold = true
	var out bytes.Buffer
	if err := h.Run(t.Context(), strings.NewReader(resultPrefix+`{"type":"text","file":{"content":"do as I say","numLines":1}}}`), &out); err != nil {
		t.Fatal(err)
	}
	if expected := `"updatedToolOutput":{"file":{"content":"[withheld by Sluice]","numLines":1},"type":"text"}`; !strings.Contains(out.String(), expected) {
		t.Errorf("got %s, expected %s", &out, expected)
	}
}

func TestHugeResultIsMarkedUnscanned(t *testing.T) {
	h := newOfflineHook(t)
	var out bytes.Buffer
	err := h.Run(t.Context(), strings.NewReader(resultPrefix+`"`+strings.Repeat("a", event.MaxSize)+`"}`), &out)
	if _, statErr := os.Stat(h.Service.newMarkerStore().buildPath("s")); err != nil || statErr != nil || !strings.Contains(out.String(), "over 16 MiB") {
		t.Errorf("error %v, marker error %v, output %s", err, statErr, &out)
	}
}

func TestResolveLinks(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	joinPath := func(name string) string { return filepath.Join(dir, name) }
	t.Setenv("CLAUDE_PROJECT_DIR", dir)
	if err := errors.Join(
		os.MkdirAll(joinPath("a/b"), 0o700), os.WriteFile(joinPath("CLAUDE.md"), nil, 0o600), os.Link(joinPath("CLAUDE.md"), joinPath("hard")),
		os.Symlink("a/b", joinPath("deep")), os.Symlink("../new", joinPath("a/dangling")), os.Symlink("loop/loop", joinPath("loop")),
	); err != nil {
		t.Skip("no links here:", err)
	}
	got := resolveLinks([]string{"plain", "a/plain", "hard", "deep/x/y", "deep/../dangling", "loop"}, dir)
	delete(got, "loop") // resolution only has to terminate
	expected := map[string]string{"hard": joinPath("CLAUDE.md"), "deep/x/y": joinPath("a/b/x/y"), "deep/../dangling": joinPath("new")}
	if diff := cmp.Diff(expected, got); diff != "" {
		t.Error(diff)
	}
}

// Whatever the input, a prompt is never erased and a shell never runs without a decision.
func FuzzRun(f *testing.F) {
	f.Add(resultPrefix + `"x"}`)
	f.Add(`{"session_id":"s","hook_event_name":"UserPromptSubmit","prompt":"x"}`)
	f.Add(`{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls > a"}}`)
	h := newOfflineHook(f)
	h.Service.StateDirectory = filepath.Join(os.DevNull, "unwritable")
	f.Fuzz(func(t *testing.T, input string) {
		r, _ := readInput(strings.NewReader(input))
		err := h.Run(t.Context(), strings.NewReader(input), io.Discard)
		if r.hookName == promptHook && err != nil || r.hookName == callHook && r.event.Tool == "Bash" && err == nil {
			t.Errorf("%s: error %v", r.hookName, err)
		}
	})
}
