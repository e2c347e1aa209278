package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"sluice/cmd/sluice/internal/demo"
)

func newDemoCommand(a *app) *cobra.Command {
	var events int
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See Sluice guard a sample fleet, on an embedded Kafka broker",
		Long: `Demo starts a Kafka broker inside this process, sends it the generated traffic of
many agents, some of them under attack, and scans it as "sluice serve" would. It
needs no network and leaves nothing behind.`,
		Example: `  sluice demo
  sluice demo --events 200000 --client kafka-go`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if events < 1 || events > demo.MaxEvents {
				return fmt.Errorf("--events must be between 1 and %d, as the broker keeps them in memory; got %d",
					demo.MaxEvents, events)
			}
			p, err := a.settings.CompilePipeline()
			if err != nil {
				return err
			}
			return demo.Run(cmd.Context(), cmd.OutOrStdout(), p, a.settings.Fleet.Kafka.Client, events)
		},
	}
	cmd.Flags().IntVar(&events, "events", 50_000, "the `number` of events to send")
	a.addClientFlag(cmd.Flags())
	a.addRuleFlags(cmd.Flags())
	return cmd
}
