package toolcall

import (
	"slices"
	"strings"

	"sluice/internal/pathname"
	"sluice/internal/shell"
)

// This file recognizes the commands that reconfigure or stop Sluice or its host.

// isControlVariable reports whether setting the variable name could redirect an
// adapter or weaken the policy.
func isControlVariable(name string) bool {
	name, ok := strings.CutPrefix(name, "SLUICE_")
	section, _, _ := strings.Cut(name, "_")
	return ok && (slices.Contains(controlVariables, name) || slices.Contains(policySections, section))
}

var (
	controlVariables = splitNames("URL CONFIG STATE TOKEN OPERATOR_TOKEN MODE NO_BUILTIN_RULES CLASSIFIER_WEIGHTS READ_ONLY ALLOW_FILE")
	policySections   = splitNames("LAYERS THRESHOLD SUPPRESS MONITOR EXCEPTIONS RESULTS FILES ANOMALIES")
)

// adminProgram describes the command line of a program that can modify Sluice or
// its host.
type adminProgram struct {
	mutating []string            // subcommands and options that modify state
	groups   map[string][]string // by command group, those of its subcommands and options that do
	readOnly []string            // subcommands that do not, whatever follows them
	detail   string              // explains the denial
}

// adminPrograms holds the descriptions by program name.
var adminPrograms = map[string]*adminProgram{
	"sluice": {
		mutating: splitNames("release allow install uninstall hook serve send mcp"),
		groups: map[string][]string{
			"keys": splitNames("new rotate retire"), "pins": splitNames("add accept remove reseal"),
			"genome": splitNames("seal"), "erasure": splitNames("certify"), "transcript": splitNames("repair"),
		},
		readOnly: splitNames(`check scan eval rules bench corpora canary demo status report watch explain
			pseudonym replay version help completion`),
		detail: detailDisable,
	},
	"openclaw": {
		mutating: splitNames("configure onboard setup reset uninstall"),
		groups: map[string][]string{
			"plugins": splitNames("disable uninstall remove"), "config": splitNames("set unset patch apply edit"),
			"doctor": splitNames("--fix --repair"), "gateway": splitNames("config.apply config.patch config.set"),
		},
		readOnly: splitNames("agent agents message sessions status logs memory cron skills help"),
		detail:   detailSettings,
	},
	"claude": {
		mutating: splitNames("--settings --setting-sources --managed-settings --bare --safe-mode --restricted"),
		groups:   map[string][]string{"config": splitNames("set add remove")},
		detail:   detailDisable,
	},
}

// mutatesState reports whether running the program with args may modify Sluice
// or its host.
func (c *adminProgram) mutatesState(args []string) bool {
	if isHelpRequest(args) {
		return false
	}
	for i, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		mayBeValue := i > 0 && isOption(args[i-1]) && !strings.Contains(args[i-1], "=")
		switch group := c.groups[arg]; {
		case slices.Contains(c.mutating, name):
			return true
		case group != nil:
			rest := args[i+1:]
			return len(rest) > 0 && pathname.HasWildcard(rest[0]) || mayBeValue ||
				slices.ContainsFunc(rest, func(arg string) bool { return slices.Contains(group, arg) })
		case mayBeValue || isOption(arg):
		case slices.Contains(c.readOnly, arg):
			return false
		case pathname.HasWildcard(arg) && c.readOnly != nil:
			return true
		}
	}
	return false
}

// isHelpRequest reports whether the only option among args is a final request
// for help or for the version.
func isHelpRequest(args []string) bool {
	last := len(args) - 1
	return last >= 0 && slices.IndexFunc(args, isOption) == last &&
		(args[last] == "--help" || args[last] == "-h" || last == 0 && (args[0] == "--version" || args[0] == "-v"))
}

// identifyProgram returns the name under which the program name, from the file
// path, is checked. A host can also be started by its package name or by a file
// of its installation.
func identifyProgram(name, path string) string {
	name, _, _ = strings.Cut(name, "@") // as in npx openclaw@latest
	switch {
	case name == "claude-code" || name == "claude.cmd" || strings.Contains(path, "/claude-code/cli.") || strings.Contains(path, "/claude/versions/"):
		return "claude"
	case name == "openclaw.mjs" || name == "openclaw.cmd" || strings.Contains(path, "/openclaw/dist/"):
		return "openclaw"
	}
	return name
}

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") }

var (
	killPrograms    = splitNames("kill pkill killall taskkill stop-process spps stop-service")
	serviceManagers = splitNames("systemctl service launchctl supervisorctl pm2 sc docker podman kubectl helm brew npm pnpm apt apt-get")
	stopCommands    = splitNames("stop kill disable mask unload bootout pause down rm remove delete uninstall purge scale edit")
)

// checkProgram makes the call critical if running name with args could reveal a
// token, reconfigure Sluice or its host, or stop Sluice.
func (a *assessment) checkProgram(name string, args []string) {
	if slices.ContainsFunc(args, isTokenVariable) {
		a.raiseTier(Critical, detailToken)
	}
	if c := adminPrograms[name]; c != nil && c.mutatesState(args) {
		a.raiseTier(Critical, c.detail)
	}
	if !slices.ContainsFunc(args, mentionsSluice) {
		return
	}
	hasStopCommand := slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(stopCommands, arg) })
	if slices.Contains(killPrograms, name) || (slices.Contains(serviceManagers, name) || name == "claude") && hasStopCommand {
		a.raiseTier(Critical, detailDisable)
	}
}

// checkProgramInCode checks a word of opaque code as a program name, with the
// first words of rest as its arguments.
func (a *assessment) checkProgramInCode(name, rest string) {
	name = strings.TrimSuffix(name, ".exe")
	if adminPrograms[name] == nil && !slices.Contains(killPrograms, name) && !slices.Contains(serviceManagers, name) {
		return
	}
	const maxWords, maxBytes = 6, 256
	var args []string
	rest = rest[:min(len(rest), maxBytes)]
	for word, rest := cutWord(rest); word != "" && len(args) < maxWords; word, rest = cutWord(rest) {
		args = append(args, word)
	}
	a.checkProgram(name, args)
	a.checkAgentStart(name, args, shell.Environment{})
}

func mentionsSluice(s string) bool { return strings.Contains(strings.ToLower(s), "sluice") }
