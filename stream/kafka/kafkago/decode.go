package kafkago

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"sluice/stream/kafka"
	"sluice/stream/kafka/internal/codec"
)

// Offsets and constants of a record batch; see "Message Format" in the Kafka documentation.
const (
	lengthEnd  = 12 // the base offset and the length, which counts what follows
	crcEnd     = 21 // the checksum covers what follows
	batchMagic = 2
	maxOffset  = 1 << 62 // adding a delta to this cannot overflow

	logAppendTime = 1 << 3 // the attribute of a batch with broker-assigned timestamps
)

type abortedTransaction = kmsg.FetchResponseTopicPartitionAbortedTransaction

// decodeBatches appends the committed records of data at or after out.Next to out, and
// advances out.Next. The records point into data or out.Bytes. It stops before a
// truncated batch, and reports an unreadable batch only if out.Next has not advanced.
func decodeBatches(data []byte, aborted []abortedTransaction, out *kafka.Batch) {
	slices.SortFunc(aborted, func(a, b abortedTransaction) int { return cmp.Compare(a.FirstOffset, b.FirstOffset) })
	aborting := map[int64]bool{} // by producer
	start, maxBufferLength := out.Next, len(out.Bytes)+kafka.InflateBytes

	for len(data) >= lengthEnd && len(out.Bytes) < maxBufferLength {
		size := lengthEnd + int64(binary.BigEndian.Uint32(data[8:]))
		if size > int64(len(data)) {
			return
		}
		batch, err := parseBatchHeader(data[:size])
		data = data[size:]
		last := batch.FirstOffset + int64(batch.LastOffsetDelta)
		for len(aborted) > 0 && aborted[0].FirstOffset <= last {
			aborting[aborted[0].ProducerID], aborted = true, aborted[1:]
		}

		recordCount := len(out.Records)
		switch attributes := protocol.Attributes(batch.Attributes); {
		case err != nil:
			last = out.Next // the offsets in a corrupt header cannot be trusted
		case attributes.Control():
			delete(aborting, batch.ProducerID)
		case attributes.Transactional() && aborting[batch.ProducerID]:
		default:
			err = appendRecords(&batch, out)
		}
		if err != nil {
			out.Records = out.Records[:recordCount]
			if out.Next == start {
				out.Unreadable, out.Next = err, max(last, start)+1
			}
			return
		}
		out.Next = max(out.Next, last+1)
	}
}

// parseBatchHeader parses a record batch, except its records, and verifies its checksum.
func parseBatchHeader(data []byte) (batch kmsg.RecordBatch, err error) {
	err = batch.ReadFrom(data)
	switch {
	case err != nil || batch.Magic != batchMagic || batch.FirstOffset < 0 || batch.FirstOffset > maxOffset:
		return batch, fmt.Errorf("not a record batch of Kafka 0.11 or later (magic %d, first offset %d)", batch.Magic, batch.FirstOffset)
	case crc32.Checksum(data[crcEnd:], crc32.MakeTable(crc32.Castagnoli)) != uint32(batch.CRC):
		return batch, fmt.Errorf("the batch does not match its checksum %08x", uint32(batch.CRC))
	}
	return batch, nil
}

// appendRecords decodes the records of batch at or after out.Next, and appends them to out.
func appendRecords(batch *kmsg.RecordBatch, out *kafka.Batch) error {
	if batch.NumRecords == 0 {
		return nil // emptied by compaction
	}
	body, err := decompressRecords(batch, out)
	if err != nil {
		return err
	}
	records := kbin.Reader{Src: body}
	previous, last := batch.FirstOffset-1, batch.FirstOffset+int64(batch.LastOffsetDelta)
	for range batch.NumRecords {
		in := kbin.Reader{Src: records.VarintBytes()}
		in.Int8() // attributes, of which there are none
		record := kafka.Record{Partition: out.Partition, Time: batch.FirstTimestamp + in.Varlong()}
		if batch.Attributes&logAppendTime != 0 {
			record.Time = batch.MaxTimestamp
		}
		record.Offset = batch.FirstOffset + int64(in.Varint())
		record.Key, record.Value = in.VarintBytes(), in.VarintBytes()
		first := len(out.Headers)
		for n := in.VarintArrayLen(); n > 0 && in.Ok(); n-- {
			out.Headers = append(out.Headers, kafka.Header{Key: in.UnsafeVarintString(), Value: in.VarintBytes()})
		}
		if !in.Ok() || record.Offset <= previous || record.Offset > last {
			return fmt.Errorf("the record at offset %d is truncated or out of order", record.Offset)
		}
		previous = record.Offset
		record.Headers = out.Headers[first:]
		if record.Offset >= out.Next {
			out.Records = append(out.Records, record)
		}
	}
	return nil
}

// decompressRecords returns the encoded records of batch. If they are compressed,
// it appends the decompressed bytes to out.Bytes.
func decompressRecords(batch *kmsg.RecordBatch, out *kafka.Batch) ([]byte, error) {
	compression := protocol.Attributes(batch.Attributes).Compression()
	if compression == 0 {
		return batch.Records, nil
	}
	decompressor, err := codec.NewReader(int8(compression), batch.Records)
	if err != nil {
		return nil, err
	}
	buffer, start := bytes.NewBuffer(out.Bytes), len(out.Bytes)
	n, err := buffer.ReadFrom(io.LimitReader(decompressor, kafka.MaxBatchBytes+1))
	if err := cmp.Or(err, decompressor.Close()); err != nil {
		return nil, err
	}
	out.Bytes = buffer.Bytes()
	if n > kafka.MaxBatchBytes {
		return codec.ShrinkRecords(int8(compression), batch.Records)
	}
	return out.Bytes[start:], nil
}
