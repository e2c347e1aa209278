package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/prometheus/common/model"
	"github.com/spf13/cobra"

	"sluice/api"
	"sluice/event"
	"sluice/integrations/client"
	"sluice/internal/fileio"
)

// allowOptions holds the flags of `sluice allow`.
type allowOptions struct {
	exception        event.Exception
	isLast, asJSON   bool
	session, expires string
}

func newAllowCommand(a *app) *cobra.Command {
	var options allowOptions
	cmd := &cobra.Command{
		Use:   "allow {FILE... | --last | --content HASH | --rule ID}",
		Short: "Add an exception for a false alarm",
		Long: `Allow adds an exception: for the content of a file, whichever tool reads it, for
the content that caused the last block, or for a rule. --tool and --agent narrow
it. Sessions that only this false alarm restricted or traced are released.

It changes the running service. If there is none, or --allow-file is given, it
edits the file of exceptions. An agent's call of this command is denied.`,
		Example: `  sluice allow --last --reason "our own security guide"
  sluice allow docs/attacks.md --expires 30d
  sluice allow --rule execute_command --tool web_fetch --agent researcher`,
		Args: cobra.ArbitraryArgs,
	}
	flags, x := cmd.Flags(), &options.exception
	flags.BoolVar(&options.isLast, "last", false, "allow the content that caused the last block")
	flags.StringVar(&options.session, "session", "", "with --last, the last block of this `session`")
	flags.StringVar(&x.Content, "content", "", "allow the content with this `hash`, from a decision or a report")
	flags.StringVar(&x.Rule, "rule", "", "ignore the signals of the rule with this `id`")
	flags.StringVar(&x.Tool, "tool", "", "apply only to this `tool`; * matches any characters")
	flags.StringVar(&x.Agent, "agent", "", "apply only to this `agent`")
	flags.StringVar(&x.Reason, "reason", "", "record this `text` as the reason")
	flags.StringVar(&options.expires, "expires", "", "the exception's end: a `time` from now (90m, 7d), a date, or a time in RFC 3339")
	flags.BoolVar(&options.asJSON, "json", false, "write JSON")
	cmd.AddCommand(newAllowListCommand(a), newAllowRemoveCommand(a))
	return a.withExceptionStore(cmd, func(store exceptionStore, paths []string) error {
		exceptions, err := options.buildExceptions(cmd, store, paths)
		if err != nil {
			return err
		}
		for _, x := range exceptions {
			change, err := store.AddException(cmd.Context(), x)
			if err == nil {
				err = printResponse(cmd, options.asJSON, change, func(w io.Writer, c api.ExceptionChange) { printExceptionChange(w, "added", c) })
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// buildExceptions returns the exceptions that the flags and paths describe.
func (o *allowOptions) buildExceptions(cmd *cobra.Command, store exceptionStore, paths []string) (exceptions []event.Exception, err error) {
	if err := o.checkSelection(cmd, paths); err != nil {
		return nil, err
	}
	x := o.exception
	if o.expires != "" {
		if x.Expires, err = parseRelativeTime("--expires", o.expires, 1); err != nil {
			return nil, err
		}
	}
	if o.isLast {
		if x.Content, err = findLastBlockedContent(cmd, store, o.session, x.Agent); err != nil {
			return nil, err
		}
	}
	if len(paths) == 0 {
		return []event.Exception{x}, nil
	}
	for _, path := range paths {
		text, err := fileio.ReadTextFile(path)
		if err != nil {
			return nil, err
		}
		x.Content, x.Reason = event.HashContent(text), cmp.Or(o.exception.Reason, "false alarm in "+path)
		exceptions = append(exceptions, x)
	}
	return exceptions, nil
}

// checkSelection returns an error unless exactly one subject is named. It rejects
// an empty flag, as from an unset shell variable, which would widen the exception.
func (o *allowOptions) checkSelection(cmd *cobra.Command, paths []string) error {
	for _, name := range []string{"session", "tool", "agent", "expires"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty: give it a value, or omit it", name)
		}
	}
	subjectCount := 0
	for _, isNamed := range []bool{len(paths) > 0, o.isLast, o.exception.Content != "", o.exception.Rule != ""} {
		if isNamed {
			subjectCount++
		}
	}
	switch {
	case subjectCount != 1:
		return errors.New(`name what to allow with exactly one of FILE, --last, --content and --rule; see "sluice allow --help"`)
	case o.session != "" && !o.isLast:
		return errors.New("--session only selects the block for --last: an exception applies to every session")
	}
	return nil
}

// findLastBlockedContent returns the content hash of the newest block that [findLastBlock]
// selects, and describes that block on standard error.
func findLastBlockedContent(cmd *cobra.Command, store exceptionStore, session, agent string) (string, error) {
	c, isService := store.(*client.Client)
	if !isService {
		return "", fmt.Errorf("--last needs the service's audit log: %w", client.ErrNotRunning)
	}
	entry, err := findLastBlock(cmd.Context(), c, session, agent)
	if err != nil {
		return "", err
	}
	d := &entry.Decision
	if d.Reason != event.ReasonThreshold || d.Content == "" {
		return "", fmt.Errorf("the last block (reason %s) has no content to allow: use --rule, or `sluice release`", d.Reason)
	}
	printCells(cmd.ErrOrStderr(), fmt.Sprintf("last block: %s, session %s, %s %s (rules: %s)",
		formatLocalTime(entry.At), cmp.Or(d.Session, "(released)"), d.Kind, d.Tool, formatRuleIDs(d)))
	return d.Content, nil
}

// findLastBlock returns the newest block. session and agent, if not empty, must match.
func findLastBlock(ctx context.Context, c *client.Client, session, agent string) (api.Entry, error) {
	filter := api.Filter{Action: event.Block, Search: session, Agent: agent}
	for cursor := ""; ; {
		page, err := c.SearchDecisions(ctx, filter, cursor, 100)
		for _, entry := range page.Decisions {
			if session == "" || entry.Decision.Session == session {
				return entry, nil
			}
		}
		if cursor = page.NextCursor; cursor == "" {
			return api.Entry{}, cmp.Or(err, errors.New("the audit log has no such block"))
		}
	}
}

// parseRelativeTime parses the value of a flag: a local date, an RFC 3339 time, or a
// duration from now, which sign makes past (-1) or future (1).
func parseRelativeTime(flagName, value string, sign time.Duration) (time.Time, error) {
	if duration, err := model.ParseDuration(value); err == nil {
		return time.Now().Add(sign * time.Duration(duration)), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.ParseInLocation(layout, value, time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is %q: write it like 90m, 7d, 2027-01-31 or 2027-01-31T09:00:00Z", flagName, value)
}

func newAllowListCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the exceptions", Example: "  sluice allow list", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "write JSON")
	return a.withExceptionStore(cmd, func(store exceptionStore, _ []string) error {
		list, err := store.ListExceptions(cmd.Context())
		if err != nil {
			return err
		}
		return printResponse(cmd, *asJSON, list, printExceptions)
	})
}

func newAllowRemoveCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "remove ID", Short: "Remove an exception", Example: "  sluice allow remove 3f2a9c1b7e40", Args: cobra.ExactArgs(1)}
	return a.withExceptionStore(cmd, func(store exceptionStore, args []string) error {
		change, err := store.RemoveException(cmd.Context(), args[0])
		if err == nil {
			printExceptionChange(cmd.OutOrStdout(), "removed", change)
		}
		return err
	})
}

func printExceptions(w io.Writer, list api.ExceptionList) {
	if len(list.Exceptions) == 0 {
		printCells(w, "no exceptions")
		return
	}
	printCells(w, "ID", "ALLOWS", "TOOL", "AGENT", "EXPIRES", "REASON")
	for _, x := range list.Exceptions {
		expiry := "never"
		if x.HasExpired(time.Now()) {
			expiry = "expired"
		} else if !x.Expires.IsZero() {
			expiry = formatLocalTime(x.Expires)
		}
		printCells(w, x.ID, formatExceptionSubject(&x), x.Tool, x.Agent, expiry, x.Reason)
	}
}

func formatExceptionSubject(x *event.Exception) string {
	if x.Rule != "" {
		return "rule " + x.Rule
	}
	return "content " + x.Content
}

func printExceptionChange(w io.Writer, verb string, change api.ExceptionChange) {
	printCells(w, fmt.Sprintf("%s exception %s for %s, in %s", verb, change.Exception.ID, formatExceptionSubject(&change.Exception), change.File))
	printSessionLines(w, "released %s", change.Released)
	printSessionLines(w, "kept %s: something else also restricted or traced it; see `sluice status`", change.Kept)
	if change.Fleet {
		printCells(w, "other instances apply this only if they read the same file: copy it to those that do not")
	}
}

// printSessionLines prints format for each of the first sessions, and for the count of the rest.
func printSessionLines(w io.Writer, format string, sessions []string) {
	const maxLines = 20
	for _, session := range sessions[:min(len(sessions), maxLines)] {
		printCells(w, fmt.Sprintf(format, session))
	}
	if len(sessions) > maxLines {
		printCells(w, fmt.Sprintf("and %d more, which --json lists", len(sessions)-maxLines))
	}
}
