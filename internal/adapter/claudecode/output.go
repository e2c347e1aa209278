package claudecode

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"strings"

	"sluice/event"
	"sluice/internal/adapter/warning"
)

// maxDiscriminatorLength is the length of the longest string that redactStrings keeps.
const maxDiscriminatorLength = 32

// A hookOutput is the standard output of one run. It never says "allow", which
// would skip the user's permission prompt.
type hookOutput struct {
	UserMessage string         `json:"systemMessage,omitempty"`
	Specific    specificOutput `json:"hookSpecificOutput,omitzero"`
}

// A specificOutput holds the fields whose meaning depends on the hook.
type specificOutput struct {
	HookName     string `json:"hookEventName"`
	ModelContext string `json:"additionalContext,omitempty"`
	Permission   string `json:"permissionDecision,omitempty"`
	Reason       string `json:"permissionDecisionReason,omitempty"`
	DisplayText  string `json:"displayContent,omitempty"`
	ToolOutput   any    `json:"updatedToolOutput,omitzero"`
}

// writeJSON writes the output as one line, or nothing if it is empty.
func (o hookOutput) writeJSON(stdout io.Writer) error {
	if o.UserMessage == "" && o.Specific.HookName == "" {
		return nil
	}
	return json.MarshalEncode(jsontext.NewEncoder(stdout, lenientJSON), o, json.Deterministic(true))
}

// enforceCallDecision returns an error if d denies a call. For a sensitive file it
// has Claude Code ask the user, which for a skill's inline command is a denial.
func enforceCallDecision(input hookInput, d *event.Decision, stdout io.Writer) error {
	args := input.fields.getValue("tool_input")
	switch {
	case d.Monitor:
		return nil
	case d.Action == event.Advise && d.Reason == event.ReasonSensitiveFile:
		output := hookOutput{Specific: specificOutput{HookName: input.hookName, Permission: "ask", Reason: warning.DescribeConfirmation(d, args)}}
		return output.writeJSON(stdout)
	case d.Action == event.Allow || d.Action == event.Advise:
		return nil
	}
	// The program prints its own name before an error.
	return errors.New(strings.TrimPrefix(cmp.Or(warning.DescribeDenial(d, args), "denied this call"), "Sluice "))
}

// buildReplyOutput returns the output that replaces a reply, if d stops it.
func buildReplyOutput(d *event.Decision) hookOutput {
	denial := warning.DescribeDenial(d, nil)
	if denial == "" {
		return hookOutput{}
	}
	return hookOutput{Specific: specificOutput{HookName: replyHook, DisplayText: denial + "\n"}}
}

// buildPromptOutput returns the warnings for a prompt and the files that come with it.
func buildPromptOutput(prompt *event.Decision, files []scannedFile) hookOutput {
	notice := warning.Describe(prompt, Host).Notice
	modelContext := notice // a prompt is a request, so the warning does not apply
	for i := range files {
		if texts := warning.DescribeResult(&files[i].decision, Host, files[i].encodeArguments()); notice == "" && texts.Warning != "" {
			notice = texts.Notice
			modelContext = "About a file that was loaded with this prompt. " + texts.Warning
		}
	}
	if modelContext == "" {
		return hookOutput{}
	}
	return hookOutput{UserMessage: notice, Specific: specificOutput{HookName: promptHook, ModelContext: modelContext}}
}

// buildResultOutput returns the warnings for a result. The result is still
// delivered, unless Withhold is set and it restricted the session.
func (h *Hook) buildResultOutput(input hookInput, d *event.Decision) hookOutput {
	texts := warning.DescribeResult(d, Host, input.fields.getValue("tool_input"))
	if texts.Warning == "" {
		return hookOutput{}
	}
	output := hookOutput{UserMessage: texts.Notice, Specific: specificOutput{HookName: input.hookName, ModelContext: texts.Warning}}
	if h.Withhold && input.hookName == resultHook && texts.Notice != "" {
		var response any
		_ = json.Unmarshal(input.fields.getValue("tool_response"), &response, lenientJSON) // an unparsable response has no structure to keep
		output.Specific.ToolOutput = redactStrings(response)
	}
	return output
}

// redactStrings replaces the strings in a tool's response, in place. It keeps the
// structure, without which Claude Code would use the original, and single short
// words, since some of them are type discriminators.
func redactStrings(value any) any {
	switch v := value.(type) {
	case string:
		if len(v) > maxDiscriminatorLength || strings.ContainsAny(v, " \t\n") {
			return "[withheld by Sluice]"
		}
	case []any:
		for i := range v {
			v[i] = redactStrings(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = redactStrings(v[key])
		}
	}
	return value
}
