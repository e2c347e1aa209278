package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"sluice/event"
	"sluice/pipeline"
	"sluice/stream"
	"sluice/stream/kafka"
	"sluice/stream/kafka/clients"
)

// openCluster returns the configuration of the user's cluster, or starts an
// embedded broker if there is none. The caller must call stop.
func (r *runner) openCluster(ctx context.Context) (cfg kafka.Config, stop func(), err error) {
	cfg = r.Kafka
	if len(cfg.Brokers) > 0 {
		r.addNote("Suite %s left topics and groups named %s* on the brokers: delete them.", r.suite, topicPrefix)
		cfg.Start = "earliest"
		return cfg, func() {}, nil
	}
	broker, err := r.startServer(ctx, nil, "bench", "helper", "broker")
	if err != nil {
		return cfg, nil, err
	}
	cfg = kafka.DefaultConfig()
	cfg.Brokers, cfg.Client = []string{broker.address}, r.Kafka.Client
	return cfg, broker.stop, nil
}

func (r *runner) describeCluster() string {
	if len(r.Kafka.Brokers) > 0 {
		return "the brokers at " + strings.Join(r.Kafka.Brokers, ",")
	}
	return "the embedded broker"
}

const topicPrefix = "sluice-bench-"

func newRandomName() string { return topicPrefix + strings.ToLower(rand.Text()[:10]) }

// newGroupConfig returns cfg with a new consumer group and new output topics.
func newGroupConfig(cfg kafka.Config) *kafka.Config {
	cfg.Group = newRandomName()
	cfg.State, cfg.Decisions = cfg.Group+".state", cfg.Group+".decisions"
	return &cfg
}

// fillTopic sends repeats copies of the corpus to cfg's events topic. getRecord
// selects the raw or JSON form.
func (r *runner) fillTopic(ctx context.Context, cfg kafka.Config, getRecord func(int) event.Record, repeats int) error {
	const batch = 2000
	r.reportProgress("filling a topic")
	fleet, err := clients.Open(cfg, nil)
	if err != nil {
		return err
	}
	defer fleet.Close()
	sender, err := fleet.NewSender(ctx)
	var records []event.Record
	for i, n := 0, len(r.corpus.headers); i < n*repeats && err == nil; i++ {
		records = append(records, getRecord(i%n))
		if len(records) == batch || i == n*repeats-1 {
			err = sender.Send(ctx, records)
			records = nil
		}
	}
	return err
}

// runKafkaSuite measures the scanner with each client and record form, beside a
// consumer that only fetches.
func (r *runner) runKafkaSuite(ctx context.Context) error {
	cfg, stop, err := r.openCluster(ctx)
	if err != nil {
		return err
	}
	defer stop()
	repeats := r.corpus.countRepeats(r.Volume)
	text := repeats * len(r.corpus.text.bytes)
	events := repeats * len(r.corpus.headers)
	var cases []benchmarkCase
	for _, form := range []struct {
		name   string
		record func(int) event.Record
	}{{"raw", r.corpus.getRawRecord}, {"JSON", r.corpus.getJSONRecord}} {
		cfg.Events = newRandomName() + ".events"
		if err := r.fillTopic(ctx, cfg, form.record, repeats); err != nil {
			return err
		}
		for _, client := range clients.Names {
			name := client + ", " + form.name
			cfg.Client = client
			cases = append(cases,
				benchmarkCase{name, text, events, timeConsumer(ctx, cfg, events, r.scanTopic), megabytesPerCPUSecond},
				benchmarkCase{name + ", discarding", text, events, timeConsumer(ctx, cfg, events, discardTopic),
					megabytesPerCPUSecond})
		}
	}
	rows, err := r.measureCases(ctx, cases...)
	if err != nil {
		return err
	}
	for pair := range slices.Chunk(rows, 2) {
		setRatios(pair[1], pair[0])
	}
	r.addTable("Kafka", fmt.Sprintf("%d × %s, from %s", repeats, r.corpus, r.describeCluster()), rows)
	return nil
}

// A consumer reads a topic, and calls count with the size of each batch.
type consumer func(ctx context.Context, fleet *kafka.Fleet, topic string, count func(events int)) error

