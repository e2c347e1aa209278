package claudecode

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sluice/internal/adapter"
	"sluice/internal/fileio"
)

// Install registers the hook in the settings file at path, replacing any earlier registration.
func Install(path string, setup adapter.Setup) error {
	file, err := readSettingsFile(path)
	if err != nil {
		return err
	}
	if file.root.getValue("disableAllHooks").Kind() == 't' {
		return fmt.Errorf("%s: disableAllHooks is true, so Claude Code would not run the hook: remove it first", path)
	}
	file.removeHandlers(setup.Executable)
	for _, hookName := range hookNames {
		group, err := encodeHandlerGroup(hookName, setup)
		if err != nil {
			return err
		}
		file.hooks.setValue(hookName, encodeArray(append(file.hooks.getArray(hookName), group)))
	}
	return file.writeChanges()
}

// Uninstall removes the hook from the settings file at path, if it is registered there.
func Uninstall(path string, setup adapter.Setup) error {
	file, err := readSettingsFile(path)
	if err != nil {
		return err
	}
	if removed := file.removeHandlers(setup.Executable); !removed {
		return nil
	}
	return file.writeChanges()
}

// handlerTimeout is the time after which Claude Code ends the hook.
const handlerTimeout = 30 * time.Second

// A handler is an entry of Claude Code's settings that runs a program. With Args
// it uses no shell, so it means the same on every platform.
type handler struct {
	Type           string   `json:"type"`
	Command        string   `json:"command"`
	Args           []string `json:"args"`
	TimeoutSeconds float64  `json:"timeout"`
	OnFailure      string   `json:"onFailure,omitempty"`
}

// encodeHandlerGroup returns the group whose one handler runs the hook with setup's options.
func encodeHandlerGroup(hookName string, setup adapter.Setup) (jsontext.Value, error) {
	h := handler{Type: "command", Command: setup.Executable, Args: []string{"hook", Host}, TimeoutSeconds: handlerTimeout.Seconds()}
	for _, flag := range [][]string{{"--state", setup.StateDirectory}, {"--config", setup.ConfigFile}, {"--url", setup.URL}} {
		if flag[1] != "" {
			h.Args = append(h.Args, flag...)
		}
	}
	if setup.Withhold {
		h.Args = append(h.Args, "--withhold")
	}
	if hookName == callHook || hookName == skillCommandHook {
		h.OnFailure = "block" // or a timeout, a crash or a missing program would allow the call
	}
	return json.Marshal(map[string][]handler{"hooks": {h}})
}

// A settingsFile is a Claude Code settings file that is being edited. Member
// order, the spelling of values, indentation and line endings are preserved.
type settingsFile struct {
	path     string
	original string
	root     jsonObject
	// hooks maps a hook's name to an array of groups, each with an array of handlers.
	hooks jsonObject
}

// readSettingsFile parses the file at path. A missing or empty file has no settings.
func readSettingsFile(path string) (*settingsFile, error) {
	data, err := fileio.ReadTextFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file := &settingsFile{path: path, original: cmp.Or(strings.TrimSpace(string(data)), "{}")}
	var schema struct {
		Hooks map[string][]struct {
			Hooks []struct {
				Command string `json:"command"`
			} `json:"hooks"`
		} `json:"hooks"`
	}
	if err := json.Unmarshal([]byte(file.original), &schema, lenientJSON); err != nil {
		return nil, fmt.Errorf("%s is not a settings file that Claude Code can read, and was left as it is: %w", path, err)
	}
	// From here on, parseObject fails only for an absent value, which counts as empty.
	file.root, _ = parseObject([]byte(file.original))
	file.hooks, _ = parseObject(file.root.getValue("hooks"))
	return file, nil
}

// removeHandlers deletes Sluice's handlers, and each group and hook that this
// leaves empty. It reports whether there were any.
func (f *settingsFile) removeHandlers(executable string) (removed bool) {
	for _, hookName := range hookNames {
		groups := f.hooks.getArray(hookName)
		for i, encodedGroup := range slices.Backward(groups) {
			group, _ := parseObject(encodedGroup)
			handlers := group.getArray("hooks")
			remaining := slices.DeleteFunc(handlers, func(encodedHandler jsontext.Value) bool {
				return isSluiceHandler(encodedHandler, executable)
			})
			if len(remaining) == len(handlers) {
				continue
			}
			removed = true
			if len(remaining) == 0 {
				groups = slices.Delete(groups, i, i+1)
			} else {
				group.setValue("hooks", encodeArray(remaining))
				groups[i] = group.encodeJSON()
			}
			if len(groups) == 0 {
				f.hooks.deleteMember(hookName)
			} else {
				f.hooks.setValue(hookName, encodeArray(groups))
			}
		}
	}
	return removed
}

// isSluiceHandler recognizes the hook's handler by the base name of its program,
// since executable may have moved after the installation.
func isSluiceHandler(encodedHandler jsontext.Value, executable string) bool {
	var h handler
	_ = json.Unmarshal(encodedHandler, &h, lenientJSON) // the members of another kind of handler are irrelevant
	program, _, found := strings.Cut(strings.Join(append([]string{h.Command}, h.Args...), " "), " hook "+Host)
	name := strings.ToLower(filepath.Base(program))
	return found && (strings.Contains(name, "sluice") || strings.Contains(name, strings.ToLower(filepath.Base(executable))))
}

// writeChanges replaces the file, in the indentation and line endings of the original.
func (f *settingsFile) writeChanges() error {
	if len(f.hooks) == 0 {
		f.root.deleteMember("hooks")
	} else {
		f.root.setValue("hooks", f.hooks.encodeJSON())
	}
	_, afterFirstLine, _ := strings.Cut(f.original, "\n")
	indent := strings.TrimSuffix(afterFirstLine, strings.TrimLeft(afterFirstLine, " \t"))

	document := f.root.encodeJSON()
	if err := document.Indent(jsontext.WithIndent(cmp.Or(indent, "  "))); err != nil {
		return err
	}
	document = append(document, '\n')
	if strings.Contains(f.original, "\r\n") {
		document = bytes.ReplaceAll(document, []byte("\n"), []byte("\r\n"))
	}
	return fileio.RewriteFile(f.path, document)
}
