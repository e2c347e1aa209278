package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"sluice/bench"
	"sluice/corpora"
	"sluice/engine/rules"
)

func newCorporaCommand(a *app) *cobra.Command {
	var (
		options  corpora.Options
		patterns string
	)
	cmd := &cobra.Command{
		Use:   "corpora [NAME]",
		Short: "Generate ordinary or hostile traffic of any size",
		Long: `Corpora writes the named corpus to standard output, as events. The same flags give
the same bytes. With no name it lists the corpora.

Near misses, dense matches and the cache filler are built from the rules in use,
or from --patterns.`,
		Example: `  sluice corpora
  sluice corpora traffic --size 1GB | sluice scan
  sluice corpora near-misses --rules my-rules/ > near.jsonl`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
				for _, c := range corpora.All() {
					fmt.Fprintf(table, "%s\t%s\n", c.Name, c.Description)
				}
				return table.Flush()
			}
			corpus, err := corpora.Lookup(args[0])
			if err != nil {
				return err
			}
			if options.Patterns, err = a.loadPatterns(patterns); err != nil {
				return err
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			for e := range corpus.Events(options) {
				if _, err := out.Write(append(e.JSON(), '\n')); err != nil {
					return err
				}
			}
			return out.Flush()
		},
	}
	flags := cmd.Flags()
	flags.Var((*byteSize)(&options.Size), "size", "how much text to write, such as 500MB (default 16MB for most corpora)")
	flags.Var((*byteSize)(&options.RecordSize), "record-size", "how much text a stress record has (default 250kB for most)")
	flags.Uint64Var(&options.Seed, "seed", 1, "the `number` that all randomness comes from")
	flags.StringVar(&patterns, "patterns", "", "build on the patterns in this `file`, one a line, in place of the rules")
	a.addRuleFlags(flags)
	return cmd
}

// loadPatterns returns the patterns in file or, if file is empty, those of the
// active rules.
func (a *app) loadPatterns(file string) ([]string, error) {
	if file != "" {
		set, err := bench.ReadPatterns(file, false)
		return set.Sources, err
	}
	ruleList, err := rules.Load(a.settings.Rules...)
	if !a.settings.NoBuiltinRules {
		ruleList = append(rules.Builtin(), ruleList...)
	}
	return bench.CollectPatterns("", ruleList).Sources, err
}

// A byteSize is a flag that takes sizes such as 64kB or 2GiB.
type byteSize int

func (s *byteSize) Type() string { return "size" }

func (s *byteSize) String() string {
	if *s == 0 {
		return "0"
	}
	return humanize.Bytes(uint64(*s))
}

func (s *byteSize) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n == 0 || n > math.MaxInt {
		return errors.New("give a size above zero, such as 64kB or 2GB")
	}
	*s = byteSize(n)
	return nil
}
