package transcript

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"sluice/internal/lazyregexp"
	"sluice/stream"
)

// maxArchiveBytes bounds the decompressed size of an archive.
const maxArchiveBytes = 512 << 20

// OpenClaw has two kinds of archive. That of a deleted or reset session holds its
// JSON Lines, in a row of the store and in a file that is exported from it. A cold
// archive holds the rows of an inactive session, in either a row or a file.
var (
	exportedArchiveName = lazyregexp.New(`\.jsonl\.(deleted|reset)\.\d{4}-[\dT.-]+Z(\.[0-9a-f]{32})?(\.zst)?$`)
	coldArchiveName     = lazyregexp.New(`^[0-9a-f]{64}\.jsonl\.zst$`)
)

// isArchiveFile reports whether path has the name of either kind of archive.
func isArchiveFile(path string) bool {
	name := filepath.Base(path)
	return exportedArchiveName().MatchString(name) || coldArchiveName().MatchString(name)
}

// readArchiveFile reads the archive at path.
func readArchiveFile(path string) (*Transcript, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return readArchive(file, path, filepath.Base(path))
}

// readArchive reads the archive named name from r, which is part or all of the
// file at path.
func readArchive(r io.Reader, path, name string) (*Transcript, error) {
	parse := parseTranscript
	if coldArchiveName().MatchString(name) {
		parse = parseColdArchive
	}
	var t *Transcript
	text, err := decompressArchive(r)
	if err == nil {
		t, err = parse(path, text)
	}
	if err != nil {
		// The cause is not wrapped, as a directory's errNotTranscript is ignored.
		return nil, fmt.Errorf("%s: read archive %s: %s", path, name, err.Error())
	}
	t.Stored = true
	t.archiveName = name
	return t, nil
}

// decompressArchive returns the text of r, which may be compressed.
func decompressArchive(r io.Reader) (string, error) {
	decompressed, err := stream.NewTextReader(r)
	if err != nil {
		return "", err
	}
	defer func() { _ = decompressed.Close() }()
	var text strings.Builder
	byteCount, err := io.Copy(&text, io.LimitReader(decompressed, maxArchiveBytes+1))
	if byteCount > maxArchiveBytes {
		return "", fmt.Errorf("its text exceeds %d MiB", maxArchiveBytes>>20)
	}
	return text.String(), err
}

// A coldRecord is one line of a cold archive.
type coldRecord struct {
	Kind      string `json:"kind"`      // header, event, or one of the store's indexes
	SessionID string `json:"sessionId"` // of a header
	Row       struct {
		Sequence int    `json:"seq"`
		Event    string `json:"event_json"`
	} `json:"row"`
}

// parseColdArchive returns the session whose rows text holds. A record that does
// not decode becomes a broken entry.
func parseColdArchive(path, text string) (*Transcript, error) {
	t := &Transcript{Path: path}
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var record coldRecord
		if err := json.Unmarshal([]byte(line), &record, jsontext.AllowInvalidUTF8(true)); err != nil {
			t.entries = append(t.entries, newEntry("{", len(t.entries)))
			continue
		}
		switch {
		case record.Kind == "header":
			t.Session = record.SessionID
		case record.Kind == "event" || record.Row.Event != "": // no kind hides an entry from an audit
			t.entries = append(t.entries, newEntry(record.Row.Event, record.Row.Sequence))
		}
	}
	if t.Session == "" {
		return nil, errNotTranscript
	}
	return t, nil
}

// visitArchives calls yield for each archive that the store at path lists, or only
// for those of session if that is not empty. It reports whether yield stopped it.
func visitArchives(db *sqlite3.Conn, path, session string, yield func(*Transcript, error) bool) (stopped bool, err error) {
	for _, table := range []string{"session_transcript_archives", "session_transcript_cold_archives"} {
		if stopped, err := visitArchiveTable(db, table, path, session, yield); stopped || err != nil {
			return stopped, err
		}
	}
	return false, nil
}

// visitArchiveTable is visitArchives for one table, which an older store may lack.
func visitArchiveTable(db *sqlite3.Conn, table, path, session string, yield func(*Transcript, error) bool) (stopped bool, err error) {
	rows, _, err := db.Prepare(`SELECT archive_name, archive_blob FROM ` + table + ` WHERE ?1 IN ('', session_id) ORDER BY rowid`)
	if err != nil {
		if strings.Contains(err.Error(), "no such table") {
			return false, nil
		}
		return false, err
	}
	defer func() { _ = rows.Close() }()
	if err := rows.BindText(1, session); err != nil {
		return false, err
	}
	for rows.Step() {
		name := rows.ColumnText(0)
		if rows.ColumnType(1) == sqlite3.NULL {
			stopped = !yield(readArchiveFile(buildColdArchivePath(path, name)))
		} else {
			stopped = !yield(readArchive(bytes.NewReader(rows.ColumnRawBlob(1)), path, name))
		}
		if stopped {
			return true, nil
		}
	}
	return false, rows.Err()
}

// buildColdArchivePath returns the path of a cold archive of the store at storePath.
func buildColdArchivePath(storePath, name string) string {
	directory, _ := filepath.Abs(filepath.Dir(storePath)) // on failure, opening the file reports it
	if filepath.Base(directory) == "agent" {
		directory = filepath.Join(filepath.Dir(directory), "sessions")
	}
	return filepath.Join(directory, "cold", filepath.Base(name))
}
