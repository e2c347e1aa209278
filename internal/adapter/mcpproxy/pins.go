package mcpproxy

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sluice/internal/fileio"
	"sluice/internal/input/mcp"
)

const (
	pinFormatVersion = 1
	pinDirectory     = "mcp"
	pinFileExtension = ".json"
	maxPinFileBytes  = 64 << 20
)

// A Pin is the stored state of one tool.
type Pin struct {
	// Accepted is the pinned definition. It is empty for a tool that was added
	// after the server's first list.
	Accepted jsontext.Value `json:"accepted,omitzero"`
	// Offered is the definition that was listed last, if it differs from Accepted.
	Offered jsontext.Value `json:"offered,omitzero"`
	// IsPoisoned means that the definition that was listed last did not pass the scan.
	IsPoisoned bool `json:"poisoned,omitzero"`
	// IsReadOnly means that the operator has accepted the readOnlyHint of Accepted.
	IsReadOnly bool `json:"read_only,omitzero"`
}

// GetLatestDefinition returns the definition that was listed last.
func (p Pin) GetLatestDefinition() jsontext.Value {
	if p.Offered != nil {
		return p.Offered
	}
	return p.Accepted
}

// A pinFile is the stored format of one server's pins.
type pinFile struct {
	Version int `json:"version"`
	// IsPaging means that the server's first list has further pages.
	IsPaging bool           `json:"paging,omitzero"`
	Tools    map[string]Pin `json:"tools"`
}

// A PinStore holds the pins of one server, in a file of the state directory
// that several processes may share. It is safe for concurrent use.
type PinStore struct {
	server, path string

	mutex      sync.Mutex
	cachedInfo fs.FileInfo // of the file that cachedPins was read from
	cachedPins map[string]Pin
}

// OpenPinStore returns the pins of the named server, which need not exist yet.
func OpenPinStore(stateDirectory, server string) (*PinStore, error) {
	if err := validateServerName(server); err != nil {
		return nil, err
	}
	return &PinStore{server: server, path: filepath.Join(stateDirectory, pinDirectory, server+pinFileExtension)}, nil
}

// ListPinnedServers returns the names of the servers that have pins.
func ListPinnedServers(stateDirectory string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(stateDirectory, pinDirectory))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var servers []string
	for _, entry := range entries {
		if server, found := strings.CutSuffix(entry.Name(), pinFileExtension); found {
			servers = append(servers, server)
		}
	}
	return servers, err
}

// readFile returns the stored pins and their encoding. A missing file has none.
func (s *PinStore) readFile() (*pinFile, string, error) {
	text, err := fileio.ReadLargeTextFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return &pinFile{Version: pinFormatVersion, Tools: map[string]Pin{}}, "", nil
	} else if err != nil {
		return nil, "", err
	}
	var file pinFile
	err = json.Unmarshal([]byte(text), &file)
	switch {
	case file.Version > pinFormatVersion:
		return nil, "", fmt.Errorf("%s has format version %d, and needs a newer sluice", s.path, file.Version)
	case err == nil && (file.Version != pinFormatVersion || file.Tools == nil):
		err = errors.New(`expected "version": 1 and "tools"`)
	case err == nil:
		err = file.canonicalizeDefinitions()
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s is corrupt (%w): delete it to pin the server's tools anew", s.path, err)
	}
	return &file, text, nil
}

// canonicalizeDefinitions restores the form in which definitions are compared, which a JSON formatter changes.
func (f *pinFile) canonicalizeDefinitions() (err error) {
	for name, pin := range f.Tools {
		for _, definition := range []*jsontext.Value{&pin.Accepted, &pin.Offered} {
			if *definition != nil {
				err = errors.Join(err, definition.Canonicalize())
			}
		}
		f.Tools[name] = pin
	}
	return err
}

// updateFile applies change to the stored pins under a lock, and returns them.
func (s *PinStore) updateFile(change func(*pinFile) error) (map[string]Pin, error) {
	unlock, err := fileio.LockFile(s.path)
	if err != nil {
		return nil, err
	}
	defer unlock()
	file, previousText, err := s.readFile()
	if err != nil {
		return nil, err
	}
	if err := change(file); err != nil {
		return nil, err
	}
	data, err := json.Marshal(file, json.Deterministic(true))
	switch {
	case err != nil:
		return nil, err
	case len(file.Tools) > mcp.MaxTools || len(data) > maxPinFileBytes:
		return nil, fmt.Errorf("%s would exceed %d tools or %d MiB", s.path, mcp.MaxTools, maxPinFileBytes>>20)
	case string(data) == previousText:
		return file.Tools, nil
	}
	return file.Tools, fileio.ReplacePrivateFile(s.path, data)
}

