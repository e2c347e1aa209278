// Package transcript checks, repairs and replays the conversations that agent
// hosts store: OpenClaw's JSON Lines files, SQLite store and archives, and message
// lists in Anthropic's format.
//
// A model provider rejects a request in which tool calls and results do not
// match, so one such defect in a stored conversation fails every later turn.
//
// A repair splices new values into the source text, so every byte that it does
// not change is preserved. Repair is idempotent, and a store is never written.
package transcript

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sluice/internal/fileio"
)

// A Transcript is one stored conversation.
type Transcript struct {
	Path    string
	Session string // the host's id for it, if it has one
	Stored  bool   // it came from a database or an archive, which is never written

	archiveName string // empty unless it came from an archive

	// The file is prefix, then the entries with separator between them, then suffix.
	prefix, separator, suffix string
	entries                   []entry
}

var errNotTranscript = errors.New("not a transcript: expected OpenClaw's JSON Lines or SQLite store, or a list of messages in Anthropic's shape")

// Read yields the transcripts in paths, which are files or directories. If
// session is not empty, only that session is read from directories and stores.
// An error concerns one file or session, and the rest still follow.
func Read(paths []string, session string) iter.Seq2[*Transcript, error] {
	return func(yield func(*Transcript, error) bool) {
		seenArchives := map[string]bool{}
		for _, path := range paths {
			files, err := listFiles(path, session)
			if err != nil && !yield(nil, err) {
				return
			}
			for _, file := range files {
				for t, err := range readFile(file, session) {
					if t != nil && t.archiveName != "" {
						// An archive can be both a row of a store and a file.
						isOtherSession := file != path && session != "" && t.Session != session
						if seenArchives[t.archiveName] || isOtherSession {
							continue
						}
						seenArchives[t.archiveName] = true
					}
					// A directory may also contain unrelated JSON Lines files.
					if (file == path || !errors.Is(err, errNotTranscript)) && !yield(t, err) {
						return
					}
				}
			}
		}
	}
}

// listFiles returns path itself, or the candidate files under it if it is a directory.
func listFiles(path, session string) (files []string, walkErr error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil
	}
	// The trailing separator makes the walk follow path if it is a symbolic link.
	_ = filepath.WalkDir(path+string(filepath.Separator), func(file string, d fs.DirEntry, err error) error {
		walkErr = errors.Join(walkErr, err)
		if err == nil && d.IsDir() && isSubagentDirectory(file, path) {
			return fs.SkipDir
		}
		if err == nil && !d.IsDir() && isCandidateFile(d.Name(), session) {
			files = append(files, file)
		}
		return nil
	})
	// A cold archive's file can outlive its restoration, so only a store knows which are current.
	if slices.ContainsFunc(files, func(file string) bool { return filepath.Base(file) == storeName }) {
		files = slices.DeleteFunc(files, func(file string) bool { return coldArchiveName().MatchString(filepath.Base(file)) })
	}
	return files, walkErr
}

// isCandidateFile checks the hosts' naming convention: a session's file name starts with its ID.
func isCandidateFile(name, session string) bool {
	isSessionFile := strings.HasSuffix(name, ".jsonl") || exportedArchiveName().MatchString(name)
	return name == storeName || coldArchiveName().MatchString(name) || isSessionFile && strings.HasPrefix(name, session)
}

func readFile(path, session string) iter.Seq2[*Transcript, error] {
	if isStore(path) {
		return readStore(path, session)
	}
	return func(yield func(*Transcript, error) bool) {
		if isArchiveFile(path) {
			yield(readArchiveFile(path))
			return
		}
		text, err := fileio.ReadLargeTextFile(path)
		if err != nil {
			yield(nil, err)
			return
		}
		t, err := parseTranscript(path, text)
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
		yield(t, err)
	}
}
