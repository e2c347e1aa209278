package main

import (
	"bufio"
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"sluice/internal/adapter/transcript"
)

const transcriptPathsHelp = `

A path is one of OpenClaw's JSON Lines files, its SQLite store, a list of messages
in Anthropic's shape, or a directory. The default is all of OpenClaw's agents.`

const transcriptCheckHelp = `Check lists these defects, and exits 1 if there are any. Calls in the last turn
are not defects, since their tools may still be running.

  DEFECT           MEANING                          REPAIR
  orphaned_result  a result has no call             removes the result
  unanswered_call  a call has no result             removes the call
  aborted_call     the model's message was aborted  removes its calls and results
  errored_call     it ended in an error             removes its calls and results
  duplicate_id     an id occurs twice               removes a copy, or sets a new id
  empty_message    a message is blank               removes the message
  broken_line      a line is not a JSON object      removes the line
  missing_parent   parentId names no earlier entry  inserts a placeholder`

const transcriptRepairHelp = `Repair replaces each defective file atomically, and keeps the original as
FILE.sluice-backup-MILLISECONDS. Healthy lines keep every byte, and a removed entry
leaves a placeholder that the model is not sent. It waits 10 seconds for OpenClaw's
FILE.lock, and breaks a lock whose process is gone or that is 30 minutes old.

The SQLite store and archives are never written: their defects are reported, and
the exit status is 1.`

const transcriptEventsHelp = `Events writes the messages, calls and results of transcripts as events, also from
Claude Code's files, where it follows the hook's rules. An event's id is its line
or row, and a broken line becomes an unscanned event. In OpenClaw's transcripts,
sub-agents are separate sessions, and calls inside Code Mode scripts are omitted.`

func newTranscriptCommand() *cobra.Command {
	check := withTranscriptCheck(false, &cobra.Command{
		Use:     "check [PATH…]",
		Short:   "Find the errors that make model requests fail",
		Long:    transcriptCheckHelp + transcriptPathsHelp,
		Example: "  sluice transcript check\n  sluice transcript check messages.json --json",
	})
	repair := withTranscriptCheck(true, &cobra.Command{
		Use:     "repair [PATH…]",
		Short:   "Repair the errors in transcript files",
		Long:    transcriptRepairHelp + transcriptPathsHelp,
		Example: "  sluice transcript repair ~/.openclaw/agents/main/sessions",
	})
	events := &cobra.Command{
		Use:     "events [PATH…]",
		Short:   "Turn transcripts into events, to audit past sessions",
		Long:    transcriptEventsHelp + transcriptPathsHelp,
		Example: "  sluice transcript events | sluice scan",
	}
	session := addSessionFlag(events)
	events.RunE = func(cmd *cobra.Command, paths []string) error {
		out := bufio.NewWriter(cmd.OutOrStdout())
		var unread []error
		for t, err := range transcript.Read(resolveTranscriptPaths(paths), *session) {
			if err != nil {
				unread = append(unread, err)
			} else if err := t.WriteEvents(out); err != nil {
				return err
			}
		}
		return errors.Join(append(unread, out.Flush())...)
	}
	return newGroupCommand("transcript", "Check, repair and audit stored conversations", check, repair, events)
}

// withTranscriptCheck sets cmd to check transcripts and, if repair is set, to
// repair them.
func withTranscriptCheck(repair bool, cmd *cobra.Command) *cobra.Command {
	session := addSessionFlag(cmd)
	asJSON := cmd.Flags().Bool("json", false, "write JSON")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		go adjustMemoryLimit(cmd.Context())
		report := transcript.CheckAll(cmd.Context(), transcript.Read(resolveTranscriptPaths(paths), *session), repair)
		var err error
		if *asJSON {
			err = writeJSON(cmd.OutOrStdout(), report)
		} else {
			err = report.WriteText(cmd.OutOrStdout())
		}
		if err := cmp.Or(err, report.Err()); err != nil || report.IsHealthy() {
			return err
		}
		return errFinding
	}
	return cmd
}

func addSessionFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("session", "", "in directories and stores, read only the session with this `id`")
}

// resolveTranscriptPaths returns paths, or OpenClaw's agents directory if there
// are none.
func resolveTranscriptPaths(paths []string) []string {
	if len(paths) > 0 {
		return paths
	}
	home, _ := os.UserHomeDir() // without one, the error names the directory
	return []string{filepath.Join(cmp.Or(os.Getenv("OPENCLAW_STATE_DIR"), filepath.Join(home, ".openclaw")), "agents")}
}
