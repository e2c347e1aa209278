package toolcall

import (
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"sluice/event"
	"sluice/internal/pathname"
	"sluice/internal/shell"
)

// Work is counted in bytes of paths checked, and limited in proportion to the
// length of the call's arguments.
const (
	baseWork        = 1 << 20  // budget of a call without arguments
	workPerByte     = 64       // budget added for each byte of the arguments
	maxWork         = 32 << 20 // upper limit of the budget
	stepWork        = 32       // fixed cost of one step
	maxWrapperDepth = 4        // depth of wrapper tools within each other
)

// defaultWorkspace is the base of relative paths if an event has no workspace.
// It is OpenClaw's default.
const defaultWorkspace = "~/.openclaw/workspace"

// assessment is the state of the analysis of one event. Its check methods
// accumulate their results in the embedded Effects.
type assessment struct {
	Effects
	policy    *Policy
	ev        *event.Event
	files     *fileTable
	manifests [2]*manifest      // of the agent and of the skill; nil where there is none
	onPath    func(path string) // if set, called with each path that is checked

	workspace      string
	location       workspaceLocation // computed on first use
	links          map[string]string // link targets by folded path; computed on first use
	workdir        string            // of the current call; empty for the workspace
	isExceptedTool bool              // the current call is of an excepted tool

	isReadAction bool // the current call's action is one of its tool's ReadActions

	subject             subject  // what is being checked
	subjects            subjects // what Effects is due to
	hasCheckedVariables bool     // checkVariableFile has run

	remainingWork      int          // remaining budget; negative once a limit is exceeded
	joinedBytes        int          // total length of the runs that recordRuns has built
	shellBudget        shell.Budget // shared by all shell commands of the call
	argumentBuffer     []argument   // scratch buffer, reused between assessments
	argumentBufferUsed int          // number of elements of the buffer to clear on release
}

var assessmentPool = sync.Pool{New: func() any { return &assessment{argumentBuffer: make([]argument, 0, 16)} }}

// acquireAssessment returns a pooled assessment, initialized for ev. The caller
// must release it.
func (p *Policy) acquireAssessment(ev *event.Event) *assessment {
	a := assessmentPool.Get().(*assessment)
	a.Effects = Effects{ReadOnly: true, Excepted: true}
	a.policy = p
	a.ev = ev
	a.workspace = defaultWorkspace
	a.remainingWork = min(baseWork+workPerByte*len(ev.Args), maxWork)
	a.shellBudget = shell.NewBudget(len(ev.Args))
	a.files = p.files[ev.Host]
	if a.files == nil {
		a.files = p.files[""]
	}
	if ev.Workspace != "" {
		a.workspace = pathname.Join("/", pathname.NormalizeArgument(ev.Workspace))
	}
	a.manifests = [2]*manifest{p.agentManifest, p.skillManifests[strings.ToLower(ev.Skill)]}
	return a
}

// release drops all references to the event, and returns a to the pool.
func (a *assessment) release() {
	clear(a.argumentBuffer[:a.argumentBufferUsed])
	*a = assessment{argumentBuffer: a.argumentBuffer}
	assessmentPool.Put(a)
}

// checkEvent analyzes the event's call. It fails closed if the budget is
// exhausted.
func (a *assessment) checkEvent() {
	if containsTokenVariable(a.ev.Text.Bytes) || a.ev.Text.Bytes == nil && containsTokenVariable(a.ev.Args) {
		a.raiseTier(Critical, detailToken)
	}
	a.checkCall(a.ev.Tool, parseArgumentObject(gjson.ParseBytes(a.ev.Args)), 0)
	if a.remainingWork < 0 {
		a.subject = subject{}
		a.ReadOnly, a.Excepted = false, false
		a.raiseTier(Critical, detailTooComplex)
		if a.manifests != [2]*manifest{} {
			a.recordUngranted(detailTooComplex)
		}
	}
}

// chargeWork subtracts n and the cost of one step from the budget, and reports
// whether the analysis may continue.
func (a *assessment) chargeWork(n int) bool {
	a.remainingWork -= n + stepWork
	return a.remainingWork >= 0
}

// raiseTier records tier and detail if tier is the highest so far and the file
// guard is enabled.
func (a *assessment) raiseTier(tier Tier, detail string) {
	if tier > a.File && a.policy.guardsFiles {
		a.File, a.FileDetail, a.subjects.file = tier, detail, a.subject
	}
}

