// Package franzgo implements kafka.Client on github.com/twmb/franz-go, with an
// idempotent producer and cooperative rebalancing.
package franzgo

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/stream/kafka"
	"sluice/stream/kafka/internal/admin"
	"sluice/stream/kafka/internal/auth"
)

// client implements kafka.Client. Each reader and group member gets a separate
// kgo.Client, so that a partition with slow output blocks no other.
type client struct {
	admin.Client
	options  []kgo.Opt
	producer *kgo.Client
}

// codecs has the codec of each kafka.Compression.
var codecs = []kgo.CompressionCodec{
	kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression(),
}

// New returns a client. It connects when it is first used.
func New(endpoint kafka.Endpoint) (kafka.Client, error) {
	c := &client{options: []kgo.Opt{
		kgo.SeedBrokers(endpoint.Brokers...),
		kgo.ClientID("sluice"),
		kgo.DisableClientMetrics(),
		kgo.MetadataMinAge(250 * time.Millisecond), // bounds the delay in finding a new leader
		kgo.MetadataMaxAge(5 * time.Second),        // and in finding a new partition
		kgo.RetryTimeout(5 * time.Second),
	}}
	if endpoint.TLS != nil {
		c.options = append(c.options, kgo.DialTLSConfig(endpoint.TLS))
	}
	mechanism, err := auth.NewMechanism(endpoint)
	if err != nil {
		return nil, err
	}
	if mechanism != nil {
		c.options = append(c.options, kgo.SASL(mechanism))
	}

	c.producer, err = c.newKgoClient(
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchMaxBytes(kafka.MaxBatchBytes),
		kgo.ProducerBatchCompression(codecs[endpoint.Compression]),
		kgo.ProducerLinger(0), // callers pass complete batches and block on them
		kgo.AllowIdempotentProduceCancellation(),
	)
	if err != nil {
		return nil, err
	}
	c.Requestor = c.producer
	return c, nil
}

// newKgoClient returns a kgo.Client with the shared options followed by options.
func (c *client) newKgoClient(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(slices.Concat(c.options, options)...)
}

func (c *client) Close() { c.producer.Close() }

func (c *client) Produce(ctx context.Context, topic string, records []kafka.Record) error {
	if len(records) == 0 {
		return nil
	}
	var (
		sent    = make([]kgo.Record, len(records))
		pending atomic.Int64
		failure error // kgo calls promises one at a time
		done    = make(chan struct{})
	)
	pending.Store(int64(len(records)))
	promise := func(_ *kgo.Record, err error) {
		if failure == nil {
			failure = err
		}
		if pending.Add(-1) == 0 {
			close(done)
		}
	}
	for i, record := range records {
		sent[i] = kgo.Record{Topic: topic, Partition: record.Partition, Key: record.Key, Value: record.Value}
		sent[i].Headers = make([]kgo.RecordHeader, len(record.Headers))
		for j, header := range record.Headers {
			sent[i].Headers[j] = kgo.RecordHeader(header)
		}
		c.producer.Produce(ctx, &sent[i], promise)
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-done:
	}
	if brokerErr, ok := errors.AsType[*kerr.Error](failure); ok {
		return admin.ConvertErrorCode(brokerErr.Code)
	}
	if failure != nil {
		c.producer.ForceMetadataRefresh() // kgo rejects a record for a partition that it does not know yet
	}
	for i := range records {
		records[i].Offset = sent[i].Offset
	}
	return failure
}