// LoadPins returns the pins by tool name. The caller must not change the map.
// While the file is unchanged, a call costs one stat.
func (s *PinStore) LoadPins() (map[string]Pin, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	info, err := os.Stat(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if !fileio.IsSameVersion(info, s.cachedInfo) {
		file, _, err := s.readFile()
		if err != nil {
			return nil, err
		}
		s.cachedInfo, s.cachedPins = info, file.Tools
	}
	return s.cachedPins, nil
}

// checkTool returns an error if calls of the named tool are held. A tool that
// was never listed is not held, and not read-only.
func (s *PinStore) checkTool(name string) (isReadOnly bool, err error) {
	pins, err := s.LoadPins()
	if err != nil {
		return false, err
	}
	err = s.describeHold(name, pins[name])
	return err == nil && pins[name].IsReadOnly, err
}

// describeHold returns why the tool with the given pin is held, or nil.
func (s *PinStore) describeHold(name string, pin Pin) error {
	cause := "changed"
	switch {
	case pin.IsPoisoned:
		cause = "did not pass the scan for prompt injection"
	case pin.Offered == nil:
		return nil
	case pin.Accepted == nil:
		cause = "is new"
	}
	return fmt.Errorf("the tool %q is held, because its definition %s; a person can review it with `sluice mcp pins %s`", name, cause, s.server)
}

// A toolPage is one scanned page of a server's list of tools.
type toolPage struct {
	tools                  []listedTool
	isContinuation, isLast bool
}

type listedTool struct {
	mcp.Tool
	isPoisoned bool
}

// recordPage pins the tools of the server's first list, and stores any later
// definition that differs as offered. It returns all pins. A tool that is no
// longer listed keeps its pin, so that it cannot return changed.
func (s *PinStore) recordPage(page toolPage) (map[string]Pin, error) {
	return s.updateFile(func(file *pinFile) error {
		isFirstList := len(file.Tools) == 0 || file.IsPaging && page.isContinuation
		if isFirstList {
			file.IsPaging = !page.isLast
		}
		for _, tool := range page.tools {
			pin, isKnown := file.Tools[tool.Name]
			if !isKnown && isFirstList {
				pin.Accepted = tool.Definition
			}
			pin.Offered = nil
			if !bytes.Equal(pin.Accepted, tool.Definition) {
				pin.Offered = tool.Definition
			}
			pin.IsPoisoned = tool.isPoisoned
			file.Tools[tool.Name] = pin
		}
		return nil
	})
}

// AcceptTools pins the offered definitions of the named tools, or of all tools
// that are not poisoned if names is empty. With acceptsHints, their readOnlyHint
// counts from then on; without, a changed tool is no longer read-only. It
// returns the pins that changed.
func (s *PinStore) AcceptTools(names []string, acceptsHints bool) (map[string]Pin, error) {
	changed := map[string]Pin{}
	_, err := s.updateFile(func(file *pinFile) error {
		if len(file.Tools) == 0 {
			return fmt.Errorf("the server %q has no pins; `sluice mcp pins` lists the servers that do", s.server)
		}
		if len(names) == 0 {
			names = slices.DeleteFunc(slices.Collect(maps.Keys(file.Tools)), func(name string) bool { return file.Tools[name].IsPoisoned })
		}
		for _, name := range names {
			pin, isKnown := file.Tools[name]
			switch {
			case !isKnown:
				return fmt.Errorf("the server %q has not listed a tool %q", s.server, name)
			case pin.IsPoisoned:
				return fmt.Errorf("the definition of %q did not pass the scan; `sluice report` names the rules", name)
			}
			accepted := Pin{Accepted: pin.GetLatestDefinition(), IsReadOnly: pin.IsReadOnly && pin.Offered == nil}
			if acceptsHints {
				accepted.IsReadOnly = mcp.HasReadOnlyHint(accepted.Accepted)
			}
			if pin.Offered != nil || accepted.IsReadOnly != pin.IsReadOnly {
				file.Tools[name], changed[name] = accepted, accepted
			}
		}
		return nil
	})
	return changed, err
}