// timeConsumer times read, in a new group, until it has received that many events.
func timeConsumer(ctx context.Context, cfg kafka.Config, events int, read consumer) func(int) (cost, error) {
	return timeInProcess(func() error {
		fleet, err := clients.Open(*newGroupConfig(cfg), nil)
		if err != nil {
			return err
		}
		defer fleet.Close()
		ctx, done := context.WithTimeout(ctx, processTimeout)
		defer done()
		var received atomic.Int64
		err = read(ctx, fleet, cfg.Events, func(n int) {
			if received.Add(int64(n)) >= int64(events) {
				done()
			}
		})
		if received.Load() < int64(events) {
			return errors.Join(err, fmt.Errorf("consumed %d events, expected %d", received.Load(), events))
		}
		if errors.Is(err, context.Canceled) {
			return nil
		}
		return err
	})
}

// scanTopic is the consumer that runs the full scanner.
func (r *runner) scanTopic(ctx context.Context, fleet *kafka.Fleet, _ string, count func(int)) error {
	scanner, err := fleet.NewScanner(ctx, kafka.ScanOptions{
		Pipeline: func() *pipeline.Pipeline { return r.pipeline },
		Observer: kafka.Observer{Decided: func(b *stream.Batch) { count(len(b.Records)) }},
	})
	if err != nil {
		return err
	}
	return scanner.Run(ctx)
}

// discardTopic is the baseline consumer, which only fetches.
func discardTopic(ctx context.Context, fleet *kafka.Fleet, topic string, count func(int)) error {
	return fleet.TailTopic(ctx, topic, kafka.Position{Timestamp: kafka.Earliest}, func(b *kafka.Batch) error {
		count(len(b.Records))
		return nil
	})
}

// runMemorySuite measures the peak memory of "sluice serve" on two backlogs, one
// four times the size of the other.
func (r *runner) runMemorySuite(ctx context.Context) error {
	if runtime.GOOS != "linux" {
		r.addNote("Peak memory is measured on Linux only.")
		return nil
	}
	cfg, stop, err := r.openCluster(ctx)
	if err != nil {
		return err
	}
	defer stop()
	var cases []benchmarkCase
	for _, times := range []int{4, 1} {
		cfg := cfg
		repeats := times * r.corpus.countRepeats(r.Volume)
		cfg.Events = newRandomName() + ".events"
		if err := r.fillTopic(ctx, cfg, r.corpus.getRawRecord, repeats); err != nil {
			return err
		}
		text := repeats * len(r.corpus.text.bytes)
		events := repeats * len(r.corpus.headers)
		drain := sumPassCosts(func() (cost, error) { return r.drainBacklog(ctx, newGroupConfig(cfg), events) })
		cases = append(cases, benchmarkCase{"backlog of " + formatBytes(text), text, events, drain, peakMegabytes})
	}
	rows, err := r.measureCases(ctx, cases...)
	if err != nil {
		return err
	}
	setRatios(rows[1], rows[0])
	r.addTable("Peak memory of sluice serve", fmt.Sprintf("%s as raw records, from %s", r.corpus, r.describeCluster()), rows)
	return nil
}

// drainBacklog runs "sluice serve" until it has committed that many events.
func (r *runner) drainBacklog(ctx context.Context, cfg *kafka.Config, events int) (cost, error) {
	client, err := clients.Dial(*cfg)
	if err != nil {
		return cost{}, err
	}
	defer client.Close()
	start := time.Now()
	service, err := r.startService(ctx, cfg)
	if err != nil {
		return cost{}, err
	}
	err = waitUntil(ctx, "the last commit", func() bool {
		offsets, _ := client.Committed(ctx, cfg.Group, cfg.Events) // none until the group exists
		committed := 0
		for _, offset := range offsets {
			committed += int(offset)
		}
		return committed >= events
	})
	peak := readPeakMemory(service.Process.Pid)
	service.stop()
	if err != nil {
		return cost{}, service.wrapError(err)
	}
	return cost{wall: time.Since(start), cpu: service.getCPUTime(), peakBytes: peak}, nil
}
