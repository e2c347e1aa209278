package fileio

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// newTextDecoder returns a transformer to UTF-8. Input with no byte-order mark
// passes through unchanged, including invalid bytes.
func newTextDecoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// NewTextReader returns r's text as UTF-8.
func NewTextReader(r io.Reader) io.Reader { return transform.NewReader(r, newTextDecoder()) }

// NewBufferedTextReader is [NewTextReader] for the hot path. If the first byte
// is ASCII there is no byte-order mark, so it returns r itself and avoids the
// decoder's two copies and small reads.
func NewBufferedTextReader(r *bufio.Reader) io.Reader {
	if first, err := r.Peek(1); err == nil && first[0] >= utf8.RuneSelf {
		return NewTextReader(r)
	}
	return r
}

// DecodeText returns data as UTF-8.
func DecodeText(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(newTextDecoder(), data)
	return text, err
}

// maxTextFileBytes limits the memory used if a large file is named by mistake.
const maxTextFileBytes = 16 << 20

// ReadTextFile returns the text of a file of up to 16 MiB as UTF-8.
func ReadTextFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadText(file, name)
}

// ReadText is [ReadTextFile] for an open reader. name is used only in errors.
func ReadText(r io.Reader, name string) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(NewTextReader(r), maxTextFileBytes+1))
	if len(text) > maxTextFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", name, maxTextFileBytes>>20)
	}
	return text, err
}

// ReadLargeTextFile is [ReadTextFile] without the size limit. It allocates only
// one copy of a file in UTF-8.
func ReadLargeTextFile(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var text strings.Builder
	if info, err := file.Stat(); err == nil {
		text.Grow(int(info.Size()))
	}
	_, err = io.Copy(&text, NewTextReader(file))
	return text.String(), err
}
