// Consumer shows how a Kafka consumer of your own embeds Sluice's pipeline. It
// reads events from a topic, and prints each decision that is not a plain allow.
//
//	go run ./examples/consumer -brokers localhost:9092 -topic sluice.events
//
// It keeps its state in memory, so it joins no group and reads the whole topic
// at each start. To share partitions among instances that may crash, give your
// client to kafka.NewFleet, or run "sluice serve".
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/event"
	"sluice/gate"
	"sluice/pipeline"
	"sluice/stream"
)

func main() {
	brokers := flag.String("brokers", "localhost:9092", "Kafka's addresses")
	topic := flag.String("topic", "sluice.events", "the topic of events, keyed by session")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := consume(ctx, strings.Split(*brokers, ","), *topic, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func consume(ctx context.Context, brokers []string, topic string, out io.Writer) error {
	p, err := pipeline.New(pipeline.DefaultConfig())
	if err != nil {
		return err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	if err != nil {
		return err
	}
	defer client.Close()

	// A state follows one ordered stream, so each partition has its own.
	states := map[int32]*gate.State{}
	for {
		fetches := client.PollFetches(ctx)
		if ctx.Err() != nil {
			return nil
		} else if err := fetches.Err(); err != nil {
			return err
		}
		fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
			if states[fetched.Partition] == nil {
				states[fetched.Partition] = gate.NewState()
			}
			batch := stream.Batch{Records: events(fetched.Records)}
			batch.Inspect(p) // the costly step, which may run on any core
			batch.Decide(states[fetched.Partition])
			for i := range batch.Findings {
				if decision := &batch.Findings[i].Decision; !decision.Routine() {
					fmt.Fprintf(out, "%s\n", decision.AppendJSON(nil))
				}
			}
		})
	}
}

// events copies no text.
func events(records []*kgo.Record) []event.Record {
	events := make([]event.Record, len(records))
	for i, record := range records {
		events[i] = event.Record{Key: record.Key, Value: record.Value, Offset: record.Offset}
		for _, header := range record.Headers {
			events[i].Headers.Set(header.Key, header.Value)
		}
	}
	return events
}
