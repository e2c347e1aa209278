package franzgo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/stream/kafka"
	"sluice/stream/kafka/internal/codec"
)

// maxResponseBytes bounds a fetch of several partitions.
const maxResponseBytes = 4 * kafka.MaxFetchBytes

// reader implements kafka.Reader on a dedicated kgo.Client.
type reader struct {
	consumer     *kgo.Client
	topic        string
	next         map[int32]int64
	polled       []kgo.FetchPartition // not yet delivered
	decompressor budgetedDecompressor
}

func (c *client) Read(topic string, from map[int32]int64) (kafka.Reader, error) {
	offsets := make(map[int32]kgo.Offset, len(from))
	for partition, offset := range from {
		offsets[partition] = kgo.NewOffset().At(offset)
	}
	r := &reader{topic: topic, next: maps.Clone(from)}
	var err error
	r.decompressor.Decompressor, err = getBoundedDecompressor()
	if err != nil {
		return nil, err
	}
	r.consumer, err = c.newKgoClient(
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{topic: offsets}),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), // so that Batch.Next advances past transaction markers
		kgo.FetchMaxPartitionBytes(new(kafka.Batch).FetchBytes()),
		kgo.FetchMaxBytes(maxResponseBytes),
		kgo.FetchMaxWait(500*time.Millisecond),
		kgo.WithDecompressor(&r.decompressor),
	)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *reader) Close() { r.consumer.Close() }

func (r *reader) Fetch(ctx context.Context, batch *kafka.Batch) error {
	batch.Reset()
	for {
		for len(r.polled) == 0 {
			fetches := r.consumer.PollFetches(ctx)
			r.decompressor.usedBytes.Store(0)
			fetches.EachPartition(func(p kgo.FetchTopicPartition) { r.polled = append(r.polled, p.FetchPartition) })
		}
		part := r.polled[0]
		if len(part.Records) > 0 && part.Err != nil {
			r.polled[0].Records = nil // the error comes after its records
		} else {
			r.polled[0], r.polled = kgo.FetchPartition{}, r.polled[1:]
		}

		batch.Partition, batch.End = part.Partition, part.HighWatermark
		switch {
		case len(part.Records) > 0:
			r.appendRecords(part.Records, batch)
			r.consumer.UpdateFetchMaxBytes(maxResponseBytes, batch.FetchBytes())
			return nil
		case part.Err == nil, errors.Is(part.Err, errBudgetExhausted):
		case errors.Is(part.Err, kerr.OffsetOutOfRange):
			return fmt.Errorf("%w: %d", kafka.ErrOutOfRange, r.next[part.Partition])
		case isUnreadableBatch(part.Err):
			r.skipUnreadable(part.Err, batch)
			return nil
		default:
			return part.Err
		}
	}
}

// appendRecords appends records, except transaction markers, to batch and advances the offset.
func (r *reader) appendRecords(records []*kgo.Record, batch *kafka.Batch) {
	for _, record := range records {
		batch.Next = record.Offset + 1
		if record.Attrs.IsControl() {
			continue
		}
		first := len(batch.Headers)
		for _, header := range record.Headers {
			batch.Headers = append(batch.Headers, kafka.Header(header))
		}
		batch.Records = append(batch.Records, kafka.Record{
			Key: record.Key, Value: record.Value, Headers: batch.Headers[first:],
			Offset: record.Offset, Time: record.Timestamp.UnixMilli(), Partition: record.Partition,
		})
	}
	r.next[batch.Partition] = batch.Next
}

// skipUnreadable marks batch as unreadable and seeks past the failed offset. If kgo
// does not report where the stored batch ends, it advances by one offset.
func (r *reader) skipUnreadable(cause error, batch *kafka.Batch) {
	batch.Unreadable, batch.Next = cause, r.next[batch.Partition]+1
	if tooLarge, ok := errors.AsType[*kgo.ErrDecompressTooLarge](cause); ok {
		batch.Unreadable, batch.Next = kafka.ErrBatchTooLarge, tooLarge.NextOffset
	}
	r.next[batch.Partition] = batch.Next
	r.consumer.SetOffsets(map[string]map[int32]kgo.EpochOffset{r.topic: {batch.Partition: {Epoch: -1, Offset: batch.Next}}})
}

// isUnreadableBatch reports whether err means that a stored batch cannot be
// decoded, so that fetching it again would fail in the same way.
//
// kgo wraps each decoding error in one unexported type, which can be recognized
// only by its message; TestIsUnreadableBatch pins that. kgo uses the same type
// for a response that lacks the requested batch. Such a fetch is retried, since
// the stored batch may be intact.
func isUnreadableBatch(err error) bool {
	if errors.Is(err, kgo.ErrMaxDecompress) {
		return true
	}
	_, cause, isDecodingError := strings.Cut(err.Error(), ": unable to consume offset ")
	return isDecodingError &&
		!strings.Contains(cause, "the response has only a part of the batch") &&
		!strings.Contains(cause, "every batch in the response ends before the requested offset")
}

// A budgetedDecompressor bounds the decompressed size of a fetch, as kgo bounds only each
// batch. On errBudgetExhausted kgo returns the decoded records, and fetches the rest again.
type budgetedDecompressor struct {
	kgo.Decompressor
	usedBytes atomic.Int64
}

var errBudgetExhausted = fmt.Errorf("decompression budget of %d bytes per fetch exhausted", kafka.InflateBytes)

func (f *budgetedDecompressor) Decompress(src []byte, compression kgo.CompressionCodecType) ([]byte, error) {
	if f.usedBytes.Load() >= kafka.InflateBytes {
		return nil, errBudgetExhausted
	}
	out, err := f.Decompressor.Decompress(src, compression)
	if errors.Is(err, kgo.ErrMaxDecompress) {
		if shrunk, shrinkErr := codec.ShrinkRecords(int8(compression), src); shrinkErr == nil {
			f.usedBytes.Add(kafka.InflateBytes) // at most one such batch per fetch
			return shrunk, nil
		}
	}
	f.usedBytes.Add(int64(len(out)))
	return out, err
}

// getBoundedDecompressor returns a decompressor limited to MaxBatchBytes. It takes it from
// a client that never connects, since kgo has no other way to construct one with a limit.
var getBoundedDecompressor = sync.OnceValues(func() (kgo.Decompressor, error) {
	temporaryClient, err := kgo.NewClient(kgo.MaxDecompressBatchBytes(kafka.MaxBatchBytes), kgo.DisableClientMetrics())
	if err != nil {
		return nil, err
	}
	defer temporaryClient.Close()
	return temporaryClient.OptValue(kgo.WithDecompressor).(kgo.Decompressor), nil
})
