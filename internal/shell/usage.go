package shell

import (
	"fmt"
	"slices"
	"strings"
)

// role is the meaning of an operand or an option value to a program. Every role
// after roleInPlace makes an option consume a value.
type role uint8

const (
	roleFlag      role = iota // an option without a value
	roleInPlace               // a flag: the input files are also written; an attached value is a suffix
	roleText                  // text with no effect
	roleListed                // a file whose name is printed, but which is not opened
	rolePattern               // a search pattern
	roleRead                  // a path that is read
	roleWrite                 // a path that is written
	roleRemove                // a path that is removed
	rolePopulate              // a directory that receives files with unknown names
	roleDirectory             // the program's working directory
	roleCode                  // code with an unknown effect
	roleUnknown               // text of unknown meaning: a path, a command or a sentence
	roleOperands              // a file that lists further operands
	roleCommands              // a shell script
	roleSedScript             // a sed script
	roleAwkScript             // an awk program
	roleAddress               // a URL or host
	rolePayload               // data to send; @name is a file
	roleProgram               // a program to run, with all the arguments that follow it
)

// rolesByName maps the names in a usage description to roles.
var rolesByName = map[string]role{
	"flag":      roleFlag,
	"in-place":  roleInPlace,
	"text":      roleText,
	"listed":    roleListed,
	"pattern":   rolePattern,
	"read":      roleRead,
	"write":     roleWrite,
	"remove":    roleRemove,
	"populate":  rolePopulate,
	"directory": roleDirectory,
	"code":      roleCode,
	"unknown":   roleUnknown,
	"operands":  roleOperands,
	"commands":  roleCommands,
	"sed":       roleSedScript,
	"awk":       roleAwkScript,
	"address":   roleAddress,
	"payload":   rolePayload,
	"program":   roleProgram,
}

// usage describes the arguments of a program. It holds only for an invocation
// whose options are all listed.
type usage struct {
	operands []role // the last one repeats
	options  map[string]role
	// flagPrefixes lists the prefixes of further long options that are harmless flags.
	flagPrefixes []string
	// acceptsAnyShortOption is true if every other short option is a harmless flag.
	acceptsAnyShortOption bool
	// handler, if set, is called instead of applyRoles.
	handler func(*interpreter, *invocation) string
}

// parseUsage parses a description, whose items are separated by whitespace. It
// panics on an unknown role. The items are:
//
//	read                 the role of the next operand
//	-e,--regexp=pattern  options and their role
//	-inv --count         harmless flags; 0 stands for every digit
//	-* --no-*            every short option, or long option with a prefix, as a harmless flag
func parseUsage(description string) *usage {
	u := &usage{options: map[string]role{"--help": roleFlag, "--version": roleFlag}}
	parseRole := func(name string) role {
		r, ok := rolesByName[name]
		if !ok {
			panic(fmt.Sprintf("shell: unknown role %q in usage %q", name, description))
		}
		return r
	}
	addFlag := func(option string) {
		if _, hasRole := u.options[option]; !hasRole {
			u.options[option] = roleFlag
		}
	}
	for item := range strings.FieldsSeq(description) {
		switch options, roleName, hasRole := strings.Cut(item, "="); {
		case hasRole:
			for option := range strings.SplitSeq(options, ",") {
				u.options[option] = parseRole(roleName)
			}
		case item[0] != '-':
			u.operands = append(u.operands, parseRole(item))
		case item == "-*":
			u.acceptsAnyShortOption = true
		case strings.HasSuffix(item, "*"):
			u.flagPrefixes = append(u.flagPrefixes, strings.TrimSuffix(item, "*"))
		case item[1] == '-':
			addFlag(item)
		default:
			for _, letter := range []byte(item[1:]) {
				addFlag(formatShortOption(letter))
			}
		}
	}
	return u
}

// isBuiltin reports whether u has anyOption, as the shell's builtins do.
func (u *usage) isBuiltin() bool { return slices.Contains(u.flagPrefixes, "--") }

// isListedOption reports whether u describes option.
func (u *usage) isListedOption(option string) bool {
	if _, ok := u.options[option]; ok {
		return true
	}
	if !strings.HasPrefix(option, "--") {
		return u.acceptsAnyShortOption
	}
	return slices.ContainsFunc(u.flagPrefixes, func(prefix string) bool { return strings.HasPrefix(option, prefix) })
}

// argument is an operand, or an option with its value.
type argument struct {
	option string // empty for an operand
	value  string
	role   role
}

// invocation is one run of a program.
type invocation struct {
	usage      *usage
	name       string     // as returned by normalizeProgramName
	rawArgs    []string   // the arguments as given
	args       []argument // the parsed arguments
	options    []string   // the distinct options
	subcommand []string   // a program to run, with its arguments
	stdin      string     // the text on standard input

	isUntrusted bool // an option or setting may make the program deviate from usage
	isOpaque    bool // the arguments have been evaluated as those of an unknown program
}

