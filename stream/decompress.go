package stream

import (
	"bufio"
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"sluice/internal/fileio"
)

// maxZstdWindow is the default window size limit of the zstd command.
const maxZstdWindow = 128 << 20

// NewTextReader returns the text of r as UTF-8. The input may be compressed with gzip
// or zstd and may begin with a byte-order mark. Closing the result does not close r.
func NewTextReader(r io.Reader) (io.ReadCloser, error) {
	plain, err := Decompress(r)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{fileio.NewBufferedTextReader(bufio.NewReader(plain)), plain}, nil
}

// Decompress detects gzip or zstd by its magic number and decompresses r. Any
// other input is passed through unchanged. Closing the result does not close r.
func Decompress(r io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReader(r)
	magic, _ := buffered.Peek(4) // the first Read reports any error again
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		decompressed, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		return decompressed, nil
	case string(magic) == "\x28\xb5\x2f\xfd" || bytes.HasSuffix(magic, []byte("\x2a\x4d\x18")): // data frame or skippable frame
		decompressed, err := zstd.NewReader(buffered,
			zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false))
		if err != nil {
			return nil, err
		}
		return decompressed.IOReadCloser(), nil
	}
	return io.NopCloser(buffered), nil
}
