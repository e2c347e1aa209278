package kafkago

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"testing"

	segment "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"sluice/stream/kafka"
)

func encodeBatch(t testing.TB, codec protocol.Attributes, records int) []byte {
	var sent []segment.Record
	for range records {
		sent = append(sent, segment.Record{
			Key: segment.NewBytes([]byte("session")), Value: segment.NewBytes(bytes.Repeat([]byte("text "), 60)),
			Headers: []segment.Header{{Key: "kind", Value: []byte("tool_result")}},
		})
	}
	var out bytes.Buffer
	if _, err := (&protocol.RecordSet{Version: 2, Attributes: codec, Records: segment.NewRecordReader(sent...)}).WriteTo(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()[4:] // without the size of the set
}

func TestTruncatedBatchIsLeftForTheNextFetch(t *testing.T) {
	data := encodeBatch(t, 0, 2)
	for size := range data {
		var batch kafka.Batch
		decodeBatches(data[:size], nil, &batch)
		if batch.Next != 0 || len(batch.Records) > 0 || batch.Unreadable != nil {
			t.Fatalf("%d bytes give %+v", size, batch)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for codec := range protocol.Zstd + 1 {
		f.Add(encodeBatch(f, codec, 2))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		data = bytes.Clone(data)
		if len(data) > crcEnd { // fix the length and checksum, or few inputs would reach the record decoder
			binary.BigEndian.PutUint32(data[8:], uint32(len(data)-lengthEnd))
			binary.BigEndian.PutUint32(data[crcEnd-4:], crc32.Checksum(data[crcEnd:], crc32.MakeTable(crc32.Castagnoli)))
		}
		batch := kafka.Batch{Next: 1}
		decodeBatches(data, nil, &batch)
		if batch.Next < 1 || batch.Unreadable != nil && (len(batch.Records) > 0 || batch.Next == 1) {
			t.Fatalf("got %+v", batch)
		}
		last := int64(0)
		for _, record := range batch.Records {
			if record.Offset <= last || record.Offset >= batch.Next {
				t.Fatalf("offset %d after %d, in a batch that ends before %d", record.Offset, last, batch.Next)
			}
			last = record.Offset
		}
	})
}

// BenchmarkDecode compares decodeBatches with the library's decoder.
func BenchmarkDecode(b *testing.B) {
	data := encodeBatch(b, 0, 1000)
	b.Run("sluice", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for batch := new(kafka.Batch); b.Loop(); batch.Reset() {
			decodeBatches(data, nil, batch)
		}
	})
	b.Run("kafka-go", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		set := append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...)
		for b.Loop() {
			var records protocol.RecordSet
			if _, err := records.ReadFrom(bytes.NewBuffer(set)); err != nil {
				b.Fatal(err)
			}
			for record, err := records.Records.ReadRecord(); err == nil; record, err = records.Records.ReadRecord() {
				record.Key.Close()
				record.Value.Close()
			}
		}
	})
}
