package transcript

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"strconv"
	"strings"

	"sluice/event"
	"sluice/internal/input/chat"
)

// WriteEvents writes the conversation as events in JSON Lines. An event's ID is
// the number of its source line or row. A broken line may have been a tool
// result, so it becomes an unscanned event.
func (t *Transcript) WriteEvents(w io.Writer) error {
	merged := *t
	merged.entries = t.mergeSubagentEntries()
	var line []byte
	for fields := range merged.IterateEvents {
		line = append(fields.AppendJSON(line[:0]), '\n')
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// IterateEvents yields the events that [Transcript.WriteEvents] writes, without those of sub-agents.
func (t *Transcript) IterateEvents(yield func(event.Fields) bool) {
	session := toValidUTF8(cmp.Or(t.Session, t.Path))
	common := event.Fields{Session: session}
	toolNames := map[string]string{}
	scheduledPrompts := map[string]bool{}
	var conversation chat.Conversation
	for i := range t.entries {
		e := &t.entries[i]
		common.ID = event.JSONString(strconv.Itoa(e.line))
		e.updateCommonFields(&common, session)
		var events []event.Fields
		switch {
		case e.broken:
			events = []event.Fields{newEvent(common, event.Unscanned)}
		case common.Host == claudeCodeHost:
			events = e.buildClaudeCodeEvents(common, toolNames, scheduledPrompts)
		case e.isProviderMessage(common.Host):
			events = e.buildProviderEvents(common, &conversation, toolNames)
		default:
			events = e.buildEvents(common, toolNames)
		}
		for _, fields := range events {
			fields.Tool = toValidUTF8(fields.Tool)
			if !yield(fields) {
				return
			}
		}
	}
}

// newEvent returns a copy of common with the given kind.
func newEvent(common event.Fields, kind event.Kind) event.Fields {
	common.Kind = kind.String()
	return common
}

// updateCommonFields sets the time of e's events, and the workspace, host and
// session, which also apply to later entries.
func (e *entry) updateCommonFields(common *event.Fields, session string) {
	if e.broken {
		common.Time = nil
		return
	}
	common.Time = compactJSON(e.root.getMember("timestamp").raw)
	common.Workspace = cmp.Or(toValidUTF8(e.root.getString("cwd")), common.Workspace)
	switch {
	case e.kind == "session":
		common.Host = "openclaw"
	case e.kind == "reset":
		common.Session = fmt.Sprintf("%s#%d", session, e.line)
	case e.root.getMember("parentUuid").exists() || e.kind == "api-request-blob":
		common.Host = claudeCodeHost
		common.Agent = claudeCodeHost
	}
}

// buildEvents returns the events of e: tool results, the message, then tool
// calls. It reads and extends toolNames, which maps call IDs to tool names.
func (e *entry) buildEvents(common event.Fields, toolNames map[string]string) []event.Fields {
	var events []event.Fields
	for _, result := range e.results {
		source := e.message
		if result.block != wholeEntry {
			source = e.blocks[result.block]
		}
		fields := newEvent(common, event.ToolResult)
		fields.Tool = cmp.Or(source.getString("toolName"), toolNames[result.id])
		fields.Text = compactJSON(cmp.Or(source.getMember("content").raw, "null"))
		events = append(events, fields)
	}
	if text := e.extractText(); text != nil && e.role == roleAssistant {
		fields := newEvent(common, event.AssistantMessage)
		fields.Text = text
		events = append(events, fields)
	} else if text != nil && e.role == roleUser {
		fields := newEvent(common, event.UserMessage)
		fields.Text = text
		fields.Origin = e.getOrigin()
		events = append(events, fields)
	}
	for _, call := range e.calls {
		block := e.blocks[call.block]
		arguments := block.getMember("arguments")
		fields := newEvent(common, event.ToolCall)
		fields.Tool = cmp.Or(block.getString("name"), "unknown")
		fields.Args = compactJSON(cmp.Or(block.getMember("input").raw, arguments.raw, "null"))
		if fields.Host == "openclaw" && fields.Tool == "exec" && isCodeModeCall(arguments) {
			fields.Tool = "code_mode_exec"
		}
		toolNames[call.id] = fields.Tool
		events = append(events, fields)
	}
	return events
}

// isCodeModeCall reports whether the arguments of an exec call are those of
// OpenClaw's Code Mode. A transcript does not mark it, but only its exec takes code.
func isCodeModeCall(arguments jsonValue) bool {
	return arguments.getMember("code").exists() && !arguments.getMember("command").exists()
}

// extractText returns the message's content other than calls and results, or nil.
func (e *entry) extractText() jsontext.Value {
	if content := e.message.getMember("content"); content.unquote() != "" {
		return jsontext.Value(content.raw)
	}
	var textBlocks []string
	for _, block := range e.blocks {
		// Thinking blocks are shown to no one, and images hold no text to scan.
		if kind := block.getString("type"); kind == "text" || kind == "document" {
			textBlocks = append(textBlocks, block.raw)
		}
	}
	if textBlocks == nil {
		return nil
	}
	return compactJSON("[" + strings.Join(textBlocks, ",") + "]")
}

// getOrigin returns the origin of a user-role message: the user, unless the
// host has marked it as sent by an agent, the system or a guest.
func (e *entry) getOrigin() string {
	switch kind := e.message.getString("provenance", "kind"); {
	case kind == "inter_session":
		return OriginAgent
	case kind == "internal_system" || len(e.results) > 0 || e.root.getMember("isMeta").isTrue():
		return OriginSystem
	case e.message.getMember("__openclaw", "senderIsOwner").raw == "false":
		return "guest"
	}
	return event.OriginUser
}

// toValidUTF8 replaces each invalid byte of name by U+FFFD.
func toValidUTF8(name string) string { return string([]rune(name)) }
