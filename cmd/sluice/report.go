package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"sluice/api"
	"sluice/event"
	"sluice/integrations/client"
)

func newReportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Count the interruptions, real or would-be, by agent, rule and tool",
		Long: `Report counts blocks and denials. Those made in monitor mode stopped nothing, and
show what enforcing would cost. Repeated blocks of one content are grouped under the
hash that "sluice allow --content" takes.`,
		Example: `  sluice report --since 7d
  sluice report --since 2027-01-31 --json`,
		Args: cobra.NoArgs,
	}
	sinceText := cmd.Flags().String("since", "7d", "the period's start: a `time` ago (90m, 7d), a date, or a time in RFC 3339")
	filter := addFilterFlags(cmd.Flags())
	asJSON := cmd.Flags().Bool("json", false, "write JSON")
	return a.withService(cmd, func(c *client.Client, _ []string) error {
		since, err := parseRelativeTime("--since", *sinceText, -1)
		if err != nil {
			return err
		}
		report, err := c.GetFilteredReport(cmd.Context(), since, *filter)
		if err != nil {
			return err
		}
		if *asJSON {
			return writeJSON(cmd.OutOrStdout(), report)
		}
		repeats, err := findRepeatedContents(cmd.Context(), c, report.Contents, *filter)
		if err != nil {
			return err
		}
		return printResponse(cmd, false, report, func(w io.Writer, r api.Report) {
			printReport(w, r)
			printRepeatedContents(w, repeats)
		})
	})
}

// maxRepeatedContents is the number of repeated contents that a report lists.
const maxRepeatedContents = 10

// A repeatedContent is a content that blocked more than once, with its latest decision.
type repeatedContent struct {
	api.DecisionCounts
	latest event.Decision
}

// findRepeatedContents returns the most frequent of contents, which is sorted.
func findRepeatedContents(ctx context.Context, c *client.Client, contents []api.DecisionCounts, filter api.Filter) (repeats []repeatedContent, err error) {
	for _, counts := range contents[:min(len(contents), maxRepeatedContents)] {
		if counts.Enforced+counts.Monitored < 2 {
			break
		}
		filter.Content = counts.Name
		page, err := c.SearchDecisions(ctx, filter, "", 1)
		if err != nil {
			return nil, err
		}
		for _, entry := range page.Decisions {
			repeats = append(repeats, repeatedContent{counts, entry.Decision})
		}
	}
	return repeats, nil
}

func printRepeatedContents(w io.Writer, repeats []repeatedContent) {
	if len(repeats) > 0 {
		printCells(w)
		printCells(w, "REPEATED CONTENT", "ENFORCED", "MONITORED", "LAST TOOL", "RULES")
	}
	for _, repeat := range repeats {
		printCells(w, repeat.Name, repeat.Enforced, repeat.Monitored, repeat.latest.Tool, formatRuleIDs(&repeat.latest))
	}
}

func printReport(w io.Writer, r api.Report) {
	var events int64
	for _, step := range r.Series {
		for _, n := range step.Actions {
			events += n
		}
	}
	printCells(w, "Since", formatLocalTime(r.Since))
	printCells(w, "Events", events)
	printCells(w, "Interruptions", fmt.Sprintf("%d enforced, %d in monitor mode", r.Interruptions.Enforced, r.Interruptions.Monitored))
	if !r.TrimmedUntil.IsZero() {
		printCells(w, "Incomplete", "decisions until "+formatLocalTime(r.TrimmedUntil)+" were dropped; raise audit_megabytes to keep more")
	}
	printCounts(w, "AGENT", r.Agents)
	printCounts(w, "RULE", r.Rules)
	printCounts(w, "TOOL", r.Tools)
	printCounts(w, "REASON", r.Reasons)
}

// printCounts prints one table of interruption counts, unless it is empty.
func printCounts(w io.Writer, title string, tallies []api.DecisionCounts) {
	if len(tallies) > 0 {
		printCells(w)
		printCells(w, title, "ENFORCED", "MONITORED")
	}
	for _, t := range tallies {
		printCells(w, t.Name, t.Enforced, t.Monitored)
	}
}
