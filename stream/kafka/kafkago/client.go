// Package kafkago implements kafka.Client on github.com/segmentio/kafka-go.
//
// It uses that library's connections, routing, producer and consumer groups,
// but none of its readers: they deliver aborted transactions, decompress
// without limit, and cannot skip a batch that is empty or corrupt.
package kafkago

import (
	"context"
	"errors"
	"time"

	segment "github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"

	"sluice/stream/kafka"
	"sluice/stream/kafka/internal/admin"
)

const requestTimeout = 20 * time.Second

type client struct {
	admin.Client
	brokers     []string
	dialer      *segment.Dialer // for groups, which do not use the transport
	transport   *segment.Transport
	api         *segment.Client
	compression segment.Compression
}

// New returns a client. It connects when it is first used.
func New(endpoint kafka.Endpoint) (kafka.Client, error) {
	mechanism, err := newSASLMechanism(endpoint)
	if err != nil {
		return nil, err
	}
	c := &client{
		brokers:     endpoint.Brokers,
		dialer:      &segment.Dialer{ClientID: "sluice", Timeout: requestTimeout, TLS: endpoint.TLS, SASLMechanism: mechanism},
		transport:   &segment.Transport{ClientID: "sluice", TLS: endpoint.TLS, SASL: mechanism, MetadataTTL: time.Second},
		compression: segment.Compression(endpoint.Compression),
	}
	c.api = &segment.Client{Addr: segment.TCP(endpoint.Brokers...), Transport: c.transport, Timeout: requestTimeout}
	c.Requestor = &requestor{api: c.api}
	return c, nil
}

func (c *client) Close() { c.transport.CloseIdleConnections() }

func (c *client) Create(ctx context.Context, topic kafka.Topic) error {
	if err := c.Client.Create(ctx, topic); err != nil {
		return err
	}
	// The transport refreshes its metadata only after a CreateTopics request of its
	// own type. Without this empty one, it would find the topic seconds later.
	_, err := c.api.CreateTopics(ctx, &segment.CreateTopicsRequest{ValidateOnly: true})
	return err
}

func (c *client) Produce(ctx context.Context, topic string, records []kafka.Record) error {
	byPartition := map[int32][]*kafka.Record{}
	for i := range records {
		byPartition[records[i].Partition] = append(byPartition[records[i].Partition], &records[i])
	}
	var requests errgroup.Group
	for partition, records := range byPartition {
		requests.Go(func() error { return c.producePartition(ctx, topic, partition, records) })
	}
	return requests.Wait()
}

// producePartition writes records to one partition in one request, and sets their offsets.
func (c *client) producePartition(ctx context.Context, topic string, partition int32, records []*kafka.Record) error {
	sent := make([]segment.Record, len(records))
	for i, record := range records {
		sent[i] = segment.Record{Key: segment.NewBytes(record.Key), Value: segment.NewBytes(record.Value)}
		sent[i].Headers = make([]segment.Header, len(record.Headers))
		for j, header := range record.Headers {
			sent[i].Headers[j] = segment.Header(header)
		}
	}
	response, err := c.api.Produce(ctx, &segment.ProduceRequest{
		Topic: topic, Partition: int(partition), RequiredAcks: segment.RequireAll, Records: segment.NewRecordReader(sent...),
		Compression: c.compression,
	})
	if err != nil {
		return err
	}
	if code, ok := errors.AsType[segment.Error](response.Error); ok {
		return admin.ConvertErrorCode(int16(code))
	}
	for i, record := range records {
		record.Offset = response.BaseOffset + int64(i)
	}
	return response.Error
}
