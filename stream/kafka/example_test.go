package kafka_test

import (
	"context"
	"fmt"
	"log"

	"sluice/event"
	"sluice/internal/fakebroker"
	"sluice/pipeline"
	"sluice/stream/kafka"
	"sluice/stream/kafka/clients"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx, stop := context.WithCancel(context.Background())
	embedded, err := fakebroker.Start()
	check(err)
	defer embedded.Close()

	config := kafka.DefaultConfig()
	config.Brokers, config.Partitions, config.ReplyTimeout = embedded.Addrs(), 2, config.ConnectTimeout
	fleet, err := clients.Open(config, nil)
	check(err)
	defer fleet.Close()

	p, err := pipeline.New(pipeline.DefaultConfig())
	check(err)
	scanner, err := fleet.NewScanner(ctx, kafka.ScanOptions{Pipeline: func() *pipeline.Pipeline { return p }})
	check(err)
	stopped := make(chan error)
	go func() { stopped <- scanner.Run(ctx) }()

	requestClient, err := fleet.NewRequestClient(ctx)
	check(err)
	defer requestClient.Close()
	requestClient.SendRequest("s1", &event.Record{Value: []byte(`{"kind":"unscanned"}`)})
	decision, err := requestClient.SendRequest("s1", &event.Record{Value: []byte(`{"kind":"tool_call","tool":"exec","args":{}}`)}).Wait(ctx)
	check(err)
	fmt.Println(decision.Action, decision.Reason)

	stop()
	check(<-stopped)
	// Output: deny restricted
}
