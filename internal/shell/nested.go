package shell

import (
	"slices"
	"strings"

	"sluice/internal/lazyregexp"
	"sluice/internal/pathname"
)

// This file models programs that run other code: shells, language runtimes, sed,
// awk, and programs such as xargs that build a command line.

// evaluateShell evaluates a nested POSIX shell, whose script comes from -c, a
// file or standard input.
func (interp *interpreter) evaluateShell(c *invocation) string {
	defer interp.restoreState(interp.saveState())
	checksSyntaxOnly := len(c.options) == 1 && c.hasOption("-n")
	if len(c.subcommand) > 0 && strings.HasPrefix(c.subcommand[0], "+") { // +n reverts -n
		checksSyntaxOnly = false
		c.rawArgs = slices.Clone(c.rawArgs)
		for i, arg := range c.rawArgs {
			if letters, ok := strings.CutPrefix(arg, "+"); ok && !strings.Contains(letters, " ") {
				c.rawArgs[i] = "-" + letters
			}
		}
		c.subcommand = nil
		c.usage.parseArguments(c)
	}
	source := c.stdin
	parameters := c.subcommand
	stdin := ""
	switch {
	case checksSyntaxOnly:
		return ""
	case c.hasOption("-c", "--command") && len(c.subcommand) > 0:
		source, parameters = c.subcommand[0], c.subcommand[1:]
		stdin = c.stdin
		if len(parameters) > 0 {
			interp.bindVariable("0", parameters[:1])
			parameters = parameters[1:]
		}
	case len(c.subcommand) > 0 && !c.hasOption("-s"):
		interp.emitAccess(Read, c.subcommand[0])
		source = interp.getFileContent(c.subcommand[0], c.stdin)
		parameters = c.subcommand[1:]
		stdin = c.stdin
		if source == "" {
			interp.evaluateUnknownProgram(&invocation{rawArgs: parameters, stdin: stdin})
		}
	}
	if pathname.IsUnknown(source) {
		interp.emitOpaque(parameters...)
	}
	interp.bindVariable("@", parameters)
	return replaceEmptyWithUnknown(interp.evaluateScript(source, stdin))
}

// evaluateWrittenScript evaluates an executable file that the command itself
// wrote. It is opaque if its #! line names no shell.
func (interp *interpreter) evaluateWrittenScript(source string, args []string, stdin string) string {
	first, _, _ := strings.Cut(source, "\n")
	if strings.HasPrefix(first, "#!") && !strings.Contains(first, "sh") {
		interp.emitOpaque(source, strings.Join(args, " "), stdin)
		return pathname.Unknown
	}
	defer interp.restoreState(interp.saveState())
	interp.bindVariable("@", args)
	return interp.evaluateScript(source, stdin)
}

// evaluateLanguageRuntime evaluates Python, Node.js and similar runtimes, whose
// code is opaque.
func (interp *interpreter) evaluateLanguageRuntime(c *invocation) string {
	if i := slices.Index(c.rawArgs, "-m"); i >= 0 && i+1 < len(c.rawArgs) && c.rawArgs[i+1] == "json.tool" {
		return interp.evaluateProgram(c.rawArgs[i+1:], c.stdin)
	}
	if len(c.rawArgs) > 0 && c.rawArgs[0] == "run" && (c.name == "bun" || c.name == "deno") {
		c.rawArgs, c.subcommand = c.rawArgs[1:], nil
		c.usage.parseArguments(c)
	}
	if len(c.subcommand) > 0 && !c.isUntrusted && !c.hasInlineCode() && !c.hasOption("-m") {
		return interp.evaluateScriptFile(c, c.subcommand)
	}
	return interp.evaluateUnknownProgram(c)
}

// evaluateScriptFile evaluates the runtime c on the script command[0], which is
// only read, with the arguments that follow it.
func (interp *interpreter) evaluateScriptFile(c *invocation, command []string) string {
	interp.emitAccess(Read, command[0])
	interp.emitRun(command[0], command[1:])
	interp.emitOpaque(interp.getFileContent(command[0], ""))
	c.rawArgs = command[1:]
	return interp.evaluateUnknownProgram(c)
}

// evaluatePerl evaluates Perl and Ruby. A one-liner that only filters files is
// treated like sed, and anything else as an unknown program.
func (interp *interpreter) evaluatePerl(c *invocation) string {
	program := strings.Join(c.getOptionValues("-e", "-E"), "\n")
	if len(c.rawArgs) > 0 && !strings.HasPrefix(c.rawArgs[0], "-") {
		return interp.evaluateScriptFile(c, c.rawArgs)
	}
	// The program can enable in-place editing, and Perl opens an operand such as ">a" for writing.
	usesFileNames := containsAny(program, "ARG", "FILENAME", "^I", "INPLACE", "$-i") ||
		strings.ContainsAny(strings.Join(c.getOperands(), ""), ">|")
	if program != "" && c.hasOption("-n", "-p", "-i") && !usesFileNames {
		if c.hasOption("-i") && isSubstitution(program) { // names in it are text
			for i := range c.args {
				if c.args[i].role == roleCode {
					c.args[i].role = roleSedScript
				}
			}
		}
		return interp.applyRoles(c)
	}
	if c.hasOption("-i") {
		interp.applyRoles(c)
	}
	return interp.evaluateUnknownProgram(c)
}

