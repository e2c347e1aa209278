// Package kafkatest is the conformance suite for implementations of kafka.Client:
//
//	func TestConformance(t *testing.T) { kafkatest.Run(t, myclient.New) }
package kafkatest

import (
	"context"
	"crypto/rand"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/internal/fakebroker"
	"sluice/stream/kafka"
)

// A Dial constructs the client under test.
type Dial func(kafka.Endpoint) (kafka.Client, error)

// Run checks a client against embedded brokers. It includes the checks of [RunOn],
// authentication, rejected writes, leader changes, added partitions, and empty and
// corrupt batches.
func Run(t *testing.T, dial Dial) {
	RunOn(t, dial, startBroker(t, kfake.NumBrokers(3)).Addrs())
	t.Run("logins", func(t *testing.T) { checkAuthentication(t, dial) })
	for name, check := range map[string]func(*fixture, *fakebroker.Broker){
		"rejected write": checkRejectedWrite,
		"corrupt batch":  checkCorruptBatch,
		"empty batches":  checkEmptyBatches,
		"leader moves":   checkLeaderChange,
		"topic grows":    checkGrowthDuringRebalance,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := startBroker(t, kfake.NumBrokers(2))
			check(newFixture(t, dial, kafka.Endpoint{Brokers: b.Addrs()}), b)
		})
	}
}

// RunOn runs the checks that need no fault injection against the cluster at brokers.
// It does not delete its topics and groups, whose names begin with "kafkatest-".
func RunOn(t *testing.T, dial Dial, brokers []string) {
	for name, check := range map[string]func(*fixture){
		"topics":             checkTopics,
		"offsets":            checkOffsets,
		"records":            checkRecords,
		"largest record":     checkLargestRecord,
		"codecs":             checkCodecs,
		"transactions":       checkTransactions,
		"out of range":       checkOutOfRange,
		"batch too large":    checkBatchTooLarge,
		"bounded read-ahead": checkBoundedReadAhead,
		"group":              checkRebalancing,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(newFixture(t, dial, kafka.Endpoint{Brokers: brokers}))
		})
	}
}

func startBroker(t *testing.T, options ...kfake.Opt) *fakebroker.Broker {
	b, err := fakebroker.Start(options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

// A fixture holds the client under test and a new topic with two partitions.
type fixture struct {
	*testing.T
	ctx      context.Context
	client   kafka.Client
	endpoint kafka.Endpoint
	topic    string
}

func newFixture(t *testing.T, dial Dial, endpoint kafka.Endpoint) *fixture {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	f := &fixture{T: t, ctx: ctx, endpoint: endpoint, topic: "kafkatest-" + rand.Text()}
	var err error
	f.client, err = dial(endpoint)
	f.requireNoError(err)
	t.Cleanup(f.client.Close)

	topic := kafka.Topic{Name: f.topic, Partitions: 2, Replicas: 1, Settings: map[string]string{"max.message.bytes": "20000000"}}
	f.retryUntilSuccess(func() error { return f.client.Create(ctx, topic) })
	f.listOffsets(kafka.Latest) // until both partitions have a leader
	return f
}

func (f *fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// retryUntilSuccess calls attempt until it returns nil, and fails the test when f.ctx ends.
func (f *fixture) retryUntilSuccess(attempt func() error) {
	f.Helper()
	for err := attempt(); err != nil; err = attempt() {
		select {
		case <-f.ctx.Done():
			f.Fatal(err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (f *fixture) listOffsets(timestamp int64) (offsets []int64) {
	f.Helper()
	f.retryUntilSuccess(func() (err error) {
		offsets, err = f.client.Offsets(f.ctx, f.topic, timestamp)
		return err
	})
	return offsets
}

func (f *fixture) produceRecords(records ...kafka.Record) {
	f.Helper()
	f.retryUntilSuccess(func() error { return f.client.Produce(f.ctx, f.topic, records) })
}

// newPeerProducer returns a producer independent of the client under test. It writes to partition 0.
func (f *fixture) newPeerProducer(options ...kgo.Opt) *kgo.Client {
	peer, err := kgo.NewClient(append(options, kgo.SeedBrokers(f.endpoint.Brokers...), kgo.DefaultProduceTopic(f.topic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchMaxBytes(2*kafka.MaxBatchBytes))...)
	f.requireNoError(err)
	f.Cleanup(peer.Close)
	return peer
}

func (f *fixture) produceValues(peer *kgo.Client, values ...string) {
	f.Helper()
	var records []*kgo.Record
	for _, value := range values {
		records = append(records, kgo.StringRecord(value))
	}
	f.requireNoError(peer.ProduceSync(f.ctx, records...).FirstErr())
}

func (f *fixture) openReader(from map[int32]int64) kafka.Reader {
	reader, err := f.client.Read(f.topic, from)
	f.requireNoError(err)
	f.Cleanup(reader.Close)
	return reader
}

// fetchBatch fetches into a new Batch, so the earlier ones must stay valid.
func (f *fixture) fetchBatch(reader kafka.Reader) *kafka.Batch {
	f.Helper()
	batch := new(kafka.Batch)
	f.retryUntilSuccess(func() error { return reader.Fetch(f.ctx, batch) })
	return batch
}

// unreadableMarker represents consecutive skipped offsets in the result of readValues.
const unreadableMarker = "(unreadable)"

// readValues returns the values in partition 0 from offset from up to offset to.
func (f *fixture) readValues(from, to int64) (values []string) {
	f.Helper()
	for reader := f.openReader(map[int32]int64{0: from}); from < to; {
		batch := f.fetchBatch(reader)
		if batch.Next <= from {
			f.Fatalf("a batch leads from offset %d to %d", from, batch.Next)
		}
		if batch.Unreadable != nil && (len(values) == 0 || values[len(values)-1] != unreadableMarker) {
			values = append(values, unreadableMarker)
		}
		for _, record := range batch.Records {
			values = append(values, string(record.Value))
		}
		from = batch.Next
	}
	return values
}
