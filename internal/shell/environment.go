package shell

import (
	"slices"
	"strings"
)

// Names of pseudo-variables, which a subshell inherits and restores like others.
const (
	exportedValuesKey       = "export *"              // accumulates the values that programs inherit
	untrustedEnvironmentKey = "environment untrusted" // set if a variable may change what modelled programs do
	replacedEnvironmentKey  = "environment replaced"  // set under env -i, sudo and su
)

// Environment describes how a script has changed the variables of a program.
type Environment struct{ vars map[string][]string }

// GetAssigned returns the value that the script gave the variable name, which is
// empty if it unset the variable. ok is false if it did neither.
func (e Environment) GetAssigned(name string) (value string, ok bool) {
	return strings.Join(e.vars[name], " "), e.vars[name] != nil
}

// IsReplaced reports whether the program starts with an empty environment, or
// with that of another user.
func (e Environment) IsReplaced() bool { return e.vars[replacedEnvironmentKey] != nil }

// markEnvironmentReplaced records that programs in the current subshell do not
// inherit the initial environment.
func (interp *interpreter) markEnvironmentReplaced() {
	interp.bindVariable(replacedEnvironmentKey, []string{})
}

// exportVariable sets a variable that programs inherit. If it configures them,
// as PAGER does, its value is opaque and their usage is no longer trusted.
func (interp *interpreter) exportVariable(name string, value ...string) {
	interp.assignVariable(name, value...)
	inherited := strings.Join(slices.Concat(interp.vars[exportedValuesKey], value), " ")
	if !interp.chargeWork(len(inherited)) {
		return
	}
	interp.bindVariable(exportedValuesKey, []string{inherited})
	if text := strings.Join(value, " "); configuresPrograms(name) && !isHarmlessValue(text) {
		interp.emitOpaque(text)
		interp.evaluateArgumentAsCommand(text, speculationArgument)
		interp.bindVariable(untrustedEnvironmentKey, []string{})
	}
}

// The variables from which modelled programs take options, programs or output
// files, and the harmless ones among them.
var (
	configurationPrefixes = strings.Fields("GIT_ LESS RIPGREP_ GREP_OPT TAR_ TAPE GZIP BZIP XZ_ ZIP UNZIP RSYNC_ PERL5OPT RUBYOPT LD_PRELOAD DYLD_INSERT")
	configurationSuffixes = strings.Fields("PAGER EDITOR VISUAL _COMMAND _DIFF BASH_ENV")
	harmlessPrefixes      = strings.Fields("GIT_AUTHOR_ GIT_COMMITTER_")
)

// configuresPrograms reports whether the variable name can change the effects of
// a modelled program.
func configuresPrograms(name string) bool {
	isPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	isSuffix := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	return !slices.ContainsFunc(harmlessPrefixes, isPrefix) &&
		(slices.ContainsFunc(configurationPrefixes, isPrefix) || slices.ContainsFunc(configurationSuffixes, isSuffix))
}

// isHarmlessValue reports whether value has no effect on files, whether a setting
// takes it as a program, a path or a switch.
func isHarmlessValue(value string) bool {
	return slices.Contains([]string{"", "0", "1", ":", "true", "false", "cat", "less", "/dev/null"}, value)
}
