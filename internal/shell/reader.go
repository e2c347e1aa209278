package shell

import (
	"encoding/base64"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"sluice/internal/pathname"
)

// This file models programs that modify nothing, but whose output may become an
// argument of another program.

// evaluateCat returns the recorded content of each operand, or an unknown value
// for other files.
func (interp *interpreter) evaluateCat(c *invocation) string {
	operands := c.getOperands()
	if len(operands) == 0 {
		return c.stdin
	}
	var out strings.Builder
	for _, file := range operands {
		interp.emitAccess(Read, file)
		out.WriteString(replaceEmptyWithUnknown(interp.getFileContent(file, c.stdin)))
	}
	return out.String()
}

// evaluatePager evaluates less and more, which take an operand that starts with
// "+" as a command of their own.
func (interp *interpreter) evaluatePager(c *invocation) string {
	for _, operand := range c.getOperands() {
		command, ok := strings.CutPrefix(operand, "+")
		c.isUntrusted = c.isUntrusted || ok && strings.Trim(command, "0123456789FGg") != ""
	}
	return interp.applyRoles(c)
}

// evaluateGrep reports the files that grep reads, and approximates the file
// names or lines that it prints.
func (interp *interpreter) evaluateGrep(c *invocation) string {
	if c.hasOption("-l", "-L", "--files-with-matches", "--files") {
		interp.applyRoles(c)
		operands := c.getOperands()
		files := operands[min(1, len(operands)):] // without the pattern
		return pathname.NewUnknown(slices.Concat(files, c.getOptionValues("--include", "-g", "--glob"))...)
	}
	if c.stdin == "" { // it selects from files, not from a list of names
		if len(c.getOperands()) < 2 {
			interp.emitAccess(Read, ".")
		}
		interp.applyRoles(c)
		return pathname.Unknown
	}
	return interp.applyRoles(c)
}

// evaluateLs returns the operands as patterns or, without operands, a wildcard.
func (interp *interpreter) evaluateLs(c *invocation) string {
	if operands := c.getOperands(); len(operands) > 0 {
		return pathname.MarkWildcards(strings.Join(operands, "\n")) + "\n"
	}
	return pathname.AnySequence + "\n"
}

// evaluateRealpath returns the operands resolved against the working directory.
func (interp *interpreter) evaluateRealpath(c *invocation) string {
	var out strings.Builder
	for _, operand := range c.getOperands() {
		if interp.chargeWork(len(interp.dir)) {
			out.WriteString(pathname.Join(interp.getEnvironmentValue("PWD"), operand) + "\n")
		}
	}
	return out.String()
}

// evaluateBasenameOrDirname computes the output of basename or dirname. An
// unknown operand is returned unchanged.
func (interp *interpreter) evaluateBasenameOrDirname(c *invocation) string {
	operands := append(c.getOperands(), "", "")
	switch {
	case pathname.IsUnknown(operands[0]):
		return operands[0]
	case c.name == "dirname":
		return path.Dir(operands[0])
	}
	return strings.TrimSuffix(path.Base(operands[0]), operands[1])
}

func (interp *interpreter) evaluateWhich(c *invocation) string {
	return formatInstalledPaths(c.getOperands())
}

// formatInstalledPaths returns a typical installation path for each of programs,
// one per line.
func formatInstalledPaths(programs []string) string {
	var out strings.Builder
	for _, name := range programs {
		out.WriteString(pathname.Join("/usr/local/bin", name) + "\n")
	}
	return out.String()
}

// evaluateDecoder computes the output of base64 -d, xxd -r, rev and tr, which
// can obfuscate a name or a command.
func (interp *interpreter) evaluateDecoder(c *invocation) string {
	out := interp.applyRoles(c)
	stdin := c.stdin
	if operands := c.getOperands(); len(operands) > 0 && c.name != "tr" {
		stdin = interp.getFileContent(operands[0], stdin)
	}
	if stdin == "" || pathname.IsUnknown(stdin) || !interp.chargeWork(len(stdin)) {
		return out
	}
	var decoded []byte
	switch encoded := strings.Join(strings.Fields(stdin), ""); {
	case c.name == "base64" && c.hasOption("-d", "-D", "--decode"):
		decoded, _ = base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=")) // base64 prints the bytes before an error
	case c.name == "xxd" && c.hasOption("-r"):
		decoded, _ = hex.DecodeString(encoded)
	case c.name == "rev":
		decoded = []byte(strings.TrimSuffix(stdin, "\n"))
		slices.Reverse(decoded)
	case c.name == "tr":
		decoded = translateBytes(stdin, c)
	}
	if decoded == nil {
		return out
	}
	return string(decoded)
}

// translateBytes computes the output of tr for sets of literals and ranges. It
// returns nil for other sets and for -c and -s.
func translateBytes(stdin string, c *invocation) []byte {
	sets := append(c.getOperands(), "")
	if len(sets) < 2 || c.hasOption("-c", "-s") {
		return nil
	}
	if len(sets[0])+len(sets[1]) > maxOperandBytes || strings.ContainsAny(sets[0]+sets[1], `\:`) {
		return nil
	}
	from, to := expandRanges(sets[0]), expandRanges(sets[1])
	var position [256]int // in from, counted from 1
	for i, b := range from {
		position[b] = i + 1
	}
	out := make([]byte, 0, len(stdin))
	for _, b := range []byte(stdin) {
		if i := position[b]; i == 0 {
			out = append(out, b)
		} else if len(to) > 0 {
			out = append(out, to[min(i, len(to))-1])
		}
	}
	return out
}

// expandRanges returns the bytes of a tr set, with ranges such as a-z expanded.
func expandRanges(set string) []byte {
	var all []byte
	for i := 0; i < len(set); i++ {
		all = append(all, set[i])
		if i+2 < len(set) && set[i+1] == '-' {
			for b := int(set[i]) + 1; b <= int(set[i+2]); b++ {
				all = append(all, byte(b))
			}
			i += 2
		}
	}
	return all
}

// evaluateSluice treats every operand of sluice as read. The observer checks its
// subcommands, through the Run effect.
func (interp *interpreter) evaluateSluice(c *invocation) string {
	c.setOperandRoles(roleRead)
	return interp.applyRoles(c)
}
