package claudecode

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"sluice/event"
	"sluice/internal/adapter/transcript"
)

// This file does the tasks that need the transcript. Claude Code writes that about
// 100 ms late, also while it waits for a tool call's hook.

const (
	transcriptTimeout      = 5 * time.Second
	transcriptPollInterval = 20 * time.Millisecond
)

var errMachinePrompt = errors.New("no person typed the prompt that cleared the restriction")

// handleStart has a fork inherit the restriction and traces of its history.
func (h *Hook) handleStart(ctx context.Context, input hookInput) {
	if input.fields.getString("source") == "fork" {
		h.addTask(input, forkTask, task{Path: input.transcriptPath})
		h.runTranscriptTasks(ctx, input)
	}
}

// recordSkillLoad adds the task to scan the skill that input loads, if any. No hook
// receives its text, or the output of its inline commands.
func (h *Hook) recordSkillLoad(input hookInput) {
	isSlashCommand := input.hookName == promptHook && strings.HasPrefix(input.fields.getString("prompt"), "/")
	loadsSkill := isSlashCommand || input.hookName == skillCommandHook || input.event.Tool == "Skill"
	if !loadsSkill || input.transcriptPath == "" {
		return
	}
	path := input.transcriptPath
	if input.agentID != "" {
		path = transcript.BuildSubagentPath(path, input.agentID)
	}
	if _, found := h.newTaskStore(input).findTask(buildSkillTaskName(input)); !found {
		h.addTask(input, buildSkillTaskName(input), task{Path: path, Offset: getFileSize(path)})
	}
}

// buildSkillTaskName returns a name for each sub-agent, since each has its own transcript.
func buildSkillTaskName(input hookInput) string {
	if input.agentID == "" {
		return skillTask
	}
	return skillTask + "-" + hashName(input.agentID)
}

// runTranscriptTasks does the session's tasks whose rows are in the transcript.
// Before a tool call it waits for those rows.
func (h *Hook) runTranscriptTasks(ctx context.Context, input hookInput) {
	var deadline time.Time
	if input.hookName == callHook {
		deadline = time.Now().Add(transcriptTimeout)
	}
	tasks := h.newTaskStore(input)
	if t, found := tasks.findTask(promptTask); found && h.verifyPrompt(input, t, deadline) {
		tasks.removeTask(promptTask)
	}
	if t, found := tasks.findTask(forkTask); found && h.replayHistory(ctx, input, t, deadline) {
		tasks.removeTask(forkTask)
	}
	name := buildSkillTaskName(input)
	if t, found := tasks.findTask(name); found && input.hookName != skillCommandHook && h.scanSkills(ctx, input, t, deadline) {
		tasks.removeTask(name)
	}
}

// readRows returns the rows of t, or none if the file cannot be read.
func (t task) readRows() *transcript.Transcript {
	rows, _ := transcript.ReadTail(t.Path, t.Offset) // the file may not exist yet
	return cmp.Or(rows, new(transcript.Transcript))
}

// waitForRows reads the rows of t until isComplete accepts them or deadline has passed.
func (t task) waitForRows(deadline time.Time, isComplete func(*transcript.Transcript) bool) *transcript.Transcript {
	for {
		rows := t.readRows()
		if isComplete(rows) || t.Path == "" || time.Now().After(deadline) {
			return rows
		}
		time.Sleep(transcriptPollInterval)
	}
}

// verifyPrompt restricts the session again if no person typed the prompt of t.
func (h *Hook) verifyPrompt(input hookInput, t task, deadline time.Time) (isDone bool) {
	if getFileSize(t.Path) == 0 { // a session with an earlier turn has a transcript, if it keeps one
		return true
	}
	rows := t.waitForRows(deadline, func(rows *transcript.Transcript) bool {
		_, _, found := rows.FindPrompt(t.PromptID)
		return found || rows.HasCall(input.event.ID)
	})
	_, origin, found := rows.FindPrompt(t.PromptID)
	if !found {
		origin, found = rows.FindQueuedPrompt()
	}
	if found && origin != event.OriginUser {
		h.markUnscanned(input.event.Session, errMachinePrompt)
	}
	return found || !deadline.IsZero()
}

// replayHistory sends the prompts and results that a fork inherited, as its own.
func (h *Hook) replayHistory(ctx context.Context, input hookInput, t task, deadline time.Time) (isDone bool) {
	rows := t.waitForRows(deadline, (*transcript.Transcript).HasModelTurn)
	events := slices.DeleteFunc(slices.Collect(rows.IterateEvents), func(e event.Fields) bool {
		return e.Kind == event.ToolCall.String() || e.Kind == event.AssistantMessage.String()
	})
	if !rows.HasModelTurn() {
		if deadline.IsZero() {
			return false
		}
		events = h.listTracedResults(input)
		if !t.HasUserPrompt {
			events = append(events, event.Fields{Kind: event.Unscanned.String()})
		}
	}
	if t.HasUserPrompt { // it came after the history, and its row may not be written yet
		events = append(events, event.Fields{Kind: event.UserMessage.String(), Text: event.JSONString("")})
	}
	return h.sendRows(ctx, input, events)
}

// scanSkills scans the skills that Claude Code has loaded since t was added.
func (h *Hook) scanSkills(ctx context.Context, input hookInput, t task, deadline time.Time) (isDone bool) {
	rows := t.waitForRows(deadline, func(rows *transcript.Transcript) bool { return rows.HasCall(input.event.ID) })
	events := slices.DeleteFunc(slices.Collect(rows.IterateEvents), func(e event.Fields) bool { return e.Tool != transcript.SkillTool })
	if len(events) == 0 {
		// The skill may still be loading, unless the transcript is not being written.
		return !deadline.IsZero() && !rows.HasCall(input.event.ID)
	}
	return h.sendRows(ctx, input, events)
}

// sendRows sends events from a transcript in the session of input, and reports whether
// all were evaluated. They clear no restriction that the session already has.
func (h *Hook) sendRows(ctx context.Context, input hookInput, events []event.Fields) bool {
	var body []byte
	for _, e := range events {
		e.Session, e.Agent, e.Host = input.event.Session, Host, Host
		e.ID, e.Time = nil, nil
		body = append(e.AppendJSON(body), '\n')
	}
	err := h.SetupErr
	if err == nil && len(body) > 0 {
		err = h.Service.replayEvents(ctx, input.event.Session, body)
	}
	if err != nil {
		h.markUnscanned(input.event.Session, err)
	}
	return err == nil
}
