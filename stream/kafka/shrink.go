package kafka

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/twmb/franz-go/pkg/kbin"

	"sluice/event"
)

const (
	// maxShrinkInputBytes bounds the time that ShrinkRecords spends on one batch.
	maxShrinkInputBytes = 1 << 30
	// maxShrinkValueBytes leaves room in MaxBatchBytes for stubs.
	maxShrinkValueBytes = event.MaxSize + 1<<20
	// maxShrinkHeaders and maxShrinkFieldBytes bound the rest of a record.
	maxShrinkHeaders    = 256
	maxShrinkFieldBytes = 64 << 10
)

// ShrinkRecords is for a [Reader] whose batch decompresses to more than MaxBatchBytes. It
// streams the decompressed records, and encodes them again with a stub in place of each
// value that does not fit. A stub restricts only its own session. If one would name no
// session, or the records are invalid or exceed 1 GiB, the error is ErrBatchTooLarge.
func ShrinkRecords(decompressed io.Reader) (encoded []byte, err error) {
	in := recordStream{Reader: bufio.NewReaderSize(io.LimitReader(decompressed, maxShrinkInputBytes), maxShrinkFieldBytes)}
	for {
		if _, err := in.Peek(1); errors.Is(err, io.EOF) {
			return encoded, nil
		}
		body := in.shrinkRecord(maxShrinkValueBytes - len(encoded))
		if in.err != nil || len(encoded)+len(body) > MaxBatchBytes {
			return nil, ErrBatchTooLarge
		}
		encoded = kbin.AppendVarintBytes(encoded, body)
	}
}

// A recordStream decodes the records of a batch; see "Message Format" in the Kafka
// documentation. After an error, its methods return zero values.
type recordStream struct {
	*bufio.Reader
	err error
}

// shrinkRecord reads one record and returns its encoding, without the length. It replaces
// a value of more than maxValueBytes, or more than event.MaxSize.
func (s *recordStream) shrinkRecord(maxValueBytes int) []byte {
	s.readVarint()         // the length
	body := s.readBytes(1) // the attributes
	body = kbin.AppendVarlong(body, s.readVarint())
	body = kbin.AppendVarlong(body, s.readVarint()) // the timestamp and offset deltas
	record := Record{Key: s.readField()}
	valueLength := s.readVarint()
	isOversized := valueLength > int64(min(maxValueBytes, event.MaxSize))
	if isOversized {
		record.Value = s.readOutline(valueLength)
	} else {
		record.Value = s.readBytes(valueLength)
	}
	headerCount := s.readVarint()
	if headerCount > maxShrinkHeaders {
		s.err = ErrBatchTooLarge
	}
	for ; headerCount > 0 && s.err == nil; headerCount-- {
		record.Headers = append(record.Headers, Header{string(s.readField()), s.readField()})
	}
	if isOversized && s.err == nil {
		record = record.buildStub(&event.DecodeError{Reason: event.ReasonTooLarge, Detail: ErrBatchTooLarge.Error()})
		if record.decodeNames().Session == "" {
			s.err = ErrBatchTooLarge
		}
	}

	body = kbin.AppendVarintBytes(kbin.AppendVarintBytes(body, record.Key), record.Value)
	body = kbin.AppendVarint(body, int32(len(record.Headers)))
	for _, header := range record.Headers {
		body = kbin.AppendVarintBytes(kbin.AppendVarintString(body, header.Key), header.Value)
	}
	return body
}

func (s *recordStream) readVarint() (n int64) {
	if s.err == nil {
		n, s.err = binary.ReadVarint(s)
	}
	return n
}

// readBytes returns the next length bytes, or nil if length is negative.
func (s *recordStream) readBytes(length int64) (data []byte) {
	if s.err == nil && length >= 0 {
		data = make([]byte, length)
		_, s.err = io.ReadFull(s, data)
	}
	return data
}

// readField reads a key or a header's value.
func (s *recordStream) readField() []byte {
	length := s.readVarint()
	if length > maxShrinkFieldBytes {
		s.err = ErrBatchTooLarge
	}
	return s.readBytes(length)
}

// readOutline consumes a value of length bytes, and returns the members that identify
// it if it is a JSON event.
func (s *recordStream) readOutline(length int64) []byte {
	var framer event.JSONFramer
	for ended := false; length > 0 && s.err == nil; {
		var chunk []byte
		chunk, s.err = s.Peek(int(min(length, maxShrinkFieldBytes)))
		if !ended {
			_, ended = framer.ScanChunk(chunk)
		}
		discarded, _ := s.Discard(len(chunk)) // buffered bytes are always discarded
		length -= int64(discarded)
	}
	return framer.BuildStub()
}
