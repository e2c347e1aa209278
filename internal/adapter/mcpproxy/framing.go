package mcpproxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"net"
	"slices"
	"strconv"
	"sync"

	"sluice/internal/input/mcp"
)

// maxLineBytes leaves room for the field name of a server-sent event.
const maxLineBytes = mcp.MaxMessageBytes + mcp.IDSearchBytes

// readLines yields each line of input without its terminator, in a new slice,
// until input ends or fails. Of a line over maxLineBytes it keeps only that many
// bytes and the end, so that [mcp.Decode] rejects it and [mcp.RecoverID] works.
func readLines(input io.Reader, bufferBytes int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		reader := bufio.NewReaderSize(input, bufferBytes)
		var line []byte
		for {
			chunk, err := reader.ReadSlice('\n')
			line = append(line, chunk...)
			if tailOffset := len(line) - mcp.IDSearchBytes; tailOffset > maxLineBytes {
				line = slices.Delete(line, maxLineBytes, tailOffset)
			}
			if errors.Is(err, bufio.ErrBufferFull) {
				continue
			}
			if len(line) == 0 || !yield(bytes.TrimRight(line, "\r\n")) || err != nil {
				return
			}
			line = nil
		}
	}
}

// readMessages yields the lines of a stdio stream that are not blank.
func readMessages(input io.Reader) iter.Seq[[]byte] {
	const pipeCapacityBytes = 64 << 10
	return func(yield func([]byte) bool) {
		for line := range readLines(input, pipeCapacityBytes) {
			if len(bytes.TrimSpace(line)) > 0 && !yield(line) {
				return
			}
		}
	}
}

// A lineWriter writes whole lines to a stdio stream. It is safe for concurrent use.
type lineWriter struct {
	mutex  sync.Mutex
	output io.Writer
}

// writeLine writes message, unless it is nil. An error is ignored: it means
// that the peer has exited, which ends the stream that is read from it.
func (w *lineWriter) writeLine(message []byte) {
	if message == nil {
		return
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	_, _ = w.output.Write(append(message, '\n'))
}

// A streamEvent is one server-sent event. Each field may be absent.
type streamEvent struct {
	data              []byte
	id                string
	retryMilliseconds int
}

// readStreamEvents yields the events of a text/event-stream, also those that hold
// only a comment. The data of an event of a type other than "message" is left out.
func readStreamEvents(input io.Reader) iter.Seq[streamEvent] {
	const bufferBytes = 8 << 10
	return func(yield func(streamEvent) bool) {
		var e streamEvent
		isMessage := true
		for line := range readLines(input, bufferBytes) {
			name, value, _ := bytes.Cut(bytes.TrimPrefix(line, []byte("\uFEFF")), []byte(":"))
			value = bytes.TrimPrefix(value, []byte(" "))
			switch string(name) {
			case "data":
				if e.data == nil {
					e.data = value
				} else if len(e.data) <= mcp.MaxMessageBytes {
					e.data = append(append(e.data, '\n'), value...)
				}
			case "event":
				isMessage = len(value) == 0 || string(value) == "message"
			case "id":
				// A CR would end the line at the client, and start a field that was not scanned.
				if len(value) <= mcp.IDSearchBytes && !bytes.ContainsAny(value, "\r\x00") {
					e.id = string(value)
				}
			case "retry":
				e.retryMilliseconds, _ = strconv.Atoi(string(value)) // the format ignores an invalid value
			}
			if len(line) > 0 {
				continue
			}
			if !isMessage || len(e.data) == 0 {
				e.data = nil
			}
			if !yield(e) {
				return
			}
			e, isMessage = streamEvent{}, true
		}
	}
}

// writeTo writes e in the text/event-stream format. An empty event is written as
// a comment, which keeps the connection alive.
func (e streamEvent) writeTo(output io.Writer) error {
	var fields []byte
	if e.id != "" {
		fields = append(fields, "id: "+e.id+"\n"...)
	}
	if e.retryMilliseconds > 0 {
		fields = append(fields, "retry: "+strconv.Itoa(e.retryMilliseconds)+"\n"...)
	}
	switch {
	case e.data != nil:
		fields = append(fields, "event: message\ndata: "...)
	case fields != nil:
		fields = append(fields, "data: "...)
	default:
		fields = append(fields, ':')
	}
	_, err := (&net.Buffers{fields, e.data, []byte("\n\n")}).WriteTo(output)
	return err
}
