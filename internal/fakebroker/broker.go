// Package fakebroker runs a Kafka broker inside the process, for the demo, the
// benchmarks and tests. It keeps everything in memory and listens on loopback.
package fakebroker

import (
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
)

// A Broker is a cluster of franz-go's kfake, which implements the Kafka wire protocol.
type Broker struct{ *kfake.Cluster }

// Start starts one broker on a free port; options override these defaults.
// The caller must close it.
func Start(options ...kfake.Opt) (*Broker, error) {
	defaults := []kfake.Opt{kfake.NumBrokers(1), kfake.GroupMinSessionTimeout(100 * time.Millisecond)}
	cluster, err := kfake.NewCluster(append(defaults, options...)...)
	if err != nil {
		return nil, fmt.Errorf("start the embedded Kafka broker: %w", err)
	}
	return &Broker{cluster}, nil
}

// Addrs returns the bootstrap addresses, as HOST:PORT.
func (b *Broker) Addrs() []string { return b.ListenAddrs() }
