package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sluice/internal/pathname"
)

// This file evaluates programs whose effect is unknown. Such a program may write
// any file that its arguments name, and may run any command that they contain:
// within one argument, as in "tmux new 'rm a'", or as a suffix of the argument
// list, as in "mise exec -- rm a".

// speculationMode is the reason for which a command is evaluated.
type speculationMode uint8

const (
	speculationNone     speculationMode = iota // the script runs it
	speculationArgument                        // it is among the arguments of an unknown program
	speculationSentence                        // as above, in a sentence, where an unknown program name is a plain word
)

// The suffixes of an argument list are evaluated in linear time: after the first
// maxFullSuffixes, each is cut to maxSuffixArguments.
const (
	maxFullSuffixes    = 4
	maxSuffixArguments = 16
)

// unambiguousPrograms are the names in the program table that count as programs
// wherever they occur. Others may be verbs in a sentence, as touch and install
// are, or subcommands that write, as fmt and sort are.
var unambiguousPrograms = strings.Fields(`awk bash bat cat chmod chown cmp cp curl dd diff du egrep fd find gawk git
	grep head jq ln ls md5sum mv nl node nslookup od openclaw perl pkill python python3 rg rm rsync ruby sed sh sha256sum
	shasum shred sluice stat sudo tail tar tee tree tsx wc wget xargs xxd zsh`)

// codeIntroducers are the options and subcommands whose value is usually code.
var codeIntroducers = strings.Fields("-c -e -x -ex --cmd --command --eval --exec --execute --run eval send-keys")

// evaluateUnknownProgram reports all input of a program as opaque, and evaluates
// the commands among its arguments.
func (interp *interpreter) evaluateUnknownProgram(c *invocation) string {
	if !c.isOpaque {
		interp.evaluateOpaqueInput(c, c.rawArgs)
		interp.evaluateSuffixes(c, len(c.rawArgs))
	}
	return pathname.Unknown
}

// evaluatePossibleWrapper is evaluateUnknownProgram for a program that may be a
// wrapper. If its operands end in an unambiguous command, as in "rtk git diff a",
// the arguments of that command are judged by its usage, and are not opaque.
func (interp *interpreter) evaluatePossibleWrapper(c *invocation) string {
	// In "mise exec node -- rm a" the command follows the separator.
	start := slices.Index(c.rawArgs, "--") + 1
	if start == len(c.rawArgs) || lookUpProgram(pathname.Base(c.rawArgs[start])) == nil {
		start = 0
	}
	for i := start; i < len(c.rawArgs) && !interp.isInSuffix; i++ {
		if slices.Contains(unambiguousPrograms, c.rawArgs[i]) && !followsOption(c.rawArgs, i) {
			interp.evaluateOpaqueInput(c, c.rawArgs[:i])
			interp.emitOpaque(listOutputPaths(c.rawArgs[i:])...)
			interp.evaluateSuffixes(c, i)
			defer interp.beginSpeculation(speculationArgument)()
			interp.bindAssignments(c.rawArgs[:i])
			return interp.evaluateProgram(c.rawArgs[i:], c.stdin)
		}
	}
	return interp.evaluateUnknownProgram(c)
}

// outputOptions are the options by which programs commonly name a file that they write.
var outputOptions = strings.Fields("-o -O --out --outfile --out-file --output --output-file --dest --destination")

// listOutputPaths returns the values of the outputOptions that follow an operand in
// the command args. Such an option may be the wrapper's own, as in "tool cat a -o b".
func listOutputPaths(args []string) (paths []string) {
	hasOperand := false
	for i := 1; i < len(args); i++ {
		option, value, isAttached := strings.Cut(args[i], "=")
		switch {
		case !looksLikeOption(option):
			hasOperand = true
		case !hasOperand:
		case isAttached && slices.Contains(outputOptions, option):
			paths = append(paths, value)
		case i+1 < len(args) && slices.Contains(outputOptions, option):
			paths = append(paths, args[i+1])
		case strings.HasPrefix(option, "-o"):
			paths = append(paths, args[i][len("-o"):])
		}
	}
	return paths
}

// followsOption reports whether args[i] may be the value of an option.
func followsOption(args []string, i int) bool {
	return i > 0 && looksLikeOption(args[i-1]) && !strings.Contains(args[i-1], "=")
}

// evaluateOpaqueInput reports as opaque the arguments args of c, the recorded
// files that they name, standard input and the exported variables.
func (interp *interpreter) evaluateOpaqueInput(c *invocation, args []string) {
	c.isOpaque = true
	rewrites := slices.ContainsFunc(args, func(arg string) bool {
		return arg == "--write" || arg == "--fix" || arg == "--in-place" || arg == "--inplace"
	})
	hasInlineCode := c.hasInlineCode()
	texts := make([]string, len(args))
	for i, arg := range args {
		if rewrites && pathname.HasWildcard(arg) {
			interp.emitAccess(Write, arg)
		}
		if interp.speculation != speculationNone && !pathname.IsUnknown(arg) {
			arg = pathname.UnmarkWildcards(arg) // it may be a regular expression, which no shell expands
		}
		isCode := hasInlineCode || i > 0 && slices.Contains(codeIntroducers, args[i-1])
		texts[i] = interp.evaluateUnknownArgument(arg, !isCode)
	}
	interp.emitOpaque(strings.Join(texts, " "), c.stdin)
	interp.emitOpaque(interp.vars[exportedValuesKey]...)
}

