package kafkatest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/event"
	"sluice/stream/kafka"
)

func (f *fixture) assertEqual(description string, got, expected any) {
	f.Helper()
	if !reflect.DeepEqual(got, expected) {
		f.Errorf("%s: got %.200v, expected %.200v", description, got, expected)
	}
}

func checkTopics(f *fixture) {
	for range 2 { // the first request must not have created the topic
		if _, err := f.client.Describe(f.ctx, f.topic+"-missing"); !errors.Is(err, kafka.ErrNoTopic) {
			f.Errorf("Describe of a missing topic returned %v, expected ErrNoTopic", err)
		}
	}
	f.requireNoError(f.client.Create(f.ctx, kafka.Topic{Name: f.topic, Partitions: 5, Replicas: 1}))
	var topic kafka.Topic
	f.retryUntilSuccess(func() (err error) {
		topic, err = f.client.Describe(f.ctx, f.topic)
		return err
	})
	f.assertEqual("partitions", topic.Partitions, int32(2))
	f.assertEqual("replicas", topic.Replicas, int16(1))
	f.assertEqual("a setting that was given", topic.Settings["max.message.bytes"], "20000000")
	f.assertEqual("a default setting", topic.Settings["cleanup.policy"], "delete")
	f.assertEqual("has an id", topic.ID != [16]byte{}, true)

	f.retryUntilSuccess(func() error {
		if brokers, err := f.client.Brokers(f.ctx); brokers < len(f.endpoint.Brokers) {
			return errors.Join(fmt.Errorf("counted %d brokers", brokers), err)
		}
		return nil
	})
	err := f.client.Create(f.ctx, kafka.Topic{Name: f.topic + "-wide", Partitions: 1, Replicas: 1000})
	f.assertEqual("more replicas than brokers are rejected", errors.Is(err, kafka.ErrRefused), true)
}

func checkOffsets(f *fixture) {
	peer, baseTime := f.newPeerProducer(), time.Now().Add(-time.Hour)
	for i := range 3 {
		record := &kgo.Record{Value: []byte("v"), Timestamp: baseTime.Add(time.Duration(i) * time.Minute)}
		f.requireNoError(peer.ProduceSync(f.ctx, record).FirstErr())
	}
	f.assertEqual("earliest", f.listOffsets(kafka.Earliest), []int64{0, 0})
	f.assertEqual("latest", f.listOffsets(kafka.Latest), []int64{3, 0})
	f.assertEqual("at a time", f.listOffsets(baseTime.Add(time.Second).UnixMilli()), []int64{1, 0})
	f.assertEqual("after the last record", f.listOffsets(time.Now().UnixMilli()), []int64{3, 0})

	batch := f.fetchBatch(f.openReader(map[int32]int64{0: 0}))
	f.assertEqual("a record's time", batch.Records[0].Time, baseTime.UnixMilli())
	f.assertEqual("the end", batch.End, int64(3))
}

func checkRecords(f *fixture) {
	sent := []kafka.Record{
		{Key: []byte("before the start"), Value: []byte("v")},
		{Key: []byte("k"), Value: []byte("\xff\x00"), Headers: []kafka.Header{{Key: "kind", Value: []byte("a")}, {Key: "kind", Value: []byte{}}}},
		{Key: []byte("tombstone")},
		{Value: []byte{}},
		{Partition: 1, Value: []byte("elsewhere")},
	}
	f.produceRecords(sent...)
	f.assertEqual("offsets", []int64{sent[0].Offset, sent[3].Offset, sent[4].Offset}, []int64{0, 3, 0})

	var got []kafka.Record
	reader := f.openReader(map[int32]int64{0: 1, 1: 0})
	for len(got) < len(sent)-1 {
		got = append(got, f.fetchBatch(reader).Records...)
	}
	slices.SortStableFunc(got, func(a, b kafka.Record) int { return int(a.Partition - b.Partition) })
	for i := range got {
		got[i].Time = 0
		if len(got[i].Headers) == 0 {
			got[i].Headers = nil
		}
	}
	f.assertEqual("records", got, sent[1:])

	timeoutCtx, cancel := context.WithTimeout(f.ctx, 50*time.Millisecond)
	defer cancel()
	f.assertEqual("a fetch ends with its context", reader.Fetch(timeoutCtx, new(kafka.Batch)) != nil, true)
	f.produceRecords(kafka.Record{Value: []byte("later")})
	f.assertEqual("the reader goes on", string(f.fetchBatch(reader).Records[0].Value), "later")
}

