package claudecode

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"sluice/event"
)

// Claude Code does not name a fork's source. If the fork has no transcript either, it
// inherits the traces of the project's sessions that were traced most recently.

// maxTracedTranscripts bounds the transcripts that one fork replays.
const maxTracedTranscripts = 8

// newTracedStore returns the list of the traced sessions in the project of input.
// Claude Code keeps a project's transcripts in one directory.
func (h *Hook) newTracedStore(input hookInput) taskStore {
	return taskStore{filepath.Join(h.Service.StateDirectory, Host, "traced", hashName(filepath.Dir(input.transcriptPath))), ""}
}

// listTracedTranscripts returns the entries of store, newest first. It removes those
// past maxTracedTranscripts.
func listTracedTranscripts(store taskStore) (entries []task) {
	for _, name := range store.listNames("") {
		if t, found := store.findTask(name); found {
			entries = append(entries, t)
		}
	}
	slices.SortFunc(entries, func(a, b task) int { return cmp.Compare(b.TracedAtMillis, a.TracedAtMillis) })
	keptCount := min(len(entries), maxTracedTranscripts)
	for _, t := range entries[keptCount:] {
		store.removeTask(hashName(t.Path))
	}
	return entries[:keptCount]
}

// recordTracedTranscript adds the session of input to its project's traced sessions.
func (h *Hook) recordTracedTranscript(input hookInput) {
	if input.transcriptPath == "" {
		return
	}
	entry := task{Path: input.transcriptPath, TracedAtMillis: time.Now().UnixMilli()}
	// The session's own traces are stored either way.
	_ = h.newTracedStore(input).writeTask(hashName(entry.Path), entry)
}

// listTracedResults returns the tool results of the traced sessions in the project of input.
func (h *Hook) listTracedResults(input hookInput) (results []event.Fields) {
	for _, t := range listTracedTranscripts(h.newTracedStore(input)) {
		for e := range t.readRows().IterateEvents {
			if e.Kind == event.ToolResult.String() {
				results = append(results, e)
			}
		}
	}
	return results
}
