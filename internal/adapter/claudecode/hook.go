// Package claudecode is the adapter for Claude Code. It installs a hook, converts
// each run of that hook into events, and converts the service's decisions into
// the hook's output.
//
// Claude Code allows an action if its hook fails, and erases a prompt if its hook
// exits with status 2. So every failure here has a deliberate output, and only a
// tool call is ever denied.
//
// Claude Code writes its transcript late, and does not wait for every hook. Work
// that has to wait for either is stored as a task, and done before the next call.
//
// The hook waits 5 seconds for the transcript. A prompt that a person did not type is
// recognized by the element that wraps it, by the call or file that scheduled it, or by
// its source. If only the transcript shows that, the session is restricted again before
// the next call. A result is scanned as far as the model is shown it, which excludes
// the original file in the response of Edit and Write.
package claudecode

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"time"

	"sluice/engine"
	"sluice/event"
	"sluice/integrations/client"
	"sluice/pipeline/toolcall"
)

// Host names Claude Code in events, as the host and as the agent.
const Host = "claude-code"

// ProjectVariable holds the directory in which the session started.
const ProjectVariable = "CLAUDE_PROJECT_DIR"

// Claude Code's names for the hooks.
const (
	startHook        = "SessionStart"
	instructionsHook = "InstructionsLoaded"
	promptHook       = "UserPromptSubmit"
	callHook         = "PreToolUse"
	skillCommandHook = "PreSkillShellCommand"
	resultHook       = "PostToolUse"
	failureHook      = "PostToolUseFailure"
	replyHook        = "MessageDisplay"
)

// hookNames lists the hooks that [Install] registers.
var hookNames = []string{startHook, instructionsHook, promptHook, callHook, skillCommandHook, resultHook, failureHook, replyHook}

// hookTimeout is well within handlerTimeout.
const hookTimeout = 15 * time.Second

// A Hook handles Claude Code's hook events.
type Hook struct {
	Service Service
	// CallPolicy finds the paths in a call, and identifies read-only calls while
	// the service is unavailable.
	CallPolicy *toolcall.Policy
	// Monitor is the local mode, which applies while the service is unavailable.
	Monitor bool
	// Withhold keeps a blocked or unscanned result from the model.
	Withhold bool
	// SetupErr, if not nil, is why the service cannot be used at all.
	SetupErr error
}

// Run reads one hook's input from stdin and writes its output to stdout. An error
// denies a call: its text is for the model and the user, and the exit status must be 2.
func (h *Hook) Run(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	input, err := readInput(stdin)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, hookTimeout)
	defer cancel()
	var output hookOutput
	switch input.hookName {
	case callHook, skillCommandHook:
		return h.authorizeCall(ctx, input, stdout)
	case startHook:
		h.handleStart(ctx, input)
	case instructionsHook:
		h.handleInstructions(ctx, input)
	case promptHook:
		output = h.handlePrompt(ctx, input)
	case resultHook, failureHook:
		h.recordScheduledPrompt(input)
		decision := h.scanContent(ctx, input.event, input.contentErr)
		if decision.Traced {
			h.recordTracedTranscript(input)
		}
		output = h.buildResultOutput(input, &decision)
	case replyHook:
		output = h.checkReply(ctx, input)
	}
	_ = output.writeJSON(stdout) // a failed write must not become status 2
	return nil
}

// scanContent returns the decision on text that the model is about to read. If
// contentErr is not nil or the request fails, the session is marked as unscanned.
func (h *Hook) scanContent(ctx context.Context, e client.Event, contentErr error) event.Decision {
	decision, err := h.requestDecision(ctx, e, contentErr)
	if err != nil {
		return h.markUnscanned(e.Session, err)
	}
	return decision
}

// markUnscanned restricts session from its next event on, and returns the
// decision that reports cause.
func (h *Hook) markUnscanned(session string, cause error) event.Decision {
	markerErr := h.Service.newMarkerStore().AddMarker(session)
	return event.Decision{Action: event.Block, Reason: event.ReasonUnscanned, Monitor: h.Monitor, Detail: errors.Join(cause, markerErr).Error()}
}

func (h *Hook) requestDecision(ctx context.Context, e client.Event, contentErr error) (event.Decision, error) {
	if err := cmp.Or(contentErr, h.SetupErr); err != nil {
		return event.Decision{}, err
	}
	return h.Service.requestDecision(ctx, e)
}

// checkReply returns the output that replaces a reply that is denied. While the
// service is unavailable it finds only a canary that is not encoded.
func (h *Hook) checkReply(ctx context.Context, input hookInput) hookOutput {
	text := input.fields.getString("delta")
	if text == "" {
		return hookOutput{}
	}
	decision, err := h.requestDecision(ctx, input.event, input.contentErr)
	if err != nil && engine.RemoveCanaries(text) != text {
		h.markUnscanned(input.event.Session, err)
		decision = event.Decision{Kind: event.AssistantMessage, Action: event.Deny, Reason: event.ReasonCanary, Monitor: h.Monitor}
	}
	return buildReplyOutput(&decision)
}

// authorizeCall returns an error to deny a tool call. While the service is
// unavailable it allows only read-only calls.
func (h *Hook) authorizeCall(ctx context.Context, input hookInput, stdout io.Writer) error {
	if input.contentErr != nil && !h.Monitor {
		return fmt.Errorf("denied this call: %w", input.contentErr)
	}
	args, _ := input.event.Args.(jsontext.Value)
	call := &event.Event{
		Kind: event.ToolCall, Host: Host, Agent: Host,
		Tool: input.event.Tool, Workspace: input.event.Workspace, Args: args,
	}
	call.Links = resolveLinks(h.CallPolicy.ListPaths(call), call.Workspace)
	input.event.Links = call.Links

	h.runTranscriptTasks(ctx, input)
	h.scanPendingInstructions(ctx, input)
	decision, err := h.requestDecision(ctx, input.event, input.contentErr)
	if err == nil {
		err = enforceCallDecision(input, &decision, stdout)
	} else {
		err = h.authorizeOffline(call, err)
	}
	if err == nil {
		h.recordScheduledPrompt(input)
		h.recordSkillLoad(input)
	}
	return err
}

// authorizeOffline returns an error unless call is harmless in any session.
// requestErr is why the service made no decision.
func (h *Hook) authorizeOffline(call *event.Event, requestErr error) error {
	effects := h.CallPolicy.Assess(call)
	isHarmless := effects.ReadOnly && effects.File < toolcall.Critical && effects.Ungranted == ""
	if h.Monitor || isHarmless {
		return nil
	}
	return fmt.Errorf("denied this call, because the service gave no answer (%w). Until it is back only read-only tools run. "+
		"The user can look into it with `sluice status`", requestErr)
}