// parseArguments splits c.rawArgs into options, operands and a subcommand, as
// getopt does, and assigns their roles.
func (u *usage) parseArguments(c *invocation) {
	c.usage = u
	c.args = make([]argument, 0, len(c.rawArgs))
	c.options, c.isUntrusted = nil, false
	operands, optionsEnded := 0, false
	for args := c.rawArgs; len(args) > 0; {
		switch arg := args[0]; {
		case arg == "--" && !optionsEnded:
			optionsEnded, args = true, args[1:]
		case len(arg) > 1 && arg[0] == '-' && !optionsEnded:
			args = u.parseOption(c, arg, args[1:])
		case u.getOperandRole(operands) == roleProgram:
			c.subcommand, args = args, nil
		default:
			c.args = append(c.args, argument{value: arg})
			operands, args = operands+1, args[1:]
		}
	}
	// A pattern or script given by an option is not among the operands.
	operands = 0
	first := u.getOperandRole(0)
	startsWithScript := len(u.operands) > 1 && (first == rolePattern || first == roleSedScript || first == roleAwkScript)
	suppliesScript := func(a argument) bool { return a.role == first || a.option == "-f" && a.role == roleRead }
	if startsWithScript && slices.ContainsFunc(c.args, suppliesScript) {
		operands = 1
	}
	for i := range c.args {
		if c.args[i].option == "" {
			c.args[i].role = u.getOperandRole(operands)
			operands++
		}
	}
}

// getOperandRole returns the role of the operand at index i.
func (u *usage) getOperandRole(i int) role { return u.operands[min(i, len(u.operands)-1)] }

// parseOption adds the option or cluster of short options in arg to c. It
// returns rest, without its first element if that was the option's value.
func (u *usage) parseOption(c *invocation, arg string, rest []string) []string {
	name, value, attached := strings.Cut(arg, "=")
	isListed := true
	if _, whole := u.options[name]; whole && len(name) > 2 || arg[1] == '-' {
		isListed = u.isListedOption(name)
		if !isListed {
			name = u.completeLongOption(name)
		}
	} else {
		for i := 1; ; i++ {
			name = formatShortOption(arg[i])
			isListed = isListed && u.isListedOption(name)
			value = arg[i+1:]
			attached = value != ""
			if u.options[name] != roleFlag || !attached {
				break
			}
			c.recordOption(name)
		}
	}
	r := u.options[name]
	if r > roleInPlace && !attached && len(rest) > 0 {
		value, rest = rest[0], rest[1:]
		// In another program of the same row the option may be a flag, followed by this one.
		isListed = isListed && (r != roleText || !looksLikeOption(value))
	}
	c.recordOption(name)
	c.args = append(c.args, argument{name, value, r})
	switch {
	case isListed:
	case u.getOperandRole(0) == roleUnknown: // no operand is trusted, so only the option remains to be checked
		c.args = append(c.args, argument{name, arg, roleUnknown})
	default:
		c.isUntrusted = true
	}
	return rest
}

// looksLikeOption reports whether word is one or two hyphens followed by a
// letter.
func looksLikeOption(word string) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-")
	return name != word && name != "" && isLetter(name[0])
}

// maxOptions limits the distinct options of one invocation.
const maxOptions = 200

// recordOption adds option to c.options. It stops one past maxOptions, so that
// the caller can detect the excess.
func (c *invocation) recordOption(option string) {
	if len(c.options) <= maxOptions && !slices.Contains(c.options, option) {
		c.options = append(c.options, option)
	}
}

// completeLongOption returns the first listed option, in lexical order, that
// name abbreviates, or name if there is none. The result is not trusted, because
// name may also be an unlisted option in full.
func (u *usage) completeLongOption(name string) string {
	best := name
	for option := range u.options {
		if len(name) > 2 && strings.HasPrefix(option, name) && (best == name || option < best) {
			best = option
		}
	}
	return best
}

// formatShortOption returns "-c" for a letter c, "-0" for a digit, and otherwise
// "-?", without allocating.
func formatShortOption(c byte) string {
	const all = "-A-B-C-D-E-F-G-H-I-J-K-L-M-N-O-P-Q-R-S-T-U-V-W-X-Y-Z-a-b-c-d-e-f-g-h-i-j-k-l-m-n-o-p-q-r-s-t-u-v-w-x-y-z"
	if i := strings.IndexByte(all, c); i > 0 {
		return all[i-1 : i+1]
	}
	if '0' <= c && c <= '9' {
		return "-0"
	}
	return "-?"
}

// hasOption reports whether any of options was given.
func (c *invocation) hasOption(options ...string) bool {
	return slices.ContainsFunc(options, func(option string) bool { return slices.Contains(c.options, option) })
}

// getOptionValues returns the values of options in order. The option "" selects
// the operands.
func (c *invocation) getOptionValues(options ...string) []string {
	var values []string
	for _, a := range c.args {
		if slices.Contains(options, a.option) {
			values = append(values, a.value)
		}
	}
	return values
}

func (c *invocation) getOperands() []string { return c.getOptionValues("") }

// setOperandRoles gives every operand the role r.
func (c *invocation) setOperandRoles(r role) {
	for i := range c.args {
		if c.args[i].option == "" {
			c.args[i].role = r
		}
	}
}
