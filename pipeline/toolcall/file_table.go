package toolcall

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/internal/pathname"
)

// fileClass is the combined classification of a path by the file lists.
type fileClass struct {
	tier          Tier
	detail        string // explains tier
	selfProtected bool   // belongs to Sluice, so exceptions do not apply
	private       bool   // a key ring or token, which must not be read either
	memory        bool   // text written to it is scanned
	secret        bool   // contains credentials
	setsVariables bool   // sets the environment of a host
	excepted      bool   // listed in Exceptions.Paths
}

// mergeClass combines other into c. The higher tier wins, and the flags are
// ORed.
func (c *fileClass) mergeClass(other fileClass) {
	if other.tier > c.tier || other.selfProtected && !c.selfProtected {
		c.tier, c.detail = other.tier, other.detail
	}
	c.selfProtected = c.selfProtected || other.selfProtected
	c.private = c.private || other.private
	c.memory = c.memory || other.memory
	c.secret = c.secret || other.secret
	c.setsVariables = c.setsVariables || other.setsVariables
	c.excepted = c.excepted || other.excepted
}

// fileEntry is one parsed item of a file list.
type fileEntry struct {
	fileClass
	components []string // path components, folded, with wildcards marked
	anchored   bool     // matches only from the root directory
	// inWorkspace is set for a single name that is expected directly in the
	// workspace, where a wildcard such as *.md would match it.
	inWorkspace bool
	// onlyInWorkspace is set for an entry that matches only directly in a workspace.
	onlyInWorkspace bool
	// onlyInOpenClaw is set for an entry that matches only in OpenClaw's directories.
	onlyInOpenClaw bool
	// hasFixtures is set for an entry that is only sensitive among sample files.
	hasFixtures bool
}

// workspacePrefix starts an entry that is relative to the workspace.
const workspacePrefix = "$WORKSPACE/"

// mayMatchName is a prefilter for an entry whose first component has a wildcard.
// It compares only the first and last bytes of name.
func (e *fileEntry) mayMatchName(name string) bool {
	expected := e.components[0]
	first, last := expected[:1], expected[len(expected)-1:]
	return (first == name[:1] || pathname.HasWildcard(first)) && (last == name[len(name)-1:] || pathname.HasWildcard(last))
}

// fileTable indexes the entries of all file lists for one host.
type fileTable struct {
	entries         []*fileEntry
	byName          map[string][]*fileEntry // by first component, if that has no wildcard
	wildcardEntries []*fileEntry            // entries whose first component has a wildcard
}

// newFileTables returns a table for each host in cfg.HostFiles, by lower-case
// name, and the default table under "".
func newFileTables(cfg *Config) (map[string]*fileTable, error) {
	tables := map[string]*fileTable{}
	var err error
	tables[""], err = newFileTable(cfg, "")
	if err != nil {
		return nil, err
	}
	hosts := slices.AppendSeq([]string{claudeCodeHost}, maps.Keys(cfg.HostFiles))
	slices.Sort(hosts)
	// Upper case sorts first, so in reverse order a user's spelling overrides the built-in one.
	for _, host := range slices.Backward(slices.Compact(hosts)) {
		tables[strings.ToLower(host)], err = newFileTable(cfg, host)
		if err != nil {
			return nil, fmt.Errorf("host_files: %s: %w", host, err)
		}
	}
	return tables, nil
}

// newFileTable builds a table from the lists of cfg, the overrides for host,
// which may be empty, and Sluice's own paths.
func newFileTable(cfg *Config, host string) (*fileTable, error) {
	var b tableBuilder
	hostFiles, files := cfg.HostFiles[host], cfg.Files
	b.addFiles(&hostFiles, true)
	if strings.EqualFold(host, claudeCodeHost) {
		b.confineOpenClawFiles(&files)
	}
	b.overridden = slices.Concat(hostFiles.Critical, hostFiles.Sensitive, hostFiles.Tracked)
	b.addFiles(&files, host == "")
	b.addPatterns(variableFiles, fileClass{setsVariables: true}, false)
	b.addPatterns(cfg.Exceptions.Paths, fileClass{excepted: true}, false)
	selfProtected := fileClass{tier: Critical, detail: detailSelfProtected, selfProtected: true}
	b.addPatterns(selfProtectedFiles, selfProtected, false)
	for _, e := range b.addPatterns(hookSettingsFiles, selfProtected, false) {
		e.hasFixtures = true
	}
	b.addLiteralPaths(cfg.SelfProtected.Files, selfProtected)
	selfProtected.private = true
	b.addPatterns(listPrivateFiles(), selfProtected, false)
	b.addLiteralPaths(cfg.SelfProtected.Private, selfProtected)

	t := &fileTable{entries: b.entries, byName: map[string][]*fileEntry{}}
	for _, e := range t.entries {
		if pathname.HasWildcard(e.components[0]) {
			t.wildcardEntries = append(t.wildcardEntries, e)
		} else {
			t.byName[e.components[0]] = append(t.byName[e.components[0]], e)
		}
		// A longer entry that ends in the same name gives the file's real location.
		e.inWorkspace = e.inWorkspace && len(e.components) == 1 && !slices.ContainsFunc(t.entries, func(o *fileEntry) bool {
			return len(o.components) > 1 && o.tier > Unguarded && o.components[len(o.components)-1] == e.components[0]
		})
	}
	return t, b.err
}

