package check

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"sluice/event"
	"sluice/internal/fileio"
	"sluice/internal/lazyregexp"
	"sluice/stream"
)

// maxMediaBytes is the size limit of an image, a font or a Git pack, which is scanned in windows.
const maxMediaBytes = 128 << 20

// sniffBytes is the length of the prefix that determines a media type.
const sniffBytes = 512

// A document is a file's content after each step of decoding.
type document struct {
	stored, decompressed, text []byte
	// binaryType describes the content if it is not text.
	binaryType string
}

// readDocument reads, decompresses and decodes f.
func readDocument(f file, stdin io.Reader) (*document, error) {
	source := stdin
	if f.path != stdinPath {
		opened, err := os.Open(f.path)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		source = opened
	}
	stored, err := readLimited(source, f.isGitData)
	if err != nil {
		return nil, err
	}
	d := &document{stored: stored}
	plain, err := stream.Decompress(bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	d.decompressed, err = readLimited(plain, f.isGitData)
	if err := errors.Join(err, plain.Close()); err != nil {
		return nil, err
	}
	if d.text, err = fileio.DecodeText(d.decompressed); err != nil {
		return nil, err
	}
	if !isText(d.text) {
		d.binaryType = detectBinaryType(d.decompressed)
	}
	return d, nil
}

// readLimited reads r up to the size limit of its media type, and fails beyond it.
func readLimited(r io.Reader, isGitData bool) ([]byte, error) {
	buffered := bufio.NewReaderSize(r, sniffBytes)
	prefix, _ := buffered.Peek(sniffBytes) // the next Read reports any error again
	limit := event.MaxSize
	if !isText(prefix) && (isGitData || isImageOrFont(detectBinaryType(prefix))) {
		limit = maxMediaBytes
	}
	data, err := io.ReadAll(io.LimitReader(buffered, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("it is larger than the %d MiB limit; split it or exclude it", limit>>20)
	}
	return data, err
}

func isControl(b byte) bool { return b < '\a' || b > '\r' && b < '\x1a' }

// isPrintable reports whether data is UTF-8 with no control characters but those of logs.
func isPrintable(data []byte) bool { return utf8.Valid(data) && !slices.ContainsFunc(data, isControl) }

// isText reports whether data is text, which includes logs with control characters
// and legacy encodings. Compressed data has both control characters and invalid
// UTF-8, or zero bytes; a PDF may have neither.
func isText(data []byte) bool {
	return bytes.IndexByte(data, 0) < 0 && !bytes.HasPrefix(bytes.TrimSpace(data), []byte("%PDF-")) &&
		(utf8.Valid(data) || !slices.ContainsFunc(data, isControl))
}

// imageSignatures has the image formats that [http.DetectContentType] lacks.
var imageSignatures = map[string]func() *regexp.Regexp{
	"image/tiff": lazyregexp.New(`^(II\*\x00|MM\x00\*)`),
	"image/avif": lazyregexp.New(`(?s)^\x00\x00..ftypavi[fs]`),
	"image/heif": lazyregexp.New(`(?s)^\x00\x00..ftyp(hei[cx]|mif1)`),
	"image/icns": lazyregexp.New(`^icns\x00`),
}

// detectBinaryType returns the media type of non-text data, or else a description.
// A file's name plays no part, since its author chooses it freely.
func detectBinaryType(data []byte) string {
	for mediaType, signature := range imageSignatures {
		if signature().Match(data[:min(len(data), sniffBytes)]) {
			return mediaType
		}
	}
	if detected := http.DetectContentType(data); !strings.HasPrefix(detected, "text/") && detected != "application/octet-stream" {
		return detected
	}
	return "binary data, or UTF-16 with no byte-order mark"
}

func isImageOrFont(mediaType string) bool {
	return strings.HasPrefix(mediaType, "image/") || strings.HasPrefix(mediaType, "font/") || mediaType == "application/vnd.ms-fontobject"
}
