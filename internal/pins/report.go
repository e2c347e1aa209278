package pins

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
)

// A Report is the result of a check.
type Report struct {
	Sealed bool     `json:"sealed"` // the baseline is authenticated by a key ring
	Pins   []Status `json:"pins"`
	Digest string   `json:"digest"` // identifies exactly these changes, for Accept
}

// A Status is a pin and how the disk differs from it.
type Status struct {
	Pin
	State   Kind     `json:"state"` // OK, the kind of all its changes, or else Changed
	Changes []Change `json:"changes"`
}

// A Change is one file that differs from its pin. Whoever made the file chose
// its Path, so Path and Detail are untrusted text.
type Change struct {
	Kind   Kind   `json:"kind"`
	Path   string `json:"path"`
	Detail string `json:"detail,omitempty"` // why it is unreadable

	name    string // relative to the pin
	current entry
}

// A Kind classifies a change.
type Kind string

// The kinds of change. Only a Status is OK.
const (
	OK         Kind = "ok"
	Changed    Kind = "changed"
	Added      Kind = "added"
	Deleted    Kind = "deleted"
	Unreadable Kind = "unreadable"
)

// Changes returns the changes of all pins. A file under two pins is listed once.
func (r Report) Changes() []Change {
	var all []Change
	seen := map[string]bool{}
	for _, status := range r.Pins {
		for _, change := range status.Changes {
			if !seen[change.Path] {
				seen[change.Path] = true
				all = append(all, change)
			}
		}
	}
	return all
}

// compareBaselines reports how the disk differs from the baselines that overlap
// paths, or from all of them if paths is empty.
func (r *Registry) compareBaselines(all baselines, paths []string) (Report, error) {
	paths, err := toAbsolutePaths(paths)
	if err != nil {
		return Report{}, err
	}
	roots := slices.Sorted(maps.Keys(all))
	for _, path := range paths {
		if !slices.ContainsFunc(roots, newOverlapPredicate(path)) {
			return Report{}, fmt.Errorf("%q is %w", path, ErrNotPinned)
		}
	}
	isSelected := func(path string) bool {
		return len(paths) == 0 || slices.ContainsFunc(paths, newOverlapPredicate(path))
	}

	report := Report{Sealed: r.ring != nil, Pins: []Status{}}
	digest := sha256.New()
	for _, root := range roots {
		if !isSelected(root) {
			continue
		}
		status := Status{Pin: all[root].toPin(root), State: OK, Changes: []Change{}}
		for _, change := range r.listChanges(root, all[root].Files) {
			if isSelected(change.Path) {
				status.addChange(change)
				digest.Write(fmt.Appendf(nil, "%s %q %q\n", change.Kind, change.Path, change.current))
			}
		}
		report.Pins = append(report.Pins, status)
	}
	report.Digest = fmt.Sprintf("%.16x", digest.Sum(nil))
	return report, nil
}

func (s *Status) addChange(change Change) {
	s.Changes = append(s.Changes, change)
	if s.State == OK || s.State == change.Kind {
		s.State = change.Kind
	} else {
		s.State = Changed
	}
}

// newOverlapPredicate returns a test for paths that equal, contain or lie under a.
func newOverlapPredicate(a string) func(string) bool {
	return func(b string) bool { return isWithin(a, b) || isWithin(b, a) }
}

// listChanges lists how root differs from the accepted files, sorted by name.
func (r *Registry) listChanges(root string, accepted tree) []Change {
	current, readErrors := r.takeSnapshot(root)
	names := slices.Concat(slices.Collect(maps.Keys(accepted)), slices.Collect(maps.Keys(current)), slices.Collect(maps.Keys(readErrors)))
	slices.Sort(names)

	var changes []Change
	for _, name := range slices.Compact(names) {
		change := Change{Path: filepath.Join(root, name), name: name, current: current[name]}
		switch previous := accepted[name]; {
		case readErrors[name] != nil:
			change.Kind, change.Detail = Unreadable, readErrors[name].Error()
		case previous == change.current:
			continue
		case previous == entry{}:
			change.Kind = Added
		case change.current != entry{}:
			change.Kind = Changed
		case hasUnreadableParent(name, readErrors):
			continue
		default:
			change.Kind = Deleted
		}
		changes = append(changes, change)
	}
	return changes
}

// hasUnreadableParent reports whether a directory above name could not be read, in which
// case name is not known to be deleted.
func hasUnreadableParent(name string, readErrors map[string]error) bool {
	for name != "." {
		name = filepath.Dir(name)
		if readErrors[name] != nil {
			return true
		}
	}
	return false
}
