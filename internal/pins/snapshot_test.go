//go:build unix

package pins

import (
	"errors"
	"os"
	"syscall"
	"testing"
)

func TestLinks(t *testing.T) {
	r := newTestRegistry(t, nil)
	writeFile("shared/skill/run.sh", "true")
	writeFile("shared/copy.md", "Be kind.")
	mustSucceed(os.Symlink("../shared/skill", "ws/linked"))
	mustSucceed(os.Symlink(".", "ws/loop"))
	mustSucceed(os.Symlink("nowhere", "ws/dangling"))
	must(r.Accept(""))
	expectChanges(t, r)

	writeFile("shared/skill/run.sh", "false")
	writeFile("ws/nowhere", "")
	mustSucceed(os.Remove("ws/SOUL.md"))
	mustSucceed(os.Symlink("../shared/copy.md", "ws/SOUL.md"))
	expectChanges(t, r, "changed ws/SOUL.md", "changed ws/dangling", "changed ws/linked/run.sh", "added ws/nowhere")
}

func TestPipesAreNotOpened(t *testing.T) {
	r := newTestRegistry(t, nil)
	mustSucceed(os.Remove("ws/SOUL.md"))
	mustSucceed(syscall.Mkfifo("ws/SOUL.md", 0o600))
	expectChanges(t, r, "changed ws/SOUL.md")
}

func TestUnreadableFileIsReported(t *testing.T) {
	r := newTestRegistry(t, nil)
	mustSucceed(os.Truncate("ws/SOUL.md", maxBytes+1))
	mustSucceed(os.Symlink("self", "ws/self"))
	expectChanges(t, r, "unreadable ws/SOUL.md", "unreadable ws/self")
	mustSucceed(os.WriteFile("ws/readable", nil, 0o600))
	if _, err := r.Accept(""); !errors.Is(err, ErrUnreadable) {
		t.Errorf("Accept returned %v, expected ErrUnreadable", err)
	}
	expectChanges(t, r, "unreadable ws/SOUL.md", "unreadable ws/self")
	if _, err := r.Add("ws/SOUL.md"); err == nil {
		t.Error("pinned")
	}
}
