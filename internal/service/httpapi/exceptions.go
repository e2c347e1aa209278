package httpapi

import (
	"context"
	"encoding/json/v2"
	"errors"
	"net/http"

	"sluice/api"
	"sluice/event"
	"sluice/internal/allowfile"
)

// An ExceptionStore holds the operator's exceptions. A change is in effect when its
// method returns. An error that wraps [allowfile.ErrInvalid] is the client's.
type ExceptionStore interface {
	AddException(ctx context.Context, x event.Exception) (api.ExceptionChange, error)
	ListExceptions() ([]event.Exception, error)
	RemoveException(id string) (api.ExceptionChange, error)
}

func (s *server) addException(r *http.Request, _ callerRole) (any, error) {
	var x event.Exception
	// A misspelt member would otherwise widen the exception.
	if err := json.UnmarshalRead(r.Body, &x, json.RejectUnknownMembers(true)); err != nil {
		return nil, requestError("the body is not an exception: " + err.Error())
	}
	change, err := s.Exceptions.AddException(r.Context(), x)
	return change, classifyExceptionError(err)
}

func (s *server) listExceptions(*http.Request, callerRole) (any, error) {
	exceptions, err := s.Exceptions.ListExceptions()
	return api.ExceptionList{Exceptions: append([]event.Exception{}, exceptions...)}, err
}

func (s *server) removeException(r *http.Request, _ callerRole) (any, error) {
	change, err := s.Exceptions.RemoveException(r.PathValue("id"))
	return change, classifyExceptionError(err)
}

// classifyExceptionError returns err, as a requestError if the client caused it.
func classifyExceptionError(err error) error {
	if errors.Is(err, allowfile.ErrInvalid) {
		return requestError(err.Error())
	}
	return err
}
