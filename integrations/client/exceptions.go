package client

import (
	"context"
	"encoding/json/v2"
	"net/http"
	"net/url"

	"sluice/api"
	"sluice/event"
)

// AddException stores x, and releases the sessions that only the false alarms it
// covers have restricted or traced. It needs the operator's token.
func (c *Client) AddException(ctx context.Context, x event.Exception) (api.ExceptionChange, error) {
	body, err := json.Marshal(x, allowInvalidUTF8)
	if err != nil {
		return api.ExceptionChange{}, err
	}
	return postBulkRequest[api.ExceptionChange](ctx, c, "/v1/exceptions", body)
}

// ListExceptions returns all exceptions, including expired ones. It needs the operator's token.
func (c *Client) ListExceptions(ctx context.Context) (api.ExceptionList, error) {
	return getJSON[api.ExceptionList](ctx, c, "/v1/exceptions")
}

// RemoveException deletes the exception with the given id. It needs the operator's token.
func (c *Client) RemoveException(ctx context.Context, id string) (api.ExceptionChange, error) {
	return requestJSON[api.ExceptionChange](ctx, c, http.MethodDelete, "/v1/exceptions/"+url.PathEscape(id), nil)
}
