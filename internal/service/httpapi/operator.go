package httpapi

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"time"

	"sluice/api"
	"sluice/engine"
	"sluice/event"
	"sluice/internal/pins"
)

const (
	maxTimelineEntries = 100
	// queryTimeout is shorter than the clients' timeout, so that they receive the cause.
	queryTimeout = 12 * time.Second
)

// decodeBody decodes the first JSON value of r's body. Member names match in any case.
func decodeBody(r *http.Request, target any) error {
	return json.UnmarshalDecode(jsontext.NewDecoder(r.Body, allowInvalidUTF8), target, json.MatchCaseInsensitiveNames(true))
}

// A requestError is a client error, which gets status 400.
type requestError string

func (e requestError) Error() string { return string(e) }

// A queryFunc returns the response to a request, to be encoded as JSON.
type queryFunc func(*http.Request, callerRole) (any, error)

// wrapJSON is wrapJSONWithTimeout with queryTimeout.
func (s *server) wrapJSON(query queryFunc) authenticatedHandler {
	return s.wrapJSONWithTimeout(query, queryTimeout)
}

// wrapJSONWithTimeout returns a handler that runs query and writes its result as JSON.
// A requestError gets status 400, and any other error 503.
func (s *server) wrapJSONWithTimeout(query queryFunc, timeout time.Duration) authenticatedHandler {
	return func(w http.ResponseWriter, r *http.Request, role callerRole) {
		ctx, cancel := context.WithTimeout(r.Context(), timeout)
		defer cancel()
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(timeout + time.Minute)) // else the server's applies
		r.Body = http.MaxBytesReader(w, r.Body, smallBodyBytes)
		result, err := query(r.WithContext(ctx), role)
		_, isClientError := errors.AsType[requestError](err)
		switch {
		case isClientError:
			writeJSON(w, http.StatusBadRequest, newErrorDecision(event.Decision{}, event.ReasonMalformed, err.Error()))
		case err != nil:
			s.rejectRequest(w, api.ReasonUnavailable, err.Error())
		default:
			writeJSON(w, http.StatusOK, result)
		}
	}
}

func (s *server) getStatus(r *http.Request, role callerRole) (any, error) {
	status, err := s.Status(identifySender(r, role), r.URL.Query().Get("agent"))
	if err != nil {
		return nil, err
	}
	status.Ready = s.Backend.Ready() == nil
	if role != roleOperator {
		status.Started = time.Time{}
	}
	return status, nil
}

func (s *server) getSession(r *http.Request, _ callerRole) (any, error) {
	id := r.URL.Query().Get("id")
	if id == "" {
		return nil, requestError("the query parameter id is missing: name the session with ?id=")
	}
	return s.Backend.Session(r.Context(), id, maxTimelineEntries)
}

func createCanary(*http.Request, callerRole) (any, error) {
	return map[string]string{"canary": engine.NewCanary()}, nil
}

// A LostStateAcceptor is a [Backend] that can lift the restriction which a loss
// of stored facts has put on every session.
type LostStateAcceptor interface {
	// AcceptLostState reports whether there was such a restriction.
	AcceptLostState() (bool, error)
}

func (s *server) acceptLostState(*http.Request, callerRole) (any, error) {
	acceptor, ok := s.Backend.(LostStateAcceptor)
	if !ok {
		return nil, requestError("only a standalone service can release all sessions after a loss of state: in a fleet, release each by name")
	}
	released, err := acceptor.AcceptLostState()
	return api.LostStateAcceptance{Released: released}, err
}

func (s *server) getReport(r *http.Request, _ callerRole) (any, error) {
	since := time.Now().Add(-24 * time.Hour)
	if sinceText := r.URL.Query().Get("since"); sinceText != "" && since.UnmarshalText([]byte(sinceText)) != nil {
		return nil, requestError(fmt.Sprintf("since must be a time in RFC 3339, such as 2027-01-31T09:00:00Z, got %.40q", sinceText))
	}
	query, err := parseQuery(r.URL.Query())
	if err != nil {
		return nil, err
	}
	return s.Backend.Report(r.Context(), since, query.Filter)
}

// checkPins compares the pinned files. An untrusted pin file is part of the
// response, not an error.
func (s *server) checkPins(*http.Request, callerRole) (any, error) {
	var response struct {
		pins.Report
		Untrusted string `json:"untrusted,omitempty"`
	}
	var err error
	response.Report, err = s.Pins().Check()
	if errors.Is(err, pins.ErrUntrusted) {
		response.Untrusted, err = err.Error(), nil
	}
	if response.Pins == nil {
		response.Pins = []pins.Status{}
	}
	return response, err
}

// acceptPins accepts the changes that the digest in the body identifies. The
// response lists the files that remain unreadable.
func (s *server) acceptPins(r *http.Request, role callerRole) (any, error) {
	var reviewed struct {
		Digest string `json:"digest"`
	}
	if decodeBody(r, &reviewed) != nil || reviewed.Digest == "" {
		return nil, requestError(`the body has no digest: send the {"digest": …} of the check that you reviewed`)
	}
	if _, err := s.Pins().Accept(reviewed.Digest); errors.Is(err, pins.ErrStale) {
		return nil, requestError(err.Error())
	} else if err != nil && !errors.Is(err, pins.ErrUnreadable) {
		return nil, err
	}
	return s.checkPins(r, role)
}
