package httpapi

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"sluice/api"
	"sluice/event"
)

// Buffers up to smallBodyBytes need no reservation. Above that, all bodies share
// bodyBudgetBytes, and all responses responseBudgetBytes.
const (
	smallBodyBytes      = 64 << 10
	bodyBudgetBytes     = 3 * event.MaxSize
	responseBudgetBytes = 16 << 20
)

// A limitedBody reads a request's body within the server's limits. Past a limit
// it fails, but only after smallBodyBytes, which is enough to identify the session.
type limitedBody struct {
	*server
	request    *http.Request
	controller *http.ResponseController
	deadline   time.Time // for reading
	// admissionErr is not nil if MaxRequests was exceeded.
	admissionErr error

	monitor        transferMonitor
	bodyMemory     reservation
	responseMemory reservation
	batchBytes     int64 // read for the current batch of events
	err            error // returned by every later Read
}

func (s *server) newLimitedBody(w http.ResponseWriter, r *http.Request) *limitedBody {
	b := &limitedBody{server: s, request: r, controller: http.NewResponseController(w), deadline: time.Now().Add(s.Timeout)}
	b.bodyMemory = reservation{budget: s.bodyBudget, monitor: &b.monitor}
	b.responseMemory = reservation{budget: s.responseBudget, monitor: &b.monitor}
	return b
}

var (
	errBodyTruncated = errors.New("the request was cut short: the connection closed before the end of the body")
	errBodyStalled   = errors.New("the request stalled while others waited for its memory")
)

func (b *limitedBody) Read(p []byte) (int, error) {
	if b.err == nil && b.batchBytes >= smallBodyBytes {
		b.err = b.reserveBodyMemory()
	}
	if b.err != nil {
		return 0, b.err
	}
	n, isInterrupted, err := b.monitor.runTransfer(b.request.Body.Read, p, b.controller.SetReadDeadline)
	b.batchBytes += int64(n)
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return n, err
	case isInterrupted:
		b.err = errBodyStalled
	case errors.Is(err, os.ErrDeadlineExceeded):
		b.err = fmt.Errorf("the request took too long to arrive (request_timeout=%s)", b.Timeout)
	default:
		b.err = errBodyTruncated
	}
	return n, b.err
}

// reserveBodyMemory reserves the size of the largest batch so far, since its
// buffer is reused.
func (b *limitedBody) reserveBodyMemory() error {
	switch {
	case b.admissionErr != nil:
		return b.admissionErr
	case b.responseMemory.isOverLimit():
		return nil // waiting could deadlock with a request that waits for response memory
	}
	return b.reserveMemory(&b.bodyMemory, min(b.batchBytes, event.MaxSize))
}

// reserveMemory grows r to size. The wait does not count against the client's
// time to send the request.
func (b *limitedBody) reserveMemory(r *reservation, size int64) error {
	if size < smallBodyBytes {
		return nil
	}
	start := time.Now()
	err := r.growTo(size, b.Timeout)
	if waited := time.Since(start); waited > evictionInterval {
		b.deadline = b.deadline.Add(waited)
		_ = b.controller.SetReadDeadline(b.deadline) // if this fails, the default deadline applies
	}
	return err
}

// attachReadError sets an error on every record if MaxRequests was exceeded, or on
// the last one if a read error truncated it. The backend then decides those
// records as errors, which restricts their sessions.
func (b *limitedBody) attachReadError(records []event.Record) {
	cause := b.admissionErr
	if cause == nil {
		cause = b.err
		records = records[len(records)-1:]
		if cause == nil || records[0].DecodeError != nil || isCompleteJSON(records[0].Value) {
			return
		}
	}
	for i := range records {
		records[i].DecodeError = &event.DecodeError{Reason: api.ReasonUnavailable, Detail: cause.Error()}
	}
}

func isCompleteJSON(value jsontext.Value) bool {
	return value.IsValid(allowInvalidUTF8, jsontext.AllowDuplicateNames(true))
}
