package claudecode

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"

	"sluice/event"
	"sluice/integrations/client"
	"sluice/internal/fileio"
)

// A hookInput is the parsed standard input of one run.
type hookInput struct {
	hookName       string
	fields         jsonObject
	promptID       string
	agentID        string // empty outside a sub-agent
	transcriptPath string
	// event has no kind for a hook whose input holds no content.
	event client.Event
	// contentErr, if not nil, is why the event's content cannot be sent.
	contentErr error
}

// readInput parses a hook's input. It fails only if the input names no hook;
// any other defect is recorded in contentErr, as its handling depends on the hook.
func readInput(stdin io.Reader) (hookInput, error) {
	reader := fileio.NewTextReader(stdin)
	data, readErr := io.ReadAll(io.LimitReader(reader, event.MaxSize))
	excessBytes, _ := io.Copy(io.Discard, reader)
	// The first members of a truncated document still identify the hook and session.
	fields, syntaxErr := parseObject(data)
	input := hookInput{
		hookName:       fields.getString("hook_event_name"),
		fields:         fields,
		promptID:       fields.getString("prompt_id"),
		agentID:        fields.getString("agent_id"),
		transcriptPath: fields.getString("transcript_path"),
		contentErr:     readErr,
	}
	if input.hookName == "" {
		return input, errors.New("the input is not that of a Claude Code hook: it has no hook_event_name")
	}

	e := &input.event
	*e = input.newEvent(0)
	e.Tool = fields.getString("tool_name")
	e.ID = fields.getString("tool_use_id")
	var contentField string
	switch input.hookName {
	case promptHook:
		e.Kind, contentField = event.UserMessage, "prompt"
		e.ID = "" // a prompt that arrives during a turn has the prompt_id of that turn, and would count as a retry
	case callHook, skillCommandHook:
		e.Kind, contentField = event.ToolCall, "tool_input"
	case resultHook:
		e.Kind, contentField = event.ToolResult, "tool_response"
	case failureHook:
		e.Kind, contentField = event.ToolResult, "error"
	case replyHook:
		e.Kind, contentField = event.AssistantMessage, "delta"
	default:
		return input, nil
	}
	content := fields.getValue(contentField)
	if e.Kind == event.ToolCall {
		e.Args = content
	} else {
		e.Text = removeHiddenMembers(e.Tool, content)
	}

	switch {
	case excessBytes > 0:
		input.contentErr = fmt.Errorf("the hook's input is over %d MiB", event.MaxSize>>20)
	case syntaxErr != nil: // not wrapped, as it may quote the input
		input.contentErr = errors.New("the hook's input is not valid JSON")
	case e.Session == "":
		input.contentErr = errors.New("the hook's input has no session_id")
	case content == nil:
		input.contentErr = fmt.Errorf("the hook's input has no %s", contentField)
	}
	return input, nil
}

// newEvent returns an event of the input's session, with no content.
func (input *hookInput) newEvent(kind event.Kind) client.Event {
	return client.Event{Kind: kind, Session: input.fields.getString("session_id"), Agent: Host, Host: Host, Workspace: input.fields.getString("cwd")}
}

// hiddenMembers lists, by tool, the members of a response that the model is not
// shown. They hold the file that was changed, or the model's own text.
var hiddenMembers = map[string][]string{
	"Edit":         {"originalFile", "structuredPatch", "gitDiff", "oldString", "newString"},
	"MultiEdit":    {"originalFile", "originalFileContents", "structuredPatch", "gitDiff", "edits"},
	"Write":        {"originalFile", "structuredPatch", "gitDiff", "content"},
	"NotebookEdit": {"original_file", "updated_file", "old_source", "new_source"},
	"Bash":         {"bashEditDiff"},
	"Agent":        {"prompt"},
	"TodoWrite":    {"oldTodos", "newTodos"},
}

// removeHiddenMembers returns response without the hiddenMembers of tool.
func removeHiddenMembers(tool string, response jsontext.Value) jsontext.Value {
	if hiddenMembers[tool] == nil || response.Kind() != '{' {
		return response
	}
	object, _ := parseObject(response) // it is a member of a parsed object
	for _, name := range hiddenMembers[tool] {
		object.deleteMember(name)
	}
	return object.encodeJSON()
}
