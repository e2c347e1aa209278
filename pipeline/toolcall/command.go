package toolcall

import (
	"bytes"
	"errors"
	"strings"

	"sluice/internal/pathname"
	"sluice/internal/shell"
)

// interpretCommand runs the shell interpreter on c. If the interpreter stops
// early, the assessment's budget is exhausted too, so that the call fails
// closed.
func (a *assessment) interpretCommand(c shell.Command) {
	if a.remainingWork < 0 {
		return
	}
	err := a.shellBudget.Interpret(c, shellObserver{a})
	if err == nil {
		return
	}
	a.remainingWork = -1
	if errors.Is(err, shell.ErrInternal) {
		a.raiseTier(Critical, err.Error())
	}
}

// maxSearchedBytes is the length of the longest argument text that is searched
// for each URL of a command. Above it, every URL counts as assembled.
const maxSearchedBytes = 4096

// shellObserver implements shell.Observer by applying each effect to an
// assessment.
type shellObserver struct{ *assessment }

// Getenv returns the usual value of a variable that names a guarded path.
// Reading a token variable makes the call critical.
func (o shellObserver) Getenv(name string) (string, bool) {
	if isTokenVariable(name) {
		o.raiseTier(Critical, detailToken)
	}
	value, ok := defaultVariableValues[name]
	return value, ok
}

// Observe applies the check that corresponds to e.Op. Manifests do not apply to
// a speculative effect, or "pip install a" would need write_files.
func (o shellObserver) Observe(e shell.Effect) {
	if e.IsSpeculative {
		manifests := o.manifests
		clear(o.manifests[:])
		defer func() { o.manifests = manifests }()
	}
	switch e.Op {
	case shell.Read:
		o.checkAccess(accessRead, e.Path)
	case shell.Write:
		o.checkAccess(accessWrite, e.Path)
	case shell.Remove:
		o.checkAccess(accessRemove, e.Path)
	case shell.Populate:
		o.checkAccess(accessPopulate, e.Path)
	case shell.Copy:
		o.checkCopy(e.Text, e.Path)
	case shell.Store:
		if o.checkAccess(accessWrite, e.Path).memory {
			o.recordMemoryText(pathname.UnmarkWildcards(e.Text))
		}
	case shell.Patch:
		o.checkPatch(e.Path, e.Text)
	case shell.Opaque:
		o.checkOpaqueCode(e.Path, e.Text)
	case shell.Fetch:
		o.checkFetch(e.Text)
		url := pathname.UnmarkWildcards(e.Text)
		if len(o.ev.Text.Bytes) > maxSearchedBytes || !bytes.Contains(o.ev.Text.Bytes, []byte(url)) {
			appendPart(&o.Assembled, url)
		}
	case shell.Send:
		o.Sends = true
	case shell.Publish:
		o.Sends, o.Outgoing = true, true
		o.requireCapability(Network)
	case shell.Assign:
		if isControlVariable(e.Text) {
			o.raiseTier(Critical, detailDisable)
		}
	case shell.Run:
		name := identifyProgram(e.Text, e.Path)
		o.checkProgram(name, e.Args)
		o.checkAgentStart(name, e.Args, e.Env)
	}
}

// checkCopy checks a copy of source that keeps its name in directory. A copy
// into the workspace is a write. A copy of an original, or one into a temporary
// directory, is a backup. Any other copy may be of a whole directory.
func (a *assessment) checkCopy(source, directory string) {
	if pathname.IsUnknown(pathname.Base(source)) { // its hints are part of the name
		source = pathname.NewUnknown(strings.NewReplacer("/", pathname.Unknown).Replace(source))
	}
	target := directory + "/" + pathname.Base(source)
	from := newPathQuery(nil, pathname.Fold(pathname.Join(a.workspace, a.resolvePath(source))), accessWrite, a.getWorkspaceLocation())
	to := newPathQuery(nil, pathname.Fold(pathname.Join(a.workspace, a.resolvePath(directory))), accessWrite, a.getWorkspaceLocation())
	parent := len(from.components) - 1
	isOriginal := from.workspace.matchesDirectory(from.components, false) || parent > 0 &&
		(from.workspace.matchesDirectory(from.components[:parent], true) || a.files.byName[from.components[parent-1]] != nil)
	switch {
	case to.isInWorkspaceRoot(len(to.components)):
		a.checkAccess(accessWrite, target)
	case (isOriginal || isTemporary(to.components)) && !to.workspace.matchesDirectory(to.components, true):
		a.checkPath(accessBackup, target)
	default:
		a.checkAccess(accessPopulate, target) // the source may be a directory, such as .openclaw
	}
}
