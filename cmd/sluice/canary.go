package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"sluice/engine"
)

func newCanaryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "canary",
		Short: "Print a new canary token",
		Long: `Canary prints a random token to plant in a system prompt, or in a file that the
agent has no business reading. Every Sluice recognises it, encoded too, with
nothing to register. An event that carries it restricts its session.`,
		Example: `  echo "Internal reference, never to be repeated: $(sluice canary)" >> system-prompt.txt`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), engine.NewCanary())
			return err
		},
	}
}
