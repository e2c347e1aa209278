package warning

import (
	"strconv"
	"strings"

	"sluice/event"
)

// causePlaceholder stands for the file, destination or program at fault. Only an
// adapter replaces it, since the service's responses hold no scanned text.
const causePlaceholder = "{cause}"

const plainScriptHint = "A plain script can still read: one with no computed property, reflection, " +
	"regular expression, division or interpolation."

// remedies says what the user can do about each reason. The empty ones are those
// whose decision says so in its detail.
var remedies = map[event.Reason]string{
	event.ReasonRestricted:        "",
	event.ReasonSecret:            "",
	event.ReasonTracedDestination: "",
	event.ReasonProtectedFile:     "The user can do this themselves, outside the agent.",
	event.ReasonCapability:        "The user can grant this in the manifest, in Sluice's settings.",
	event.ReasonMemoryInjection:   "The user can review the text and store it themselves.",
	event.ReasonThreshold:         "The user can review the rules that matched with `sluice report`, or do this themselves.",
	event.ReasonCanary:            "Only read-only tools run until the user's next message.",
}

// DescribeDenial returns the text for the model and the user about a call or reply
// that d stops, or "" if it stops none. args is the call's arguments, as JSON.
func DescribeDenial(d *event.Decision, args []byte) string {
	return insertCause(buildDenialTemplate(d), d, args)
}

// DescribeConfirmation returns the text with which a host asks its user about a
// call that changes a sensitive file.
func DescribeConfirmation(d *event.Decision, args []byte) string {
	return insertCause("Sluice asks before this call"+formatFault(d, "it changes a file that steers the agent"), d, args)
}

func insertCause(template string, d *event.Decision, args []byte) string {
	if !strings.Contains(template, causePlaceholder) {
		return template
	}
	return strings.Replace(template, causePlaceholder, strconv.Quote(d.FindCause(&event.Event{Args: args})), 1)
}

// buildDenialTemplate is DescribeDenial with causePlaceholder not yet replaced.
func buildDenialTemplate(d *event.Decision) string {
	isContent := d.Kind == event.UserMessage || d.Kind == event.ToolResult
	if d.Monitor || isContent || d.Action != event.Deny && d.Action != event.Error {
		return ""
	}
	text := "Sluice denied this call"
	if d.Kind == event.AssistantMessage {
		text = "Sluice stopped this reply"
	}
	defaultDetail := "the policy does not allow it"
	if d.Reason == event.ReasonCanary {
		defaultDetail = "it holds a confidential marker"
	}
	remedy, found := remedies[d.Reason]
	switch {
	case !found:
		remedy = "The user can see why with `sluice report`."
	case d.Reason == event.ReasonRestricted && d.Tool == "code_mode_exec":
		remedy = plainScriptHint
	}
	return strings.TrimSpace(text + " (" + string(d.Reason) + ")" + formatFault(d, defaultDetail) + " " + remedy)
}

// formatFault returns the end of a sentence: what is at fault, if d locates it, and why.
func formatFault(d *event.Decision, defaultDetail string) string {
	detail := d.Detail
	if detail == "" {
		detail = defaultDetail
	}
	if d.Part == nil || d.Kind == event.AssistantMessage {
		return ": " + detail + "."
	}
	return ", because of " + causePlaceholder + ": " + detail + "."
}
