package transcript

import (
	"fmt"
	"io"
	"iter"
	"os"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/ncruces/go-sqlite3"
)

const (
	storeName  = "openclaw-agent.sqlite"
	storeMagic = "SQLite format 3\x00"
	// maxRowBytes bounds the decompressed size of a row. OpenClaw allows 4 MiB.
	maxRowBytes = 64 << 20
)

// isStore reports whether path is a regular file with SQLite's magic number.
func isStore(path string) bool {
	// Reading from a pipe would consume its first bytes.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	magic := make([]byte, len(storeMagic))
	_, err = io.ReadFull(f, magic)
	return err == nil && string(magic) == storeMagic
}

// readStore yields the sessions of an agent's store, one at a time. It is safe
// beside a running gateway.
func readStore(path, session string) iter.Seq2[*Transcript, error] {
	return func(yield func(*Transcript, error) bool) {
		if err := visitSessions(path, session, yield); err != nil {
			yield(nil, fmt.Errorf("%s: read OpenClaw's store: %w", path, err))
		}
	}
}

// visitSessions calls yield for each archived and each live session in the store,
// or only for session if that is not empty, until yield returns false.
func visitSessions(path, session string, yield func(*Transcript, error) bool) error {
	db, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READONLY)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	if err := db.BusyTimeout(5 * time.Second); err != nil {
		return err
	}
	// One transaction, so that a session is not missed while it moves between tables.
	if err := db.Exec("BEGIN"); err != nil {
		return err
	}
	if stopped, err := visitArchives(db, path, session, yield); stopped || err != nil {
		return err
	}
	filter := "?1 = ''"
	if session != "" {
		filter = "session_id = ?1"
	}
	rows, _, err := db.Prepare(`SELECT session_id, seq, event_json, event_zstd FROM transcript_events WHERE ` +
		filter + ` ORDER BY session_id, seq`)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	if err := rows.BindText(1, session); err != nil {
		return err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxRowBytes))
	if err != nil {
		return err
	}
	defer decoder.Close()

	var t *Transcript
	for rows.Step() {
		if id := rows.ColumnText(0); t == nil || t.Session != id {
			if t != nil && !yield(t, nil) {
				return nil
			}
			t = &Transcript{Path: path, Session: id, Stored: true}
		}
		raw := rows.ColumnText(2)
		if rows.ColumnType(3) != sqlite3.NULL {
			// A row that fails to decompress is reported as a broken line.
			if expanded, err := decoder.DecodeAll(rows.ColumnRawBlob(3), nil); err == nil {
				raw = string(expanded)
			}
		}
		t.entries = append(t.entries, newEntry(raw, rows.ColumnInt(1)))
	}
	if err := rows.Err(); err != nil {
		return err
	}
	if t != nil {
		yield(t, nil)
	}
	return nil
}
