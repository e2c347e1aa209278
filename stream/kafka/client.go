package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"time"
)

// A Client is the transport to a Kafka cluster; it does not interpret records.
// It must be safe for concurrent use. It need not retry, since this package does.
// Package kafkatest checks an implementation against this contract.
type Client interface {
	// Brokers returns the number of live brokers.
	Brokers(ctx context.Context) (int, error)
	// Describe returns a topic's metadata, or ErrNoTopic. It never creates a topic.
	Describe(ctx context.Context, topic string) (Topic, error)
	// Create creates a topic. It returns nil if the topic already exists.
	Create(ctx context.Context, topic Topic) error
	// Offsets returns, by partition, the first offset at or after timestamp: Unix
	// milliseconds, Earliest or Latest. If no record is that recent, the result is
	// the partition's end offset.
	Offsets(ctx context.Context, topic string, timestamp int64) ([]int64, error)
	// Committed returns a group's offsets, for the partitions that have one.
	Committed(ctx context.Context, group, topic string) (map[int32]int64, error)

	// Produce appends each record to the partition that it names, in order, and
	// sets its Offset. It returns once all in-sync replicas have them. After an error
	// any of them may have been written, and the Client may still read their bytes.
	Produce(ctx context.Context, topic string, records []Record) error
	// Read returns a Reader of the partitions in from, each starting at its offset.
	Read(topic string, from map[int32]int64) (Reader, error)

	// Join is a member of a consumer group until ctx ends, and then leaves it.
	// It calls process in a new goroutine for each assigned partition. To revoke
	// the partition it cancels that call's context, and waits for the call to
	// return before another member is assigned the partition.
	Join(ctx context.Context, group Group, process func(context.Context, Claim)) error

	// Close releases the connections.
	Close()
}

// A PartitionCounter is a [Client] that counts partitions more cheaply than Describe,
// which is otherwise called up to 50 times a second. The count must not be cached.
type PartitionCounter interface {
	CountPartitions(ctx context.Context, topic string) (int32, error)
}

// A PartitionAdder is a [Client] that can grow a topic. With any other, an operator
// who adds partitions to the events topic must add them to the state topic too.
type PartitionAdder interface {
	// AddPartitions grows topic to count partitions. It returns nil if it has that many or more.
	AddPartitions(ctx context.Context, topic string, count int32) error
}

// A Reader delivers the committed records of some partitions, in order, with
// no transaction markers. It is not safe for concurrent use.
type Reader interface {
	// Fetch blocks until a partition's offset advances, and overwrites batch. The
	// records stay valid until that Batch is passed in again. Read-ahead is bounded,
	// whatever the compression ratio. Fetch returns ErrOutOfRange for an offset that
	// is not in the log; after any other error the caller may retry.
	Fetch(ctx context.Context, batch *Batch) error
	// Close stops fetching and releases the Reader's resources.
	Close()
}

// Errors that a Client wraps, so that callers can distinguish them from transient errors.
var (
	ErrNoTopic    = errors.New("no such topic")
	ErrOutOfRange = errors.New("the offset is not in the log")
	// ErrRefused is a non-retriable error from the broker, such as a missing
	// permission or a record that is too large.
	ErrRefused = errors.New("refused by the broker")
	// ErrRecordTooLarge is the ErrRefused for a write that exceeds the topic's max.message.bytes.
	ErrRecordTooLarge = fmt.Errorf("%w", ErrRefused)
	// ErrBatchTooLarge is one reason for a [Batch] to be unreadable.
	ErrBatchTooLarge = fmt.Errorf("the batch decompresses to more than %d MiB", MaxBatchBytes>>20)
)

// Special timestamps for [Client.Offsets]: a partition's end and start offsets.
const (
	Latest   int64 = -1
	Earliest int64 = -2
)

// Size limits that every Client must observe.
const (
	// MaxBatchBytes bounds a record batch, compressed or not. It fits the largest
	// event plus an ordinary batch.
	MaxBatchBytes = 18 << 20
	// MaxFetchBytes is the maximum fetch size per partition. A broker still
	// returns a larger batch in full.
	MaxFetchBytes = 512 << 10
	// InflateBytes is the decompressed size at which a fetch stops decoding further batches.
	InflateBytes = 2 << 20
)

