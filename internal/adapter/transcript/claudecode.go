package transcript

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sluice/engine"
	"sluice/event"
	"sluice/internal/lazyregexp"
)

// This file holds what is particular to Claude Code's transcripts. Its hook uses
// the exported names too, so that an audit agrees with it.

const (
	claudeCodeHost   = "claude-code"
	queuedPromptType = "queued_command" // the attachment of a prompt that arrived during a turn
)

// The origins of a message that no person typed.
const (
	OriginAgent  = "agent"
	OriginSystem = "system"
)

// The tools as whose result text counts, if Claude Code loads it outside of a result.
const (
	FileTool  = "Read"
	SkillTool = "SkillContent" // a skill or command, with the output of its inline commands
)

var (
	// envelopePattern matches the elements in which Claude Code wraps what other agents send.
	envelopePattern = lazyregexp.New(`(?m)^\s*<(task-notification|cross-session-message|teammate-message|agent-message|channel)[\s>]`)
	// localRecordPattern matches the user-role rows that record something other than a prompt.
	localRecordPattern = lazyregexp.New(`^(<(command-name|local-command-\w+|bash-\w+)>|\[Request interrupted by user)`)
)

// IsAgentMessage reports whether a prompt's text shows that another agent sent it.
func IsAgentMessage(prompt string) bool {
	return strings.Contains(prompt, "<") && envelopePattern().MatchString(prompt)
}

// IsSchedulingTool reports whether Claude Code submits the tool's argument "prompt" later, as a prompt.
func IsSchedulingTool(tool string) bool { return tool == "CronCreate" || tool == "ScheduleWakeup" }

// FindPrompt returns the text and origin of the prompt that Claude Code's hook knows by promptID.
func (t *Transcript) FindPrompt(promptID string) (text, origin string, found bool) {
	for i := range t.entries {
		e := &t.entries[i]
		isMarked := e.root.getMember("turnOrigin").exists() || e.root.getMember("promptSource").exists()
		if e.role == roleUser && isMarked && cmp.Or(e.root.getString("turnPromptId"), e.root.getString("promptId")) == promptID {
			text = getLeadingText(e.message.getMember("content"))
			return text, classifyPrompt(e.root, text), true
		}
	}
	return "", "", false
}

// FindQueuedPrompt returns the origin of the prompts that arrived during a turn: the
// user, if the user sent any of them.
func (t *Transcript) FindQueuedPrompt() (origin string, found bool) {
	for i := range t.entries {
		attachment := t.entries[i].root.getMember("attachment")
		if origin != event.OriginUser && attachment.getString("type") == queuedPromptType {
			origin = classifyPrompt(attachment, getLeadingText(attachment.getMember("prompt")))
		}
	}
	return origin, origin != ""
}

// getLeadingText returns content if it is a string, and otherwise its first text block.
func getLeadingText(content jsonValue) string {
	for _, block := range content.iterateChildren {
		if block.getString("type") == "text" {
			return block.getString("text")
		}
	}
	return content.unquote()
}

// classifyPrompt returns the origin of the prompt text, which row or attachment marks.
func classifyPrompt(marks jsonValue, text string) string {
	isPerson := func(origin string) bool {
		return slices.Contains([]string{"", "human", "user", "sdk", "unknown"}, origin)
	}
	switch {
	case marks.getMember("isSidechain").isTrue() || IsAgentMessage(text):
		return OriginAgent
	case marks.getMember("isMeta").isTrue() || marks.getMember("isCompactSummary").isTrue(),
		marks.getString("promptSource") == "system" || localRecordPattern().MatchString(text),
		!isPerson(marks.getString("turnOrigin")) || !isPerson(marks.getString("origin", "kind")):
		return OriginSystem
	}
	return event.OriginUser
}

