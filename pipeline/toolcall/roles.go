package toolcall

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sluice/event"
	"sluice/internal/pathname"
	"sluice/internal/shell"
)

// checkArguments checks each of args according to its role in tool. A tool that
// reads files and is given no path reads the working directory.
func (a *assessment) checkArguments(tool *Tool, args []argument) {
	pathCount, writesMemory := 0, tool.Memory
	targetAccess := accessWrite
	if a.isReadAction {
		targetAccess = accessRead
	}
	for i := range args {
		arg := &args[i]
		for _, use := range [...]struct {
			names  []string
			access accessKind
		}{
			{tool.Lists, accessList}, {tool.Reads, accessRead}, {tool.Writes, accessWrite},
			{tool.Removes, accessRemove}, {tool.Targets, targetAccess},
		} {
			if !arg.hasName(use.names) {
				continue
			}
			for path := range arg.iterateStrings {
				pathCount++
				a.subject = subject{argument: path}
				if a.checkPathArgument(use.access, path) {
					writesMemory = true
				}
			}
		}
		a.checkNonPathArgument(tool, arg, args)
	}
	a.subject = subject{}
	if pathCount == 0 && slices.Contains(tool.Needs, ReadFiles) {
		a.checkAccess(accessRead, ".")
	}
	if writesMemory {
		a.recordMemoryContent(tool, args)
	}
}

// checkPathArgument checks one path argument, and reports whether the access
// writes a memory file.
func (a *assessment) checkPathArgument(access accessKind, path string) bool {
	switch {
	case isWebURL(path) && access == accessRead:
		a.checkFetch(path)
	case strings.HasPrefix(path, "data:") && access == accessRead && !strings.Contains(path, ".."):
		// A data URL accesses no file.
	default:
		return a.checkAccess(access, pathname.NormalizeArgument(path)).memory && access >= accessWrite
	}
	return false
}

// checkNonPathArgument checks arg if it is a command, keystrokes, a URL, a patch
// or code. args holds all arguments of the call.
func (a *assessment) checkNonPathArgument(tool *Tool, arg *argument, args []argument) {
	a.subject = subject{argument: arg.value.Str}
	if arg.hasName(tool.Commands) {
		a.checkCommandArgument(tool, arg, args)
	}
	if arg.hasName(tool.Keys) {
		a.interpretCommand(shell.Command{Script: decodeKeystrokes(arg)})
	}
	isURL := arg.hasName(tool.URLs)
	isPatch := arg.hasName(tool.Patches)
	isCode := arg.hasName(tool.Code)
	if !isURL && !isPatch && !isCode {
		return
	}
	for text := range arg.iterateStrings {
		a.subject = subject{argument: text}
		switch {
		case isURL:
			a.checkFetch(text)
		case isPatch:
			a.checkPatch("", text)
		default:
			a.checkOpaqueCode("", text)
		}
	}
}

// checkCommandArgument interprets arg with the environment given in args. An
// array is a program with its arguments, unless it is named "commands" or its
// first element contains a space; then each element is a script.
func (a *assessment) checkCommandArgument(tool *Tool, arg *argument, args []argument) {
	c := shell.Command{Windows: strings.EqualFold(tool.Shell, windowsShell)}
	for i := range args {
		if !args[i].hasName(tool.Env) || !a.chargeWork(len(args[i].value.Raw)) {
			continue
		}
		for name, value := range args[i].value.ForEach {
			c.Env = append(c.Env, shell.Variable{Name: name.Str, Value: value.Str})
		}
	}
	a.chargeWork(len(args))
	if arg.value.IsArray() && !strings.EqualFold(arg.name, "commands") {
		for word := range arg.iterateStrings {
			c.Args = append(c.Args, word)
		}
		if len(c.Args) > 0 && !strings.Contains(c.Args[0], " ") {
			a.interpretCommand(c)
			return
		}
		c.Args = nil
	}
	for script := range arg.iterateStrings {
		c.Script, a.subject = script, subject{argument: script}
		a.interpretCommand(c)
	}
}

// textByKeyName maps the key names that matter to a shell to the text that they
// produce.
var textByKeyName = map[string]string{"enter": "\n", "return": "\n", "c-m": "\n", "c-j": "\n", "space": " "}

// decodeKeystrokes returns the text that the keystrokes in arg produce.
func decodeKeystrokes(arg *argument) string {
	var b strings.Builder
	for key := range arg.iterateStrings {
		if strings.EqualFold(arg.name, "hex") {
			// The bytes before a decoding error are still checked.
			bytes, _ := hex.DecodeString(strings.NewReplacer("0x", "", " ", "").Replace(key))
			key = string(bytes)
		} else if text, ok := textByKeyName[strings.ToLower(key)]; ok {
			key = text
		}
		b.WriteString(key)
	}
	return strings.ReplaceAll(b.String(), "\r", "\n")
}

// recordMemoryContent records the content arguments of a call that writes a
// memory file, and the lines that its patches add.
func (a *assessment) recordMemoryContent(tool *Tool, args []argument) {
	for i := range args {
		if args[i].hasName(tool.Patches) {
			a.recordMemoryText(extractAddedLines(args[i].value.Str))
		}
		if !args[i].hasName(tool.Content) {
			continue
		}
		if args[i].value.Type == gjson.JSON {
			a.recordMemoryText(args[i].value.Raw)
			continue
		}
		text := args[i].value.Str
		if strings.HasSuffix(strings.ToLower(args[i].name), "base64") {
			text = decodeBase64(text)
		}
		a.recordMemoryText(text)
	}
}

var base64Normalizer = strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "")

// decodeBase64 decodes standard or URL-safe base64, up to the first invalid
// byte.
func decodeBase64(s string) string {
	decoded, _ := base64.RawStdEncoding.DecodeString(base64Normalizer.Replace(s)) // the bytes before an error are still checked
	return string(decoded)
}

// recordMemoryText appends text to Effects.Memory.
func (a *assessment) recordMemoryText(text string) {
	if text != "" && a.chargeWork(len(text)) {
		appendPart(&a.Memory, text)
	}
}

// appendPart appends part to t as a separate part.
func appendPart(t *event.Text, part string) {
	t.Bytes = append(t.Bytes, part...)
	t.Ends = append(t.Ends, len(t.Bytes))
}
