package franzgo

import (
	"encoding/binary"
	"hash/crc32"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// encodeInvalidBatch returns a batch with a valid checksum whose one record is invalid.
func encodeInvalidBatch(magic int8, codec kgo.CompressionCodecType) []byte {
	batch := kmsg.RecordBatch{Length: 50, Magic: magic, Attributes: int16(codec), NumRecords: 1, Records: []byte{0xff}}
	data := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(data[17:], crc32.Checksum(data[21:], crc32.MakeTable(crc32.Castagnoli)))
	return data
}

// TestIsUnreadableBatch classifies errors from kgo's own decoder, so it fails
// if a release changes their messages.
func TestIsUnreadableBatch(t *testing.T) {
	type response = kmsg.FetchResponseTopicPartition
	wrongChecksum := encodeInvalidBatch(2, kgo.CodecNone)
	wrongChecksum[17]++
	for name, test := range map[string]struct {
		response response
		expected bool
	}{
		"wrong checksum":     {response{RecordBatches: wrongChecksum}, true},
		"unknown magic":      {response{RecordBatches: encodeInvalidBatch(9, kgo.CodecNone)}, true},
		"invalid record":     {response{RecordBatches: encodeInvalidBatch(2, kgo.CodecNone)}, true},
		"invalid gzip":       {response{RecordBatches: encodeInvalidBatch(2, kgo.CodecGzip)}, true},
		"truncated response": {response{RecordBatches: wrongChecksum[:30]}, false},
		"broker error":       {response{ErrorCode: kerr.NotLeaderForPartition.Code}, false},
	} {
		partition, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{}, &test.response, kgo.DefaultDecompressor(), nil)
		if partition.Err == nil || isUnreadableBatch(partition.Err) != test.expected {
			t.Errorf("%s: got the error %v, expected one with isUnreadableBatch = %t", name, partition.Err, test.expected)
		}
	}
}
