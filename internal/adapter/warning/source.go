package warning

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"

	"sluice/event"
	"sluice/internal/console"
	"sluice/internal/lazyregexp"
)

// sourceArguments are the arguments that say what a tool reads, by precedence.
var sourceArguments = []string{"file_path", "notebook_path", "url", "uri", "path", "command", "query"}

// FindSource returns the file, URL or command in a call's arguments, quoted and cut
// to 200 characters, or "" if there is none.
func FindSource(args []byte) string {
	var members map[string]any
	_ = json.Unmarshal(args, &members, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) // other JSON names no source
	for _, name := range sourceArguments {
		if source, _ := members[name].(string); source != "" {
			return fmt.Sprintf("%.200q", source)
		}
	}
	return ""
}

// shellSafeName matches a session name that needs no quoting in a command.
var shellSafeName = lazyregexp.New(`^\w[\w./:@-]*$`)

// describeOrigin returns the sentences for the user that follow a block's cause:
// where the text came from, and the commands that show and allow it. source is the
// result of [FindSource].
func describeOrigin(d *event.Decision, adapterName, source string) (text string) {
	if d.Reason != event.ReasonThreshold || d.Action != event.Block {
		return ""
	}
	if d.Tool != "" {
		text = " It was in a result of " + console.EscapeLine(d.Tool)
		if source != "" {
			text += " for " + source
		}
		text += "."
	}
	if adapterName != "mcp" { // the proxy has no transcript
		selection := "--last"
		if shellSafeName().MatchString(d.Session) {
			selection = "--session " + d.Session
		}
		text += " In a terminal, `sluice explain " + selection + "` shows the flagged text."
	}
	if d.Content != "" {
		text += " If it is a false alarm, a person can run `sluice allow --content " + d.Content + "`."
	}
	return text
}
