package toolcall

import (
	"path"
	"strings"

	"sluice/internal/pathname"
)

// Values of Effects.FileDetail for denials that no configured entry explains.
const (
	detailSelfProtected = "the call may change Sluice's own files, or the settings that load it"
	detailFixture       = "the call may change a sample of Claude Code's settings, which a session started there would load"
	detailPrivate       = "the call may read Sluice's keys or tokens"
	detailToken         = "the call names one of Sluice's tokens"
	detailDisable       = "the call may change Sluice's state or switch it off"
	detailSettings      = "the call rewrites the host's settings"
	detailWorkspace     = "the call may replace or remove a directory that holds guarded files"
	detailTooComplex    = "the call is too long or involved to check; split it into simpler ones"
)

// accessKind is the operation that a call performs on a path. Comparisons depend
// on the order of the constants.
type accessKind uint8

const (
	accessList accessKind = iota // its entries are listed
	accessRead                   // it is read, recursively

	// The kinds from accessWrite on may modify the path.

	accessWrite              // it is written
	accessRemove             // it is removed, recursively
	accessPopulate           // it receives files with unknown names
	accessBackup             // it is a copy that kept the name of a guarded file
	accessMention            // it is mentioned in opaque code
	accessMentionWithRemoval // it is mentioned in opaque code that removes files
)

// maxPathBytes is the length of the longest path that an operating system
// resolves (PATH_MAX).
const maxPathBytes = 4096

// checkAccess checks an access to p, which is relative to the call's working
// directory. It requires the capability, checks p and its hints, and returns
// their class.
func (a *assessment) checkAccess(access accessKind, p string) fileClass {
	if p == "" || isStream(p) {
		return fileClass{}
	}
	defer a.setSubjectName(a.setSubjectName(p))
	if access < accessWrite {
		a.requireCapability(ReadFiles)
	} else {
		a.requireCapability(WriteFiles)
	}
	c := a.checkPath(access, p)
	if pathname.IsUnknown(p) {
		c.mergeClass(a.checkHints(access, p))
	}
	return c
}

// isStream reports whether p is /dev/null, a standard stream or a file
// descriptor.
func isStream(p string) bool {
	if !strings.HasPrefix(p, "/dev/") || strings.Contains(p, "..") {
		return false
	}
	return p == "/dev/null" || strings.HasPrefix(p, "/dev/std") || strings.HasPrefix(p, "/dev/fd/")
}

// resolvePath applies the call's working directory to p. The result is absolute,
// or relative to the workspace.
func (a *assessment) resolvePath(p string) string {
	if rest, ok := strings.CutPrefix(p, pathname.InitialDirectory); ok {
		p = "." + rest
	}
	return pathname.Join(a.workdir, p)
}

// checkPath checks every file that p may refer to, including a link target, and
// returns their combined class.
func (a *assessment) checkPath(access accessKind, p string) fileClass {
	defer a.setSubjectName(a.setSubjectName(p))
	p = a.resolvePath(p)
	absolute := pathname.Join(a.workspace, p)
	if !a.chargeWork(len(absolute)) {
		return fileClass{}
	}
	if a.onPath != nil {
		a.onPath(p)
	}
	folded := pathname.Fold(absolute)
	c := a.checkResolvedPath(access, absolute, folded)
	// Except on Windows a backslash is not a separator, which changes what ".." removes.
	if strings.Contains(absolute, `\`) && strings.Contains(absolute, "..") {
		posixPath := path.Clean(absolute)
		c.mergeClass(a.checkResolvedPath(access, posixPath, pathname.Fold(posixPath)))
	}
	if len(a.ev.Links) > 0 {
		target := a.resolveLink(p, folded)
		if target != "" {
			c.mergeClass(a.checkResolvedPath(access, target, pathname.Fold(target)))
		}
	}
	return c
}

// checkResolvedPath checks one absolute path: exact against the manifests, and
// its folded form against the file table. An excepted path or tool gives the
// zero class, unless the file is Sluice's.
func (a *assessment) checkResolvedPath(access accessKind, exact, folded string) fileClass {
	if access <= accessPopulate {
		a.requirePath(exact)
	}
	var names [16]string
	q := newPathQuery(names[:0], folded, access, a.getWorkspaceLocation())
	if pathname.HasWildcard(folded) && !a.chargeWork(len(folded)*len(a.files.entries)/stepWork+len(q.components)*stepWork) {
		return fileClass{}
	}
	c := a.files.classifyPath(&q)
	if c.setsVariables && access == accessWrite {
		a.checkVariableFile()
	}
	if (c.excepted || a.isExceptedTool) && !c.selfProtected {
		return fileClass{}
	}
	if c.secret && access != accessList && access != accessWrite {
		a.ReadsSecret = true
		a.requireCapability(Secrets)
	}
	if access >= accessWrite {
		a.raiseTier(c.tier, c.detail)
		if c.memory {
			a.subjects.memory = a.subject
		}
	} else if c.private && access == accessRead {
		a.raiseTier(Critical, detailPrivate)
	}
	return c
}

// defaultLocation is the location of defaultWorkspace.
var defaultLocation = workspaceLocation{components: appendComponents(nil, pathname.Fold(defaultWorkspace))}

// getWorkspaceLocation returns the location of the event's workspace, or the
// default.
func (a *assessment) getWorkspaceLocation() *workspaceLocation {
	if a.ev.Workspace == "" {
		return &defaultLocation
	}
	if a.location.components == nil {
		a.location = workspaceLocation{
			components: appendComponents(make([]string, 0, 8), pathname.Fold(a.workspace)),
			isExplicit: pathname.IsAbs(pathname.NormalizeArgument(a.ev.Workspace)),
		}
	}
	return &a.location
}

// resolveLink returns the target of a path if Event.Links lists it or one of its
// ancestors, and otherwise "". written is the path as in the call, and folded is
// its absolute, folded form.
func (a *assessment) resolveLink(written, folded string) string {
	if a.links == nil {
		a.links = make(map[string]string, len(a.ev.Links))
		for link, target := range a.ev.Links {
			link, target = pathname.NormalizeArgument(link), pathname.Join(a.workspace, target)
			for _, dir := range [...]string{"", a.workdir} {
				absolute := pathname.Join(a.workspace, pathname.Join(dir, link))
				if a.chargeWork(len(absolute)) {
					a.links[pathname.Fold(absolute)] = target
				}
			}
		}
	}
	if target, ok := a.ev.Links[written]; ok {
		return pathname.Join(a.workspace, target)
	}
	for end := min(len(folded), maxPathBytes); end > 0 && a.chargeWork(end/stepWork); end = strings.LastIndexByte(folded[:end], '/') {
		if target, ok := a.links[folded[:end]]; ok && a.chargeWork(len(target)) {
			return target + folded[end:]
		}
	}
	return ""
}
