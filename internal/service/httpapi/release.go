package httpapi

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"time"

	"sluice/api"
	"sluice/event"
	"sluice/internal/service/search"
)

// bulkReleaseDuration is how long a request starts new batches. Many reverse proxies
// close a request after a minute.
const bulkReleaseDuration = 45 * time.Second

// submitReleases submits a release event for each session. It returns their
// decisions, or the first error among them.
func submitReleases(ctx context.Context, backend Backend, sessions []search.Session) ([]event.Decision, error) {
	records := make([]event.Record, len(sessions))
	for i, session := range sessions {
		release := event.Fields{Session: session.Name, Kind: event.Release.String()}
		records[i].Value = release.AppendJSON(nil)
	}
	decisions := backend.Judge(ctx, records, Sender{Operator: true}, nil)
	for i := range decisions {
		switch d := &decisions[i]; {
		case d.Reason == api.ReasonUnavailable:
			return nil, errors.New(d.Detail)
		case d.Action == event.Error:
			return nil, requestError(d.Detail)
		}
	}
	return decisions, nil
}

// releaseSession releases the session named in the body.
func (s *server) releaseSession(r *http.Request, _ callerRole) (any, error) {
	var request struct {
		Session string `json:"session"`
	}
	if decodeBody(r, &request) != nil || request.Session == "" {
		return nil, requestError(`the body has no session: send {"session": "NAME"}`)
	}
	decisions, err := submitReleases(r.Context(), s.Backend, []search.Session{{Name: request.Session}})
	if err != nil {
		return nil, err
	}
	return decisions[0], nil
}

// decodeBulkRelease decodes r's body, with the current time as the default of Until.
func decodeBulkRelease(r *http.Request) (request api.BulkReleaseRequest, err error) {
	// Ignoring a misspelled member would widen the selection.
	if err := json.UnmarshalRead(r.Body, &request, json.RejectUnknownMembers(true)); err != nil {
		return request, requestError(fmt.Sprintf("the body is not a bulk release: %.200s", err.Error()))
	}
	if !request.All && request.Filter == (api.Filter{Until: request.Filter.Until}) {
		return request, requestError(`the body selects no session: send a "filter", or {"all": true}`)
	}
	if request.Filter.Until.IsZero() {
		request.Filter.Until = time.Now().UTC()
	}
	return request, nil
}

// releaseMatching releases the sessions that the body selects, for about
// bulkReleaseDuration. A release removes the session from both sources, so a
// repeated request continues with the remaining ones.
func (s *server) releaseMatching(r *http.Request, _ callerRole) (any, error) {
	deadline := time.Now().Add(bulkReleaseDuration)
	request, err := decodeBulkRelease(r)
	if err != nil {
		return nil, err
	}
	release, err := NewBulkRelease(r.Context(), s.Backend)
	if err != nil {
		return nil, err
	}
	selected, skippedCount, err := release.Sources.SelectSessions(r.Context(), request.Filter)
	if err != nil {
		return nil, err
	}
	result := api.BulkRelease{Skipped: skippedCount, Until: request.Filter.Until, TrimmedUntil: release.Sources.TrimmedUntil}
	released := selected
	if !request.DryRun {
		var kept []search.Session
		if released, kept, err = release.ReleaseSessions(r.Context(), selected, deadline); err != nil {
			return nil, err
		}
		result.Skipped += len(kept)
		result.Remaining = len(selected) - len(released) - len(kept)
	}
	for _, session := range released {
		if session.IsRestricted {
			result.Restricted++
		} else {
			result.Unrestricted++
		}
	}
	return result, nil
}
