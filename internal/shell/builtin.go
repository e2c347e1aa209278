package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"sluice/internal/pathname"
)

// aliasPrefix prefixes the pseudo-variable that marks a name as an alias.
const aliasPrefix = "alias "

// listBuiltins returns the table rows for shell builtins.
func listBuiltins() []programSpec {
	return []programSpec{
		{"cd pushd popd chdir", "text" + anyOption, (*interpreter).evaluateCd},
		{"pwd", "text" + anyOption, func(interp *interpreter, _ *invocation) string { return interp.getEnvironmentValue("PWD") }},
		{"echo", "text" + anyOption, (*interpreter).evaluateEcho},
		{"print", "text -lnr", (*interpreter).evaluateEcho},
		{"printf", "text" + anyOption, (*interpreter).evaluatePrintf},
		{"test [ wait", "text" + anyOption, (*interpreter).evaluateTest},
		{"read", "text -d,-n,-N,-p,-t,-u=text -aAers", (*interpreter).evaluateRead},
		{"mapfile readarray", "text -d,-n,-s,-u=text -t", (*interpreter).evaluateRead},
		{"set", "text -o=text" + anyOption, (*interpreter).evaluateSet},
		{"unset", "text" + anyOption, (*interpreter).evaluateUnset},
		{"shift", "text", (*interpreter).evaluateShift},
		{"eval", "text" + anyOption, func(interp *interpreter, c *invocation) string {
			return interp.evaluateScript(strings.Join(c.rawArgs, " "), c.stdin)
		}},
		{"source .", "program", (*interpreter).evaluateSource},
		{"trap", "commands text", nil},
		{"alias hash", "text", (*interpreter).evaluateAlias},
		{"command builtin exec", "program -a=text -pvV", (*interpreter).evaluateCommandBuiltin},
		{"printenv", "text", (*interpreter).evaluatePrintenv},
	}
}

// evaluateCd changes the working directory, for cd, pushd and popd.
func (interp *interpreter) evaluateCd(c *invocation) string {
	target := "~"
	if operands := c.getOperands(); len(operands) > 0 {
		target = operands[len(operands)-1]
	}
	if target == "-" || c.name == "popd" {
		target = pathname.InitialDirectory
		if old := interp.vars["OLDPWD"]; len(old) > 0 {
			target = old[0]
		}
	}
	if interp.chargeWork(len(interp.dir)) {
		interp.bindVariable("OLDPWD", []string{interp.getEnvironmentValue("PWD")})
		interp.dir = pathname.Join(interp.dir, target)
		interp.dirIsUncertain = interp.branchDepth > 0
		if pathname.IsAbs(target) {
			interp.bindVariable(failedCdKey, nil)
		}
	}
	return ""
}

