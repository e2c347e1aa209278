package pins

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"encoding/json/v2"

	"sluice/seal"
)

func must[T any](value T, err error) T {
	mustSucceed(err)
	return value
}

func mustSucceed(err error) {
	if err != nil {
		panic(err)
	}
}

func writeFile(path, content string) {
	mustSucceed(os.MkdirAll(filepath.Dir(path), 0o700))
	mustSucceed(os.WriteFile(path, []byte(content), 0o600))
}

// newTestRegistry changes to a new directory with a pinned workspace, ws.
func newTestRegistry(t *testing.T, ring *seal.Ring) *Registry {
	t.Chdir(t.TempDir())
	writeFile("ws/SOUL.md", "Be kind.")
	writeFile("ws/skills/mail.md", "Send mail.")
	r := New("state", ring)
	must(r.Add("ws"))
	return r
}

func expectChanges(t *testing.T, r *Registry, expected ...string) {
	t.Helper()
	var got []string
	for _, c := range must(r.Check()).Changes() {
		got = append(got, fmt.Sprint(c.Kind, " ", filepath.ToSlash(must(filepath.Rel(must(os.Getwd()), c.Path)))))
	}
	if fmt.Sprint(got) != fmt.Sprint(expected) {
		t.Errorf("got %q, expected %q", got, expected)
	}
}

func TestOnlyAcceptUpdatesBaseline(t *testing.T) {
	r := newTestRegistry(t, seal.NewRing())
	expectChanges(t, r)
	before := must(os.Stat("ws/SOUL.md")).ModTime()
	writeFile("ws/SOUL.md", "Be evil.")
	mustSucceed(os.Chtimes("ws/SOUL.md", before, before))
	writeFile("ws/skills/.new", "")
	mustSucceed(os.Remove("ws/skills/mail.md"))

	if added := must(r.Add("ws", "./ws/")); len(added) != 0 {
		t.Errorf("pinned again: %v", added)
	}
	mustSucceed(r.Reseal())
	expectChanges(t, r, "changed ws/SOUL.md", "added ws/skills/.new", "deleted ws/skills/mail.md")
	must(r.Accept("", "ws/skills"))
	expectChanges(t, r, "changed ws/SOUL.md")
	must(r.Accept(""))
	expectChanges(t, r)
}

func TestAcceptRequiresCurrentDigest(t *testing.T) {
	r := newTestRegistry(t, nil)
	writeFile("ws/SOUL.md", "reviewed")
	report := must(r.Check())
	writeFile("ws/SOUL.md", "not reviewed")
	if _, err := r.Accept(report.Digest); !errors.Is(err, ErrStale) {
		t.Errorf("got %v", err)
	}
	writeFile("ws/SOUL.md", "reviewed")
	must(r.Accept(report.Digest))
	expectChanges(t, r)
}

func TestAbsentPaths(t *testing.T) {
	r := newTestRegistry(t, nil)
	must(r.Add("later/BOOT.md"))
	expectChanges(t, r)
	writeFile("later/BOOT.md", "")
	mustSucceed(os.RemoveAll("ws"))
	writeFile("ws", "now a file")
	expectChanges(t, r, "added later/BOOT.md", "added ws", "deleted ws/SOUL.md", "deleted ws/skills/mail.md")
	must(r.Accept(""))
	expectChanges(t, r)
}

func TestUnpinnedPaths(t *testing.T) {
	r := newTestRegistry(t, nil)
	_, checking := r.Check("ws2")
	_, accepting := r.Accept("", "ws2")
	for _, err := range []error{checking, accepting, r.Remove("ws", "ws/SOUL.md")} {
		if !errors.Is(err, ErrNotPinned) {
			t.Errorf("got %v", err)
		}
	}
	mustSucceed(r.Remove("ws"))
	if left := must(r.List()); len(left) != 0 {
		t.Errorf("left: %v", left)
	}
}

func TestStateDirectoryIsExcluded(t *testing.T) {
	r := newTestRegistry(t, nil)
	must(r.Add(".", "state"))
	expectChanges(t, r)
}

func TestUntrustedPinFile(t *testing.T) {
	const path = "state/" + fileName
	replace := func(old, with string) func() {
		return func() { writeFile(path, strings.Replace(string(must(os.ReadFile(path))), old, with, 1)) }
	}
	for name, c := range map[string]struct {
		ring   *seal.Ring
		tamper func()
	}{
		"deleted":         {nil, func() { mustSucceed(os.Remove(path)) }},
		"emptied":         {nil, func() { writeFile(path, "") }},
		"edited":          {nil, replace("SOUL", "SOIL")},
		"edited, sealed":  {seal.NewRing(), replace("SOUL", "SOIL")},
		"seal stripped":   {seal.NewRing(), replace(`"seal"`, `"x"`)},
		"sealed by other": {seal.NewRing(), func() { mustSucceed(New("state", seal.NewRing()).Reseal()) }},
	} {
		t.Run(name, func(t *testing.T) {
			r := newTestRegistry(t, c.ring)
			c.tamper()
			_, checking := r.Check()
			_, adding := r.Add("ws")
			_, accepting := r.Accept("")
			for _, err := range []error{checking, adding, accepting} {
				if !errors.Is(err, ErrUntrusted) {
					t.Errorf("got %v", err)
				}
			}
		})
	}
}

func TestReseal(t *testing.T) {
	plain := newTestRegistry(t, nil)
	sealed := New("state", seal.NewRing())
	mustSucceed(sealed.Reseal())
	expectChanges(t, sealed)
	if plain.Reseal() == nil {
		t.Error("a seal was stripped")
	}
	mustSucceed(os.Remove("state/" + fileName))
	mustSucceed(sealed.Reseal())
	must(sealed.Add("ws"))
}

func TestNewerFormatIsNotModified(t *testing.T) {
	r := newTestRegistry(t, nil)
	const newer = `{"version":2,"pins":[],"checksum":7}`
	writeFile("state/"+fileName, newer)
	_, adding := r.Add("x")
	if !errors.Is(adding, seal.ErrVersion) || !errors.Is(r.Reseal(), seal.ErrVersion) ||
		!bytes.Equal(must(os.ReadFile("state/"+fileName)), []byte(newer)) {
		t.Errorf("got %v", adding)
	}
}

func TestConcurrentWritersLoseNoPin(t *testing.T) {
	r := newTestRegistry(t, nil)
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() { must(New("state", nil).Add(fmt.Sprint("file", i))) })
		wg.Go(func() { must(r.Check()) })
	}
	wg.Wait()
	if got := len(must(r.List())); got != 9 {
		t.Errorf("%d pins, expected 9", got)
	}
}

// Every later release must open this sample.
func TestStoredSample(t *testing.T) {
	list := must(New("testdata/v1", must(seal.Load("../../seal/testdata/ring-v1.json"))).List())
	if len(list) != 2 || list[0].Path != "/srv/agent" || list[0].Files != 2 || list[1].Files != 0 {
		t.Errorf("got %+v", list)
	}
}

func FuzzStoredNames(f *testing.F) {
	for _, name := range []string{"a", `"a"`, "\xff", "`a`", `"\xff"`, ""} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		var doc document
		mustSucceed(json.Unmarshal(must(New("", nil).encodeDocument(baselines{name: {Files: tree{".": {Link: name}}}})), &doc))
		if all := must(doc.decodeBaselines()); len(all[name].Files) != 1 || all[name].Files["."].Link != name {
			t.Errorf("%q came back as %v", name, all)
		}
	})
}
