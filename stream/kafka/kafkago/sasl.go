package kafkago

import (
	"context"
	"net"
	"strconv"

	"github.com/segmentio/kafka-go/sasl"
	franzsasl "github.com/twmb/franz-go/pkg/sasl"

	"sluice/stream/kafka"
	"sluice/stream/kafka/internal/auth"
)

// newSASLMechanism returns the mechanism of endpoint, or nil if it has none.
func newSASLMechanism(endpoint kafka.Endpoint) (sasl.Mechanism, error) {
	mechanism, err := auth.NewMechanism(endpoint)
	if mechanism == nil {
		return nil, err
	}
	return mechanismAdapter{mechanism}, nil
}

// A mechanismAdapter presents one of franz-go's mechanisms to kafka-go. That lacks some,
// and its SCRAM applies SASLprep to passwords, which Kafka does not.
type mechanismAdapter struct{ franzsasl.Mechanism }

func (m mechanismAdapter) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	broker := sasl.MetadataFromContext(ctx)
	session, response, err := m.Authenticate(ctx, net.JoinHostPort(broker.Host, strconv.Itoa(broker.Port)))
	return sessionAdapter{session}, response, err
}

type sessionAdapter struct{ franzsasl.Session }

func (s sessionAdapter) Next(_ context.Context, challenge []byte) (done bool, response []byte, err error) {
	return s.Challenge(challenge)
}
