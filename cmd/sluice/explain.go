package main

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"sluice/event"
	"sluice/gate"
	"sluice/internal/console"
	"sluice/internal/console/snippet"
	"sluice/internal/fileio"
	"sluice/pipeline"
	"sluice/stream/kafka"
)

func newExplainCommand(a *app) *cobra.Command {
	var selection sessionSelection
	cmd := &cobra.Command{
		Use:   "explain [PARTITION:OFFSET... | --session ID | --last]",
		Short: "Show the flagged text behind a decision",
		Long: `Explain shows flagged snippets as "sluice check" does, and for a denial the result
that restricted the session or traced the destination.

On Kafka, name the event by its partition and offset, or give decisions as JSON
on standard input; --session and --last select the newest block. Without brokers,
or with --transcript, it reads the transcripts of Claude Code and OpenClaw, and
evaluates them again.`,
		Example: `  sluice explain --last
  sluice explain --brokers localhost:9092 3:1042
  sluice watch --brokers localhost:9092 --session gw1/main --once | sluice explain --brokers localhost:9092`,
		RunE: a.withFleet(func(cmd *cobra.Command, fleet *kafka.Fleet, positions []string) error {
			p, err := a.settings.CompilePipeline()
			if err != nil {
				return err
			}
			e := explainer{fleet: fleet, pipeline: p, printer: snippet.NewPrinter(p.Engine()), out: cmd.OutOrStdout()}
			if selection.selectsBlock() {
				return e.explainLastBlock(cmd.Context(), selection.session)
			}
			if len(positions) == 0 {
				return e.explainDecisions(cmd.Context(), cmd.InOrStdin())
			}
			for _, position := range positions {
				err = errors.Join(err, e.explainPosition(cmd.Context(), a.settings.Fleet.Kafka.Events, position))
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&selection.session, "session", "", "explain the flagged text of this `session`")
	cmd.Flags().BoolVar(&selection.isLast, "last", false, "explain the last block")
	cmd.Flags().StringArrayVar(&selection.paths, "transcript", nil, "read this transcript or directory (`path`; repeatable)")
	explainOnKafka := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, positions []string) error {
		switch {
		case !selection.selectsBlock() && len(selection.paths) == 0:
			return explainOnKafka(cmd, positions)
		case len(positions) > 0:
			return errors.New("PARTITION:OFFSET cannot be combined with --session, --last or --transcript")
		case len(selection.paths) == 0 && len(a.settings.Fleet.Kafka.Brokers) > 0:
			return explainOnKafka(cmd, nil)
		}
		return a.explainSession(cmd.Context(), cmd.OutOrStdout(), selection)
	}
	a.addStateFlag(cmd.Flags())
	a.addBrokerFlags(cmd.Flags())
	a.addEventsFlag(cmd.Flags())
	a.addDecisionsFlag(cmd.Flags())
	a.addPipelineFlags(cmd.Flags())
	return cmd
}

// An explainer fetches events from Kafka and prints the snippets behind their
// decisions.
type explainer struct {
	fleet    *kafka.Fleet
	pipeline *pipeline.Pipeline
	printer  *snippet.Printer
	out      io.Writer
	causes   map[string][]event.Decision // see loadCauses
}

// explainPosition explains the event at position, given as PARTITION:OFFSET.
func (e *explainer) explainPosition(ctx context.Context, topic, position string) error {
	var (
		partition int32
		offset    int64
	)
	if _, err := fmt.Sscanf(position+"\n", "%d:%d\n", &partition, &offset); err != nil {
		return fmt.Errorf("%q is not a partition and an offset, such as 3:1042", position)
	}
	record, err := e.fleet.FetchRecord(ctx, topic, partition, offset)
	if err != nil {
		return err
	}
	d, err := e.fleet.FindDecision(ctx, record)
	if err != nil {
		return err
	}
	return e.printExplanation(ctx, record, d)
}

// explainLastBlock explains the newest block in the decisions topic, of session if that is not empty.
func (e *explainer) explainLastBlock(ctx context.Context, session string) error {
	var block event.Decision
	var blockTime int64
	err := e.fleet.FollowDecisions(ctx, kafka.Position{Timestamp: kafka.Earliest, StopAtEnd: true}, func(d *event.Decision, record *kafka.Record) error {
		if d.Action == event.Block && (session == "" || d.Session == session) && record.Time >= blockTime {
			block, blockTime = *d, record.Time
		}
		return nil
	})
	if err != nil || block.Action == "" {
		return cmp.Or(err, errors.New("the decisions topic has no such block"))
	}
	record, err := e.fleet.FetchRecord(ctx, block.Topic, block.Partition, block.Offset)
	if err != nil {
		return err
	}
	return e.printExplanation(ctx, record, &block)
}

// explainDecisions explains each JSON decision in the input, and continues after a
// failed fetch.
func (e *explainer) explainDecisions(ctx context.Context, in io.Reader) (failures error) {
	decoder := jsontext.NewDecoder(fileio.NewTextReader(in), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for {
		var d event.Decision
		if err := json.UnmarshalDecode(decoder, &d, json.MatchCaseInsensitiveNames(true)); errors.Is(err, io.EOF) {
			return failures
		} else if err != nil || d.Topic == "" {
			return errors.Join(failures, errors.New("standard input must hold decisions from Kafka, each with its topic, partition and offset"))
		}
		record, err := e.fleet.FetchRecord(ctx, d.Topic, d.Partition, d.Offset)
		if err == nil {
			err = e.printExplanation(ctx, record, &d)
		}
		failures = errors.Join(failures, err)
	}
}

// printExplanation prints d, its snippets and any earlier cause. If d is nil, the
// record is evaluated again in a new session.
func (e *explainer) printExplanation(ctx context.Context, record *kafka.Record, d *event.Decision) error {
	var (
		source  = record.Event()
		decoded = event.Event{}
		decoder event.Decoder
		out     strings.Builder
	)
	decodeErr := decoder.Decode(&source, &decoded)
	if d == nil {
		out.WriteString("No decision is stored for this event, as is usual for a plain allow. Judged alone, now:\n")
		findings := make([]gate.Findings, 1)
		e.pipeline.InspectRecords([]event.Record{source}, findings)
		gate.NewState().Decide(record.Offset, &findings[0], nil)
		d = &findings[0].Decision
		d.Partition, d.Offset = record.Partition, record.Offset
	}
	out.WriteString(console.FormatDecision(d) + "\n")
	if decodeErr == nil && d.Part != nil && *d.Part >= 0 && *d.Part < decoded.Text.Len() {
		fmt.Fprintf(&out, "    argument: %s\n", console.EscapeLine(fmt.Sprintf("%.400s", decoded.Text.Part(*d.Part))))
	}
	if decodeErr == nil && len(d.Signals) > 0 {
		out.WriteString("\n")
		if err := e.printer.Print(&out, decoded.Kind.String(), decoded.Kind, decoded.Text, d.Signals); err != nil {
			return err
		}
	}
	if _, err := io.WriteString(e.out, out.String()); err != nil || decodeErr != nil || !hasEarlierCause(d) {
		return err
	}
	return e.printCause(ctx, d, &decoded)
}
