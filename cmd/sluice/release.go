package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"sluice/api"
	"sluice/event"
	"sluice/integrations/client"
)

func newReleaseCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "release {SESSION... | --all | FILTER... | --lost-state}",
		Short: "Clear the restrictions of one session or many",
		Long: `Release clears a session's restriction and drops what is stored about it, traced
destinations too. The hostile text may still be in the agent's context.

The filters --monitored, --agent, --rule, --tool and --search select the sessions,
restricted or not, whose findings all match. A finding is the cause of a restriction,
or a decision in the audit log that has a signal or blocks.`,
		Example: `  sluice release gw1/main
  sluice release --monitored --dry-run
  sluice release --agent support --tool web_fetch
  sluice release --lost-state`,
	}
	var request api.BulkReleaseRequest
	flags := cmd.Flags()
	lostState := flags.Bool("lost-state", false, "lift the restriction that lost or damaged facts have put on every session")
	flags.BoolVar(&request.All, "all", false, "release every session that has a finding")
	flags.BoolVar(&request.Filter.Monitored, "monitored", false, "select the findings of monitor mode")
	flags.StringVar(&request.Filter.Agent, "agent", "", "select the findings of this `agent`")
	flags.StringVar(&request.Filter.Rule, "rule", "", "select the findings with a signal of this `rule`")
	flags.StringVar(&request.Filter.Tool, "tool", "", "select the findings of this `tool`")
	flags.StringVar(&request.Filter.Search, "search", "", "select the sessions whose name contains this `text`")
	flags.BoolVar(&request.DryRun, "dry-run", false, "count the selected sessions, and release none")
	isBulk := func() bool { return request.All || request.Filter != api.Filter{} }
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch {
		case isBulk() && (*lostState || len(args) > 0):
			return errors.New("--all and the filters cannot be combined with SESSION or --lost-state")
		case isBulk():
			return nil
		case request.DryRun:
			return errors.New("--dry-run needs --all or a filter")
		case *lostState:
			return cobra.ExactArgs(0)(cmd, args)
		}
		return cobra.MinimumNArgs(1)(cmd, args)
	}
	return a.withService(cmd, func(c *client.Client, args []string) error {
		switch {
		case *lostState:
			return acceptLostState(cmd, c)
		case isBulk():
			return releaseMatching(cmd, c, request)
		}
		return releaseSessions(cmd, c, args)
	})
}

func releaseSessions(cmd *cobra.Command, c *client.Client, sessions []string) error {
	for _, session := range sessions {
		d, err := c.ReleaseSession(cmd.Context(), session)
		switch {
		case err != nil:
			return err
		case d.Action == event.Clear:
			printCells(cmd.OutOrStdout(), "released "+session)
		default:
			printCells(cmd.OutOrStdout(), session+" was not restricted; `sluice status` lists the sessions that are")
		}
	}
	return nil
}

func releaseMatching(cmd *cobra.Command, c *client.Client, request api.BulkReleaseRequest) error {
	result, err := c.ReleaseMatching(cmd.Context(), request)
	if err != nil {
		return fmt.Errorf("%w (a bulk release can be repeated, and continues with the remaining sessions)", err)
	}
	verb := "released"
	if request.DryRun {
		verb = "would release"
	}
	w := cmd.OutOrStdout()
	printCells(w, fmt.Sprintf("%s %d restricted and %d unrestricted sessions, with their traced destinations", verb, result.Restricted, result.Unrestricted))
	if result.Skipped > 0 {
		printCells(w, fmt.Sprintf("skipped %d that also have findings outside the filter", result.Skipped))
	}
	if !result.TrimmedUntil.IsZero() {
		printCells(w, "incomplete: the audit log dropped the decisions until "+formatLocalTime(result.TrimmedUntil)+
			", so an unrestricted session with no later finding keeps its traced destinations")
	}
	return nil
}

func acceptLostState(cmd *cobra.Command, c *client.Client) error {
	acceptance, err := c.AcceptLostState(cmd.Context())
	switch {
	case err != nil:
		return err
	case acceptance.Released:
		return printLine(cmd, "released every session that has no restriction of its own")
	default:
		return printLine(cmd, "no loss of state restricts any session")
	}
}
