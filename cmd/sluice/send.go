package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"sluice/event"
	"sluice/internal/input"
	"sluice/stream"
	"sluice/stream/kafka"
)

// maxLinkAge is the age of the oldest response that a request can continue after a restart.
const maxLinkAge = 7 * 24 * time.Hour

func newSendCommand(a *app) *cobra.Command {
	var (
		topic, listenAddress string
		once                 bool
	)
	k := &a.settings.Fleet.Kafka
	cmd := &cobra.Command{
		Use:   "send [FILE...]",
		Short: "Feed events to Kafka, from files or from a topic of your own",
		Long: `Send reads events from files, standard input or another topic, and writes each to
its session's partition of the events topic, which it creates if need be.

An event that cannot be read, or is too large for the topic, restricts its
session. Send then exits 2, after sending the rest.`,
		Example: `  sluice send --brokers localhost:9092 events.jsonl.zst
  sluice send --brokers localhost:9092 --format openai --from-topic llm.requests`,
		RunE: a.withFleet(func(cmd *cobra.Command, fleet *kafka.Fleet, files []string) error {
			switch {
			case topic != "" && len(files) > 0:
				return errors.New("name either files or --from-topic")
			case topic == "" && once:
				return errors.New("--once requires --from-topic")
			case listenAddress != "" && (topic == "" || once):
				return errors.New("--listen requires --from-topic, without --once")
			}
			format, err := input.LoadFormat(a.settings.Format, fleet.NewLinkLog(maxLinkAge))
			if err != nil {
				return err
			}
			sender, err := fleet.NewSender(cmd.Context())
			if err != nil {
				return err
			}
			var counter sendCounter
			relay := kafka.RelayOptions{Topic: topic, Sent: counter.countEvents}
			relay.NewConverter = func() (kafka.Converter, error) { return format.NewConverter(), nil }
			if listenAddress != "" {
				stop, err := serveRelayMetrics(cmd, listenAddress, &relay)
				if err != nil {
					return err
				}
				defer stop()
			}
			switch {
			case once:
				err = sender.CopyTopic(cmd.Context(), relay)
			case topic != "":
				err = runUntilInterrupted(cmd.Context(), func(ctx context.Context) error { return sender.RelayTopic(ctx, relay) })
			default:
				input := &stream.Files{Names: files, Stdin: cmd.InOrStdin()}
				defer input.Close()
				err = sendAll(cmd.Context(), format.NewConverter().Source(input), sender, &counter)
			}
			printFormatWarnings(cmd, format)
			fmt.Fprintf(cmd.ErrOrStderr(), "events sent to %s: %d\n", k.Events, counter.sent)
			return errors.Join(err, counter.unreadable.toError())
		}),
	}
	flags := cmd.Flags()
	a.addBrokerFlags(flags)
	a.addProducerFlags(flags)
	a.addFormatFlag(flags)
	flags.StringVar(&topic, "from-topic", "", "follow this `topic`, and go on from where the last run stopped")
	flags.StringVar(&k.Start, "start", k.Start, "`where` a first run begins in that topic: earliest, latest, a time, or a duration ago")
	flags.StringVar(&listenAddress, "listen", "", "while following that topic, serve /metrics, /healthz and /readyz on this `address`")
	flags.BoolVar(&once, "once", false, "send that topic from --start to its present end, and commit no offset")
	return cmd
}

// sendAll sends every batch of source, including one that ends with a read error.
func sendAll(ctx context.Context, source stream.Source, sender *kafka.Sender, counter *sendCounter) error {
	for batch := new(stream.Batch); ; batch.Records = batch.Records[:0] {
		readErr := source(ctx, batch)
		if err := sender.Send(ctx, batch.Records); err != nil {
			return err
		}
		counter.countEvents(batch.Records)
		if errors.Is(readErr, io.EOF) {
			return nil
		} else if readErr != nil {
			return readErr
		}
	}
}

// A sendCounter counts sent and unreadable events. It is safe for concurrent use.
type sendCounter struct {
	mu         sync.Mutex
	sent       int
	unreadable unreadableEvents
}

func (t *sendCounter) countEvents(events []event.Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sent += len(events)
	for i := range events {
		if e := &events[i]; e.DecodeError != nil && e.File != "" {
			t.unreadable.addError(fmt.Sprintf("%s, line %d: %s", e.File, e.Line, e.DecodeError.Detail))
		} else if e.DecodeError != nil {
			t.unreadable.addError(fmt.Sprintf("offset %d: %s", e.Offset, e.DecodeError.Detail))
		}
	}
}

// unreadableEvents counts the events that could not be read, and keeps the first
// one's error detail.
type unreadableEvents struct {
	count int
	first string
}

func (u *unreadableEvents) addError(detail string) {
	u.count++
	if u.count == 1 {
		u.first = detail
		if strings.HasSuffix(detail, "line 1: an event must be a JSON object") {
			u.first += `; "sluice check" judges documents`
		}
	}
}

// toError summarizes the unreadable events, or returns nil if there are none.
func (u *unreadableEvents) toError() error {
	switch u.count {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("1 event could not be read: %s", u.first)
	}
	return fmt.Errorf("%d events could not be read; the first: %s", u.count, u.first)
}
