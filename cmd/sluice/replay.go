package main

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"sluice/cmd/sluice/internal/replay"
	"sluice/internal/config"
	"sluice/internal/fileio"
	"sluice/internal/input"
	"sluice/pipeline"
	"sluice/stream"
	"sluice/stream/kafka"
)

// transcriptFormat is the value of --format for hosts' transcripts.
const transcriptFormat = "transcript"

// A replayCommand holds the flags of "sluice replay".
type replayCommand struct {
	*app
	baselineFile, since, until string
	warmUp                     time.Duration
	asJSON, failOnChange       bool
}

func newReplayCommand(a *app) *cobra.Command {
	c := &replayCommand{app: a}
	cmd := &cobra.Command{
		Use:   "replay [PATH...]",
		Short: "List the past decisions that other rules or settings would change",
		Long: `Replay decides past events under the candidate rules and settings that --config,
--rules and the other flags give, and lists each decision whose action or reason
changes, with totals. It writes no state.

A path is a file of events, a host's transcript, or a directory of transcripts.
With brokers and no path it reads the events topic.

On Kafka it compares with the stored decisions, and otherwise with the settings that
apply without flags. --baseline names other settings to compare with. With no such
flag, it shows the effect of the exceptions of "sluice allow".

--json writes {"location","before","after"} for each change, and then {"totals"}.
In files, --since and --until apply to "time", and include events that have none.
It exits 2, after comparing the rest, if some input could not be read.`,
		Example: `  sluice replay --rules new-rules.yaml events.jsonl
  sluice replay --config candidate.yaml ~/.claude/projects
  sluice replay --brokers localhost:9092 --since 24h --config candidate.yaml`,
		RunE: c.runReplay,
	}
	flags := cmd.Flags()
	a.addPipelineFlags(flags)
	a.addStateFlag(flags)
	a.addFormatFlag(flags)
	flags.Lookup("format").Usage += "; or " + transcriptFormat
	a.addBrokerFlags(flags)
	a.addEventsFlag(flags)
	a.addDecisionsFlag(flags)
	flags.StringVar(&a.settings.Fleet.Kafka.Group, "group", a.settings.Fleet.Kafka.Group, "the `name` of the scanners' consumer group")
	flags.StringVar(&c.baselineFile, "baseline", "", "compare with the settings in this YAML `file`")
	flags.StringVar(&c.since, "since", "earliest", "the period's `start`: earliest, a time, or a duration ago")
	flags.StringVar(&c.until, "until", "latest", "the period's `end`: latest, a time, or a duration ago")
	flags.DurationVar(&c.warmUp, "warm-up", 24*time.Hour, "on Kafka, build the sessions' state from this `duration` before --since")
	flags.BoolVar(&c.asJSON, "json", false, "write JSON Lines")
	flags.BoolVar(&c.failOnChange, "exit-code", false, "exit 1 if a decision changes")
	return cmd
}

func (c *replayCommand) runReplay(cmd *cobra.Command, paths []string) (err error) {
	var unreadable unreadableEvents
	r := &replay.Replayer{OnUnreadable: unreadable.addError}
	r.OnChange = func(change *replay.Change) error { return c.printRecord(cmd, change, change) }
	if r.Period, err = c.parsePeriod(); err != nil {
		return err
	}
	if r.Candidate, err = c.settings.CompilePipeline(); err != nil {
		return err
	}
	if r.Baseline, err = c.compileBaseline(cmd); err != nil {
		return fmt.Errorf("the baseline: %w", err)
	}
	if len(paths) == 0 && len(c.settings.Fleet.Kafka.Brokers) > 0 {
		err = c.withFleet(func(cmd *cobra.Command, fleet *kafka.Fleet, _ []string) error {
			options := replay.TopicOptions{Topic: c.settings.Fleet.Kafka.Events, WarmUp: c.warmUp, UseStored: c.baselineFile == ""}
			return r.ReplayTopic(cmd.Context(), fleet, options)
		})(cmd, nil)
	} else {
		err = c.replayPaths(cmd, r, paths)
	}
	if err == nil || r.Totals.Events > 0 {
		err = errors.Join(err, unreadable.toError(), c.printRecord(cmd, &r.Totals, map[string]any{"totals": &r.Totals}))
	}
	if err == nil && c.failOnChange && r.Totals.Changed > 0 {
		return errFinding
	}
	return err
}

