package transcript

import (
	"io"
	"os"
	"slices"
	"strings"
)

// ReadTail reads the lines that start at or after offset in a JSON Lines file that
// its host may be writing. It omits a last line that is incomplete.
func ReadTail(path string, offset int64) (*Transcript, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if _, err := file.Seek(max(offset-1, 0), io.SeekStart); err != nil {
		return nil, err
	}
	var content strings.Builder
	if _, err := io.Copy(&content, file); err != nil {
		return nil, err
	}
	text := content.String()
	if offset > 0 {
		_, text, _ = strings.Cut(text, "\n")
	}
	t := &Transcript{Path: path}
	t.splitLines(text)
	if last := len(t.entries) - 1; last >= 0 && t.entries[last].broken && !strings.HasSuffix(text, "\n") {
		t.entries = t.entries[:last]
	}
	return t, nil
}

// HasCall reports whether t has the tool call with the given ID.
func (t *Transcript) HasCall(id string) bool {
	return slices.ContainsFunc(t.entries, func(e entry) bool {
		return slices.ContainsFunc(e.calls, func(call toolUse) bool { return call.id == id })
	})
}

// HasModelTurn reports whether t has a message from the model or a tool result.
func (t *Transcript) HasModelTurn() bool {
	return slices.ContainsFunc(t.entries, func(e entry) bool { return e.role == roleAssistant || len(e.results) > 0 })
}
