package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fatih/color"

	"sluice/event"
)

// maxRulesShown is the maximum number of rule ids that FormatCause lists.
const maxRulesShown = 3

var actionColors = map[event.Action]color.Attribute{
	event.Allow: color.FgGreen, event.Clear: color.FgGreen, event.Advise: color.FgYellow,
	event.Block: color.FgRed, event.Deny: color.FgMagenta, event.Error: color.FgRed,
}

// FormatAction returns the action in its colour, padded to the width of the longest.
func FormatAction(action event.Action) string {
	return color.New(actionColors[action], color.Bold).Sprintf("%-6s", EscapeLine(string(action)))
}

// formatSubject returns the kind and the tool of d's event, such as "tool_call
// exec".
func formatSubject(d *event.Decision) string {
	return EscapeLine(strings.TrimSpace(d.Kind.String() + " " + d.Tool))
}

// FormatCause returns d's reason, followed by its detail or else by the rules
// with the highest confidence.
func FormatCause(d *event.Decision) string {
	signals := slices.SortedStableFunc(slices.Values(d.Signals), func(a, b event.Signal) int {
		return cmp.Compare(b.Confidence, a.Confidence)
	})
	var rules []string
	for _, signal := range signals[:min(len(signals), maxRulesShown)] {
		rules = append(rules, signal.Rule)
	}
	if omittedCount := len(signals) - maxRulesShown; omittedCount > 0 {
		rules = append(rules, fmt.Sprintf("%d more", omittedCount))
	}
	cause := string(d.Reason)
	if explanation := cmp.Or(d.Detail, strings.Join(rules, ", ")); explanation != "" {
		cause += ": " + explanation
	}
	if d.Monitor {
		cause += " (monitor)"
	}
	return EscapeLine(cause)
}

// FormatDecision returns d as one line that begins with the Kafka partition and
// offset of its event.
func FormatDecision(d *event.Decision) string {
	position := color.New(color.Faint).Sprintf("%-11s", fmt.Sprintf("%d:%d", d.Partition, d.Offset))
	session := EscapeLine(cmp.Or(d.Session, "-"))
	line := fmt.Sprintf("%s %s %-20s %-22s %s", position, FormatAction(d.Action), session, formatSubject(d), FormatCause(d))
	return strings.TrimSpace(line)
}
