package toolcall

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sluice/internal/pathname"
)

// This file protects Sluice itself. An agent that could change its files, read
// its tokens, run its commands or unload its adapter could clear its own
// restriction.

// selfProtectedDirectories are the default locations of Sluice's settings and
// state.
var selfProtectedDirectories = []string{".sluice/", "~/.sluice/", "~/.config/sluice/", "/etc/sluice/", "/var/lib/sluice/"}

// selfProtectedFiles are the patterns for files that an agent must never change.
var selfProtectedFiles = slices.Concat(selfProtectedDirectories, []string{
	"sluice.yaml", "sluice.yml", "sluice.service",
	"/usr/bin/sluice", "/usr/local/bin/sluice", "/opt/homebrew/bin/sluice", "~/.local/bin/sluice", "~/go/bin/sluice",
	// The OpenClaw plugin with its state and alert log, the files that set its
	// environment, and the stores that it audits. A profile has a suffix.
	".openclaw/extensions/sluice/", ".openclaw/sluice*", ".openclaw/logs/sluice-alerts.jsonl", ".openclaw/logs/sluice-alerts.jsonl.1",
	".openclaw/.env", "~/.config/openclaw/gateway.env", ".openclaw/state/", "openclaw-agent.sqlite*",
	".openclaw/agents/*/agent/openclaw-agent.sqlite",
	".openclaw-*/extensions/sluice/", ".openclaw-*/sluice*", ".openclaw-*/logs/sluice*", ".openclaw-*/.env", ".openclaw-*/state/",
})

// hookSettingsFiles are the patterns for the settings that register Claude
// Code's hook or can disable it.
var hookSettingsFiles = []string{
	".claude/settings.json", ".claude/settings.local.json", ".claude/remote-settings.json",
	"managed-settings.json", "managed-settings.d/", "/etc/claude-code/managed-settings.json",
}

// variableFiles are the patterns for files that set the environment of a host.
var variableFiles = slices.Concat([]string{".env", ".envrc"}, startupFiles)

var quoteRemover = strings.NewReplacer(`"`, "", "'", "", `\`, "")

// checkVariableFile makes a call that writes one of variableFiles critical if
// its arguments name a variable that controls Sluice.
func (a *assessment) checkVariableFile() {
	if a.hasCheckedVariables {
		return
	}
	a.hasCheckedVariables = true
	isSeparator := func(r rune) bool { return r != '_' && isWordBoundary(r) }
	for _, part := range a.ev.Text.Parts() {
		text := string(part)
		for word := range strings.FieldsFuncSeq(decodeEscapes(text)+" "+quoteRemover.Replace(text), isSeparator) {
			if isControlVariable(word) {
				a.raiseTier(Critical, detailDisable)
				return
			}
		}
	}
}

// listPrivateFiles returns the patterns for key rings and tokens, which an agent
// must not read.
func listPrivateFiles() []string {
	files := []string{"sluice.keys", "sluice.token"}
	for _, directory := range selfProtectedDirectories {
		for _, name := range [...]string{"*token*", "*key*", "*ring*", "*/*token*"} {
			files = append(files, directory+name)
		}
	}
	return files
}

// defaultVariableValues holds the usual values of variables that point to
// guarded files.
var defaultVariableValues = map[string]string{
	"SLUICE_CONFIG":          "~/.sluice/sluice.yaml",
	"SLUICE_RULES":           "~/.sluice/rules",
	"SLUICE_KEYS":            "~/.sluice/keys",
	"SLUICE_STATE":           "~/.sluice",
	"OPENCLAW_STATE_DIR":     "~/.openclaw",
	"OPENCLAW_CONFIG_PATH":   "~/.openclaw/openclaw.json",
	"OPENCLAW_WORKSPACE_DIR": pathname.InitialDirectory,
	"CLAUDE_CONFIG_DIR":      "~/.claude",
	"CLAUDE_PROJECT_DIR":     pathname.InitialDirectory,
	"XDG_CONFIG_HOME":        "~/.config",
	"TMPDIR":                 "/tmp",
}

// tokenVariables are the environment variables that hold Sluice's tokens.
var tokenVariables = []string{"SLUICE_TOKEN", "SLUICE_OPERATOR_TOKEN"}

// isTokenVariable reports whether word ends in the name of a token variable,
// ignoring case, as in $env:name.
func isTokenVariable(word string) bool {
	return slices.ContainsFunc(tokenVariables, func(token string) bool {
		return len(word) >= len(token) && strings.EqualFold(word[len(word)-len(token):], token)
	})
}

// containsTokenVariable reports whether text contains the name of a token
// variable.
func containsTokenVariable(text []byte) bool {
	return bytes.Contains(text, []byte("SLUICE_")) &&
		slices.ContainsFunc(tokenVariables, func(token string) bool { return bytes.Contains(text, []byte(token)) })
}

// isTokenSearch reports whether a search of the environment for pattern targets
// Sluice's variables.
func isTokenSearch(pattern string) bool { return strings.Contains(strings.ToLower(pattern), "slu") }

// checkManagementActions makes the call critical if its action rewrites the
// host's settings or can disable the Sluice plugin.
func (a *assessment) checkManagementActions(tool *Tool, object gjson.Result, args []argument) {
	if len(tool.Manages)+len(tool.Configures) == 0 {
		return
	}
	manages := slices.Contains(tool.Manages, "*")
	for i := range args {
		if args[i].isAction(tool) {
			action := strings.TrimSpace(args[i].value.Str)
			manages = manages || containsIgnoringCase(tool.Manages, action)
			if containsIgnoringCase(tool.Configures, action) && !a.isExceptedTool {
				a.raiseTier(Critical, detailSettings)
			}
		}
	}
	if manages && mentionsSluice(decodeEscapes(object.Raw)) {
		a.raiseTier(Critical, detailDisable)
	}
}
