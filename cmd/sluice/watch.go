package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"sluice/api"
	"sluice/event"
	"sluice/internal/console"
	"sluice/stream/kafka"
)

// deduplicationWindow is the number of recent decisions in which duplicates are
// detected.
const deduplicationWindow = 200_000

func newWatchCommand(a *app) *cobra.Command {
	var (
		since string
		from  kafka.Position
		w     watcher
	)
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Follow the decisions on Kafka",
		Long: `Watch shows recent decisions, and new ones as they come, without repeats. On a
terminal each line has its event's PARTITION:OFFSET, which "sluice explain"
takes. In a pipe it writes JSON Lines.`,
		Example: `  sluice watch --brokers localhost:9092
  sluice watch --brokers localhost:9092 --session gw1/main --since earliest --once`,
		Args: cobra.NoArgs,
		RunE: a.withFleet(func(cmd *cobra.Command, fleet *kafka.Fleet, _ []string) (err error) {
			if from.Timestamp, err = kafka.ParseTime(since); err != nil {
				return fmt.Errorf("--since: %w", err)
			}
			if w.seen, err = simplelru.NewLRU[[sha256.Size]byte, struct{}](deduplicationWindow, nil); err != nil {
				return err
			}
			w.to = cmd.OutOrStdout()
			w.all = a.settings.All
			return runUntilInterrupted(cmd.Context(), func(ctx context.Context) error { return fleet.FollowDecisions(ctx, from, w.printDecision) })
		}),
	}
	flags := cmd.Flags()
	a.addBrokerFlags(flags)
	a.addDecisionsFlag(flags)
	a.addAllFlag(flags)
	flags.StringVar(&since, "since", "1h", "`where` to begin: earliest, latest, a time, or a duration ago")
	flags.BoolVar(&from.StopAtEnd, "once", false, "stop at the topic's present end")
	flags.StringVar(&w.session, "session", "", "show only this `session`")
	w.filter = addFilterFlags(flags)
	flags.BoolVar(&w.json, "json", !term.IsTerminal(int(os.Stdout.Fd())), "write JSON Lines")
	return cmd
}

// A watcher filters, deduplicates and prints decisions.
type watcher struct {
	to        io.Writer
	session   string
	filter    *api.Filter
	all, json bool
	seen      *simplelru.LRU[[sha256.Size]byte, struct{}]
}

// printDecision prints d, unless it is filtered out or a duplicate.
func (w *watcher) printDecision(d *event.Decision, record *kafka.Record) (err error) {
	if d.Routine() && !w.all || w.session != "" && d.Session != w.session || !w.filter.Matches(&api.Entry{Decision: *d}) {
		return nil
	}
	// The whole decision is hashed, so that a replay with a different result is shown.
	sum := sha256.Sum256(record.Value)
	if w.seen.Contains(sum) {
		return nil
	}
	w.seen.Add(sum, struct{}{})
	if w.json {
		_, err = w.to.Write(append(d.AppendJSON(nil), '\n'))
	} else {
		_, err = fmt.Fprintln(w.to, time.UnixMilli(record.Time).Format(time.TimeOnly), console.FormatDecision(d))
	}
	return err
}
