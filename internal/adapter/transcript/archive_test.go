package transcript

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ncruces/go-sqlite3"
)

const archiveSuffix = ".2026-09-01T10-00-00.000Z"

func compressText(text string) []byte {
	encoder, _ := zstd.NewWriter(nil)
	return encoder.EncodeAll([]byte(text), nil)
}

func formatSessionHeader(session string) string {
	return fmt.Sprintf(`{"type":"session","id":%q}`, session)
}

func formatArchive(session string) string {
	return formatSessionHeader(session) + "\n" + formatLine("e", "", formatResult("c")) + "\n"
}

func formatColdArchive(session string) string {
	return fmt.Sprintf(`{"kind":"header","version":1,"sessionId":%q}
{"kind":"event","row":{"seq":0,"event_json":%q}}
{"kind":"event","row":{"seq":1,"event_json":%q}}
{"kind":"identity","row":{"event_id":"e","seq":1}}
`, session, formatSessionHeader(session), formatLine("e", "", formatResult("c")))
}

func buildColdArchiveName(digit string) string { return strings.Repeat(digit, 64) + ".jsonl.zst" }

// createArchivedAgent returns the directory of an agent with every kind of archive.
func createArchivedAgent(t *testing.T) string {
	t.Helper()
	directory := t.TempDir()
	deletedName := "deleted.jsonl.deleted" + archiveSuffix + ".zst"
	for name, content := range map[string][]byte{
		"agent/" + storeName:                                     nil,
		"sessions/" + deletedName:                                compressText(formatArchive("deleted")),
		"sessions/legacy.jsonl.reset" + archiveSuffix:            []byte(formatArchive("legacy")),
		"sessions/legacy.jsonl.reset" + archiveSuffix + ".1.tmp": []byte(formatArchive("temporary")),
		"sessions/cold/" + buildColdArchiveName("a"):             compressText(formatColdArchive("cold")),
		"sessions/cold/" + buildColdArchiveName("b"):             compressText(formatColdArchive("restored")),
	} {
		path := filepath.Join(directory, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	db, err := sqlite3.Open(filepath.Join(directory, "agent", storeName))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	err = db.Exec(fmt.Sprintf(`CREATE TABLE transcript_events(session_id, seq, event_json, event_zstd);
		CREATE TABLE session_transcript_archives(session_id, archive_name, archive_blob);
		CREATE TABLE session_transcript_cold_archives(session_id, archive_name, archive_blob);
		INSERT INTO session_transcript_archives VALUES ('deleted', '%s', x'%x'), ('unexported', 'u', x'%x');
		INSERT INTO session_transcript_cold_archives VALUES ('cold', '%s', NULL), ('embedded', '%s', x'%x')`,
		deletedName, compressText(formatArchive("deleted")), formatArchive("unexported"),
		buildColdArchiveName("a"), buildColdArchiveName("c"), compressText(formatColdArchive("embedded"))))
	if err != nil {
		t.Fatal(err)
	}
	return directory
}

func TestEachArchiveIsReadOnceAndNeverRepaired(t *testing.T) {
	directory := createArchivedAgent(t)
	for _, test := range []struct{ path, session, expected string }{
		{".", "", "deleted unexported cold embedded legacy"},
		{".", "cold", "cold"},
		{".", "deleted", "deleted"},
		{"agent/" + storeName, "", "deleted unexported cold embedded"},
		{"sessions", "", "cold restored deleted legacy"},
		{"sessions", "restored", "restored"},
	} {
		var sessions []string
		for archive, err := range Read([]string{filepath.Join(directory, test.path)}, test.session) {
			if err != nil {
				t.Fatal(err)
			}
			sessions = append(sessions, archive.Session)
			var events bytes.Buffer
			if err := archive.WriteEvents(&events); err != nil || !strings.Contains(events.String(), `"kind":"tool_result"`) {
				t.Errorf("%s: got %q, %v; expected a tool result", archive.Session, &events, err)
			}
			if _, err := archive.Repair(t.Context()); err == nil {
				t.Errorf("%s was repaired", archive.Session)
			}
		}
		if got := strings.Join(sessions, " "); got != test.expected {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestUnreadableArchivesAreReportedAndTheRestRead(t *testing.T) {
	directory := createArchivedAgent(t)
	if err := os.Remove(filepath.Join(directory, "sessions", "cold", buildColdArchiveName("a"))); err != nil {
		t.Fatal(err)
	}
	truncated := compressText(formatArchive("truncated"))[:20]
	if err := os.WriteFile(filepath.Join(directory, "sessions", "t.jsonl.deleted"+archiveSuffix+".zst"), truncated, 0o600); err != nil {
		t.Fatal(err)
	}
	if report := CheckAll(t.Context(), Read([]string{directory}, ""), false); report.Checked != 4 || len(report.Errors) != 2 {
		t.Errorf("got %d checked and errors %q, expected 4 and 2 errors", report.Checked, report.Errors)
	}
}

func TestEditedArchiveGivesTheSameEvents(t *testing.T) {
	readEvents := func(name, text string) string {
		var events strings.Builder
		archive, err := readArchive(strings.NewReader(text), name, name)
		if err == nil {
			err = archive.WriteEvents(&events)
		}
		if err != nil {
			t.Fatal(err)
		}
		return events.String()
	}
	for name, text := range map[string]string{"s.jsonl.reset" + archiveSuffix: formatArchive("s"), buildColdArchiveName("a"): formatColdArchive("s")} {
		expected := readEvents(name, text)
		for _, edited := range []string{"\ufeff" + text, text + " \r\n\n", strings.ReplaceAll(text, `"kind":"event"`, `"kind":"other"`)} {
			if actual := readEvents(name, edited); actual != expected {
				t.Errorf("%q gives %q, expected %q", edited, actual, expected)
			}
		}
	}
}

// FuzzArchive checks that each line that an archive of either kind gives is a JSON value.
func FuzzArchive(f *testing.F) {
	f.Add([]byte(formatArchive("s")), false)
	f.Add([]byte(formatColdArchive("s")), true)
	f.Add([]byte(`{"type":"user","uuid":"u","parentUuid":null,"sessionId":"s","message":{"role":"user","content":"Hello."}}`), false)
	f.Fuzz(func(t *testing.T, data []byte, isCold bool) {
		name := "s.jsonl.reset" + archiveSuffix
		if isCold {
			name = buildColdArchiveName("a")
		}
		archive, err := readArchive(bytes.NewReader(data), name, name)
		if err != nil {
			return
		}
		_, _ = archive.Check() // it rejects Claude Code's format, and must not panic
		var events bytes.Buffer
		if err := archive.WriteEvents(&events); err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(events.Bytes()) {
			if !jsontext.Value(line).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
				t.Errorf("the event %q is not JSON", line)
			}
		}
	})
}
