package console

import (
	"bytes"
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

const (
	maxQueuedWrites = 4096
	flushTimeout    = time.Second
)

// A NonBlockingWriter passes log lines to another writer in the background, and
// drops them if that one stalls, as a pipe does that nobody reads. It is safe
// for concurrent use.
type NonBlockingWriter struct {
	queue        chan []byte // nil ends the background goroutine
	stopped      chan struct{}
	droppedCount atomic.Int64
}

// NewNonBlockingWriter returns a writer to target. After a gap, it writes a JSON
// line with the number of lines dropped.
func NewNonBlockingWriter(target io.Writer) *NonBlockingWriter {
	w := &NonBlockingWriter{queue: make(chan []byte, maxQueuedWrites), stopped: make(chan struct{})}
	go func() {
		defer close(w.stopped)
		for line := <-w.queue; line != nil; line = <-w.queue {
			_, _ = target.Write(line) // there is nowhere to report a failure
			if count := w.droppedCount.Swap(0); count > 0 {
				_, _ = fmt.Fprintf(target, `{"time":%q,"level":"WARN","msg":"log lines were dropped","count":%d}`+"\n", time.Now().Format(time.RFC3339Nano), count)
			}
		}
	}()
	return w
}

// Write queues or drops line. It never fails.
func (w *NonBlockingWriter) Write(line []byte) (int, error) {
	if len(line) > 0 {
		select {
		case w.queue <- bytes.Clone(line):
		default:
			w.droppedCount.Add(1)
		}
	}
	return len(line), nil
}

// Stop waits up to flushTimeout for the queued lines to be written. Later lines are lost.
func (w *NonBlockingWriter) Stop() {
	timeout := time.After(flushTimeout)
	select {
	case w.queue <- nil:
	case <-timeout:
		return
	}
	select {
	case <-w.stopped:
	case <-timeout:
	}
}
