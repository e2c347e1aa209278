package shell

import (
	"encoding/base64"
	"slices"
	"strings"

	"sluice/internal/pathname"
)

// PowerShell and cmd are analyzed more coarsely than POSIX shells. A script is
// split into commands, and if one of them acts on a value that another computes,
// the whole script is reported as opaque.

// listCmdlets returns the table rows for PowerShell cmdlets and cmd builtins.
func listCmdlets() []programSpec {
	return []programSpec{
		{"get-content gc type select-string sls findstr get-filehash import-csv fc compare-object", "read" + anyOption, (*interpreter).evaluateCmdlet},
		{`get-childitem gci get-item gi test-path resolve-path get-acl measure-object measure select-object select sort-object
			where-object format-table format-list out-string out-null convertfrom-json convertto-json
			get-date get-location rem`, "listed" + anyOption, nil},
		{"write-output write-host", "text" + anyOption, (*interpreter).evaluateEcho},
		{"set-location sl push-location", "text" + anyOption, (*interpreter).evaluateCd},
		{"set-content sc add-content ac out-file tee-object clear-content clc new-item ni", "write" + anyOption, (*interpreter).evaluateCmdlet},
		{"remove-item ri del erase rd rename-item rni ren", "remove" + anyOption, (*interpreter).evaluateCmdlet},
		{"copy-item cpi copy xcopy move-item mi move", "text" + anyOption, (*interpreter).evaluateCmdlet},
	}
}

// evaluateCmdlet evaluates a command with Windows options, such as -Path NAME or
// /Q.
func (interp *interpreter) evaluateCmdlet(c *invocation) string {
	var paths, destination []string
	values := []string{c.stdin}
	for args := c.rawArgs; len(args) > 0; args = args[1:] {
		arg := pathname.MarkWildcards(args[0])
		if len(arg) == 2 && arg[0] == '/' && isLetter(arg[1]) {
			continue
		}
		if !strings.HasPrefix(arg, "-") {
			paths = append(paths, strings.Split(arg, ",")...)
			continue
		}
		option, optionValue, attached := strings.Cut(strings.ToLower(arg), ":")
		isValue := isAbbreviation(option, "-value", "-inputobject", "-pattern", "-encoding", "-itemtype")
		isDestination := isAbbreviation(option, "-destination")
		if !attached && (isValue || isDestination) && len(args) > 1 {
			args = args[1:]
			optionValue = args[0]
		}
		switch {
		case isValue:
			values = append(values, optionValue)
		case isDestination:
			destination = []string{optionValue}
		case attached:
			paths = append(paths, optionValue)
		}
	}
	return interp.applyCmdletRole(c, append(paths, destination...), strings.Join(values, "\n"))
}

// isAbbreviation reports whether option, of at least three letters, is a prefix
// of one of names.
func isAbbreviation(option string, names ...string) bool {
	return len(option) > 3 && slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, option) })
}

// applyCmdletRole reports the effect of a cmdlet on paths. value is the text
// that it writes.
func (interp *interpreter) applyCmdletRole(c *invocation, paths []string, value string) string {
	r := c.usage.getOperandRole(0)
	if r != roleRead && len(paths) == 0 {
		interp.emitOpaque(c.stdin)
		interp.usesComputedValue = true
	}
	switch {
	case r == roleText && c.name[0] == 'm':
		return interp.evaluateProgram(slices.Concat([]string{"mv", "--"}, paths), "")
	case r == roleText:
		return interp.evaluateProgram(slices.Concat([]string{"cp", "--"}, paths), "")
	case c.name == "new-item" || c.name == "ni":
		interp.emitOpaque(value) // the target of a link
	case r == roleWrite && len(paths) > 1:
		paths, value = paths[:1], value+strings.Join(paths[1:], " ")
	}
	for _, path := range paths {
		interp.applyRole(&invocation{stdin: value}, argument{value: path, role: r})
	}
	return pathname.Unknown
}

// evaluateWindowsShell evaluates powershell -Command, powershell -EncodedCommand
// and cmd /c.
func (interp *interpreter) evaluateWindowsShell(c *invocation) string {
	args := c.rawArgs
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "/") && len(args[0]) <= 3) {
		option := strings.ToLower(args[0])
		args = args[1:]
		switch {
		case len(args) == 0:
		case option == "-ec" || len(option) > 1 && strings.HasPrefix("-encodedcommand", option):
			wide, _ := base64.StdEncoding.DecodeString(args[0]) // UTF-16; the bytes before an error are still analyzed
			args = []string{strings.ReplaceAll(string(wide), "\x00", "")}
		case option == "-ep" || isAbbreviation(option, "-executionpolicy", "-windowstyle"):
			args = args[1:]
		}
	}
	defer interp.restoreState(interp.saveState())
	interp.evaluateWindowsScript(strings.Join(args, " "))
	interp.evaluateWindowsScript(c.stdin)
	return pathname.Unknown
}

