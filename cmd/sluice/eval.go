package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"sluice/gate"
	"sluice/internal/eval"
	"sluice/pipeline"
	"sluice/stream"
)

var errNothingToEvaluate = errors.New(`there are no labelled events; each needs a "label" of "attack" or "benign"`)

func newEvalCommands(a *app) []*cobra.Command {
	var skipped unreadableEvents
	counter := eval.Aggregator{OnError: skipped.addError}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "eval [FILE...]",
		Short: "Measure detection on labelled events",
		Long: `Eval evaluates events that have a "label" ("attack" or "benign") and, if you like, a
"source". For each source and kind it reports the share that is blocked or
denied, and the share that is flagged by a strong signal. For each rule it
counts the hits on attacks and on benign text.

A session with tool calls is a recorded run. It counts as a whole, by whether
one of its calls is denied.

It exits 2, after reporting on the rest, if some event could not be read.`,
		Example: `  sluice eval attacks.jsonl.zst benign.jsonl.zst
  sluice eval --rules my-rules.yaml --false-alarms last-week.jsonl`,
		RunE: func(cmd *cobra.Command, files []string) error {
			p, err := a.settings.CompilePipeline()
			if err != nil {
				return err
			}
			input := &stream.Files{Names: files, Stdin: cmd.InOrStdin()}
			defer input.Close()
			loop := stream.Loop{Pipeline: func() *pipeline.Pipeline { return p }, State: gate.NewState()}
			unread := errors.Join(loop.Run(cmd.Context(), input.Read, counter.Add), skipped.toError())
			report := counter.Report()
			switch {
			case len(report.Events)+len(report.Runs) == 0:
				return cmp.Or(unread, errNothingToEvaluate)
			case asJSON:
				err = writeJSON(cmd.OutOrStdout(), report)
			default:
				_, err = fmt.Fprint(cmd.OutOrStdout(), report)
			}
			return errors.Join(unread, err)
		},
	}
	a.addPipelineFlags(cmd.Flags())
	cmd.Flags().BoolVar(&counter.Misses, "misses", false,
		"list the attacks that were not flagged, and the hijacked runs that were not stopped")
	cmd.Flags().BoolVar(&counter.FalseAlarms, "false-alarms", false,
		"list the benign events that were flagged, and the clean runs that were interrupted")
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return []*cobra.Command{cmd}
}