// printRecord writes text, which is already escaped, or with --json value.
func (c *replayCommand) printRecord(cmd *cobra.Command, text fmt.Stringer, value any) error {
	if c.asJSON {
		return writeJSON(cmd.OutOrStdout(), value, json.FormatNilSliceAsNull(false))
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), text)
	return err
}

func (c *replayCommand) parsePeriod() (period replay.Period, err error) {
	if period.Since, err = kafka.ParseTime(c.since); err != nil {
		return period, fmt.Errorf("--since: %w", err)
	}
	if period.Until, err = kafka.ParseTime(c.until); err != nil {
		return period, fmt.Errorf("--until: %w", err)
	}
	switch {
	case c.warmUp < 0:
		err = fmt.Errorf("--warm-up is %s: it must not be negative", c.warmUp)
	case period.Since == kafka.Latest || period.Until != kafka.Latest && period.Until <= period.Since:
		err = fmt.Errorf("the period is empty: --since %s is not before --until %s", c.since, c.until)
	}
	return period, err
}

// compileBaseline compiles the settings of --baseline, or else those that apply without
// any flag but --state. If no flag names a candidate, the exceptions are the candidate,
// and the baseline has none.
func (c *replayCommand) compileBaseline(cmd *cobra.Command) (*pipeline.Pipeline, error) {
	file, state := config.LocateDefaults()
	if cmd.Flags().Changed(stateFlag) {
		state = c.settings.State
	}
	settings, err := config.Load(cmp.Or(c.baselineFile, file), state)
	if err != nil {
		return nil, err
	}
	settings.State = c.settings.State
	cfg, err := settings.LoadPipelineConfig()
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc([]string{"baseline", configFlag, "rules", "no-builtin-rules", "backend", "keys"}, cmd.Flags().Changed) {
		cfg.Exceptions = nil
	}
	return pipeline.New(cfg)
}

// replayPaths replays the files of events in paths, or standard input if there is no
// path, and then the transcripts.
func (c *replayCommand) replayPaths(cmd *cobra.Command, r *replay.Replayer, paths []string) error {
	if strings.EqualFold(c.settings.Format, transcriptFormat) {
		return r.ReplayTranscripts(cmd.Context(), resolveTranscriptPaths(paths))
	}
	format, err := input.LoadFormat(c.settings.Format, nil)
	if err != nil {
		return err
	}
	files := &stream.Files{Stdin: cmd.InOrStdin()}
	defer files.Close()
	var transcripts []string
	for _, path := range paths {
		if format == nil && isTranscriptPath(path) {
			transcripts = append(transcripts, path)
		} else {
			files.Names = append(files.Names, path)
		}
	}
	if len(files.Names) > 0 || len(paths) == 0 {
		err = r.ReplayFiles(cmd.Context(), format.NewConverter().Source(files))
		printFormatWarnings(cmd, format)
	}
	return errors.Join(err, r.ReplayTranscripts(cmd.Context(), transcripts))
}

// isTranscriptPath reports whether path is a directory, a SQLite store, or a file whose
// first object has a member of a transcript's entry and no "kind".
func isTranscriptPath(path string) bool {
	const prefixBytes = 64 << 10
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return err == nil && info.IsDir()
	}
	file, err := os.Open(path)
	if err != nil {
		return false // reading it as events reports the error
	}
	defer file.Close()
	prefix, _ := io.ReadAll(io.LimitReader(fileio.NewTextReader(file), prefixBytes))
	first := gjson.ParseBytes(prefix)
	if first.IsArray() {
		first = first.Get("0")
	}
	isEntry := first.Get("type").Exists() || first.Get("parentUuid").Exists() || first.Get("role").Exists()
	return strings.HasPrefix(string(prefix), "SQLite format 3") || isEntry && !first.Get("kind").Exists()
}
