package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"sluice/api"
	"sluice/event"
	"sluice/integrations/client"
	"sluice/internal/console"
)

func newStatusCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [SESSION]",
		Short: "Show the service's layers and restricted sessions, or one session",
		Long:  "Status shows what the service runs and which sessions it restricts, or one\nsession's state and latest decisions.",
		Example: `  sluice status
  sluice status gw1/main`,
		Args: cobra.MaximumNArgs(1),
	}
	filter := addFilterFlags(cmd.Flags())
	cmd.Flag("agent").Usage = "show only this `agent`'s decisions, and the mode and layers of its policy"
	limit := cmd.Flags().Int("limit", 20, "list at most this `number` of restricted sessions")
	asJSON := cmd.Flags().Bool("json", false, "write JSON")
	return a.withService(cmd, func(c *client.Client, args []string) error {
		if len(args) == 1 {
			session, err := c.GetSession(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			session.Timeline = slices.DeleteFunc(session.Timeline, func(e api.Entry) bool { return !filter.Matches(&e) })
			return printResponse(cmd, *asJSON, session, printSession)
		}
		status, err := c.GetStatus(cmd.Context(), filter.Agent)
		if err != nil {
			return err
		}
		restricted, err := c.SearchRestricted(cmd.Context(), *filter, "", *limit)
		if err != nil {
			return err
		}
		return printResponse(cmd, *asJSON, overview{c.URL(), status, restricted}, printOverview)
	})
}

// An overview is the output of "sluice status" with no session.
type overview struct {
	URL string `json:"url"`
	api.Status
	Restricted api.Restricted `json:"restricted"`
}

// printResponse writes a response of the service, as JSON or in columns.
func printResponse[T any](cmd *cobra.Command, asJSON bool, response T, printTo func(io.Writer, T)) error {
	if asJSON {
		return writeJSON(cmd.OutOrStdout(), response)
	}
	columns := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	printTo(columns, response)
	return columns.Flush()
}

// printCells writes one tab-separated line. Cells are escaped, because they
// contain untrusted text.
func printCells(w io.Writer, cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = cmp.Or(console.EscapeLine(fmt.Sprint(cell)), "-")
	}
	fmt.Fprintln(w, strings.Join(texts, "\t"))
}

func printOverview(w io.Writer, o overview) {
	deployment := map[bool]string{false: "alone", true: "in a fleet"}[o.Fleet]
	readiness := map[bool]string{false: "NOT READY", true: "ready"}[o.Ready]
	layers := map[bool][]string{}
	for _, name := range slices.Sorted(maps.Keys(o.Layers)) {
		layers[o.Layers[name]] = append(layers[o.Layers[name]], name)
	}
	printCells(w, "Service", fmt.Sprintf("%s, %s, %s (version %s)", o.URL, deployment, readiness, o.Version))
	printCells(w, "Rules", fmt.Sprintf("%d (set %s)", o.Rules.Count, o.Rules.Version))
	printCells(w, "Policy", o.PolicyVersion)
	printCells(w, "Mode", o.Mode)
	printCells(w, "Layers on", strings.Join(layers[true], ", "))
	printCells(w, "Layers off", strings.Join(layers[false], ", "))
	printCells(w, "Restricted sessions", o.Restricted.Total)
	if loss := o.Restricted.LostState; loss != nil {
		printCells(w, "Lost state", formatLocalTime(loss.At)+": "+loss.Decision.Detail)
		printCells(w, "All sessions", "restricted until their next user message, or until `sluice release --lost-state`")
	}
	if len(o.Restricted.Sessions) == 0 {
		return
	}
	printCells(w)
	printCells(w, "SESSION", "SINCE", "AGENT", "TOOL", "REASON", "RULES")
	for _, e := range o.Restricted.Sessions {
		d := &e.Decision
		printCells(w, d.Session, formatLocalTime(e.At), d.Agent, d.Tool, d.Reason, formatRuleIDs(d))
	}
	if o.Restricted.NextCursor != "" {
		fmt.Fprintf(w, "and %d more; see --limit\n", o.Restricted.Total-len(o.Restricted.Sessions))
	}
}

func printSession(w io.Writer, s api.Session) {
	state := "open"
	if s.Restricted {
		state = "restricted"
	}
	if s.Cause != nil {
		state += fmt.Sprintf(" since %s (%s)", formatLocalTime(s.Cause.At), s.Cause.Decision.Reason)
	}
	printCells(w, s.Session+" is "+state)
	if len(s.Timeline) == 0 {
		return
	}
	printCells(w)
	printCells(w, "TIME", "KIND", "TOOL", "TRUST", "ACTION", "REASON", "RULES")
	for _, e := range slices.Backward(s.Timeline) {
		d := &e.Decision
		printCells(w, formatLocalTime(e.At), d.Kind, d.Tool, d.Trust, d.Action, d.Reason, formatRuleIDs(d))
	}
}

func formatLocalTime(t time.Time) string { return t.Local().Format(time.DateTime) }

func formatRuleIDs(d *event.Decision) string {
	rules := make([]string, len(d.Signals))
	for i, s := range d.Signals {
		rules[i] = s.Rule
	}
	return strings.Join(rules, ", ")
}
