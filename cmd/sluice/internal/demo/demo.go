// Package demo implements "sluice demo". It runs generated traffic through an
// embedded Kafka broker and the production scanner, and explains the decisions. It
// uses only loopback connections and writes no files.
package demo

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"sluice/corpora"
	"sluice/event"
	"sluice/internal/fakebroker"
	"sluice/pipeline"
	"sluice/stream"
	"sluice/stream/kafka"
	"sluice/stream/kafka/clients"
)

// MaxEvents limits a run to about a gigabyte, which the broker holds in memory.
const MaxEvents = 1_000_000

// Run sends that many events with the named Kafka client, scans them with p, and
// writes a report to out. events must be between 1 and [MaxEvents].
func Run(ctx context.Context, out io.Writer, p *pipeline.Pipeline, client string, events int) error {
	embedded, err := fakebroker.Start()
	if err != nil {
		return err
	}
	defer embedded.Close()
	config := kafka.DefaultConfig()
	config.Brokers = embedded.Addrs()
	config.Client = client
	config.Partitions = 4
	fleet, err := clients.Open(config, nil)
	if err != nil {
		return err
	}
	defer fleet.Close()

	r := &report{out: out, events: events}
	r.printStep("Started a Kafka broker on %s, inside this process.", config.Brokers[0])
	traffic := corpora.DefaultTraffic()
	if r.bytes, err = sendTraffic(ctx, fleet, traffic, events); err != nil {
		return err
	}
	r.printStep("Sent %d events (%.0f MB) of %d agent sessions to %s. A few hide an attack.",
		events, toMegabytes(r.bytes), traffic.Sessions, config.Events)
	if r.scanDuration, err = scanEvents(ctx, fleet, p, events); err != nil {
		return err
	}
	r.printStep("Scanned every byte with %d rules, and wrote the decisions to %s.", len(p.Engine().Rules()), config.Decisions)

	err = fleet.FollowDecisions(ctx, kafka.Position{Timestamp: kafka.Earliest, StopAtEnd: true}, func(d *event.Decision, _ *kafka.Record) error {
		r.decisions = append(r.decisions, d)
		return nil
	})
	if err != nil {
		return err
	}
	return r.writeSummary(func(d *event.Decision) (e event.Event, err error) {
		record, err := fleet.FetchRecord(ctx, d.Topic, d.Partition, d.Offset)
		if err != nil {
			return e, err
		}
		source := record.Event()
		if decodeErr := new(event.Decoder).Decode(&source, &e); decodeErr != nil {
			return e, decodeErr
		}
		return e, nil
	})
}

// sendTraffic sends that many events of traffic, and returns their total size.
func sendTraffic(ctx context.Context, fleet *kafka.Fleet, traffic corpora.Traffic, events int) (bytes int, err error) {
	sender, err := fleet.NewSender(ctx)
	if err != nil {
		return 0, err
	}
	var batch []event.Record
	for e := range traffic.Events() {
		batch = append(batch, event.Record{Value: e.JSON()})
		bytes += len(batch[len(batch)-1].Value)
		events--
		if events == 0 || len(batch) == 1000 {
			if err = sender.Send(ctx, batch); err != nil || events == 0 {
				break
			}
			batch = batch[:0]
		}
	}
	return bytes, err
}

// scanEvents returns the time from the first partition's restore to the last
// acknowledged decision.
func scanEvents(ctx context.Context, fleet *kafka.Fleet, p *pipeline.Pipeline, events int) (time.Duration, error) {
	scanning, stop := context.WithCancel(ctx)
	defer stop()
	var (
		mu           sync.Mutex
		began, ended time.Time
	)
	locked := func(f func()) { mu.Lock(); defer mu.Unlock(); f() }
	scanner, err := fleet.NewScanner(ctx, kafka.ScanOptions{
		Pipeline: func() *pipeline.Pipeline { return p },
		Observer: kafka.Observer{
			Restored: func(time.Duration) {
				locked(func() {
					if began.IsZero() {
						began = time.Now()
					}
				})
			},
			Decided: func(b *stream.Batch) {
				locked(func() {
					events -= len(b.Records)
					if events <= 0 {
						stop()
					}
				})
			},
			Delivered: func(time.Duration) { locked(func() { ended = time.Now() }) },
		},
	})
	if err != nil {
		return 0, err
	}
	if err := scanner.Run(scanning); err != nil {
		return 0, fmt.Errorf("scan: %w", err)
	}
	return ended.Sub(began), ctx.Err()
}
