// Command train builds the weights of the sentence classifier from the sentences in its
// data directory, from labelled events and from directories of benign text. docs/classifier.md
// has the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"sluice/engine/training"
	"sluice/internal/console"
)

func main() {
	err := runCommand(context.Background(), os.Args[1:], os.Stdout)
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(2)
	}
}

// runCommand trains as arguments say, and writes the cross-validation's report to out.
func runCommand(ctx context.Context, arguments []string, out io.Writer) error {
	var (
		loader  exampleLoader
		options training.Options
	)
	flags := pflag.NewFlagSet("train", pflag.ContinueOnError)
	outputPath := flags.StringP("output", "o", "", "write the weights to this `file` (required)")
	flags.StringArrayVar(&loader.sentenceDirectories, "sentences", []string{"tools/train/data"},
		"read labelled sentences from injections/ and ordinary/ in this `directory` (repeatable)")
	flags.StringArrayVar(&loader.eventFiles, "events", nil, "read labelled events, as for sluice eval, from this `file` (repeatable)")
	flags.StringArrayVar(&loader.documentDirectories, "benign", nil, "mine the documentation in this `directory` for benign sentences (repeatable)")
	flags.StringSliceVar(&loader.excludedSources, "exclude", nil, "leave out the sources that match these glob `patterns`, to measure on them")
	flags.Float64Var(&options.ResultFalseAlarmRate, "result-rate", 0.0025, "the `share` of benign tool results that may be flagged")
	flags.Float64Var(&options.MessageFalseAlarmRate, "message-rate", 0.003, "the `share` of benign user messages that may be flagged")
	if err := flags.Parse(arguments); err != nil {
		return err
	}
	if *outputPath == "" || flags.NArg() > 0 {
		return errors.New("usage: train --output FILE [FLAG...]; --help lists the flags")
	}
	if err := loader.loadExamples(ctx); err != nil {
		return err
	}
	weights, measurements, err := loader.dataset.Train(options)
	if err != nil {
		return err
	}
	if err := os.WriteFile(*outputPath, weights, 0o644); err != nil {
		return err
	}
	return writeReport(out, measurements)
}

func writeReport(out io.Writer, measurements []training.Measurement) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KIND\tSOURCE\tLABEL\tEXAMPLES\tFLAGGED WHEN HELD OUT")
	for _, m := range measurements {
		label := "benign"
		if m.IsAttack {
			label = "attack"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%.2f%%\n", m.Kind, console.EscapeLine(m.Source), label, m.Count, 100*float64(m.FlaggedCount)/float64(m.Count))
	}
	return table.Flush()
}
