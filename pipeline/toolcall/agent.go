package toolcall

import (
	"slices"
	"strings"

	"sluice/internal/shell"
)

// A host loads Sluice's hook or plugin from its settings. An agent that is started
// with other settings runs unguarded, and can be told to do what its parent
// cannot.

const detailUnguardedAgent = "the call starts an agent with other settings, which do not load Sluice"

// agentHost describes how a host's command line selects its settings.
type agentHost struct {
	options   []string // select other settings
	variables []string // select other settings, or switch hooks off
	// startsAgent reports whether the command line args runs an agent.
	startsAgent func(args []string) bool
}

// homeVariables select the settings of every host.
var homeVariables = splitNames("HOME USERPROFILE")

// agentHosts holds the descriptions by program name. The options of Claude Code
// that skip hooks are in adminPrograms.
var agentHosts = map[string]*agentHost{
	"claude": {
		variables: splitNames(`CLAUDE_CONFIG_DIR CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE CLAUDE_CODE_RESTRICTED
			CLAUDE_CODE_MANAGED_SETTINGS_PATH CLAUDE_CODE_REMOTE_SETTINGS_PATH CLAUDE_CODE_PERSONAL_HOOKS_OFF
			CLAUDE_CODE_RESTRICT_PERSONAL_CONFIG CLAUDE_CODE_USE_COWORK_PLUGINS CLAUDE_CODE_SHELL_PREFIX`),
		startsAgent: func(args []string) bool {
			return len(args) == 0 || slices.Contains(args, "serve") || !slices.Contains(claudeManagementCommands, args[0])
		},
	},
	"openclaw": {
		options:   splitNames("--profile --dev --config --isolated --auth-env-only"),
		variables: splitNames("OPENCLAW_HOME OPENCLAW_STATE_DIR OPENCLAW_CONFIG_PATH OPENCLAW_PROFILE"),
		startsAgent: func(args []string) bool {
			for i, arg := range args {
				if slices.Contains(openClawAgentCommands, arg) && (i+1 == len(args) || !slices.Contains(openClawQueries, args[i+1])) {
					return true
				}
			}
			return false
		},
	},
}

var (
	claudeManagementCommands = splitNames("auth doctor install mcp plugin update")
	openClawAgentCommands    = splitNames("agent gateway daemon tui chat terminal acp")
	openClawQueries          = splitNames("status health probe discover stop")
)

// checkAgentStart makes the call critical if running name with args and env starts
// an agent whose settings may not load Sluice.
func (a *assessment) checkAgentStart(name string, args []string, env shell.Environment) {
	host := agentHosts[name]
	if host == nil || isHelpRequest(args) || !host.startsAgent(args) {
		return
	}
	selectsSettings := func(arg string) bool {
		option, _, _ := strings.Cut(arg, "=")
		return slices.Contains(host.options, option)
	}
	isChanged := func(variable string) bool {
		value, ok := env.GetAssigned(variable)
		return ok && !isDefaultValue(variable, value)
	}
	if env.IsReplaced() || slices.ContainsFunc(args, selectsSettings) ||
		slices.ContainsFunc(host.variables, isChanged) || slices.ContainsFunc(homeVariables, isChanged) {
		a.raiseTier(Critical, detailUnguardedAgent)
	}
}

// isDefaultValue reports whether value is the usual one of variable: its usual
// path or, for a switch, off.
func isDefaultValue(variable, value string) bool {
	if slices.Contains(homeVariables, variable) {
		return value == "~"
	}
	if path, ok := defaultVariableValues[variable]; ok {
		return value == path
	}
	return value == "" || strings.HasPrefix(variable, "CLAUDE_") && (value == "0" || value == "false")
}

// checkAgentStartInCode makes the call critical if opaque code has a host's
// program as a string literal, and names a variable that selects its settings.
func (a *assessment) checkAgentStartInCode(code string) {
	if !strings.Contains(code, "CLAUDE_") && !strings.Contains(code, "OPENCLAW_") {
		return
	}
	for name, host := range agentHosts {
		hasProgram := slices.ContainsFunc([]string{`"` + name + `"`, `'` + name + `'`, `"` + name + " ", `'` + name + " "},
			func(literal string) bool { return strings.Contains(code, literal) })
		if hasProgram && slices.ContainsFunc(host.variables, func(variable string) bool { return strings.Contains(code, variable) }) {
			a.raiseTier(Critical, detailUnguardedAgent)
		}
	}
}
