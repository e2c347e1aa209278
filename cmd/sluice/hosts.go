package main

import "github.com/spf13/cobra"

// newHostCommands returns the commands that integrate Sluice with agent hosts.
func newHostCommands(a *app) []*cobra.Command {
	return []*cobra.Command{newInstallCommand(a), newHookCommand(a), newMCPCommand(a), newStartCommand(a), newTranscriptCommand()}
}
