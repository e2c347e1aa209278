package claudecode

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sluice/event"
	"sluice/internal/adapter/transcript"
	"sluice/internal/fileio"
)

// promptSearchBytes is how far before its end a transcript is searched for a new prompt.
const promptSearchBytes = 256 << 10

// handlePrompt scans a prompt, and then the files that the model reads with it, so
// that the prompt does not clear a restriction that they cause.
func (h *Hook) handlePrompt(ctx context.Context, input hookInput) hookOutput {
	tasks := h.newTaskStore(input)
	tasks.removeTask(promptTask)
	h.runTranscriptTasks(ctx, input)
	tasks.removeTask(skillTask)
	h.recordSkillLoad(input)

	origin, verification := h.classifyPrompt(input)
	input.event.Origin = origin
	decision := h.scanContent(ctx, input.event, input.contentErr)
	if decision.Action == event.Clear && verification != nil {
		h.addTask(input, promptTask, *verification)
	}
	if fork, found := tasks.findTask(forkTask); found && origin == event.OriginUser {
		fork.HasUserPrompt = true
		h.addTask(input, forkTask, fork)
	}
	return buildPromptOutput(&decision, append(h.scanPendingInstructions(ctx, input), h.scanMentionedFiles(ctx, input)...))
}

// classifyPrompt returns the origin of a prompt. If a row that Claude Code has yet to
// write may show that no person typed it, it also returns the task that checks that row.
func (h *Hook) classifyPrompt(input hookInput) (origin string, verification *task) {
	prompt := strings.TrimSpace(input.fields.getString("prompt"))
	switch source := input.fields.getString("source"); {
	case input.agentID != "" || transcript.IsAgentMessage(prompt):
		return transcript.OriginAgent, nil
	case source == "user":
		return event.OriginUser, nil
	case source != "" && source != "sdk", h.isScheduled(input, prompt):
		return transcript.OriginSystem, nil
	case input.promptID == "":
		return event.OriginUser, nil
	}
	size := getFileSize(input.transcriptPath)
	verification = &task{Path: input.transcriptPath, Offset: max(0, size-promptSearchBytes), PromptID: input.promptID}
	text, origin, found := verification.readRows().FindPrompt(input.promptID)
	switch {
	case !found:
		return event.OriginUser, verification
	case strings.TrimSpace(text) == prompt:
		return origin, nil
	}
	// The row is that of the turn during which the prompt arrived.
	verification.Offset = size
	return event.OriginUser, verification
}

// recordScheduledPrompt stores a hash of the prompt that a call schedules, since
// Claude Code does not mark it when it submits it.
func (h *Hook) recordScheduledPrompt(input hookInput) {
	if !transcript.IsSchedulingTool(input.event.Tool) {
		return
	}
	args, _ := parseObject(input.fields.getValue("tool_input"))
	session := input.event.Session
	if args.getValue("durable").Kind() == 't' {
		session = anySession
	}
	if err := fileio.ReplacePrivateFile(h.buildScheduledPath(session, strings.TrimSpace(args.getString("prompt"))), nil); err != nil {
		h.markUnscanned(input.event.Session, err)
	}
}

// anySession is the session of a durable task, which outlives the one that scheduled it.
const anySession = ""

func (h *Hook) buildScheduledPath(session, prompt string) string {
	return filepath.Join(h.Service.StateDirectory, Host, "scheduled", hashName(session+"\x00"+prompt))
}

// isScheduled reports whether a call scheduled prompt, or the project's file of tasks has it.
func (h *Hook) isScheduled(input hookInput, prompt string) bool {
	for _, session := range []string{input.event.Session, anySession} {
		if _, err := os.Stat(h.buildScheduledPath(session, prompt)); err == nil {
			return true
		}
	}
	type scheduledTask struct {
		Prompt string `json:"prompt"`
	}
	var file struct {
		Tasks []scheduledTask `json:"tasks"`
	}
	// Claude Code runs no task from a file that is absent or malformed.
	text, _ := readRegularFile(filepath.Join(cmp.Or(os.Getenv(ProjectVariable), input.event.Workspace), ".claude", "scheduled_tasks.json"))
	_ = json.Unmarshal([]byte(text), &file, lenientJSON)
	return slices.ContainsFunc(file.Tasks, func(t scheduledTask) bool { return strings.TrimSpace(t.Prompt) == prompt })
}