// containsAny reports whether s contains any of substrings.
func containsAny(s string, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(substring string) bool { return strings.Contains(s, substring) })
}

// isSubstitution reports whether program is a single s/a/b/ that executes no
// code.
func isSubstitution(program string) bool {
	parts := strings.Split(program, "/")
	return len(parts) == 4 && parts[0] == "s" && strings.Trim(parts[3], "gimsx;") == "" && !strings.Contains(program, "{")
}

// evaluateSedOrAwk detects the forms of in-place editing and script files that
// the table cannot express, then applies the roles.
func (interp *interpreter) evaluateSedOrAwk(c *invocation) string {
	isAwk := strings.HasSuffix(c.name, "awk")
	for i := range c.args {
		switch a := &c.args[i]; {
		case isAwk && (a.option == "-i" || a.option == "--include") && strings.Contains(a.value, "inplace"):
			a.role = roleInPlace
		case a.role == roleSedScript && a.option == "" &&
			strings.HasPrefix(a.value, pathname.Unknown) && strings.HasSuffix(a.value, pathname.Unknown):
			interp.emitOpaque(c.getOperands()...) // the unknown operand may be -i
		case a.option == "-f" || a.option == "--file":
			interp.emitOpaque(interp.getFileContent(a.value, c.stdin))
			if isAwk { // unlike sed's, its script can write to the operands without naming them
				interp.emitOpaque(c.getOperands()...)
			}
		}
	}
	// BSD's sed takes the suffix of -i as an argument of its own.
	if i := slices.Index(c.rawArgs, "-i"); !isAwk && i >= 0 && i+1 < len(c.rawArgs) && c.rawArgs[i+1] == "" {
		withoutSuffix := slices.Delete(slices.Clone(c.rawArgs), i+1, i+2)
		return interp.evaluateWithUsage(c.usage, &invocation{name: c.name, rawArgs: withoutSuffix, stdin: c.stdin})
	}
	return interp.applyRoles(c)
}

// sedEffectPattern matches the sed commands that access a file (group 1) or run
// a program. They follow an address, or are flags of a substitution.
var sedEffectPattern = lazyregexp.New(`(?:^|[^A-Za-z\\])[gpiImM0-9]*(?:([wWrR])[ \t]*|e(?:[gpiImM]*(?:$|[;}\s])))` +
	`|(?:^|[;{\n])(?:[0-9$,~!\s]|/[^/]*/)*e`)

// evaluateSedScript reports the files that script reads or writes, and reports
// script as opaque if it runs a program.
func (interp *interpreter) evaluateSedScript(script string, c *invocation) {
	if !strings.ContainsAny(script, "wWrRe") {
		return
	}
	for _, m := range sedEffectPattern().FindAllStringSubmatchIndex(script, -1) {
		if m[2] < 0 {
			interp.emitOpaque(script, c.stdin)
			continue
		}
		path, _, _ := strings.Cut(script[m[1]:], "\n")
		switch {
		case !interp.chargeWork(len(path)):
			return
		case strings.HasSuffix(path, "/") || strings.HasSuffix(path, "/g"):
			// The letter was part of a substitution, not a command.
		case script[m[2]]|0x20 == 'w':
			interp.emitAccess(Write, path)
		default:
			interp.emitAccess(Read, path)
		}
	}
}

// extractSedInsertions returns the text that script may insert, without its
// search pattern.
func extractSedInsertions(script string) string {
	if len(script) > 1 && script[0] == 's' {
		if _, replacement, ok := strings.Cut(script[2:], script[1:2]); ok {
			return replacement
		}
	}
	if strings.HasPrefix(script, "/") && strings.Count(script, "/") == 2 {
		return script[strings.LastIndexByte(script, '/')+1:]
	}
	return script
}

// awkEffectPattern matches the awk constructs that access a file or run a
// program.
var awkEffectPattern = lazyregexp.New(`(?s)\bprintf?\b.*[>|]|\bsystem\b|\bgetline\b|@include|@load`)

