package kafkago

import (
	"context"
	"fmt"
	"sync"

	segment "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"sluice/stream/kafka"
	"sluice/stream/kafka/internal/admin"
)

func (c *client) Read(topic string, from map[int32]int64) (kafka.Reader, error) {
	var readers []*partitionReader
	for partition, offset := range from {
		readers = append(readers, &partitionReader{
			api: c.api, topic: topic, partition: partition,
			next: offset, fetchBytes: new(kafka.Batch).FetchBytes(),
		})
	}
	if len(readers) == 1 {
		return readers[0], nil
	}
	return newMergedReader(readers), nil
}

// A partitionReader reads one partition directly into its caller's batch.
type partitionReader struct {
	api        *segment.Client
	topic      string
	partition  int32
	next       int64
	fetchBytes int32 // of the next fetch
}

func (*partitionReader) Close() {}

func (c *partitionReader) Fetch(ctx context.Context, batch *kafka.Batch) error {
	for {
		batch.Reset()
		fetched, err := c.sendFetchRequest(ctx, batch)
		if err != nil {
			return fmt.Errorf("fetching offset %d: %w", c.next, err)
		}
		batch.Partition, batch.Next, batch.End = c.partition, c.next, fetched.HighWatermark
		decodeBatches(fetched.RecordBatches, fetched.AbortedTransactions, batch)
		if batch.Next > c.next {
			c.next, c.fetchBytes = batch.Next, batch.FetchBytes()
			return nil
		}
	}
}

// sendFetchRequest fetches from the next offset, using batch.Bytes as the response buffer.
func (c *partitionReader) sendFetchRequest(ctx context.Context, batch *kafka.Batch) (*kmsg.FetchResponseTopicPartition, error) {
	partition := kmsg.NewFetchRequestTopicPartition()
	partition.Partition = c.partition
	partition.FetchOffset = c.next
	partition.PartitionMaxBytes = c.fetchBytes
	request := kmsg.NewPtrFetchRequest()
	request.MinBytes, request.MaxBytes = 1, c.fetchBytes
	request.MaxWaitMillis = 500
	request.IsolationLevel = int8(segment.ReadCommitted)
	request.Topics = []kmsg.FetchRequestTopic{{Topic: c.topic, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}

	e := &exchange{request: request, buffer: batch.Bytes}
	batch.Bytes = nil // a canceled exchange may continue to write to the buffer
	if err := sendMessage(ctx, c.api, leaderMessage{e, c.topic, c.partition}); err != nil {
		return nil, err
	}
	batch.Bytes = e.buffer
	response := e.response.(*kmsg.FetchResponse)
	if err := admin.ConvertErrorCode(response.ErrorCode); err != nil {
		return nil, err
	}
	if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		return &kmsg.FetchResponseTopicPartition{}, nil // the broker is throttling this client
	}
	fetched := &response.Topics[0].Partitions[0]
	return fetched, admin.ConvertErrorCode(fetched.ErrorCode)
}

// A mergedReader reads several partitions, each in a goroutine that prefetches one batch.
type mergedReader struct {
	ready   chan *prefetchedBatch
	stop    context.CancelFunc
	running sync.WaitGroup
}

// A prefetchedBatch is one partition's result. Its goroutine waits on consumed before reusing it.
type prefetchedBatch struct {
	batch    kafka.Batch
	err      error
	consumed chan struct{}
}

func newMergedReader(readers []*partitionReader) *mergedReader {
	ctx, stop := context.WithCancel(context.Background())
	m := &mergedReader{ready: make(chan *prefetchedBatch, len(readers)), stop: stop}
	for _, c := range readers {
		m.running.Go(func() {
			f := &prefetchedBatch{consumed: make(chan struct{}, 1)}
			for {
				f.err = c.Fetch(ctx, &f.batch)
				m.ready <- f
				select {
				case <-f.consumed:
				case <-ctx.Done():
					return
				}
			}
		})
	}
	return m
}

func (m *mergedReader) Fetch(ctx context.Context, batch *kafka.Batch) error {
	select {
	case f := <-m.ready:
		err := f.err
		*batch, f.batch = f.batch, *batch
		f.consumed <- struct{}{}
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m *mergedReader) Close() {
	m.stop()
	m.running.Wait()
}
