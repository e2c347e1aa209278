// Sluice guards AI agents against prompt injection. Run "sluice help" for its
// commands.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"sluice/internal/console"
)

// Exit statuses, besides 0.
const (
	exitFinding = 1
	exitError   = 2
)

// An exitStatus is the error of a command that has already printed its result.
// main exits with it and prints nothing more.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// errFinding is returned by a command that ran correctly and found a problem.
const errFinding = exitStatus(exitFinding)

func main() {
	ballast := allocateGCBallast()
	err := newApp(os.Args[1:]).newRootCommand().Execute()
	runtime.KeepAlive(ballast)
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sluice:", console.EscapeLines(err.Error()))
		os.Exit(exitError)
	}
}

// newRootCommand builds the command tree, with flags bound to a.settings.
func (a *app) newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "sluice",
		Short: "Guard AI agents against prompt injection",
		Long: `Sluice scans what AI agents read, and stops a hijacked agent from running
dangerous tools. Every setting also has a SLUICE_ variable.`,
		Example: `  sluice demo
  sluice check page.html
  sluice scan events.jsonl
  sluice install claude-code`,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.err },
	}
	root.SetArgs(a.args)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %q", err, cmd.CommandPath()+" --help")
	})
	root.PersistentFlags().String(configFlag, "",
		"read the settings from this YAML `file` (default sluice.yaml in the state directory)")

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Scan", slices.Concat([]*cobra.Command{newScanCommand(a), newReplayCommand(a)}, newRuleCommands(a), newEvalCommands(a))...)
	group("Run the service", newServiceCommands(a)...)
	group("Work with Kafka", newFleetCommands(a)...)
	group("Protect one agent", newHostCommands(a)...)
	group("Keep identity fixed", newIdentityCommands(a)...)
	group("Measure", newBenchCommands(a)...)
	root.AddCommand(newVersionCommand(a))
	return root
}
