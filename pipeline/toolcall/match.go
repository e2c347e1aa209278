package toolcall

import (
	"slices"
	"strings"

	"sluice/internal/pathname"
)

// Paths are matched without access to the file system, so a wildcard could
// expand to any guarded name in any directory. It counts as a match only if it
// targets the name (S*.md), or if the file is expected in that directory (*.md
// in the workspace).

// workspaceLocation is the path of the workspace, as folded components.
type workspaceLocation struct {
	components []string
	isExplicit bool // the event gave an absolute workspace path
}

// matchesDirectory reports whether directory may be a workspace or, if
// orAncestor is set, an ancestor of this one.
func (p *workspaceLocation) matchesDirectory(directory []string, orAncestor bool) bool {
	if len(directory) == len(p.components) || orAncestor && len(directory) < len(p.components) {
		if slices.EqualFunc(directory, p.components[:len(directory)], matchesComponent) {
			return true
		}
	}
	// Other agents have workspaces too. If the event gave none, any directory
	// named "workspace" may be this agent's.
	n := len(directory)
	if n > 1 && isOpenClawDirectory(directory[n-2]) {
		return strings.HasPrefix(directory[n-1], "workspace") || matchesComponent(directory[n-1], "workspace")
	}
	return !p.isExplicit && n > 0 && directory[n-1] == "workspace" && !isTemporary(directory) && !p.containsPath(directory)
}

// containsPath reports whether path is strictly below the workspace.
func (p *workspaceLocation) containsPath(path []string) bool {
	return len(path) > len(p.components) && slices.Equal(path[:len(p.components)], p.components)
}

// excludesPath reports whether path is certainly outside the workspace.
func (p *workspaceLocation) excludesPath(path []string) bool {
	if !p.isExplicit || p.containsPath(path) || path[0] == "proc" || path[0] == "dev" {
		return false
	}
	if slices.ContainsFunc(path[:len(path)-1], pathname.HasWildcard) {
		return false
	}
	// A home directory can be anywhere, so it may contain a workspace outside /home.
	homeUnknown := len(path) > 2 && path[1] == "~" && !slices.Contains(p.components, "~")
	return !homeUnknown || len(path) > 3 && !slices.Contains(p.components, path[2])
}

// matchesComponent reports whether pattern equals name, or is a wildcard without
// unknown text that matches it.
func matchesComponent(pattern, name string) bool {
	return pattern == name || pathname.HasWildcard(pattern) && !pathname.IsUnknown(pattern) && pathname.Match(pattern, name)
}

// isTemporary reports whether path is in /tmp or /var/tmp.
func isTemporary(path []string) bool {
	return len(path) > 0 && path[0] == "tmp" || len(path) > 1 && path[0] == "var" && path[1] == "tmp"
}

// pathQuery is a look-up of one access to one path in a fileTable.
type pathQuery struct {
	components     []string
	recursiveIndex int // number of components before the first **, or -1
	access         accessKind
	workspace      *workspaceLocation
}

// newPathQuery splits the folded path into components, using names as the
// buffer. It removes each ** before the last component, and records the index of
// the first.
func newPathQuery(names []string, path string, access accessKind, workspace *workspaceLocation) pathQuery {
	q := pathQuery{recursiveIndex: -1, access: access, workspace: workspace}
	q.components = appendComponents(names, path)
	if i := slices.Index(q.components, pathname.AnyDepth); i >= 0 {
		last := q.components[len(q.components)-1]
		q.recursiveIndex = i
		parents := slices.DeleteFunc(q.components[:len(q.components)-1], func(name string) bool { return name == pathname.AnyDepth })
		q.components = append(parents, last)
	}
	return q
}

// isInWorkspaceRoot reports whether the component at index i may be directly in
// the workspace.
func (q *pathQuery) isInWorkspaceRoot(i int) bool {
	return q.workspace.matchesDirectory(q.components[:i], q.recursiveIndex == i)
}

// classifyPath returns the combined class of all entries that match q.
func (t *fileTable) classifyPath(q *pathQuery) fileClass {
	var c fileClass
	for i, name := range q.components {
		if pathname.HasWildcard(name) {
			q.mergeMatchingEntries(&c, t.entries, i)
		} else {
			q.mergeMatchingEntries(&c, t.byName[name], i)
			for _, e := range t.wildcardEntries {
				if e.mayMatchName(name) {
					q.mergeMatchingEntries(&c, []*fileEntry{e}, i)
				}
			}
		}
	}
	if last := len(q.components) - 1; last >= 0 && q.recursiveIndex == last && q.isInWorkspaceRoot(last) {
		for _, e := range t.entries { // a recursive search from a parent finds a file in any directory
			if name := e.components[len(e.components)-1]; name == q.components[last] && strings.Contains(name[1:], ".") && q.isInSearchScope(e) {
				c.mergeClass(e.fileClass)
			}
		}
	}
	if q.affectsWholeWorkspace() {
		c.mergeClass(fileClass{tier: Critical, detail: detailWorkspace})
	}
	return c
}

// isInSearchScope reports whether q, which is a recursive search, may reach the
// directories in which e applies.
func (q *pathQuery) isInSearchScope(e *fileEntry) bool {
	directory := q.components[:q.recursiveIndex]
	return !e.onlyInOpenClaw || slices.ContainsFunc(directory, isOpenClawDirectory) || defaultLocation.matchesDirectory(directory, true)
}