// buildClaudeCodeEvents is buildEvents for a row of Claude Code. It reads and
// extends scheduledPrompts.
func (e *entry) buildClaudeCodeEvents(common event.Fields, toolNames map[string]string, scheduledPrompts map[string]bool) []event.Fields {
	switch e.kind {
	case "attachment":
		return buildAttachmentEvents(common, e.root.getMember("attachment"))
	case roleUser, roleAssistant:
	default:
		return nil // other rows with a message are copies, as in api-request-blob
	}
	events := e.buildEvents(common, toolNames)
	for i := range events {
		fields := &events[i]
		switch {
		case fields.Kind == event.ToolCall.String() && IsSchedulingTool(fields.Tool):
			scheduledPrompts[strings.TrimSpace(jsonValue{raw: string(fields.Args)}.getString("prompt"))] = true
		case fields.Origin == OriginSystem && e.root.getMember("turnCompanion").isTrue():
			fields.Kind, fields.Tool, fields.Origin = event.ToolResult.String(), SkillTool, ""
		case fields.Origin == event.OriginUser:
			text := getLeadingText(e.message.getMember("content"))
			fields.Origin = classifyPrompt(e.root, text)
			if text != "" && scheduledPrompts[strings.TrimSpace(text)] {
				fields.Origin = OriginSystem
			}
		}
	}
	return events
}

// buildAttachmentEvents returns the events for a file that Claude Code loaded, or
// for a prompt that arrived during a turn.
func buildAttachmentEvents(common event.Fields, attachment jsonValue) (events []event.Fields) {
	addFile := func(text string) {
		fields := newEvent(common, event.ToolResult)
		fields.Tool = FileTool
		fields.Text = event.JSONString(text)
		events = append(events, fields)
	}
	switch attachment.getString("type") {
	case "file":
		addFile(attachment.getString("content", "file", "content"))
	case "nested_memory":
		addFile(engine.RemoveCanaries(attachment.getString("content", "content")))
	case "instructions":
		for _, file := range attachment.getMember("files").iterateChildren {
			addFile(engine.RemoveCanaries(file.getString("content")))
		}
	case queuedPromptType:
		fields := newEvent(common, event.UserMessage)
		text := getLeadingText(attachment.getMember("prompt"))
		fields.Text = event.JSONString(text)
		fields.Origin = classifyPrompt(attachment, text)
		events = append(events, fields)
	}
	return events
}

// subagentDirectory holds the transcripts of a session's sub-agents. It is in the
// directory that has the name of the session's transcript, without the extension.
const subagentDirectory = "subagents"

// BuildSubagentPath returns the path of the transcript of a session's sub-agent.
func BuildSubagentPath(sessionPath, agentID string) string {
	return filepath.Join(strings.TrimSuffix(sessionPath, ".jsonl"), subagentDirectory, "agent-"+filepath.Base(agentID)+".jsonl")
}

// isSubagentDirectory reports whether path holds transcripts that mergeSubagentEntries
// reads with a session's transcript beneath root.
func isSubagentDirectory(path, root string) bool {
	sessionDirectory := filepath.Dir(path)
	if filepath.Base(path) != subagentDirectory || slices.Contains([]string{sessionDirectory, filepath.Clean(path)}, filepath.Clean(root)) {
		return false
	}
	_, err := os.Stat(sessionDirectory + ".jsonl")
	return err == nil
}

// mergeSubagentEntries returns the entries of t with those of its sub-agents, which
// share its session, merged by time. An unreadable file yields a broken entry.
func (t *Transcript) mergeSubagentEntries() []entry {
	merged := t.entries
	sessionDirectory, found := strings.CutSuffix(t.Path, ".jsonl")
	if !found {
		return merged
	}
	_ = filepath.WalkDir(filepath.Join(sessionDirectory, subagentDirectory), func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || !strings.HasPrefix(d.Name(), "agent-") || filepath.Ext(path) != ".jsonl" {
			return nil //nolint:nilerr // most sessions have no such directory
		}
		if subagent, err := ReadTail(path, 0); err != nil {
			merged = append(slices.Clip(merged), entry{broken: true})
		} else {
			merged = mergeByTime(merged, subagent.entries)
		}
		return nil
	})
	return merged
}

// mergeByTime merges two lists of entries by their timestamps, and keeps the order within each.
func mergeByTime(first, second []entry) []entry {
	merged := make([]entry, 0, len(first)+len(second))
	for len(first) > 0 && len(second) > 0 {
		if first[0].root.getString("timestamp") <= second[0].root.getString("timestamp") {
			merged, first = append(merged, first[0]), first[1:]
		} else {
			merged, second = append(merged, second[0]), second[1:]
		}
	}
	return append(append(merged, first...), second...)
}
