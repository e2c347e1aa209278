package shell

import (
	"strings"

	"sluice/internal/pathname"
)

// evaluateProgram evaluates the program args[0]: as a script if the command
// wrote that file, by its row in the program table if it has one, and otherwise
// as an unknown program.
func (interp *interpreter) evaluateProgram(args []string, stdin string) string {
	defer interp.leaveNested()
	if !interp.enterNested() || len(args) == 0 || !interp.chargeWork(len(stdin)/stepWork+len(args)) {
		return ""
	}
	if interp.flowObserver == nil {
		return interp.dispatchProgram(args, stdin)
	}
	run := interp.newRunEffect(args[0], args[1:])
	run.IsSpeculative = interp.speculation != speculationNone
	interp.flowObserver.BeginProgram(run, stdin)
	return interp.flowObserver.EndProgram(interp.dispatchProgram(args, stdin))
}

// dispatchProgram is evaluateProgram for a non-empty args, within the limits.
func (interp *interpreter) dispatchProgram(args []string, stdin string) string {
	c := invocation{name: normalizeProgramName(args[0]), rawArgs: args[1:], stdin: stdin}
	interp.emitRun(args[0], c.rawArgs)
	if script := interp.getFileContent(args[0], ""); script != "" {
		out := interp.evaluateWrittenScript(script, c.rawArgs, stdin)
		if strings.Contains(args[0], "/") { // a bare name is searched for in PATH
			return out
		}
	}
	u := lookUpProgram(c.name)
	isAlias := interp.vars[aliasPrefix+args[0]] != nil
	switch {
	case interp.speculation == speculationSentence && (u == nil || startsWithPlainWord(args)):
		interp.evaluateSuffixes(&c, len(c.rawArgs))
		return pathname.Unknown
	case u == nil && !isAlias && isInstalledProgram(args[0]) && !pathname.HasWildcard(args[0]) && !strings.Contains(args[0], " "):
		return interp.evaluatePossibleWrapper(&c)
	case u == nil || isAlias:
		if pathname.HasWildcard(args[0]) || strings.Contains(args[0], " ") {
			interp.emitOpaque(args[0])
		}
		return interp.evaluateUnknownProgram(&c)
	case c.name == "sluice":
	case !isInstalledProgram(args[0]), !u.isBuiltin() && interp.mayFindLocalProgram(args[0]):
		interp.evaluateUnknownProgram(&c) // ./cat may be anything
	}
	return interp.evaluateWithUsage(u, &c)
}

// mayFindLocalProgram reports whether the search for the program name can end in a
// directory that the script has put in PATH, and that holds no system programs.
func (interp *interpreter) mayFindLocalProgram(name string) bool {
	value := interp.vars["PATH"]
	if len(value) == 0 || strings.Contains(name, "/") || !interp.chargeWork(len(value[0])/stepWork) {
		return false
	}
	for directory := range strings.SplitSeq(value[0], ":") {
		if strings.HasPrefix(directory, pathname.Unknown) && !strings.Contains(directory, "/") {
			return false // the inherited PATH has the system's program
		}
		if !isInstalledProgram(directory + "/" + name) {
			return true
		}
	}
	return false
}

// emitRun reports that the program or script at path is run with args.
func (interp *interpreter) emitRun(path string, args []string) {
	interp.emitEffect(interp.newRunEffect(path, args))
}

func (interp *interpreter) newRunEffect(path string, args []string) Effect {
	return Effect{Op: Run, Path: path, Text: normalizeProgramName(path), Args: args, Env: Environment{interp.vars}}
}

// evaluateWithUsage parses the arguments of c according to u, and evaluates the
// invocation. If it has an option that u does not list, or the script has set a
// variable that configures programs, it is evaluated as an unknown program too.
func (interp *interpreter) evaluateWithUsage(u *usage, c *invocation) string {
	rawArgs := c.rawArgs
	u.parseArguments(c)
	if len(c.options) > maxOptions {
		interp.remainingWork = -1
		return ""
	}
	interp.appendListedOperands(c)
	var out string
	if u.handler != nil {
		out = u.handler(interp, c)
	} else {
		out = interp.applyRoles(c)
	}
	if c.isUntrusted || !u.isBuiltin() && interp.vars[untrustedEnvironmentKey] != nil {
		c.rawArgs = rawArgs
		interp.evaluateUnknownProgram(c)
	}
	return out
}

// appendListedOperands adds to c the operands that it reads from a file or from
// standard input, one per line.
func (interp *interpreter) appendListedOperands(c *invocation) {
	for _, a := range c.args {
		if a.role != roleOperands {
			continue
		}
		interp.emitAccess(Read, a.value)
		for line := range strings.Lines(interp.getFileContent(a.value, c.stdin)) {
			operand := strings.Trim(line, "\"\r\n")
			c.isUntrusted = c.isUntrusted || looksLikeOption(operand) // tar accepts options in the list
			c.args = append(c.args, argument{value: operand, role: c.usage.getOperandRole(len(c.args))})
		}
	}
}