// evaluateEcho returns the output of echo, with escapes decoded.
func (interp *interpreter) evaluateEcho(c *invocation) string {
	args, end := c.rawArgs, "\n"
	for ; len(args) > 0 && isEchoOption(args[0]); args = args[1:] {
		if strings.Contains(args[0], "n") {
			end = ""
		}
	}
	line := strings.Join(args, " ")
	if strings.Contains(line, `\`) { // some shells read escapes without -e
		if decoded, _, err := expand.Format(nil, strings.ReplaceAll(line, `\c`, `\\c`), nil); err == nil {
			line = decoded
		}
	}
	return line + end
}

// isEchoOption reports whether arg is a combination of -n, -e and -E.
func isEchoOption(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "neE") == ""
}

// evaluatePrintf returns the output of printf or, with -v, assigns it to a
// variable.
func (interp *interpreter) evaluatePrintf(c *invocation) string {
	args, variable := c.rawArgs, ""
	if len(args) > 1 && args[0] == "-v" {
		variable, args = args[1], args[2:]
	}
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return ""
	}
	out := interp.formatArguments(args[0], args[1:])
	if variable != "" {
		interp.assignVariable(variable, out)
		return ""
	}
	return out
}

// formatArguments applies format repeatedly until args are consumed, as printf
// does. NUL bytes become newlines, so that they still separate items.
func (interp *interpreter) formatArguments(format string, args []string) string {
	var out strings.Builder
	// rest is never nil, or expand.Format would not interpret the % directives.
	for rest := append([]string{}, args...); interp.chargeWork(len(format)); {
		if hasWideField(format) {
			return pathname.NewUnknown(format, pathname.NewUnknown(args...))
		}
		s, used, err := expand.Format(nil, format, rest)
		if err != nil || !interp.chargeWork(len(s)) {
			return pathname.NewUnknown(format, pathname.NewUnknown(args...))
		}
		out.WriteString(s)
		rest = rest[used:]
		if used == 0 || len(rest) == 0 {
			break
		}
	}
	return strings.ReplaceAll(out.String(), "\x00", "\n")
}

// hasWideField reports whether format has a field width that could make its
// output very large.
func hasWideField(format string) bool {
	for field := range strings.SplitSeq(format, "%") {
		if len(field)-len(strings.TrimLeft(field, "+- 0123456789")) > 2 && len(field) < len(format) {
			return true
		}
	}
	return false
}

// evaluateRead binds the variables of read or mapfile to standard input. With
// several variables or lines, each value is unknown, with the words as hints.
func (interp *interpreter) evaluateRead(c *invocation) string {
	value := strings.TrimSpace(c.stdin)
	names := c.getOperands()
	if value == "" || len(names) > 1 || strings.Contains(value, "\n") {
		value = pathname.NewUnknown(strings.Fields(value)...)
	}
	if len(names) == 0 {
		names = []string{"REPLY", "MAPFILE"}
	}
	for _, name := range names {
		interp.evaluateSubscripts(name, value)
		interp.bindVariable(name, []string{value})
	}
	return ""
}

// evaluateTest evaluates test and wait, whose operands may name array elements.
func (interp *interpreter) evaluateTest(c *invocation) string {
	interp.evaluateSubscripts(c.rawArgs...)
	return pathname.Unknown
}

// evaluateSet sets the positional parameters or, without arguments, lists the
// environment.
func (interp *interpreter) evaluateSet(c *invocation) string {
	if len(c.rawArgs) == 0 {
		return EnvironmentMarker
	}
	if operands := c.getOperands(); len(operands) > 0 {
		interp.assignVariable("@", operands...)
	}
	return ""
}

// evaluateUnset clears the variables and functions that c names.
func (interp *interpreter) evaluateUnset(c *invocation) string {
	for _, name := range c.getOperands() {
		interp.bindVariable(functionPrefix+name, nil)
		interp.assignVariable(name, "")
	}
	return ""
}

// evaluateShift drops the first positional parameter. With a count, or inside a
// branch, the parameters become unknown.
func (interp *interpreter) evaluateShift(c *invocation) string {
	switch parameters := interp.vars["@"]; {
	case len(parameters) < 2:
	case len(c.rawArgs) == 0 && interp.branchDepth == 0:
		interp.bindVariable("@", parameters[1:])
	default:
		interp.bindVariable("@", []string{pathname.NewUnknown(interp.lookUpVariable("@")...)})
	}
	return ""
}

// evaluateSource reports a read of the sourced file, and evaluates what the
// script wrote to it.
func (interp *interpreter) evaluateSource(c *invocation) string {
	if len(c.subcommand) == 0 {
		return ""
	}
	interp.emitAccess(Read, c.subcommand[0])
	interp.emitOpaque(c.subcommand[1:]...)
	return interp.evaluateScript(interp.getFileContent(c.subcommand[0], c.stdin), "")
}

// evaluateAlias evaluates the value of each alias in a subshell. From then on
// the alias name is treated as an unknown program.
func (interp *interpreter) evaluateAlias(c *invocation) string {
	defer func() {
		for _, definition := range c.getOperands() {
			name, _, _ := strings.Cut(definition, "=")
			interp.bindVariable(aliasPrefix+name, []string{name})
		}
	}()
	defer interp.restoreState(interp.saveState())
	for _, definition := range c.getOperands() {
		_, value, _ := strings.Cut(definition, "=")
		interp.evaluateScript(value, "")
	}
	return ""
}

// evaluateCommandBuiltin evaluates command, builtin and exec, which run their
// arguments or, with -v, print a program's path.
func (interp *interpreter) evaluateCommandBuiltin(c *invocation) string {
	if c.hasOption("-v", "-V") {
		return formatInstalledPaths(c.subcommand)
	}
	return interp.evaluateProgram(c.subcommand, c.stdin)
}

// evaluatePrintenv returns the value of one variable, or EnvironmentMarker for
// all of them.
func (interp *interpreter) evaluatePrintenv(c *invocation) string {
	if operands := c.getOperands(); len(operands) > 0 {
		return strings.Join(interp.lookUpVariable(operands[0]), " ")
	}
	return EnvironmentMarker
}

// evaluateEnv evaluates env and sudo, which run a program with additional
// variables.
func (interp *interpreter) evaluateEnv(c *invocation) string {
	defer interp.restoreState(interp.saveState())
	if c.name != "env" || c.hasOption("-i", "--ignore-environment") || slices.Index(c.subcommand, "-") == 0 {
		interp.markEnvironmentReplaced()
	}
	for len(c.subcommand) > 0 {
		if name, value, ok := strings.Cut(c.subcommand[0], "="); ok && syntax.ValidName(name) {
			interp.exportVariable(name, value)
		} else if c.subcommand[0] != "-" {
			break
		}
		c.subcommand = c.subcommand[1:]
	}
	for _, name := range c.getOptionValues("-u", "--unset") {
		interp.assignVariable(name, "")
	}
	if split := c.getOptionValues("-S", "--split-string"); c.name == "env" && len(split) > 0 {
		return interp.evaluateScript(strings.Join(slices.Concat(split, c.subcommand), " "), c.stdin)
	}
	if c.name == "sudo" && c.hasOption("-e", "--edit") {
		c.subcommand = slices.Concat([]string{"sudoedit"}, c.subcommand)
	}
	if len(c.subcommand) > 0 {
		return interp.applyRoles(c)
	}
	if c.name == "env" {
		return EnvironmentMarker
	}
	return interp.evaluateScript(c.stdin, "") // as in sudo -s
}

// evaluateSwitchUser evaluates su and runuser, whose command runs in another
// user's environment.
func (interp *interpreter) evaluateSwitchUser(c *invocation) string {
	defer interp.restoreState(interp.saveState())
	interp.markEnvironmentReplaced()
	interp.evaluateSuffixes(c, len(c.rawArgs))
	return interp.applyRoles(c)
}
