package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sluice/internal/pathname"
)

// evaluateTee writes standard input to the operands and to standard output.
func (interp *interpreter) evaluateTee(c *invocation) string {
	interp.applyRoles(c)
	return c.stdin
}

// evaluateChmod evaluates chmod, chown and similar programs. A recursive change
// affects a whole tree, as a removal does. One that keeps the owner's access
// affects only the files that it names.
func (interp *interpreter) evaluateChmod(c *invocation) string {
	switch operands := c.getOperands(); {
	case len(operands) > 1 && !c.isUntrusted && !c.hasOption("--reference") && keepsOwnerAccess(c.name, operands[0]):
		for _, operand := range operands[1:] {
			if pathname.HasWildcard(operand) && !pathname.IsUnknown(operand) && !strings.Contains(operand, "/") {
				operand = "."
			}
			interp.emitAccess(Write, operand)
		}
		return ""
	case c.hasOption("-R", "--recursive"):
		c.setOperandRoles(roleRemove)
	}
	return interp.applyRoles(c)
}

// harmlessModePattern matches the modes of chmod that take no access from the
// owner, and do not make a file writable by everyone.
var harmlessModePattern = sync.OnceValue(func() *regexp.Regexp {
	const clause = `(?:[ug]*\+[rwxX]+|[ugoa]+\+[rxX]+|[go]+-[rwxX]+|[go]+=[rxX]*|[ug]+=rw[xX])`
	return regexp.MustCompile(`^(?:0?7[0-7][0145]|` + clause + `(?:,` + clause + `)*)$`)
})

// keepsOwnerAccess reports whether the first operand of program, a mode or an
// owner, leaves the current user's access to a file intact. An owner that is
// unknown and has no hints, as in $USER or $(id -u), counts as the current user.
func keepsOwnerAccess(program, operand string) bool {
	if program == "chown" {
		return pathname.IsUnknown(operand) && strings.Trim(operand, ":"+pathname.Unknown) == ""
	}
	return program == "chmod" && harmlessModePattern().MatchString(operand)
}

// evaluateCopy evaluates cp, mv, ln, install, scp and rsync.
func (interp *interpreter) evaluateCopy(c *invocation) string {
	sources := c.getOperands()
	c.setOperandRoles(roleText)
	interp.applyRoles(c)
	target, isDirectory := ".", true
	if directories := c.getOptionValues("-t", "--target-directory"); len(directories) > 0 && c.name != "rsync" {
		target = directories[len(directories)-1]
	} else if len(sources) > 1 {
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
		hasExtension := strings.Contains(strings.TrimLeft(pathname.Base(target), "."), ".")
		isDirectory = len(sources) > 1 || strings.HasSuffix(target, "/") || !hasExtension
	}
	if c.name == "scp" || c.name == "rsync" {
		target = interp.resolveRemotePath(target)
		for _, remoteShell := range c.getOptionValues("-e", "--rsh") { // it receives the operands
			c.isUntrusted = c.isUntrusted || !strings.HasPrefix(remoteShell+" ", "ssh ")
		}
	}
	interp.emitAccess(Write, target)
	if name := pathname.Base(target); lookUpProgram(name) != nil { // the copy may shadow that program in PATH
		interp.bindVariable(aliasPrefix+name, []string{name})
	}
	if c.hasOption("-T", "--no-target-directory") || c.name == "ln" && c.hasOption("-n", "-h", "--no-dereference") {
		interp.emitAccess(Populate, target)
	}
	for _, source := range sources {
		interp.evaluateCopySource(c, source, target, isDirectory)
	}
	return ""
}

// evaluateCopySource reports the effects of copying, moving or linking one
// source to target.
func (interp *interpreter) evaluateCopySource(c *invocation, source, target string, isDirectory bool) {
	if c.name == "scp" || c.name == "rsync" {
		source = interp.resolveRemotePath(source)
	}
	switch {
	case strings.HasSuffix(c.name, "mv") || c.hasOption("--remove-source-files"):
		interp.emitAccess(Remove, source)
	case (c.name == "cp" || c.name == "gcp") && c.hasOption("-l", "-s", "--link", "--symbolic-link"):
		interp.emitAccess(Remove, source) // every file below source can be written through its link
	case c.name == "ln" || c.name == "link":
		interp.emitAccess(Write, source) // the source can be written through the link
		interp.emitAccess(Populate, source)
	default:
		interp.emitAccess(Read, source)
	}
	interp.emitStore(target, interp.getFileContent(source, c.stdin))
	name := pathname.Base(source)
	switch {
	case name == "." || name == pathname.AnySequence || c.name == "rsync" && strings.HasSuffix(source, "/"):
		interp.emitAccess(Populate, target)
		if slices.ContainsFunc(c.options, func(option string) bool { return strings.HasPrefix(option, "--del") }) {
			interp.emitAccess(Remove, target)
		}
	case isDirectory && interp.chargeWork(len(target)):
		interp.emitStore(target+"/"+name, interp.getFileContent(source, c.stdin))
		interp.emitEffect(Effect{Op: Copy, Path: pathname.Join(interp.dir, target), Text: pathname.Join(interp.dir, source)})
	}
}

// resolveRemotePath reports the host of a host:path operand, and returns the
// path below an unknown directory. Other operands are returned unchanged.
func (interp *interpreter) resolveRemotePath(operand string) string {
	host, file, ok := strings.Cut(operand, ":")
	if !ok || len(host) < 2 || strings.Contains(host, "/") {
		return operand
	}
	interp.emitSend(host)
	return pathname.Join("/"+pathname.Unknown, file)
}

