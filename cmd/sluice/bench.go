package main

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"sluice/bench"
	"sluice/internal/console"
)

func newBenchCommands(a *app) []*cobra.Command {
	return []*cobra.Command{newBenchCommand(a), newCorporaCommand(a)}
}

func newBenchCommand(a *app) *cobra.Command {
	var suites strings.Builder
	for _, suite := range bench.Suites() {
		fmt.Fprintf(&suites, "\n  %-9s %s", suite.Name, suite.Description)
	}
	cfg := bench.DefaultConfig()
	output := benchOutput{}
	cmd := &cobra.Command{
		Use:   "bench [SUITE...]",
		Short: "Measure Sluice beside its peers, on your patterns and text too",
		Long: `Bench checks that the implementations agree, interleaves their samples, and
prints medians and ratios. It needs no downloads. To time libhs, build with
-tags hyperscan.

With no suite it runs matcher, pipeline, scan, kafka, http and identity; with
--patterns FILE, only matcher; with --patterns DIRECTORY, only sets.
With --brokers, it leaves topics and groups named sluice-bench-* for you to delete.
"all" takes a few minutes. The suites:
` + suites.String(),
		Example: `  sluice bench
  sluice bench --patterns rules.txt --corpus events.jsonl.zst
  sluice bench --patterns sets/ --corpus access.log --lines
  sluice bench all --json --html report.html > before.json
  sluice bench pipeline stress/near-misses --compare before.json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, suites []string) (err error) {
			if cfg.Program, err = os.Executable(); err != nil {
				return err
			}
			s, brokers := a.settings, cfg.Kafka.Brokers
			cfg.Version = getVersion()
			cfg.Rules = s.Rules
			cfg.NoBuiltinRules = s.NoBuiltinRules
			cfg.Backend = s.Backend
			cfg.Kafka = s.Fleet.Kafka
			cfg.Kafka.Brokers = brokers // never those of the settings, which serve a real fleet
			return output.runBenchmark(cmd, cfg, suites)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&cfg.Patterns, "patterns", "",
		"match the patterns in this `file`, one a line, or in each file of a directory (default some of the built-in rules')")
	flags.BoolVar(&cfg.Literals, "literals", false, "the patterns are plain strings")
	flags.StringVar(&cfg.Corpus, "corpus", "", "events, a document or a directory of either (`path`; default generated traffic)")
	flags.BoolVar(&cfg.Lines, "lines", false, "each line of the corpus is a record of plain text")
	flags.StringVar(&cfg.ThreatRules, "threat-rules", "",
		"time the patterns of the Agent Threat Rules in this `directory`, in the threats suite")
	flags.StringArrayVar(&cfg.Libhs, "libhs", nil, "also time this build of Hyperscan or Vectorscan (`file`; repeatable)")
	flags.DurationVar(&cfg.CompileTime, "compile-time", cfg.CompileTime,
		"the timeout of each compilation by libhs; a slower set is reduced")
	flags.BoolVar(&cfg.Exhaustive, "exhaustive", false, "run regexp on the whole corpus, not on a sample (slow)")
	flags.StringSliceVar(&cfg.Kafka.Brokers, "brokers", nil,
		"make topics on the Kafka at these `addresses` (default an embedded broker)")
	flags.IntVar(&cfg.Rounds, "rounds", cfg.Rounds, "the number of samples of each benchmark case")
	flags.DurationVar(&cfg.SampleDuration, "turn", cfg.SampleDuration, "the target duration of one sample")
	flags.Var((*byteSize)(&cfg.Volume), "volume", "how much goes through scan and Kafka in a pass; generated corpora grow with it")
	flags.IntVar(&cfg.Rate, "rate", cfg.Rate, "HTTP requests a second")
	flags.BoolVar(&output.json, "json", false, "print the report as JSON")
	flags.StringVar(&output.html, "html", "", "also write the report, with charts, to this `file`")
	flags.StringVar(&output.compare, "compare", "", "compare with the JSON report in this `file`")
	flags.StringVar(&output.profile, "profile", "", "write a CPU profile, for go tool pprof, to this `file`")
	a.addClientFlag(flags)
	a.addRuleFlags(flags)

	cmd.AddCommand(&cobra.Command{
		Use: "helper ROLE", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return bench.RunHelper(args[0], cmd.InOrStdin(), cmd.OutOrStdout())
		},
	})
	return cmd
}

// benchOutput holds the output flags of "sluice bench".
type benchOutput struct {
	json                   bool
	html, compare, profile string
}

// runBenchmark opens every file first, so that an invalid path fails before a long
// run.
func (o *benchOutput) runBenchmark(cmd *cobra.Command, cfg bench.Config, suites []string) (err error) {
	var saved *bench.Report
	if o.compare != "" {
		if saved, err = bench.ReadReport(o.compare); err != nil {
			return err
		}
	}
	if o.html != "" {
		page, err := os.OpenFile(o.html, os.O_WRONLY|os.O_CREATE, 0o666)
		if err != nil {
			return err
		}
		page.Close()
	}
	if o.profile != "" {
		profile, err := os.Create(o.profile)
		if err != nil {
			return err
		}
		defer profile.Close()
		if err := pprof.StartCPUProfile(profile); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}

	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends it at once
	var stopProgress func()
	cfg.Progress, stopProgress = startBenchProgress(cmd.ErrOrStderr())
	report, err := bench.Run(ctx, cfg, suites...)
	stopProgress()
	if report == nil {
		return err
	}
	if saved != nil {
		report.Compare(saved)
	}
	return errors.Join(err, o.writeReport(cmd.OutOrStdout(), report))
}

// startBenchProgress shows the latest step given to setStep until stop is called: as
// a spinner on a terminal, and otherwise as a line every few seconds.
func startBenchProgress(w io.Writer) (setStep func(string), stop func()) {
	const logInterval = 5 * time.Second
	if term.IsTerminal(int(os.Stderr.Fd())) {
		spinner := progressbar.NewOptions(-1, progressbar.OptionSetWriter(w), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetSpinnerChangeInterval(0))
		return func(step string) { spinner.Describe(console.EscapeLine(step)) }, func() { _ = spinner.Finish() } // cosmetic only
	}
	var currentStep atomic.Pointer[string]
	currentStep.Store(new("starting"))
	var logger sync.WaitGroup
	done := make(chan struct{})
	logger.Go(func() {
		for start := time.Now(); ; {
			select {
			case <-done:
				return
			case <-time.After(logInterval):
				fmt.Fprintf(w, "%v %s\n", time.Since(start).Round(time.Second), console.EscapeLine(*currentStep.Load()))
			}
		}
	})
	return func(step string) { currentStep.Store(&step) }, func() {
		close(done)
		logger.Wait()
	}
}

// writeReport writes report to out as text or JSON, and to the --html file if set.
func (o *benchOutput) writeReport(out io.Writer, report *bench.Report) (err error) {
	if o.html != "" {
		var page []byte
		if page, err = report.RenderHTML(); err == nil {
			err = os.WriteFile(o.html, page, 0o666)
		}
	}
	if !o.json {
		return errors.Join(err, report.WriteText(out))
	}
	return errors.Join(err, writeJSON(out, report, jsontext.WithIndent("  ")))

}
