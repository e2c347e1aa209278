package httpapi

import (
	"context"
	"net/http"

	"sluice/internal/input/litellm"
)

// acceptAPIKey lets a request present its token in the header x-api-key.
func acceptAPIKey(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if key := r.Header.Get("X-Api-Key"); key != "" && r.Header.Get("Authorization") == "" {
			r = r.Clone(r.Context())
			r.Header.Set("Authorization", "Bearer "+key)
		}
		next.ServeHTTP(w, r)
	})
}

// handleLiteLLMCheck serves LiteLLM's generic guardrail API. LiteLLM fails the
// model call on any status but 200.
func (s *server) handleLiteLLMCheck(w http.ResponseWriter, r *http.Request, role callerRole) {
	var answer litellm.Answer
	err := s.processWholeBody(w, r, func(ctx context.Context, body []byte) *statusError {
		batch := s.tracker.NewBatch()
		check, err := litellm.ReadCheck(ctx, body, batch)
		if err != nil {
			return newInputError(err)
		}
		decisions, judgeErr := s.judgeBatch(ctx, batch, identifySender(r, role))
		if judgeErr != nil {
			return judgeErr
		}
		answer = check.Conclude(decisions)
		return s.flushLinks(ctx)
	})
	if err != nil {
		writeJSON(w, err.status, litellm.NewBlockedAnswer(err.Error()))
		return
	}
	writeJSON(w, http.StatusOK, answer)
}
