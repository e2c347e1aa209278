package claudecode

import (
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sluice/internal/fileio"
)

// The names of tasks.
const (
	forkTask         = "fork"          // replay the history that the session inherited
	promptTask       = "prompt"        // check that a person typed the prompt that cleared a restriction
	skillTask        = "skill"         // scan a skill, with the output of its inline commands
	instructionsTask = "instructions-" // scan a file; a hash of its path follows
)

// A task is work that one run of the hook leaves to a later one. It holds no scanned text.
type task struct {
	Path     string `json:"path"`            // of the file to read
	Offset   int64  `json:"offset,omitzero"` // from which to read it
	PromptID string `json:"prompt_id,omitempty"`
	// HasUserPrompt is true once the user has sent a prompt to a fork.
	HasUserPrompt bool `json:"has_user_prompt,omitzero"`
	// TracedAtMillis is when a result in the transcript last traced a destination.
	TracedAtMillis int64 `json:"traced_at,omitzero"`
}

// A taskStore holds the tasks of one session, one in each file. A task is removed only
// after it is done, so that no concurrent run of the hook decides a call before that.
type taskStore struct{ directory, prefix string }

func (h *Hook) newTaskStore(input hookInput) taskStore {
	return taskStore{filepath.Join(h.Service.StateDirectory, Host, "tasks"), hashName(input.event.Session) + "."}
}

// addTask stores t under name. If that fails, the session is marked as unscanned.
func (h *Hook) addTask(input hookInput, name string, t task) {
	if err := h.newTaskStore(input).writeTask(name, t); err != nil {
		h.markUnscanned(input.event.Session, err)
	}
}

func (s taskStore) writeTask(name string, t task) error {
	data, err := json.Marshal(t, lenientJSON)
	if err != nil {
		return err
	}
	return fileio.ReplacePrivateFile(s.buildPath(name), data)
}

func (s taskStore) buildPath(name string) string { return filepath.Join(s.directory, s.prefix+name) }

func (s taskStore) findTask(name string) (t task, found bool) {
	data, err := os.ReadFile(s.buildPath(name))
	found = err == nil && json.Unmarshal(data, &t, lenientJSON) == nil
	return t, found
}

// removeTask deletes a task. One that cannot be deleted is only done again.
func (s taskStore) removeTask(name string) { _ = os.Remove(s.buildPath(name)) }

// listNames returns the names of the tasks that start with prefix.
func (s taskStore) listNames(prefix string) (names []string) {
	entries, _ := os.ReadDir(s.directory) // it does not exist before the first task
	for _, entry := range entries {
		if name, found := strings.CutPrefix(entry.Name(), s.prefix); found && strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	return names
}

// hashName returns a file name that identifies text.
func hashName(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
