// Package pins is a file integrity monitor: a registry of the SHA-256 hashes of
// files and directories. It detects writes that inspection of tool calls cannot.
// docs/pins.md describes it for users.
//
// Invariants: only [Registry.Accept] changes an existing baseline, and a file
// that cannot be read is never reported as unchanged.
package pins

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sluice/seal"
)

// Errors that callers test with [errors.Is].
var (
	// ErrUntrusted means that the pin file was deleted, is damaged or fails
	// its seal. It is a finding, like a changed file.
	ErrUntrusted = errors.New("the pin file cannot be trusted")
	// ErrNotPinned means that a path argument matches no pin.
	ErrNotPinned = errors.New("not pinned")
	// ErrStale means that the digest passed to Accept is not the current one.
	ErrStale = errors.New("files changed again after they were reviewed: check once more")
	// ErrUnreadable means that Accept accepted every change but those of unreadable files.
	ErrUnreadable = errors.New("an unreadable file keeps its baseline; any other changes were accepted")
)

// A Registry accesses the pins of one state directory. It caches nothing, so
// any number of goroutines and processes can share the directory.
type Registry struct {
	dir  string
	ring *seal.Ring
}

// New returns the registry in stateDir, sealed by ring unless that is nil.
func New(stateDir string, ring *seal.Ring) *Registry {
	return &Registry{dir: stateDir, ring: ring}
}

// A Pin is a file or directory whose content has been accepted.
type Pin struct {
	Path     string    `json:"path"`   // absolute
	Files    int       `json:"files"`  // 0 for a path that is pinned as absent
	SHA256   string    `json:"sha256"` // of the file, or of a directory's names and hashes
	Accepted time.Time `json:"accepted"`
}

// List returns the pins in the order of their paths. It reads no pinned file.
func (r *Registry) List() ([]Pin, error) {
	all, err := r.loadBaselines()
	if err != nil {
		return nil, err
	}
	list := make([]Pin, 0, len(all))
	for _, root := range slices.Sorted(maps.Keys(all)) {
		list = append(list, all[root].toPin(root))
	}
	return list, nil
}

// Add pins each path as it is now and returns the new pins. A path that does
// not exist is pinned as absent. One that is pinned already keeps its
// baseline, so running a setup script again accepts no changes.
func (r *Registry) Add(paths ...string) (added []Pin, err error) {
	if paths, err = toAbsolutePaths(paths); err != nil {
		return nil, err
	}
	err = r.updateBaselines(func(all baselines) error {
		for _, root := range paths {
			if _, pinned := all[root]; pinned {
				continue
			}
			files, readErrors := r.takeSnapshot(root)
			if err := getFirstError(root, readErrors); err != nil {
				return err
			}
			all[root] = baseline{Accepted: getTimestamp(), Files: files}
			added = append(added, all[root].toPin(root))
		}
		return nil
	})
	return added, err
}

// Remove drops the pins with exactly these paths.
func (r *Registry) Remove(paths ...string) error {
	paths, err := toAbsolutePaths(paths)
	if err != nil {
		return err
	}
	return r.updateBaselines(func(all baselines) error {
		for _, root := range paths {
			if _, pinned := all[root]; !pinned {
				return fmt.Errorf("%q is %w", root, ErrNotPinned)
			}
		}
		maps.DeleteFunc(all, func(root string, _ baseline) bool { return slices.Contains(paths, root) })
		return nil
	})
}

// Check compares the pins with the disk, reading every file. Paths narrow it
// to the files at or under them.
func (r *Registry) Check(paths ...string) (Report, error) {
	all, err := r.loadBaselines()
	if err != nil {
		return Report{}, err
	}
	return r.compareBaselines(all, paths)
}

// Accept makes the changes that Check reports for the same paths the new
// baseline, and returns them. If reviewed is not empty it must be that
// report's Digest, so that no unreviewed change is accepted. If a file cannot
// be read, Accept accepts the others and returns [ErrUnreadable].
func (r *Registry) Accept(reviewed string, paths ...string) (report Report, err error) {
	var unreadableErr error
	err = r.updateBaselines(func(all baselines) error {
		if report, err = r.compareBaselines(all, paths); err != nil {
			return err
		}
		if reviewed != "" && reviewed != report.Digest {
			return ErrStale
		}
		for _, status := range report.Pins {
			for _, change := range status.Changes {
				files := all[status.Path].Files
				switch change.Kind {
				case Unreadable:
					unreadableErr = fmt.Errorf("cannot accept %q: %s (%w)", change.Path, change.Detail, ErrUnreadable)
					continue
				case Deleted:
					delete(files, change.name)
				case Added, Changed:
					files[change.name] = change.current
				}
				all[status.Path] = baseline{Accepted: getTimestamp(), Files: files}
			}
		}
		return nil
	})
	return report, cmp.Or(err, unreadableErr)
}

func getTimestamp() time.Time { return time.Now().UTC().Truncate(time.Second) }

// toAbsolutePaths does not resolve symbolic links: a pin applies to the path that the agent opens.
func toAbsolutePaths(paths []string) ([]string, error) {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		if path == "" {
			return nil, fmt.Errorf("path %d of %d is empty", i+1, len(paths))
		}
		var err error
		if resolved[i], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	return resolved, nil
}

// isWithin reports whether path is dir or lies under it. Both are clean.
func isWithin(path, dir string) bool {
	const separator = string(filepath.Separator)
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, separator)+separator)
}
