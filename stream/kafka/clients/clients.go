// Package clients opens a fleet on one of the Kafka clients that ship with Sluice.
package clients

import (
	"fmt"
	"log/slog"
	"strings"

	"sluice/stream/kafka"
	"sluice/stream/kafka/franzgo"
	"sluice/stream/kafka/kafkago"
)

// Names lists the values of kafka.Config.Client.
var Names = []string{"franz-go", "kafka-go"}

// Dial returns the client that config.Client names. It connects when first used.
func Dial(config kafka.Config) (kafka.Client, error) {
	endpoint, err := config.Endpoint()
	if err != nil {
		return nil, err
	}
	switch strings.ToLower(config.Client) {
	case "franz-go":
		return franzgo.New(endpoint)
	case "kafka-go":
		return kafkago.New(endpoint)
	}
	return nil, fmt.Errorf("client %q is not %s", config.Client, strings.Join(Names, " or "))
}

// Open returns a fleet on the client that config.Client names. log may be nil.
func Open(config kafka.Config, log *slog.Logger) (*kafka.Fleet, error) {
	client, err := Dial(config)
	if err != nil {
		return nil, err
	}
	fleet, err := kafka.NewFleet(client, config, log)
	if err != nil {
		client.Close()
	}
	return fleet, err
}
