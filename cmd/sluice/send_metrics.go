package main

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"sluice/event"
	"sluice/internal/service/metrics"
	"sluice/stream/kafka"
)

// serveRelayMetrics serves the metrics and probes of relay on address until stop is
// called, and prints the URL.
func serveRelayMetrics(cmd *cobra.Command, address string, relay *kafka.RelayOptions) (stop func(), err error) {
	const timeout = 10 * time.Second
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	relayMetrics, countEvents := metrics.NewRelay(getVersion()), relay.Sent
	relay.Observer = relayMetrics
	relay.Sent = func(events []event.Record) {
		countEvents(events)
		relayMetrics.CountEvents(events)
	}
	server := &http.Server{Handler: relayMetrics.Handler(), ReadTimeout: timeout, WriteTimeout: timeout}
	go func() { _ = server.Serve(listener) }() // a failure shows as a failed probe
	cmd.PrintErrf("listening on http://%s\n", listener.Addr())
	return func() { _ = server.Close() }, nil
}