// evaluateAwkScript reports script and its input as opaque if it can access a
// file or run a program.
func (interp *interpreter) evaluateAwkScript(script string, c *invocation) {
	if !awkEffectPattern().MatchString(script) || !interp.chargeWork(len(c.args)) {
		return
	}
	interp.emitOpaque(script, c.stdin)
	interp.emitOpaque(c.getOptionValues("-v", "--assign")...)
	for _, a := range c.args {
		if a.role != roleRead {
			continue
		}
		// An operand matters if it assigns a variable, or if the script uses file names.
		isAssignment := strings.Contains(a.value, "=")
		if isAssignment || interp.chargeWork(len(script)) && containsAny(script, "FILENAME", "ARGV", "inplace") {
			interp.emitOpaque(a.value)
		}
	}
}

// evaluatePackageManager evaluates a package or container manager as an unknown
// program. It starts another program only under a subcommand such as run or
// exec, so that "docker rm" and "apt install curl" are not mistaken for one.
func (interp *interpreter) evaluatePackageManager(c *invocation) string {
	if len(c.rawArgs) > 0 && lookUpProgram(c.name+"-"+c.rawArgs[0]) != nil {
		c.isUntrusted = false
		return interp.evaluateProgram(slices.Concat([]string{c.name + "-" + c.rawArgs[0]}, c.rawArgs[1:]), c.stdin)
	}
	if slices.ContainsFunc(c.rawArgs, func(arg string) bool { return arg == "run" || arg == "exec" || arg == "x" }) {
		return interp.evaluatePossibleWrapper(c)
	}
	interp.evaluateOpaqueInput(c, c.rawArgs)
	return pathname.Unknown
}

// evaluatePackageRunner evaluates npx, uv run and similar programs, which run a
// program or a Python script.
func (interp *interpreter) evaluatePackageRunner(c *invocation) string {
	if len(c.subcommand) > 0 && strings.HasSuffix(c.subcommand[0], ".py") {
		c.subcommand = slices.Concat([]string{"python"}, c.subcommand)
	}
	return interp.applyRoles(c)
}

// evaluateJoinedCommand evaluates ssh and watch, which join their arguments and
// pass them to a shell.
func (interp *interpreter) evaluateJoinedCommand(c *invocation) string {
	script := strings.Join(c.subcommand, " ")
	c.subcommand = nil
	interp.applyRoles(c)
	defer interp.restoreState(interp.saveState())
	if c.name == "ssh" {
		interp.emitEffect(Effect{Op: Send})
		interp.dir = "/" + pathname.Unknown // the remote host may be the local one
	}
	if script == "" {
		return interp.evaluateScript(c.stdin, "")
	}
	return interp.evaluateScript(script, c.stdin)
}

// evaluateXargs evaluates xargs and parallel, which turn their input into
// arguments of a command.
func (interp *interpreter) evaluateXargs(c *invocation) string {
	input := c.stdin
	for _, path := range c.getOptionValues("-a", "--arg-file") {
		interp.emitAccess(Read, path)
		input += "\n" + interp.getFileContent(path, "")
	}
	command := c.subcommand
	if i := slices.Index(command, ":::"); i >= 0 {
		command, input = command[:i], strings.Join(command[i+1:], " ")
	}
	separators := " \t\n\"'" + strings.Join(c.getOptionValues("-d", "--delimiter"), "")
	if len(command) == 0 || !interp.chargeWork(len(input)*len(separators)/stepWork) {
		return input
	}
	items := strings.FieldsFunc(input, func(r rune) bool { return strings.ContainsRune(separators, r) })
	if len(items) == 0 {
		items = []string{pathname.Unknown}
	}
	placeholder := strings.Join(c.getOptionValues("-I", "-J", "-i", "--replace"), "")
	if placeholder == "" && (c.name == "parallel" || c.hasOption("-i", "--replace")) {
		placeholder = "{}"
	}
	if c.name == "parallel" && len(command) == 1 {
		command = strings.Fields(command[0])
	}
	if placeholder == "" || !slices.ContainsFunc(command, func(arg string) bool { return strings.Contains(arg, placeholder) }) {
		return interp.evaluateProgram(slices.Concat(command, items), "")
	}
	return interp.evaluateForEachItem(command, placeholder, items)
}

// evaluateForEachItem evaluates command once for each of items, which replaces
// placeholder in the arguments.
func (interp *interpreter) evaluateForEachItem(command []string, placeholder string, items []string) string {
	if len(items) > maxIterations {
		items = []string{pathname.NewUnknown(items...)}
	}
	var out strings.Builder
	for _, item := range items {
		args := make([]string, len(command))
		for i, arg := range command {
			if !interp.chargeWork(len(arg) + strings.Count(arg, placeholder)*len(item)) {
				return ""
			}
			args[i] = strings.ReplaceAll(arg, placeholder, item)
		}
		out.WriteString(interp.evaluateProgram(args, ""))
	}
	return out.String()
}