// affectsWholeWorkspace reports whether the access removes or replaces the
// workspace itself.
func (q *pathQuery) affectsWholeWorkspace() bool {
	switch q.access {
	case accessRemove:
		return q.workspace.matchesDirectory(q.components, true)
	case accessPopulate, accessMentionWithRemoval:
		return q.workspace.matchesDirectory(q.components, false)
	default:
		return false
	}
}

// mergeMatchingEntries merges into c the class of each of entries that matches
// at the component index.
func (q *pathQuery) mergeMatchingEntries(c *fileClass, entries []*fileEntry, index int) {
	for _, e := range entries {
		if !q.isInScope(e, index) || !q.matchesEntry(e, index) {
			continue
		}
		entryClass := e.fileClass
		switch {
		case entryClass.tier != Critical:
		case e.components[0] == "agents.md" && q.isInRepository(index):
			entryClass.tier = Sensitive
		case e.hasFixtures && q.isInFixture(index):
			entryClass = fileClass{tier: Sensitive, detail: detailFixture}
		}
		c.mergeClass(entryClass)
	}
}

// isInScope reports whether e applies in the directory that contains the
// component at index.
func (q *pathQuery) isInScope(e *fileEntry, index int) bool {
	directory := q.components[:index]
	switch {
	case e.anchored:
		return index == 0
	case e.onlyInWorkspace && (!q.isInWorkspaceRoot(index) || q.access >= accessMention && index == len(q.components)-1):
		return false // in opaque code, a bare word such as "skills" does not indicate a path
	case e.onlyInOpenClaw:
		return slices.ContainsFunc(directory, isOpenClawDirectory) || q.recursiveIndex >= 0 && q.isInSearchScope(e) ||
			e.tier == Critical && slices.ContainsFunc(directory, pathname.IsUnknown)
	}
	return true
}

// isInRepository reports whether the component at index is certainly not
// directly in a workspace, but outside it or in one of its subdirectories.
func (q *pathQuery) isInRepository(index int) bool {
	return !q.isInWorkspaceRoot(index) && (q.workspace.excludesPath(q.components) || q.listSubdirectories(index) != nil)
}

// isInFixture reports whether the component at index is in a directory of sample
// files within the workspace.
func (q *pathQuery) isInFixture(index int) bool {
	names := q.listSubdirectories(index)
	return !slices.Contains(names, "~") && !slices.Contains(names, ".claude") &&
		slices.ContainsFunc(names, func(name string) bool { return slices.Contains(fixtureDirectories, name) })
}

// listSubdirectories returns the components between the workspace and the one at
// index. It returns nil if there are none, or a wildcard may lead elsewhere.
func (q *pathQuery) listSubdirectories(index int) []string {
	directory := q.components[:index]
	if !q.workspace.containsPath(directory) || slices.ContainsFunc(directory, pathname.HasWildcard) {
		return nil
	}
	return directory[len(q.workspace.components):]
}

// matchesEntry reports whether the path, from the component at index on, is e,
// is below e, or is an ancestor whose access extends to e.
func (q *pathQuery) matchesEntry(e *fileEntry, index int) bool {
	names := q.components[index:]
	n := min(len(names), len(e.components))
	if n < len(e.components) && !q.extendsToEntry(e, n) {
		return false
	}
	isTargeted := false // some component matches specifically, not through a generic wildcard
	for i, name := range names[:n] {
		expected := e.components[i]
		switch {
		case name == expected || pathname.HasWildcard(expected) && pathname.Match(expected, name):
			isTargeted = isTargeted || expected != pathname.AnySequence || i == 0
		case !pathname.HasWildcard(name) || e.excepted:
			return false
		case pathname.HasWildcard(expected):
			if i == 0 {
				return false
			}
		case !pathname.Match(name, expected):
			return false
		case pathname.TargetsName(name, expected):
			isTargeted = isTargeted || len(q.components) != 2 || !isTemporary(q.components)
		case pathname.IsUnknown(name) || q.access == accessRead && n < len(e.components):
			return false
		}
	}
	if q.access == accessBackup && len(e.components) == 1 && index == len(q.components)-1 {
		return e.inWorkspace && q.isInWorkspaceRoot(index) && isTargeted
	}
	if isTargeted || q.access == accessMention || q.access == accessBackup {
		return isTargeted
	}
	return (e.inWorkspace || len(e.components) > 1 && e.tier > Unguarded) && index+n == len(q.components) && q.isInWorkspaceRoot(index)
}

// extendsToEntry reports whether an access to the directory formed by the first
// n components of e also affects e.
func (q *pathQuery) extendsToEntry(e *fileEntry, n int) bool {
	if e.excepted || e.memory || pathname.HasWildcard(e.components[n-1]) {
		return false
	}
	switch q.access {
	case accessRemove:
		return !e.secret
	case accessPopulate, accessMentionWithRemoval:
		return !e.anchored && !e.secret && n == 1
	case accessRead: // only the immediate parent of a key, or every search of ~ would be denied
		return n == len(e.components)-1 && !q.workspace.matchesDirectory(q.components, true)
	default:
		return false
	}
}
