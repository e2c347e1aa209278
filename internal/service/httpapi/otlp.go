package httpapi

import (
	"context"
	"net/http"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// statusMessageField is the number of the field "message" of google.rpc.Status.
const statusMessageField = 2

// handleOTLPExport serves OTLP/HTTP, for both signals. The response has the
// request's encoding, and is an empty message or a google.rpc.Status.
func (s *server) handleOTLPExport(w http.ResponseWriter, r *http.Request, role callerRole) {
	err := s.processWholeBody(w, r, func(ctx context.Context, body []byte) *statusError {
		batch := s.tracker.NewBatch()
		counts, err := s.otlpReader.ReadRequest(ctx, body, batch)
		if err != nil {
			return newInputError(err)
		}
		if _, err := s.judgeBatch(ctx, batch, identifySender(r, role)); err != nil {
			return err
		}
		s.Metrics.CountModelSpans(counts.Complete, counts.Empty, counts.Truncated)
		return s.flushLinks(ctx)
	})
	status, message := http.StatusOK, ""
	if err != nil {
		status, message = err.status, err.Error()
	}
	if strings.Contains(strings.ToLower(r.Header.Get("Content-Type")), "json") {
		writeJSON(w, status, struct {
			Message string `json:"message,omitempty"`
		}{message})
		return
	}
	w.Header().Set("Content-Type", "application/x-protobuf")
	w.WriteHeader(status)
	if message != "" {
		_, _ = w.Write(protowire.AppendString(protowire.AppendTag(nil, statusMessageField, protowire.BytesType), message)) // as in writeOK
	}
}
