package shell

import (
	"slices"
	"strings"

	"sluice/internal/pathname"
)

// findExpression is the part of a find expression that has been parsed so far.
type findExpression struct {
	roots            []string // the starting directories
	names            []string // alternative name patterns; empty matches any name
	matchesNoContent bool     // only directories or empty files match
	pruned           bool     // the expression contains -prune
}

// listFindMatches returns patterns for the paths that s selects.
func (interp *interpreter) listFindMatches(s *findExpression) []string {
	names := s.names
	if len(names) == 0 {
		names = []string{pathname.AnySequence}
	}
	var paths []string
	for _, root := range s.roots {
		if len(s.names) == 0 && strings.Contains(strings.TrimLeft(pathname.Base(root), "."), ".") {
			paths = append(paths, root) // the extension suggests that root is a file
		}
		for _, name := range names {
			if !interp.chargeWork(len(root) + len(name)) {
				return nil
			}
			paths = append(paths, root+"/"+pathname.AnyDepth+"/"+name)
			if strings.HasPrefix(name, pathname.AnySequence+".") { // here * also matches before a leading dot
				paths = append(paths, root+"/"+pathname.AnyDepth+"/"+name[1:])
			}
		}
	}
	return paths
}

// evaluateFind evaluates the actions of find on patterns for the paths that it
// selects, and returns those patterns as its output.
func (interp *interpreter) evaluateFind(c *invocation) string {
	var s findExpression
	args := c.rawArgs
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "--"}, args[0]) {
		args = args[1:]
	}
	for ; len(args) > 0 && !strings.HasPrefix(args[0], "-") && args[0] != "(" && args[0] != "!"; args = args[1:] {
		s.roots = append(s.roots, args[0])
	}
	if s.roots == nil {
		s.roots = []string{"."}
	}
	var out []string
	depth, negated := 0, false
	for len(args) > 0 && interp.chargeWork(0) {
		word, value := args[0], ""
		args = args[1:]
		if len(args) > 0 {
			value = args[0]
		}
		switch word {
		case "(":
			depth++
		case ")":
			depth--
		case "-o", "-or", ",":
			if depth == 0 {
				if len(s.names) > 0 && !s.pruned {
					out = append(out, interp.listFindMatches(&s)...)
				}
				s = findExpression{roots: s.roots}
			}
		case "-name", "-iname", "-path", "-ipath", "-wholename", "-regex", "-iregex", "-samefile":
			if !negated {
				s.names = append(s.names, parseNameTest(word, value))
			}
		case "-prune":
			s.pruned = true
		case "-type", "-empty":
			s.matchesNoContent = s.matchesNoContent || (word == "-empty" || value == "d") && !negated && depth == 0
		case "-fprint", "-fprint0", "-fprintf", "-fls":
			interp.emitAccess(Write, value)
		case "-delete":
			if !s.matchesNoContent { // -delete removes a directory only if it is empty
				interp.evaluateProgram(slices.Concat([]string{"rm"}, interp.listFindMatches(&s)), "")
			}
		case "-exec", "-execdir", "-ok", "-okdir":
			end := slices.IndexFunc(args, func(arg string) bool { return arg == ";" || arg == "+" })
			if end < 0 {
				end = len(args)
			}
			interp.evaluateForEachItem(args[:end], "{}", interp.listFindMatches(&s))
			args = args[end:]
		default:
			c.isUntrusted = c.isUntrusted || looksLikeOption(word) && !isHarmlessFindPrimary(word)
		}
		negated = word == "!" || word == "-not" || negated && depth > 0
	}
	return strings.Join(append(out, interp.listFindMatches(&s)...), "\n") + "\n"
}

// harmlessFindPrimaries are the other tests, options and actions of find that
// only select or print.
var harmlessFindPrimaries = strings.Fields(`-a -and -not -true -false -maxdepth -mindepth -depth -mount -xdev -follow -daystart
	-regextype -xtype -size -perm -user -group -uid -gid -nouser -nogroup -links -inum -lname -ilname -iwholename -fstype
	-readable -writable -executable -atime -ctime -mtime -amin -cmin -mmin -anewer -cnewer -print -print0 -printf -ls -quit`)

func isHarmlessFindPrimary(word string) bool {
	return slices.Contains(harmlessFindPrimaries, word) || strings.HasPrefix(word, "-newer")
}

// parseNameTest converts the value of a find test such as -name or -regex to a
// wildcard pattern.
func parseNameTest(test, value string) string {
	if strings.HasSuffix(test, "regex") {
		value = convertRegexpToGlob(value)
	}
	return strings.TrimPrefix(pathname.MarkWildcards(value), pathname.AnySequence+"/")
}

// evaluateFd evaluates fd like the equivalent find.
func (interp *interpreter) evaluateFd(c *invocation) string {
	ownArgs, commands := splitFdArguments(c.rawArgs)
	if len(commands) > 0 {
		c.rawArgs = ownArgs
		c.usage.parseArguments(c)
	}
	s := findExpression{roots: []string{"."}}
	name := pathname.AnySequence
	if operands := c.getOperands(); len(operands) > 0 {
		name = interp.approximateMatches(operands[0], "")
		if len(operands) > 1 {
			s.roots = operands[1:]
		}
	}
	for _, extension := range c.getOptionValues("-e", "--extension") {
		if interp.chargeWork(len(name)) {
			s.names = append(s.names, name+"."+extension)
		}
	}
	if s.names == nil {
		s.names = []string{name}
	}
	matches := interp.listFindMatches(&s)
	if len(commands) == 0 {
		return strings.Join(matches, "\n") + "\n"
	}
	var output strings.Builder
	for _, command := range commands {
		output.WriteString(interp.evaluateForEachItem(append(command, "{}"), "{}", matches))
	}
	return output.String()
}

// splitFdArguments separates the arguments of fd from the commands that it runs.
// A command starts at an exec option, and ends at ";" or the end of args.
func splitFdArguments(args []string) (ownArgs []string, commands [][]string) {
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		program, isExecOption := parseFdExecOption(arg)
		if !isExecOption {
			ownArgs = append(ownArgs, arg)
			continue
		}
		end := slices.Index(args, ";")
		if end < 0 {
			end = len(args)
		}
		var command []string
		if program != "" {
			// fd may end the command at the attached value, so the rest also counts as its own.
			command, ownArgs = []string{program}, append(ownArgs, args[:end]...)
		}
		commands = append(commands, append(command, args[:end]...))
		args = args[min(end+1, len(args)):]
	}
	return ownArgs, commands
}

// parseFdExecOption reports whether arg is one of fd's exec options, and returns
// the program that is attached to it, as in "--exec=rm" or "-Hxrm".
func parseFdExecOption(arg string) (program string, isExecOption bool) {
	if strings.HasPrefix(arg, "--exec") {
		_, program, _ = strings.Cut(arg, "=")
		return program, true
	}
	flags, isOption := strings.CutPrefix(arg, "-")
	flags = strings.TrimLeft(flags, "0aFgHiIlLpsu")
	if !isOption || flags == "" || flags[0] != 'x' && flags[0] != 'X' {
		return "", false
	}
	return strings.TrimPrefix(flags[1:], "="), true
}
