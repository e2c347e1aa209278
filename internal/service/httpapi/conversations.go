package httpapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"sluice/api"
	"sluice/event"
	"sluice/internal/input/chat"
	"sluice/stream"
)

// maxRecordsPerBatch is the number of a conversation's events in one call of [Backend.Judge].
const maxRecordsPerBatch = 1024

// A statusError is an error with the HTTP status of its response.
type statusError struct {
	status int
	error
}

// newInputError returns the error for a body that could not be decoded.
func newInputError(err error) *statusError {
	if decodeErr, ok := errors.AsType[*event.DecodeError](err); ok && decodeErr.Reason == event.ReasonTooLarge {
		return &statusError{http.StatusRequestEntityTooLarge, err}
	}
	return &statusError{http.StatusBadRequest, err}
}

// newUnavailableError counts a rejection, and returns an error that the client may retry.
func (s *server) newUnavailableError(err error) *statusError {
	s.Metrics.CountRejection(api.ReasonUnavailable)
	return &statusError{http.StatusServiceUnavailable, err}
}

var errBodyTooLarge = &statusError{http.StatusRequestEntityTooLarge, fmt.Errorf("the body is larger than %d MiB", event.MaxSize>>20)}

// processWholeBody calls process with the decompressed body of r, within the
// server's limits on requests and memory.
func (s *server) processWholeBody(w http.ResponseWriter, r *http.Request, process func(context.Context, []byte) *statusError) *statusError {
	if r.ContentLength > event.MaxSize {
		return errBodyTooLarge
	}
	if !s.requestSlots.TryAcquire(1) {
		return s.newUnavailableError(fmt.Errorf("too many concurrent requests (max_requests=%d)", s.MaxRequests))
	}
	defer s.requestSlots.Release(1)
	body := s.newLimitedBody(w, r)
	defer body.bodyMemory.release()
	content, err := stream.Decompress(body)
	var data bytes.Buffer
	if err == nil {
		defer content.Close()
	}
	for err == nil && data.Len() <= event.MaxSize {
		if body.err = body.reserveMemory(&body.bodyMemory, int64(data.Len())); body.err != nil {
			break
		}
		_, err = io.CopyN(&data, content, smallBodyBytes)
	}
	switch {
	case data.Len() > event.MaxSize:
		return errBodyTooLarge
	case body.err != nil:
		return s.newUnavailableError(body.err)
	case !errors.Is(err, io.EOF):
		return newInputError(fmt.Errorf("decompress the body: %w", err))
	}
	// Events that have arrived are evaluated even if the client has disconnected.
	return process(context.WithoutCancel(r.Context()), data.Bytes())
}

var errLinksUnavailable = errors.New("the session links could not be read or stored: check the brokers, and this user's access to the links topic")

// judgeBatch returns the decisions on the events of batch, and commits it. It
// fails if any event was not evaluated.
func (s *server) judgeBatch(ctx context.Context, batch *chat.Batch, sender Sender) ([]event.Decision, *statusError) {
	if batch.Err != nil {
		return nil, s.newUnavailableError(errLinksUnavailable)
	}
	var decisions []event.Decision
	for records := range slices.Chunk(batch.Records, maxRecordsPerBatch) {
		start := len(decisions)
		decisions = s.Backend.Judge(ctx, records, sender, decisions)
		for _, d := range decisions[start:] {
			if d.Reason == api.ReasonUnavailable {
				return decisions, s.newUnavailableError(errors.New(d.Detail))
			}
		}
	}
	batch.Commit()
	return decisions, nil
}

// flushLinks makes the links of the current request available to other instances.
func (s *server) flushLinks(ctx context.Context) *statusError {
	if s.tracker.Links.Flush(ctx) != nil {
		return s.newUnavailableError(errLinksUnavailable)
	}
	return nil
}