func checkLargestRecord(f *fixture) {
	value := bytes.Repeat([]byte("0123456789abcdef"), event.MaxSize/16)
	f.produceRecords(kafka.Record{Value: value})
	f.assertEqual("arrives whole", bytes.Equal(f.fetchBatch(f.openReader(map[int32]int64{0: 0})).Records[0].Value, value), true)
}

func checkCodecs(f *fixture) {
	var expected []string
	for i, codec := range []kgo.CompressionCodec{kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()} {
		values := []string{strings.Repeat("text ", 100+i), strings.Repeat("more ", 100+i)}
		f.produceValues(f.newPeerProducer(kgo.ProducerBatchCompression(codec)), values...)
		expected = append(expected, values...)
	}
	f.assertEqual("values", f.readValues(0, int64(len(expected))), expected)
}

func checkTransactions(f *fixture) {
	first, second := f.newPeerProducer(kgo.TransactionalID(f.topic+"-1")), f.newPeerProducer(kgo.TransactionalID(f.topic+"-2"))
	begin := func(peer *kgo.Client, values ...string) {
		f.requireNoError(peer.BeginTransaction())
		f.produceValues(peer, values...)
	}
	begin(first, "aborted", "aborted")
	begin(second, "interleaved")
	f.requireNoError(first.EndTransaction(f.ctx, kgo.TryAbort))
	f.requireNoError(second.EndTransaction(f.ctx, kgo.TryCommit))
	begin(first, "committed")
	f.requireNoError(first.EndTransaction(f.ctx, kgo.TryCommit))
	begin(second, "aborted last")
	f.requireNoError(second.EndTransaction(f.ctx, kgo.TryAbort))

	const end = 5 + 4 // the records, and a marker for each transaction
	f.assertEqual("values", f.readValues(0, end), []string{"interleaved", "committed"})
	f.assertEqual("from inside an aborted transaction", f.readValues(1, end), []string{"interleaved", "committed"})
}

func checkOutOfRange(f *fixture) {
	reader := f.openReader(map[int32]int64{0: 100})
	f.retryUntilSuccess(func() error {
		if err := reader.Fetch(f.ctx, new(kafka.Batch)); !errors.Is(err, kafka.ErrOutOfRange) {
			return errors.Join(errors.New("no ErrOutOfRange"), err)
		}
		return nil
	})
}

func checkBatchTooLarge(f *fixture) {
	peer := f.newPeerProducer(kgo.ProducerBatchCompression(kgo.ZstdCompression()))
	for _, value := range []string{"before", strings.Repeat("a", kafka.MaxBatchBytes+1), "after"} {
		f.produceValues(peer, value)
	}
	f.assertEqual("values", f.readValues(0, 3), []string{"before", unreadableMarker, "after"})
	f.assertEqual("says why", errors.Is(f.fetchBatch(f.openReader(map[int32]int64{0: 1})).Unreadable, kafka.ErrBatchTooLarge), true)
}

func checkBoundedReadAhead(f *fixture) {
	const batches, size = 12, kafka.InflateBytes / 2
	peer := f.newPeerProducer(kgo.ProducerBatchCompression(kgo.ZstdCompression()))
	for range batches {
		f.produceValues(peer, strings.Repeat("a", size))
	}
	reader, batch, read := f.openReader(map[int32]int64{0: 0}), new(kafka.Batch), 0
	for batch.Next < batches {
		f.retryUntilSuccess(func() error { return reader.Fetch(f.ctx, batch) })
		read += len(batch.Records)
		if len(batch.Records) > batches/2 {
			f.Fatalf("one fetch decompressed %d bytes", len(batch.Records)*size)
		}
	}
	f.assertEqual("records", read, batches)
}
