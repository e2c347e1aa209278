package stream

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"sluice/event"
)

// Batch size limits, chosen so that a batch and its findings fit in a per-core cache.
const (
	targetBatchRecords = 256
	maxBatchRecords    = 4 * targetBatchRecords
	minReadBytes       = 16 << 10
	maxReadBytes       = 256 << 10
)

// A Reader splits text into records. It accepts JSON Lines, a JSON array of
// events, or concatenated indented objects. A malformed or oversized event
// becomes one record and does not affect the next; at most [event.MaxSize] bytes
// of it are buffered. Call [Reader.Reset] before the first Read.
type Reader struct {
	src  io.Reader
	name string
	err  error // the error that ended src

	// pending[pendingStart:] has been read from src, but is in no batch yet.
	pending      []byte
	pendingStart int
	readSize     int   // bytes per read, adapted to the mean record size
	offset       int64 // of the next record

	buf []byte // the current batch's Buffer
	readerPosition
	// Only the first record of a batch may block on input (mayBlock), so that a slow
	// sender gets each decision immediately. If a later record needs more input,
	// wouldBlock is set and the record is left for the next batch.
	mayBlock, wouldBlock bool
}

// A readerPosition is a Reader's position in its buffer and in the text.
type readerPosition struct {
	pos     int
	line    int
	indent  int // of the current line
	inArray bool
	// framedLine is the last line that failed the one-object-per-line fast path.
	framedLine int
}

// Reset makes r read src; name identifies src in error details. Offsets continue
// from the previous input, so several files can form one stream.
func (r *Reader) Reset(src io.Reader, name string) {
	*r = Reader{
		src: src, name: name, pending: r.pending[:0],
		readSize: minReadBytes, offset: r.offset, line: 1,
	}
}

// Read is a [Source]. It blocks only until it has one complete record.
func (r *Reader) Read(_ context.Context, b *Batch) error {
	if cap(b.Buffer) > 4*max(len(b.Buffer), 2*maxReadBytes) {
		b.Buffer = nil // release a buffer that grew for an earlier large event
	}
	r.buf, r.pos = b.Buffer[:0], 0
	r.wouldBlock = false
	first := len(b.Records)
	for len(b.Records)-first < maxBatchRecords {
		r.mayBlock = len(b.Records) == first
		before := r.readerPosition
		record := event.Record{File: r.name, Offset: r.offset}
		found := r.readRecord(&record)
		if r.wouldBlock {
			r.readerPosition = before
			break
		}
		if !found {
			break
		}
		b.Records = append(b.Records, record)
		r.offset++
	}
	// Keep the unconsumed end of the buffer for the next batch.
	b.Buffer = r.buf
	if r.pendingStart < len(r.pending) {
		r.pendingStart -= len(r.buf) - r.pos
	} else {
		r.pending, r.pendingStart = append(r.pending[:0], r.buf[r.pos:]...), 0
	}
	if records := len(b.Records) - first; records > 0 {
		r.readSize = min(max(r.pos/records*targetBatchRecords, minReadBytes), maxReadBytes)
		return nil
	}
	return r.err
}

// fillBuffer appends pending or new input to r.buf, and reports whether it added any.
func (r *Reader) fillBuffer() bool {
	for r.pendingStart < len(r.pending) || r.err == nil {
		if !r.mayBlock {
			r.wouldBlock = true
			break
		}
		if cap(r.buf)-len(r.buf) < r.readSize {
			r.buf = slices.Grow(r.buf, max(r.readSize, min(len(r.buf), event.MaxSize-len(r.buf))))
		}
		unused := r.buf[len(r.buf) : len(r.buf)+r.readSize]
		n := copy(unused, r.pending[r.pendingStart:])
		r.pendingStart += n
		if n == 0 {
			n, r.err = r.src.Read(unused)
		}
		r.buf = r.buf[:len(r.buf)+n]
		if n > 0 {
			return true
		}
	}
	return false
}

// discardConsumed empties r.buf if it is fully consumed and no record points into it.
func (r *Reader) discardConsumed() {
	if r.mayBlock && r.pos == len(r.buf) {
		r.buf, r.pos = r.buf[:0], 0
	}
}

// peekByte returns the first byte at or after index i that is not in skip, and
// its index. The byte is 0 if there is none within event.MaxSize bytes.
func (r *Reader) peekByte(i int, skip string) (byte, int) {
	for limit := i + event.MaxSize; i < limit && (i < len(r.buf) || r.fillBuffer()); i++ {
		if c := r.buf[i]; !slices.Contains([]byte(skip), c) {
			return c, i
		}
	}
	return 0, i
}

const whitespace = " \t\r\n"

var errUnclosedArray = &event.DecodeError{Reason: event.ReasonMalformed, Detail: "the input ends inside an array of events"}

