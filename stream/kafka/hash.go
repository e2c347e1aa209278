package kafka

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"strings"
)

// A Hash identifies a partitioner: the function from a record's key to its partition.
type Hash uint8

// The hashes, each named for the producer that uses it by default.
const (
	Java       Hash = iota // murmur2; also franz-go, KafkaJS and kafka-python
	Librdkafka             // CRC-32; also kcat and Confluent's Python, Go and .NET clients
	Sarama                 // FNV-1a; also kafka-go's Hash balancer
)

var hashNames = [...]struct{ producer, algorithm string }{
	Java: {"java", "murmur2"}, Librdkafka: {"librdkafka", "crc32"}, Sarama: {"sarama", "fnv1a"},
}

// String returns the hash's name, as in the kafka.hash setting.
func (h Hash) String() string { return hashNames[h].producer }

// MarshalText returns the hash's name.
func (h Hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText reads the name of a hash or of its algorithm.
func (h *Hash) UnmarshalText(text []byte) error {
	for i, name := range hashNames {
		if strings.EqualFold(string(text), name.producer) || strings.EqualFold(string(text), name.algorithm) {
			*h = Hash(i)
			return nil
		}
	}
	return fmt.Errorf("hash %q is not java, librdkafka or sarama", text)
}

// Partition returns the partition of key in a topic with partitionCount partitions.
func (h Hash) Partition(key []byte, partitionCount int32) int32 {
	switch h {
	case Librdkafka:
		return int32(crc32.ChecksumIEEE(key) % uint32(partitionCount))
	case Sarama:
		sum := fnv.New32a()
		sum.Write(key)
		signed := int32(sum.Sum32()) % partitionCount
		return max(signed, -signed)
	default:
		return int32(hashMurmur2(key)&0x7fffffff) % partitionCount
	}
}

// hashMurmur2 returns the 32-bit MurmurHash2 of key, with Kafka's seed.
func hashMurmur2(key []byte) uint32 {
	const seed, mixer = 0x9747b28c, 0x5bd1e995
	sum := seed ^ uint32(len(key))
	for ; len(key) >= 4; key = key[4:] {
		word := binary.LittleEndian.Uint32(key) * mixer
		sum = sum*mixer ^ (word^word>>24)*mixer
	}
	if len(key) > 0 {
		var tail [4]byte
		copy(tail[:], key)
		sum = (sum ^ binary.LittleEndian.Uint32(tail[:])) * mixer
	}
	sum = (sum ^ sum>>13) * mixer
	return sum ^ sum>>15
}
