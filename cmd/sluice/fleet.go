package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sluice/stream/kafka"
	"sluice/stream/kafka/clients"
)

func newFleetCommands(a *app) []*cobra.Command {
	return []*cobra.Command{newDemoCommand(a), newSendCommand(a), newWatchCommand(a), newExplainCommand(a), newRepairCommand(a)}
}

// withFleet returns a RunE function that connects to the configured cluster and
// calls run.
func (a *app) withFleet(run func(*cobra.Command, *kafka.Fleet, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
		fleet, err := clients.Open(a.settings.Fleet.Kafka, log)
		if err != nil {
			return err
		}
		defer fleet.Close()
		return run(cmd, fleet, args)
	}
}

// runUntilInterrupted runs work until SIGINT or SIGTERM, which is not an error.
func runUntilInterrupted(ctx context.Context, work func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := work(ctx); ctx.Err() == nil {
		return err
	}
	return nil
}

// addBrokerFlags adds the flags of every command that reaches Kafka.
func (a *app) addBrokerFlags(flags *pflag.FlagSet) {
	k := &a.settings.Fleet.Kafka
	flags.StringSliceVar(&k.Brokers, "brokers", k.Brokers, "Kafka's `addresses`, as HOST:PORT,...")
	a.addClientFlag(flags)
}

func (a *app) addClientFlag(flags *pflag.FlagSet) {
	k := &a.settings.Fleet.Kafka
	flags.StringVar(&k.Client, "client", k.Client, "the Kafka client: `name` is franz-go or kafka-go")
}

func (a *app) addEventsFlag(flags *pflag.FlagSet) {
	k := &a.settings.Fleet.Kafka
	flags.StringVar(&k.Events, "events-topic", k.Events, "the `topic` of events")
}

// addProducerFlags adds the flags of a command that writes events.
func (a *app) addProducerFlags(flags *pflag.FlagSet) {
	k := &a.settings.Fleet.Kafka
	a.addEventsFlag(flags)
	flags.TextVar(&k.Hash, "hash", k.Hash, "how producers hash keys: `name` is java, librdkafka or sarama")
	flags.Int32Var(&k.Partitions, "partitions", k.Partitions, "the `number` of partitions, if the events topic has to be created")
}

func (a *app) addDecisionsFlag(flags *pflag.FlagSet) {
	k := &a.settings.Fleet.Kafka
	flags.StringVar(&k.Decisions, "decisions-topic", k.Decisions, "the `topic` of decisions")
}

func (a *app) addStateTopicFlag(flags *pflag.FlagSet) {
	k := &a.settings.Fleet.Kafka
	flags.StringVar(&k.State, "state-topic", k.State, "the compacted `topic` of facts")
}

// addKafkaFlags adds the flags of a command that scans a topic.
func (a *app) addKafkaFlags(flags *pflag.FlagSet) {
	k := &a.settings.Fleet.Kafka
	a.addBrokerFlags(flags)
	a.addProducerFlags(flags)
	a.addDecisionsFlag(flags)
	a.addStateTopicFlag(flags)
	flags.StringVar(&k.Group, "group", k.Group, "the consumer group's `name`")
	flags.StringVar(&k.Start, "start", k.Start, "`where` a new group begins: earliest, latest, a time, or a duration ago")
}
