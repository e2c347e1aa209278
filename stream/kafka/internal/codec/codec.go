// Package codec decompresses the records of a batch in bounded memory.
package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/segmentio/kafka-go/compress"
	"github.com/twmb/franz-go/pkg/kbin"

	"sluice/stream/kafka"
)

// maxSnappyBytes bounds the declared size of a snappy block, which cannot be streamed.
const maxSnappyBytes = 64 << 20

// NewReader returns a reader of data, which is compressed with the codec that has
// number compression in a batch's attributes. The caller must close it.
func NewReader(compression int8, data []byte) (io.ReadCloser, error) {
	codec := compress.Compression(compression).Codec()
	if codec == nil {
		return nil, fmt.Errorf("unknown compression codec %d", compression)
	}
	if compress.Compression(compression) == compress.Snappy {
		if err := checkSnappySizes(data); err != nil {
			return nil, err
		}
	}
	return codec.NewReader(bytes.NewReader(data)), nil
}

// ShrinkRecords calls [kafka.ShrinkRecords] on compressed data.
func ShrinkRecords(compression int8, data []byte) ([]byte, error) {
	reader, err := NewReader(compression, data)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return kafka.ShrinkRecords(reader)
}

// checkSnappySizes checks the declared sizes in data against maxSnappyBytes, since the
// library allocates them before it returns a byte. data is one block, or blocks in
// the framing of Java's xerial library.
func checkSnappySizes(data []byte) error {
	const xerialMagic, xerialHeader = "\x82SNAPPY\x00", 16
	framed := len(data) >= xerialHeader && bytes.HasPrefix(data, []byte(xerialMagic))
	if framed {
		data = data[xerialHeader:]
	}
	for in := (kbin.Reader{Src: data}); len(in.Src) > 0; {
		length := len(in.Src)
		if framed {
			length = int(in.Int32())
		}
		size, n := binary.Uvarint(in.Span(length))
		switch {
		case !in.Ok() || n <= 0:
			return fmt.Errorf("a snappy block of length %d is truncated", length)
		case size > maxSnappyBytes:
			return kafka.ErrBatchTooLarge
		}
	}
	return nil
}
