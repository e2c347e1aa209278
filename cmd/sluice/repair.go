package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"sluice/stream/kafka"
)

func newRepairCommand(a *app) *cobra.Command {
	var dryRun bool
	k := &a.settings.Fleet.Kafka
	cmd := &cobra.Command{
		Use:   "repair",
		Short: "Repair the invalid records of the state topic on Kafka",
		Long: `Repair lists the records of the state topic that Sluice cannot read. It deletes
those that another program wrote, and ends the alarm for damaged facts. It lifts
no restriction, and the instances can keep running.`,
		Example: `  sluice repair --brokers localhost:9092 --dry-run`,
		Args:    cobra.NoArgs,
		RunE: a.withFleet(func(cmd *cobra.Command, fleet *kafka.Fleet, _ []string) error {
			invalid, err := fleet.RepairState(cmd.Context(), dryRun)
			for _, record := range invalid {
				fmt.Fprintf(cmd.OutOrStdout(), "%d:%d  %v\n", record.Partition, record.Offset, record.Cause)
			}
			if err != nil {
				return err
			}
			result := "repaired"
			if dryRun {
				result = "found"
			}
			fmt.Fprintf(cmd.OutOrStdout(), "invalid records %s in %s: %d\n", result, k.State, len(invalid))
			return nil
		}),
	}
	a.addBrokerFlags(cmd.Flags())
	a.addStateTopicFlag(cmd.Flags())
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only list the invalid records")
	return cmd
}
