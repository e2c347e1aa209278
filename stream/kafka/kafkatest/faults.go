package kafkatest

import (
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"sluice/internal/fakebroker"
	"sluice/stream/kafka"
)

func checkRejectedWrite(f *fixture, b *fakebroker.Broker) {
	b.ControlKey(kmsg.Produce.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		b.KeepControl()
		request := r.(*kmsg.ProduceRequest)
		f.assertEqual("acks", request.Acks, int16(-1))
		response := request.ResponseKind().(*kmsg.ProduceResponse)
		rejection := kmsg.NewProduceResponseTopicPartition()
		rejection.ErrorCode = kerr.InvalidRecord.Code
		response.Topics = []kmsg.ProduceResponseTopic{{
			Topic: f.topic, TopicID: request.Topics[0].TopicID, Partitions: []kmsg.ProduceResponseTopicPartition{rejection},
		}}
		return response, nil, true
	})
	if err := f.client.Produce(f.ctx, f.topic, []kafka.Record{{Value: []byte("v")}}); !errors.Is(err, kafka.ErrRefused) {
		f.Errorf("Produce returned %v, expected ErrRefused", err)
	}
}

func checkLeaderChange(f *fixture, b *fakebroker.Broker) {
	reader := f.openReader(map[int32]int64{0: 0})
	for _, value := range []string{"first leader", "second leader"} {
		f.produceRecords(kafka.Record{Value: []byte(value)})
		f.assertEqual("value", string(f.fetchBatch(reader).Records[0].Value), value)
		f.requireNoError(b.MoveTopicPartition(f.topic, 0, 1-b.LeaderFor(f.topic, 0)))
	}
}

func checkCorruptBatch(f *fixture, b *fakebroker.Broker) {
	f.produceRecords(make([]kafka.Record, 3)...)
	f.produceRecords(kafka.Record{Value: []byte("after")})
	damaged := encodeEmptyBatch(0, 2)
	damaged[len(damaged)-5]++
	stubFetchResponses(f, b, 3, damaged)
	f.assertEqual("values", f.readValues(0, 4), []string{unreadableMarker, "after"})
}

// checkEmptyBatches reads past the empty batches that compaction leaves of a producer's last writes.
func checkEmptyBatches(f *fixture, b *fakebroker.Broker) {
	f.produceRecords(make([]kafka.Record, 4)...)
	f.produceRecords(kafka.Record{Value: []byte("after")})
	stubFetchResponses(f, b, 4, append(encodeEmptyBatch(0, 1), encodeEmptyBatch(2, 3)...))
	f.assertEqual("values", f.readValues(0, 5), []string{"after"})
}

// encodeEmptyBatch returns a valid batch that spans offsets first to last and has no records.
func encodeEmptyBatch(first, last int64) []byte {
	batch := kmsg.RecordBatch{FirstOffset: first, LastOffsetDelta: int32(last - first), Length: 49, Magic: 2, ProducerID: -1}
	data := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(data[17:], crc32.Checksum(data[21:], crc32.MakeTable(crc32.Castagnoli)))
	return data
}

// stubFetchResponses makes b respond with batches to every fetch below endOffset.
func stubFetchResponses(f *fixture, b *fakebroker.Broker, endOffset int64, batches []byte) {
	b.ControlKey(kmsg.Fetch.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		b.KeepControl()
		request := r.(*kmsg.FetchRequest)
		if len(request.Topics) == 0 || request.Topics[0].Partitions[0].FetchOffset >= endOffset {
			return nil, nil, false
		}
		partition := kmsg.NewFetchResponseTopicPartition()
		partition.HighWatermark, partition.LastStableOffset = endOffset+1, endOffset+1
		partition.RecordBatches = batches
		response := request.ResponseKind().(*kmsg.FetchResponse)
		response.Topics = []kmsg.FetchResponseTopic{{
			Topic: f.topic, TopicID: request.Topics[0].TopicID, Partitions: []kmsg.FetchResponseTopicPartition{partition},
		}}
		return response, nil, true
	})
}