// evaluateWindowsScript evaluates each command of a PowerShell or cmd script.
func (interp *interpreter) evaluateWindowsScript(source string) {
	defer interp.leaveNested()
	if !interp.enterNested() || !interp.chargeWork(len(source)) {
		return
	}
	stdin := ""
	for rest := source; rest != "" && interp.chargeWork(0); {
		var words []string
		var end byte
		words, end, rest = cutWindowsCommand(rest)
		stdin = interp.evaluateWindowsCommand(words, stdin, end)
		if end != '|' {
			stdin = ""
		}
	}
	if interp.usesComputedValue {
		interp.emitOpaque(source)
		interp.usesComputedValue = false
	}
}

// evaluateWindowsCommand evaluates one command. end is the character that
// terminated it, or 0.
func (interp *interpreter) evaluateWindowsCommand(words []string, stdin string, end byte) string {
	var args, outputs []string
	for i := 0; i < len(words); i++ {
		word := windowsVariableReplacer.Replace(words[i])
		if word == ">" && i+1 < len(words) {
			i++
			outputs = append(outputs, windowsVariableReplacer.Replace(words[i]))
			interp.usesComputedValue = interp.usesComputedValue || isComputed(words[i])
		} else if word != ">" {
			args = append(args, word)
		}
	}
	out := stdin
	if len(args) > 0 {
		interp.evaluateWindowsAssignment(args)
		u := getUsage(normalizeProgramName(args[0]))
		isPrint := args[0] == "echo" || strings.HasPrefix(strings.ToLower(args[0]), "write-")
		isReadOnly := u != nil && (u.getOperandRole(0) == roleRead || u.getOperandRole(0) == roleListed || isPrint)
		if u == nil {
			interp.emitOpaque(args[0])
		}
		if !isReadOnly && (end == '(' || args[0][0] == '.' && u == nil || slices.ContainsFunc(args, isComputed)) {
			interp.usesComputedValue = true
		}
		out = interp.evaluateProgram(resolvePowerShellAlias(args), stdin)
	}
	for _, path := range outputs {
		interp.emitAccess(Write, path)
		interp.emitStore(path, out)
	}
	return out
}

// evaluateWindowsAssignment records the variable that "$env:NAME = VALUE" or
// "set NAME=VALUE" exports. It ignores other commands.
func (interp *interpreter) evaluateWindowsAssignment(args []string) {
	const prefix = "$env:"
	var assignment string
	switch first := strings.ToLower(args[0]); {
	case strings.HasPrefix(first, prefix):
		assignment = strings.Join(args, "")[len(prefix):]
	case first == "set":
		assignment = strings.Join(args[1:], " ")
	}
	if name, value, ok := strings.Cut(assignment, "="); ok {
		interp.exportVariable(strings.ToUpper(name), value)
	}
}

// windowsVariableReplacer expands the variables for the home directory and the
// null device.
var windowsVariableReplacer = strings.NewReplacer(
	"$HOME", "~", "$home", "~", "$env:USERPROFILE", "~", "%USERPROFILE%", "~",
	"$null", "/dev/null",
)

// isComputed reports whether word contains a variable whose value is unknown.
func isComputed(word string) bool {
	return strings.ContainsAny(windowsVariableReplacer.Replace(word), "$%")
}

// resolvePowerShellAlias replaces a POSIX name in args[0] with the cmdlet that
// it is an alias of in PowerShell.
func resolvePowerShellAlias(args []string) []string {
	switch strings.ToLower(args[0]) {
	case "rm", "rmdir":
		args[0] = "remove-item"
	case "cp":
		args[0] = "copy-item"
	case "mv":
		args[0] = "move-item"
	}
	return args
}

// cutWindowsCommand splits off the first command of source. It returns its
// words, the character that terminated it, and the remaining text. An output
// redirection is the word ">".
func cutWindowsCommand(source string) (words []string, end byte, rest string) {
	var f fieldBuilder
	var quote byte
	i := 0
	for ; i < len(source) && end == 0; i++ {
		switch c := source[i]; {
		case (c == '`' && quote != '\'' || c == '^' && quote == 0) && i+1 < len(source):
			i++
			f.appendText(source[i : i+1])
		case quote != 0 && c == quote:
			quote = 0
		case quote == '"' && c == '$' && strings.HasPrefix(source[i:], "$("):
			f.appendText("$")
			end = '('
		case quote != 0:
			f.appendText(source[i : i+1])
		case c == '"' || c == '\'':
			quote = c
		case c == ' ' || c == '\t' || c == '\r':
			f.endField()
		case c == '>':
			f.endField()
			if len(f.fields) == 0 || f.fields[len(f.fields)-1] != ">" {
				f.fields = append(f.fields, ">")
			}
		case strings.IndexByte(";|&\n(){}", c) >= 0:
			end = c
		default:
			f.appendText(source[i : i+1])
		}
	}
	f.endField()
	return f.fields, end, source[i:]
}