// hasInlineCode reports whether an option of c holds code, which can use any
// argument in any way. The -m of Python names a module.
func (c *invocation) hasInlineCode() bool {
	return slices.ContainsFunc(c.args, func(a argument) bool { return a.role == roleCode && a.option != "-m" })
}

// evaluateUnknownArgument evaluates arg as a command, and reports the recorded
// file that it names as opaque. It returns the part of arg that the caller must
// report as opaque: all of it, unless allowSentence is set and it is a sentence.
func (interp *interpreter) evaluateUnknownArgument(arg string, allowSentence bool) string {
	option, value := "", arg
	if name, attached, ok := strings.Cut(arg, "="); ok && looksLikeOption(name) && !strings.Contains(name, " ") {
		option, value = name, attached
	}
	interp.emitOpaque(interp.getFileContent(value, ""))
	if allowSentence && !slices.Contains(codeIntroducers, option) && isSentence(value) {
		interp.evaluateArgumentAsCommand(value, speculationSentence)
		return option + " " + extractSentenceReferences(value)
	}
	interp.evaluateArgumentAsCommand(arg, speculationArgument)
	if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' { // -oFILE, possibly after other flags
		for i := 2; i < min(len(arg), maxClusterBytes) && isLetter(arg[i-1]); i++ {
			interp.emitOpaque(arg[i:])
		}
		interp.evaluateArgumentAsCommand(arg[2:], speculationArgument)
	}
	return arg
}

// maxClusterBytes limits the offset of a value that is attached to a cluster of
// unknown short options.
const maxClusterBytes = 6

// evaluateArgumentAsCommand evaluates arg as a script if it has several words or
// a redirection. It skips a prefix such as "--exec=" or "alias.a=!".
func (interp *interpreter) evaluateArgumentAsCommand(arg string, mode speculationMode) {
	end := strings.IndexAny(arg, " \t\n>")
	if end < 0 {
		return
	}
	if name, _, _ := strings.Cut(arg, "="); !syntax.ValidName(name) || name != strings.ToUpper(name) { // keep NAME=value
		arg = arg[strings.LastIndexByte(arg[:end], '=')+1:]
	}
	defer interp.beginSpeculation(mode)()
	interp.evaluateScript(strings.TrimLeft(arg, "+!|"), "")
}

// evaluateSuffixes evaluates as a command each suffix of the arguments of c that
// starts with a modelled program, at an index below end.
func (interp *interpreter) evaluateSuffixes(c *invocation, end int) {
	if interp.isInSuffix { // the enclosing call covers these suffixes
		return
	}
	count := 0
	for i, arg := range c.rawArgs[:min(end, len(c.rawArgs))] {
		isLast := i == len(c.rawArgs)-1 && c.stdin == ""
		isOperand := arg == "exec" || arg == "." // as in "direnv exec ."; a wrapper cannot run these builtins
		if isLast || isOperand || strings.Contains(arg, " ") || !isInstalledProgram(arg) || lookUpProgram(pathname.Base(arg)) == nil {
			continue
		}
		mayBeWord := interp.speculation == speculationSentence || followsOption(c.rawArgs, i) && !modifiesOperands(arg)
		if mayBeWord && !slices.Contains(unambiguousPrograms, arg) || !interp.chargeWork(i/stepWork) {
			continue
		}
		command := c.rawArgs[i:]
		count++
		if count > maxFullSuffixes {
			command = command[:min(len(command), maxSuffixArguments)]
		}
		endSpeculation := interp.beginSpeculation(speculationArgument)
		interp.bindAssignments(c.rawArgs[max(0, i-maxSuffixArguments):i])
		interp.isInSuffix = true
		interp.evaluateProgram(command, c.stdin)
		endSpeculation()
	}
}

// modifiesOperands reports whether the modelled program at path writes or
// removes its first operand.
func modifiesOperands(path string) bool {
	r := lookUpProgram(pathname.Base(path)).getOperandRole(0)
	return r == roleWrite || r == roleRemove
}

// bindAssignments binds the variables that a wrapper may set from args, as in
// "cross-env NAME=value" and "--setenv=NAME=value".
func (interp *interpreter) bindAssignments(args []string) {
	for _, arg := range args {
		if looksLikeOption(arg) {
			_, arg, _ = strings.Cut(arg, "=")
		}
		if name, value, ok := strings.Cut(arg, "="); ok && syntax.ValidName(name) {
			interp.bindVariable(name, []string{value})
		}
	}
}

// beginSpeculation starts a subshell whose effects are speculative, and returns
// the function that ends it.
func (interp *interpreter) beginSpeculation(mode speculationMode) (end func()) {
	state, outerMode, isInSuffix := interp.saveState(), interp.speculation, interp.isInSuffix
	interp.speculation = mode
	return func() {
		interp.restoreState(state)
		interp.speculation, interp.isInSuffix = outerMode, isInSuffix
	}
}