// A Record is a Kafka record. A nil Value is a tombstone.
type Record struct {
	Key, Value []byte
	Headers    []Header
	Offset     int64
	Time       int64 // in Unix milliseconds; ignored when producing
	Partition  int32
}

// A Header is a named value on a Record.
type Header struct {
	Key   string
	Value []byte
}

// A Batch is the result of one fetch from one partition. It may have no records.
type Batch struct {
	Partition int32
	Records   []Record
	// Next is the next offset to fetch, and End the partition's high watermark.
	Next, End int64
	// Unreadable, if set, is the reason why the offsets from the partition's previous
	// batch up to Next were skipped: they are corrupt, or decompress to more than
	// MaxBatchBytes and [ShrinkRecords] was not used or failed. Records is then empty.
	Unreadable error

	// Storage that a Reader may reuse for the records.
	Bytes   []byte
	Headers []Header
}

// Reset empties the batch. It keeps the storage, unless Bytes has grown past
// twice InflateBytes.
func (b *Batch) Reset() {
	if cap(b.Bytes) > 2*InflateBytes {
		b.Bytes = nil
	}
	clear(b.Records)
	clear(b.Headers)
	*b = Batch{Records: b.Records[:0], Bytes: b.Bytes[:0], Headers: b.Headers[:0]}
}

// FetchBytes returns the size of the fetch to request after this batch, which may
// be empty. It targets a record count, because a small record takes many times its
// encoded size in memory.
func (b *Batch) FetchBytes() int32 {
	const targetRecords, minBytes = 1000, 64 << 10
	size := 0
	for i := range b.Records {
		size += b.Records[i].estimateSize()
	}
	meanSize := size / max(len(b.Records), 1)
	return int32(min(max(meanSize*targetRecords, minBytes), MaxFetchBytes))
}

// A Topic is a topic's metadata and configuration.
type Topic struct {
	Name string
	// ID differs between two topics that had the same name. It is zero if the
	// broker does not report it.
	ID         [16]byte
	Partitions int32
	// Replicas is the replication factor.
	Replicas int16
	Settings map[string]string
}

// A Group is a consumer group on one topic.
type Group struct {
	Name, Topic string
	// Timeout is the session timeout: how long a member keeps its partitions
	// without a heartbeat.
	Timeout time.Duration
	// Trouble is called with each error that the client will retry.
	Trouble func(error)
	// Joined is called with true when the member receives its assignment, which
	// may be empty, and with false when it loses its membership.
	Joined func(bool)
}

// A Claim is the assignment of one partition to a member of a group.
type Claim struct {
	Partition int32
	// Commit stores next as the offset to resume from. It still works while the
	// partition is being revoked, and fails once the member is out of the group.
	Commit func(ctx context.Context, next int64) error
}

// An Endpoint holds the addresses and credentials of a cluster.
type Endpoint struct {
	Brokers []string
	TLS     *tls.Config // nil for plain text
	// Mechanism is empty or one of the SASL mechanisms below.
	Mechanism, User string
	Password        Secret
	// GetToken and Extensions are for OAuthBearer, and GetAWSCredentials is for
	// AWSMSKIAM. The functions are called for each authentication.
	GetToken          func(context.Context) (Secret, error)
	Extensions        map[string]string
	GetAWSCredentials func(context.Context) (AWSCredentials, error)
	// Compression is the codec of produced batches.
	Compression Compression
}

// AWSCredentials sign a connection to Amazon MSK. The JSON form is the output of
// "aws configure export-credentials".
type AWSCredentials struct {
	AccessKeyID     string `json:"AccessKeyId"`
	SecretAccessKey Secret `json:"SecretAccessKey"`
	SessionToken    Secret `json:"SessionToken"`
}

// Compression is a codec, numbered as in a batch's attributes. Zero is none.
type Compression int8

// The SASL mechanisms.
const (
	Plain       = "plain"
	ScramSHA256 = "scram-sha-256"
	ScramSHA512 = "scram-sha-512"
	OAuthBearer = "oauthbearer"
	AWSMSKIAM   = "aws-msk-iam"
)

// A Secret is a string that is redacted when it is printed, logged or encoded.
type Secret string

// String returns a placeholder instead of the secret.
func (Secret) String() string { return "[hidden]" }

// GoString hides the secret from %#v.
func (s Secret) GoString() string { return s.String() }

// MarshalText hides the secret from encoders.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