// checkCall analyzes a call of the tool name with the arguments in object.
// wrapperDepth is the number of wrapper tools around it.
func (a *assessment) checkCall(name string, object gjson.Result, wrapperDepth int) {
	key := strings.ToLower(name)
	tool, described := a.policy.tools[key]
	if !described {
		tool = inferTool(name)
	}
	a.subject = subject{}
	described = described && !tool.isPartial
	if !described {
		a.requireTool(name)
	}
	if tool.Wraps != nil {
		a.checkWrappedCalls(tool.Wraps, object, wrapperDepth)
		return
	}
	a.isExceptedTool = a.policy.exceptedTools.Contains(key)
	a.Excepted = a.Excepted && a.isExceptedTool
	for _, c := range tool.Needs {
		a.requireCapability(c)
		a.ReadsSecret = a.ReadsSecret || c == Secrets
	}
	args := appendArguments(a.argumentBuffer, object, 0)
	a.argumentBufferUsed = max(a.argumentBufferUsed, min(len(args), cap(a.argumentBuffer)))
	if len(args) > maxArguments {
		a.remainingWork = -1
		return
	}
	hasURL := slices.ContainsFunc(args, func(arg argument) bool {
		return arg.hasName(tool.URLs) && arg.value.Type == gjson.String
	})
	a.isReadAction = tool.hasReadAction(args)
	isReadOnlyTool := a.policy.readOnly.Contains(key) || a.ev.ReadOnly && wrapperDepth == 0
	if !isReadOnlyTool || tool.ReadActions != nil && !a.isReadAction || tool.hasChangingArgument(args) {
		a.ReadOnly = false
		a.Sends = a.Sends || hasURL
	}
	a.Polls = tool.Polls && a.ReadOnly
	// For a call with a URL, checkFetch sets Outgoing according to the host.
	if !described || slices.Contains(tool.Needs, SendMessages) || slices.Contains(tool.Needs, Network) && !hasURL {
		a.Outgoing = true
	}
	a.checkManagementActions(tool, object, args)

	// If the working directory is given more than once, the host may use any of
	// the values. If it is not given exactly as the tool declares it, the host
	// may ignore it and use the workspace.
	workdirCount := 0
	isWorkdirCertain := described
	for i := range args {
		arg := &args[i]
		if arg.hasName(tool.Workdir) && a.chargeWork(workdirCount*len(object.Raw)) {
			workdirCount++
			isWorkdirCertain = isWorkdirCertain && arg.isTopLevel && arg.name == tool.Workdir[0]
			a.workdir = pathname.NormalizeArgument(arg.value.Str)
			a.checkArguments(tool, args)
		}
	}
	a.workdir = ""
	if workdirCount == 0 || !isWorkdirCertain {
		a.checkArguments(tool, args)
	}
}

// checkWrappedCalls analyzes every call that a wrapper may contain: with
// duplicate keys, each combination of tool name and arguments.
func (a *assessment) checkWrappedCalls(w *Wrapper, object gjson.Result, wrapperDepth int) {
	var tools []string
	var inner []gjson.Result
	for key, value := range object.ForEach {
		if !a.chargeWork(0) {
			return
		}
		if strings.EqualFold(key.Str, w.Tool) {
			tools = append(tools, value.Str)
		} else if strings.EqualFold(key.Str, w.Args) {
			inner = append(inner, parseArgumentObject(value))
		}
	}
	if tools == nil {
		tools = []string{""}
	}
	if inner == nil {
		inner = []gjson.Result{{}}
	}
	for _, tool := range tools {
		for _, args := range inner {
			if wrapperDepth == maxWrapperDepth {
				a.remainingWork = -1
			}
			if !a.chargeWork(len(args.Raw) + len(tool)) {
				return
			}
			a.checkCall(strings.TrimSpace(tool), args, wrapperDepth+1)
		}
	}
}

// hasReadAction reports whether args has an action, and every action in it is
// one of t.ReadActions.
func (t *Tool) hasReadAction(args []argument) bool {
	found := false
	for i := range args {
		if args[i].isAction(t) {
			if !containsIgnoringCase(t.ReadActions, args[i].value.Str) {
				return false
			}
			found = true
		}
	}
	return found
}

// hasChangingArgument reports whether one of args makes a call of a read-only
// tool not read-only.
func (t *Tool) hasChangingArgument(args []argument) bool {
	return slices.ContainsFunc(args, func(arg argument) bool {
		return arg.hasName(t.Changes) ||
			arg.hasName(t.Keys) && arg.value.Raw != `""` ||
			arg.hasName(t.Writes) && t.ReadActions != nil ||
			arg.hasName(t.Scripts) && !isPlainScript(arg.value.Str)
	})
}