// readRecord reads the next event into record, and reports whether there was one.
func (r *Reader) readRecord(record *event.Record) (found bool) {
	found = r.skipToRecord()
	record.Line = r.line
	switch {
	case !found && r.inArray && !r.wouldBlock && errors.Is(r.err, io.EOF):
		record.DecodeError, r.inArray = errUnclosedArray, false
		return true
	case !found:
		return false
	case r.inArray || r.framedLine == r.line || !r.readSingleLine(record):
		r.framedLine = r.line
		r.readFramedRecord(record)
	}
	return true
}

// skipToRecord skips whitespace, commas, byte-order marks and the brackets of an
// array of events. It reports whether any input follows.
func (r *Reader) skipToRecord() bool {
	for ; ; r.pos++ {
		r.discardConsumed()
		if r.pos == len(r.buf) && !r.fillBuffer() {
			return false
		}
		switch c := r.buf[r.pos]; {
		case c == '{':
			return true
		case c == '\n':
			r.line, r.indent = r.line+1, 0
		case c == ' ' || c == '\t':
			r.indent++
		case c == '\r' || c == ',':
		case c == '\xef' || c == '\xbb' || c == '\xbf': // the byte-order mark of a concatenated file
		case c == '[' && !r.inArray && r.isEventArrayStart():
			r.inArray = true
		case c == ']' && r.inArray:
			r.inArray = false
		default:
			return true
		}
	}
}

// isEventArrayStart reports whether the '[' at r.pos opens an array of events,
// as opposed to a line that is not an event.
func (r *Reader) isEventArrayStart() bool {
	next, i := r.peekByte(r.pos+1, whitespace)
	if next == ']' && r.line == 1 {
		after, _ := r.peekByte(i+1, whitespace)
		return after == 0
	}
	return next == '{'
}

// readSingleLine consumes the rest of the line as record.Value if it looks like
// one object, and reports whether it did. This fast path does not parse the JSON.
func (r *Reader) readSingleLine(record *event.Record) bool {
	end := r.pos
	for {
		if i := bytes.IndexByte(r.buf[end:], '\n'); i >= 0 {
			end += i
			break
		}
		end = len(r.buf)
		if end-r.pos > event.MaxSize+len("\r") {
			return false
		}
		if !r.fillBuffer() {
			break
		}
	}
	line := bytes.TrimSpace(r.buf[r.pos:end])
	if !r.wouldBlock && !looksLikeOneObject(line) {
		return false
	}
	record.Value, r.pos = line, end
	return true
}

// looksLikeOneObject reports whether line is enclosed in braces. It rejects CR-only
// line endings, and the `}{"` left by concatenating a file with no final newline.
func looksLikeOneObject(line []byte) bool {
	return len(line) >= 2 && line[0] == '{' && line[len(line)-1] == '}' &&
		bytes.IndexByte(line, '\r') < 0 && !bytes.Contains(line, []byte(`}{"`))
}

// readFramedRecord consumes an event up to its closing bracket or, if it is
// malformed, up to the end of the last line that can belong to it.
func (r *Reader) readFramedRecord(record *event.Record) {
	var outline event.JSONFramer
	size, isObject := 0, r.buf[r.pos] == '{' || r.inArray
	latest := indentUndefined
	for ended := false; !ended && (r.pos < len(r.buf) || r.fillBuffer()); {
		// Search in chunks, or a long line of short events would take quadratic time.
		chunk, _, lineEnds := bytes.Cut(r.buf[r.pos:min(r.pos+1024, len(r.buf))], []byte("\n"))
		n := len(chunk)
		if isObject {
			n, ended = outline.ScanChunk(chunk)
		}
		r.pos, size = r.pos+n, size+n
		if !ended && lineEnds {
			ended = !outline.CanContinue() || !r.isContinuationLine(&latest, outline.ExpectsValue())
			if !ended {
				r.pos++
				r.line++
				size++
			}
		}
		if size > event.MaxSize {
			r.discardConsumed()
		}
	}
	if size > event.MaxSize {
		record.Value, record.DecodeError = outline.BuildStub(), event.ErrTooLarge
		return
	}
	record.Value = r.buf[r.pos-size : r.pos]
}

// A lineIndentation is the indentation of a line relative to its event's first line.
type lineIndentation int

const (
	indentUndefined lineIndentation = iota // the first line, or an empty one
	indentSame
	indentDeeper
)

// isContinuationLine reports whether the next line continues an unclosed event, and
// sets *current to that line's indentation. It must mistake neither a nested object
// for the next event, nor the next event for a part of a truncated one.
func (r *Reader) isContinuationLine(current *lineIndentation, awaitsValue bool) bool {
	c, i := r.peekByte(r.pos+1, " \t")
	previous := *current
	switch {
	case c == '\r' || c == '\n':
		*current = indentUndefined
		return true
	case i-r.pos-1 > r.indent:
		*current = indentDeeper
		return c != '{' || awaitsValue || previous != indentUndefined
	}
	*current = indentSame
	return c == '"' || c == '}' || c == ']' || c == ',' || awaitsValue && previous == indentSame
}