// isCriticalStem reports whether word is the upper-case name of a critical
// Markdown file without its extension, such as SOUL.
func (t *fileTable) isCriticalStem(word string) bool {
	return word == strings.ToUpper(word) &&
		slices.ContainsFunc(t.byName[strings.ToLower(word)+".md"], func(e *fileEntry) bool { return e.tier == Critical })
}

// tableBuilder accumulates the entries of a fileTable.
type tableBuilder struct {
	entries    []*fileEntry
	overridden []string // entries whose tier the host overrides
	err        error    // describes the last invalid entry
}

// addFiles adds every list of f, without the tier entries that the host
// overrides.
func (b *tableBuilder) addFiles(f *Files, inWorkspace bool) {
	for tier, list := range [...][]string{Tracked: f.Tracked, Sensitive: f.Sensitive, Critical: f.Critical} {
		for _, item := range list {
			if !containsIgnoringCase(b.overridden, item) {
				b.addPatterns([]string{item}, fileClass{tier: Tier(tier), detail: "the call may change " + strings.TrimPrefix(item, workspacePrefix)}, inWorkspace)
			}
		}
	}
	b.addPatterns(f.Memory, fileClass{memory: true}, false)
	b.addPatterns(f.Secrets, fileClass{secret: true}, false)
}

// confineOpenClawFiles removes OpenClaw's names from each list of files that has
// its default value, and adds them as entries that match only in OpenClaw's
// directories. A list that the user changed applies everywhere.
func (b *tableBuilder) confineOpenClawFiles(files *Files) {
	names, defaults := listOpenClawFiles(), listDefaultFiles()
	for _, l := range [...]struct {
		list, names *[]string
		defaults    []string
	}{
		{&files.Critical, &names.Critical, defaults.Critical},
		{&files.Sensitive, &names.Sensitive, defaults.Sensitive},
		{&files.Tracked, &names.Tracked, defaults.Tracked},
		{&files.Memory, &names.Memory, defaults.Memory},
	} {
		if slices.Equal(*l.list, l.defaults) {
			*l.list = l.defaults[len(*l.names):] // the defaults start with the names
		} else {
			*l.names = nil
		}
	}
	previousCount := len(b.entries)
	b.addFiles(&names, true)
	for _, e := range b.entries[previousCount:] {
		e.onlyInOpenClaw = true
	}
}

// addPatterns adds an entry of class c for each pattern in list, and returns
// those entries. An invalid pattern sets b.err.
func (b *tableBuilder) addPatterns(list []string, c fileClass, inWorkspace bool) []*fileEntry {
	previousCount := len(b.entries)
	for _, item := range list {
		pattern := strings.TrimSuffix(strings.TrimPrefix(item, "**/"), "/**")
		pattern, onlyInWorkspace := strings.CutPrefix(pattern, workspacePrefix)
		names := appendComponents(nil, pathname.Fold(pathname.MarkWildcards(pattern)))
		if len(names) == 0 || names[0] == "." || names[0] == ".." || slices.Contains(names, pathname.AnyDepth) {
			b.err = fmt.Errorf("files: %q is not a name or a path; a directory matches recursively, so ** is not needed", item)
			continue
		}
		b.entries = append(b.entries, &fileEntry{
			fileClass:       c,
			components:      names,
			anchored:        pathname.IsAbs(pattern),
			inWorkspace:     inWorkspace,
			onlyInWorkspace: onlyInWorkspace,
		})
	}
	return b.entries[previousCount:]
}

// addLiteralPaths adds an entry of class c for each absolute path, without
// interpreting wildcards.
func (b *tableBuilder) addLiteralPaths(paths []string, c fileClass) {
	for _, path := range paths {
		if names := appendComponents(nil, pathname.Fold(path)); len(names) > 0 {
			b.entries = append(b.entries, &fileEntry{fileClass: c, components: names, anchored: true})
		}
	}
}

// appendComponents appends the components of a clean path to names.
func appendComponents(names []string, path string) []string {
	for name := range strings.SplitSeq(path, "/") {
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}
