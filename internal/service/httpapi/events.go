package httpapi

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"sluice/api"
	"sluice/event"
	"sluice/internal/adapter/warning"
	"sluice/internal/fileio"
	"sluice/stream"
)

// maxResponseBytes bounds a request's decisions. They are buffered until the request
// ends, as most clients read nothing before they have sent everything.
const maxResponseBytes = 64 << 20

// A requestState holds the reusable buffers of one request to /v1/events.
type requestState struct {
	peeker    *bufio.Reader // only to check for a byte-order mark
	reader    stream.Reader
	batch     stream.Batch
	decisions []event.Decision

	adapterName   string // if not empty, decisions get their warning texts
	response      []byte // one decision per line
	decisionCount int
	lastReason    event.Reason
	// incompleteSessions has the sessions with an event that was not evaluated.
	incompleteSessions map[string]bool
}

var requestStatePool = sync.Pool{New: func() any { return &requestState{peeker: bufio.NewReaderSize(nil, 0)} }}

// returnToPool pools state, unless a large request has grown its buffers.
func (state *requestState) returnToPool() {
	state.peeker.Reset(nil)
	state.reader.Reset(nil, "")
	if state.decisionCount == 1 && cap(state.response) <= smallBodyBytes {
		state.response = state.response[:0]
		state.decisionCount = 0
		state.incompleteSessions = nil
		requestStatePool.Put(state)
	}
}

// dropLargeInputBuffers frees the events of a large request, so that a client
// that does not read its response cannot retain them.
func (state *requestState) dropLargeInputBuffers() {
	if state.decisionCount > 1 || cap(state.batch.Buffer) > 4*smallBodyBytes {
		state.reader, state.batch, state.decisions = stream.Reader{}, stream.Batch{}, nil
	}
}

// newTextReader converts body to UTF-8 if it starts with a byte-order mark, as a posted file may.
func (state *requestState) newTextReader(body io.Reader) io.Reader {
	state.peeker.Reset(body)
	return fileio.NewBufferedTextReader(state.peeker)
}

// appendDecision adds d to the response.
func (state *requestState) appendDecision(d event.Decision) {
	// A call must not be allowed because the result before it was not scanned.
	if state.incompleteSessions[d.Session] && (d.Action == event.Allow || d.Action == event.Advise) {
		d = NewUnavailableDecision(d, "an earlier event of the session was not evaluated")
	}
	if d.Reason == api.ReasonUnavailable && d.Session != "" {
		if state.incompleteSessions == nil {
			state.incompleteSessions = map[string]bool{}
		}
		state.incompleteSessions[d.Session] = true
	}
	state.response = append(warning.AppendDecision(state.response, &d, state.adapterName), '\n')
	state.decisionCount++
	state.lastReason = d.Reason
}

// handleEvents responds with one decision per event in the body.
func (s *server) handleEvents(w http.ResponseWriter, r *http.Request, role callerRole) {
	start := time.Now()
	state, _ := requestStatePool.Get().(*requestState)
	defer state.returnToPool()
	state.adapterName = r.Header.Get(api.AdapterHeader)

	body := s.newLimitedBody(w, r)
	defer body.bodyMemory.release()
	defer body.responseMemory.release()
	if s.requestSlots.TryAcquire(1) {
		defer s.requestSlots.Release(1)
	} else {
		body.admissionErr = fmt.Errorf("too many concurrent requests (max_requests=%d)", s.MaxRequests)
		// If this fails, the default deadline applies.
		_ = body.controller.SetReadDeadline(start.Add(time.Second))
	}
	// Events that have arrived are evaluated even if the client has disconnected.
	if err := s.evaluateBody(context.WithoutCancel(r.Context()), state, body, role); err != nil && state.lastReason != api.ReasonUnavailable {
		state.appendDecision(NewUnavailableDecision(event.Decision{}, err.Error()))
	}
	state.dropLargeInputBuffers()
	body.bodyMemory.release()
	if body.err != nil {
		// Drain the body, or a client that is still sending would get EPIPE in place of the response.
		_, _ = io.CopyN(io.Discard, r.Body, event.MaxSize)
	}
	if state.decisionCount == 0 {
		state.appendDecision(event.Decision{Action: event.Error, Reason: event.ReasonMalformed, Detail: "the request holds no event"})
	}
	s.writeDecisions(w, state, body)
	s.Metrics.ObserveRequestDuration(time.Since(start))
}

var errResponseTooLarge = fmt.Errorf("the decisions exceed %d MiB, and the rest was not read: send fewer events at a time", maxResponseBytes>>20)

// evaluateBody appends a decision for each event in body. It returns an
// error if it stopped before the end.
func (s *server) evaluateBody(ctx context.Context, state *requestState, body *limitedBody, role callerRole) error {
	state.reader.Reset(state.newTextReader(body), "")
	for len(state.response) <= maxResponseBytes {
		state.batch.Records = state.batch.Records[:0]
		if err := state.reader.Read(ctx, &state.batch); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		body.attachReadError(state.batch.Records)
		state.decisions = s.Backend.Judge(ctx, state.batch.Records, identifySender(body.request, role), state.decisions[:0])
		for _, d := range state.decisions {
			state.appendDecision(d)
		}
		if body.admissionErr == nil {
			body.batchBytes = 0
		}
		if err := body.reserveMemory(&body.responseMemory, int64(cap(state.response))); err != nil {
			return err
		}
	}
	return errResponseTooLarge
}

// writeDecisions sends the buffered decisions. Only a single decision can have a
// status other than 200.
func (s *server) writeDecisions(w http.ResponseWriter, state *requestState, body *limitedBody) {
	contentType, status := "application/x-ndjson", http.StatusOK
	if state.decisionCount == 1 {
		contentType, status = "application/json", mapReasonToStatus(state.lastReason)
	}
	if mapReasonToStatus(state.lastReason) != http.StatusOK {
		s.Metrics.CountRejection(state.lastReason)
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(state.response)))
	// Waiting for memory or for an inspection does not count against the client.
	_ = body.controller.SetWriteDeadline(time.Now().Add(s.Timeout)) // if this fails, the default deadline applies
	w.WriteHeader(status)
	// Writing in chunks distinguishes a slow client from a stalled one.
	for chunk := range slices.Chunk(state.response, smallBodyBytes) {
		if _, _, err := body.monitor.runTransfer(w.Write, chunk, body.controller.SetWriteDeadline); err != nil {
			return // the client has disconnected or was evicted
		}
	}
}