// normalizeProgramName returns the key of path in the program table: its base
// name in lower case, without ".exe".
func normalizeProgramName(path string) string {
	// A word with backslashes arrives as an unknown value with two hints: its
	// POSIX expansion and its Windows path.
	if first, second, ok := strings.Cut(strings.Trim(path, pathname.Unknown), pathname.Unknown); ok && strings.Contains(second, `\`) {
		path = second
		if getUsage(first) != nil {
			path = first
		}
	}
	return strings.TrimSuffix(strings.ToLower(pathname.Base(path)), ".exe")
}

// isInstalledProgram reports whether path appears to be a system program, rather
// than a local file of the same name.
func isInstalledProgram(path string) bool {
	return !strings.Contains(path, "/") || strings.Contains(path, "bin/") && !strings.HasPrefix(path, "/tmp/")
}

// applyRoles reports the effect of each argument according to its role, and
// evaluates the subcommand, if any. Without one, the output is unknown, with
// hints from the input.
func (interp *interpreter) applyRoles(c *invocation) string {
	dir := interp.dir
	defer func() { interp.dir = dir }()
	editsInPlace := false
	for _, a := range c.args {
		editsInPlace = editsInPlace || a.role == roleInPlace
		if a.role == roleDirectory && interp.chargeWork(len(interp.dir)) {
			interp.dir = pathname.Join(interp.dir, a.value)
		}
	}
	added := ""
	if editsInPlace {
		added = c.collectInsertedText()
	}
	var hints []string // what the output may be derived from
	if c.stdin != "" {
		hints = append(hints, c.stdin)
	}
	for _, a := range c.args {
		if editsInPlace && a.role == roleRead && a.option == "" {
			interp.emitAccess(Write, a.value)
			interp.emitStore(a.value, added)
			continue
		}
		hint := interp.applyRole(c, a)
		if hint != "" {
			hints = append(hints, hint)
		}
	}
	if c.subcommand != nil {
		return interp.evaluateProgram(c.subcommand, c.stdin)
	}
	if hints == nil {
		return pathname.Unknown
	}
	return pathname.NewUnknown(hints...)
}

// collectInsertedText returns the text that the scripts among the arguments may
// add to a file that is edited in place.
func (c *invocation) collectInsertedText() string {
	var added strings.Builder
	for _, a := range c.args {
		switch a.role {
		case roleSedScript:
			added.WriteString(extractSedInsertions(a.value) + "\n")
		case roleAwkScript, roleCode:
			added.WriteString(a.value + "\n")
		default:
		}
	}
	return added.String()
}

// applyRole reports the effect of the argument a, and returns the text that it
// may contribute to the output.
func (interp *interpreter) applyRole(c *invocation, a argument) string {
	switch a.role {
	case roleListed:
		return a.value
	case rolePattern:
		if !c.hasOption("-v", "--invert-match") {
			return interp.approximateMatches(a.value, c.stdin)
		}
	case roleRead:
		interp.emitAccess(Read, a.value)
		return interp.getFileContent(a.value, "")
	case roleWrite:
		interp.emitAccess(Write, a.value)
		interp.emitStore(a.value, c.stdin)
	case roleRemove:
		interp.emitAccess(Remove, a.value)
	case rolePopulate:
		interp.emitAccess(Populate, a.value)
	case roleCode:
		interp.emitOpaque(a.value)
		interp.evaluateArgumentAsCommand(a.value, speculationArgument)
	case roleUnknown:
		interp.emitOpaque(interp.evaluateUnknownArgument(a.value, true))
	case roleCommands:
		defer interp.restoreState(interp.saveState())
		return interp.evaluateScript(a.value, c.stdin)
	case roleSedScript:
		interp.evaluateSedScript(a.value, c)
		return extractSedInsertions(a.value)
	case roleAwkScript:
		interp.evaluateAwkScript(a.value, c)
		return a.value
	case roleAddress:
		if interp.speculation == speculationNone || looksLikeHost(a.value) {
			interp.emitEffect(Effect{Op: Fetch, Text: a.value})
		}
	case rolePayload:
		interp.emitEffect(Effect{Op: Send})
		// In "@name" and "field=<name" the data comes from a file.
		i := strings.IndexAny(a.value, "@<")
		if i == 0 || i > 0 && !strings.ContainsAny(a.value[:i], " \"") {
			name, _, _ := strings.Cut(a.value[i+1:], ";")
			interp.emitAccess(Read, name)
		}
	default:
	}
	return ""
}

// approximateMatches returns a wildcard pattern for the lines of stdin that the
// regular expression pattern selects.
func (interp *interpreter) approximateMatches(pattern, stdin string) string {
	if strings.Contains(stdin, EnvironmentMarker) {
		interp.searchEnvironment(pattern)
	}
	return pathname.AnySequence + convertRegexpToGlob(pattern) + pathname.AnySequence
}

// regexpToGlobReplacer maps regular expression syntax to the nearest glob
// syntax.
var regexpToGlobReplacer = strings.NewReplacer(
	".*", "*", ".+", "*", `\.`, ".", ".", "?",
	"^", "", "$", "", `\`, "", "(", "", ")", "",
	"|", "*"+pathname.Unknown+"*",
)

// convertRegexpToGlob approximates a regular expression by a pattern with
// wildcard markers.
func convertRegexpToGlob(pattern string) string {
	return pathname.MarkWildcards(regexpToGlobReplacer.Replace(pattern))
}

// emitSend reports that data is sent to host.
func (interp *interpreter) emitSend(host string) {
	interp.emitEffect(Effect{Op: Fetch, Text: host})
	interp.emitEffect(Effect{Op: Send})
}