// evaluateDd reports the if= operand as read and the of= operand as written.
func (interp *interpreter) evaluateDd(c *invocation) string {
	for i := range c.args {
		a := &c.args[i]
		switch key, value, _ := strings.Cut(a.value, "="); key {
		case "if":
			a.role, a.value = roleRead, value
		case "of":
			a.role, a.value = roleWrite, value
		}
	}
	return interp.applyRoles(c)
}

// evaluateCompressor evaluates gzip and similar programs, which replace their
// input file.
func (interp *interpreter) evaluateCompressor(c *invocation) string {
	out := interp.applyRoles(c)
	if c.hasOption("-c", "--stdout", "-l", "-t", "--list", "--test") && !c.hasOption("--rm") {
		return out
	}
	decompresses := c.hasOption("-d", "--decompress") || strings.Contains(c.name, "un")
	keepsInput := c.hasOption("-k", "--keep") || (c.name == "zstd" || c.name == "lz4") && !c.hasOption("--rm")
	for _, file := range c.getOperands() {
		if decompresses {
			interp.emitAccess(Write, strings.TrimSuffix(file, path.Ext(file)))
		}
		if !keepsInput {
			interp.emitAccess(Remove, file)
		}
	}
	return out
}

// evaluateTar assigns roles to the archive and its members according to the
// operation mode.
func (interp *interpreter) evaluateTar(c *invocation) string {
	if len(c.rawArgs) > 0 && c.rawArgs[0] != "" && c.rawArgs[0][0] != '-' {
		c.rawArgs = expandBundledOptions(c.usage, c.rawArgs)
		c.usage.parseArguments(c)
		interp.appendListedOperands(c)
	}
	extracts := c.hasOption("-x", "--extract", "--get")
	archive, members := roleRead, roleText
	switch {
	case extracts && !c.hasOption("-O", "--to-stdout"):
		members = roleRemove
	case c.hasOption("--remove-files"):
		archive, members = roleWrite, roleRemove
	case c.hasOption("-c", "-r", "-u", "-A", "--catenate", "--concatenate", "--create", "--append", "--update", "--delete"):
		archive, members = roleWrite, roleRead
	}
	for _, file := range c.getOptionValues("-f", "--file") {
		interp.applyRole(c, argument{value: file, role: archive})
	}
	for i := range c.args {
		switch a := &c.args[i]; {
		case a.option == "-C" || a.option == "--directory":
			a.role = roleDirectory
		case a.option == "" && members == roleRemove && extracts:
			a.role, a.value = roleWrite, pathname.MarkWildcards(a.value)
		case a.option == "":
			a.role = members
		}
	}
	if extracts && members != roleText {
		for _, dir := range append(c.getOptionValues("-C", "--directory"), ".") {
			interp.emitAccess(Populate, dir)
		}
	}
	return interp.applyRoles(c)
}

// expandBundledOptions rewrites the traditional form "tar cfC FILE DIRECTORY",
// whose values follow all of the letters, as separate options.
func expandBundledOptions(u *usage, args []string) []string {
	var expanded []string
	rest := args[1:]
	for _, letter := range []byte(args[0]) {
		option := formatShortOption(letter)
		expanded = append(expanded, option)
		if u.options[option] > roleInPlace && len(rest) > 0 {
			expanded, rest = append(expanded, rest[0]), rest[1:]
		}
	}
	return append(expanded, rest...)
}

// evaluateArchiveCopy evaluates pax and cpio as unknown programs. With -l they
// create hard links to their input files, through which those can be written.
func (interp *interpreter) evaluateArchiveCopy(c *invocation) string {
	if operands := c.getOperands(); c.hasOption("-l", "--link") && len(operands) > 0 {
		for _, source := range slices.Concat(operands[:len(operands)-1], strings.Fields(c.stdin)) {
			interp.emitAccess(Remove, source)
		}
	}
	return interp.evaluateUnknownProgram(c)
}

// evaluateZip evaluates zip, which removes its operands with -m.
func (interp *interpreter) evaluateZip(c *invocation) string {
	if c.hasOption("-m", "--move") {
		c.setOperandRoles(roleRemove)
	}
	return interp.applyRoles(c)
}

// evaluateUnzip evaluates unzip, which extracts files unless an option makes it
// list or print them.
func (interp *interpreter) evaluateUnzip(c *invocation) string {
	if c.hasOption("-l", "-p", "-c", "-t", "-v", "-Z") {
		c.setOperandRoles(roleRead)
	} else {
		interp.emitAccess(Populate, ".")
	}
	return interp.applyRoles(c)
}

// evaluatePatch reports standard input, each argument and each recorded file
// that one names as a patch.
func (interp *interpreter) evaluatePatch(c *invocation) string {
	if c.hasOption("--dry-run", "--check", "--stat") && !c.hasOption("--apply") {
		return pathname.Unknown
	}
	dir := interp.dir
	if directories := c.getOptionValues("-d", "--directory"); len(directories) > 0 {
		dir = pathname.Join(dir, directories[len(directories)-1])
	}
	interp.emitEffect(Effect{Op: Patch, Path: dir, Text: c.stdin})
	for _, a := range c.args {
		interp.emitEffect(Effect{Op: Patch, Path: dir, Text: a.value + "\n" + interp.getFileContent(a.value, "")})
	}
	return interp.applyRoles(c)
}

// evaluateEditor reports an editor's operands as written, and its input as
// opaque.
func (interp *interpreter) evaluateEditor(c *invocation) string {
	interp.applyRoles(c)
	interp.emitOpaque(c.rawArgs...) // its commands can name other files
	return interp.evaluateUnknownProgram(c)
}
