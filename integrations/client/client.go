// Package client requests decisions from a Sluice service, and guards an agent's
// tools with them.
//
// It fails closed: a missing response is an error, never permission. Text that
// could not be delivered is reported in an unscanned event before the session's
// next event, which restricts the session.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"sluice/api"
	"sluice/event"
)

// A Client talks to one service. It is safe for concurrent use.
type Client struct {
	// HTTP may be changed before the first call, for example to set another timeout.
	// It uses no proxy and follows no redirect, so that the token goes to the
	// service alone.
	HTTP *http.Client
	// Transport is that of HTTP. Set its TLSClientConfig to trust a private certificate.
	Transport *http.Transport
	// Adapter is the value of [api.AdapterHeader], if any.
	Adapter string
	// Settings, if not nil, are those by which requests are evaluated. They apply only
	// to the service that [Discover] finds in a state directory, which supplies their key.
	Settings *api.NamedSettings
	// Unscanned holds the markers of sessions with undelivered text. The default
	// is in memory; replace it before the first call to keep them across restarts.
	Unscanned UnscannedStore

	url, token     string
	stateDirectory string // empty unless the service was found there
	serviceFile    atomic.Pointer[cachedServiceFile]
}

// New returns a client of the service at baseURL, whose scheme defaults to http.
func New(baseURL, token string) *Client {
	if !strings.Contains(baseURL, "://") {
		baseURL = "http://" + baseURL
	}
	transport := &http.Transport{MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute}
	return &Client{
		HTTP: &http.Client{
			Timeout:       15 * time.Second,
			Transport:     transport,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		Transport: transport,
		Unscanned: new(memoryStore),
		url:       strings.TrimSuffix(baseURL, "/"),
		token:     token,
	}
}

// URL returns the service's base URL.
func (c *Client) URL() string { return c.url }

// A StatusError is a response that holds no decision on the event.
type StatusError struct {
	Status int // the HTTP status code
	Reason event.Reason
	Detail string
}

func (e *StatusError) Error() string {
	return "the service rejected the request: " + cmp.Or(e.Detail, http.StatusText(e.Status))
}

// PostEvents sends one event or JSON Lines of events, and returns their decisions,
// errors among them. Unlike [Client.Judge], it neither adds nor reports
// markers of unscanned text.
func (c *Client) PostEvents(ctx context.Context, events []byte) ([]event.Decision, error) {
	responseBody, err := c.sendRequest(ctx, http.MethodPost, "/v1/events", events)
	if err != nil {
		return nil, err
	}
	var decisions []event.Decision
	for line := range bytes.Lines(responseBody) {
		var d event.Decision
		if json.Unmarshal(line, &d, allowInvalidUTF8) != nil || !isKnownAction(d.Action) {
			return nil, errNoDecision
		}
		decisions = append(decisions, d)
	}
	if len(decisions) == 0 {
		return nil, errNoDecision
	}
	return decisions, nil
}

// allowInvalidUTF8 is needed because session and tool names are arbitrary bytes.
var allowInvalidUTF8 = jsontext.AllowInvalidUTF8(true)

var errNoDecision = errors.New("the response to POST /v1/events is not a decision: is this address a Sluice service?")

func isKnownAction(a event.Action) bool {
	switch a {
	case event.Allow, event.Advise, event.Block, event.Clear, event.Deny, event.Error:
		return true
	}
	return false
}

// CheckReady returns nil if the service can evaluate events now.
func (c *Client) CheckReady(ctx context.Context) error {
	_, err := c.sendRequest(ctx, http.MethodGet, "/readyz", nil)
	return err
}

// GetStatus returns what is running, under an agent's policy or, for "", the default one.
func (c *Client) GetStatus(ctx context.Context, agent string) (api.Status, error) {
	return getJSON[api.Status](ctx, c, "/v1/status?agent="+url.QueryEscape(agent))
}

// GetSession returns one session's state and latest decisions.
func (c *Client) GetSession(ctx context.Context, id string) (api.Session, error) {
	return getJSON[api.Session](ctx, c, "/v1/session?id="+url.QueryEscape(id))
}

// ListRestricted lists the sessions that were restricted last. It needs the operator's token.
func (c *Client) ListRestricted(ctx context.Context, limit int) (api.Restricted, error) {
	return getJSON[api.Restricted](ctx, c, "/v1/sessions?limit="+strconv.Itoa(limit))
}

// GetReport aggregates the decisions from since until now. It needs the operator's token.
func (c *Client) GetReport(ctx context.Context, since time.Time) (api.Report, error) {
	return c.GetFilteredReport(ctx, since, api.Filter{})
}

// ReleaseSession clears a session's restriction and drops what is stored about it. It
// needs the operator's token.
func (c *Client) ReleaseSession(ctx context.Context, session string) (event.Decision, error) {
	// Unlike an event, this request is accepted while the service is overloaded.
	body, err := json.Marshal(map[string]string{"session": session}, allowInvalidUTF8)
	if err != nil {
		return event.Decision{}, err
	}
	return requestJSON[event.Decision](ctx, c, http.MethodPost, "/v1/release", body)
}

// AcceptLostState lifts the restriction that a loss of stored facts has put on
// every session of a standalone service. It needs the operator's token.
func (c *Client) AcceptLostState(ctx context.Context) (api.LostStateAcceptance, error) {
	return requestJSON[api.LostStateAcceptance](ctx, c, http.MethodPost, "/v1/lost-state/accept", nil)
}

func getJSON[T any](ctx context.Context, c *Client, path string) (T, error) {
	return requestJSON[T](ctx, c, http.MethodGet, path, nil)
}

// postBulkRequest is requestJSON for a request that may take [api.BulkTimeout]. It
// extends the timeout of c.HTTP by that.
func postBulkRequest[T any](ctx context.Context, c *Client, path string, body []byte) (T, error) {
	return requestJSON[T](context.WithValue(ctx, bulkRequestKey{}, true), c, http.MethodPost, path, body)
}

// bulkRequestKey marks the context of a request of postBulkRequest.
type bulkRequestKey struct{}

// requestJSON sends a request and decodes its response as a T.
func requestJSON[T any](ctx context.Context, c *Client, method, path string, body []byte) (result T, err error) {
	responseBody, err := c.sendRequest(ctx, method, path, body)
	if err == nil {
		err = json.Unmarshal(responseBody, &result, allowInvalidUTF8)
	}
	return result, err
}

// sendRequest returns the body of a response with status 200. Any other
// status is a [*StatusError].
func (c *Client) sendRequest(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	if c.Adapter != "" {
		request.Header.Set(api.AdapterHeader, c.Adapter)
	}
	if err := c.setSettingsHeader(request.Header); err != nil {
		return nil, err
	}
	httpClient := *c.HTTP
	if httpClient.Timeout > 0 && ctx.Value(bulkRequestKey{}) != nil {
		httpClient.Timeout += api.BulkTimeout
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, err
	}
	responseBody, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		var d event.Decision
		_ = json.Unmarshal(responseBody, &d, allowInvalidUTF8) // a proxy's error page leaves only the status
		return nil, &StatusError{response.StatusCode, d.Reason, d.Detail}
	}
	return responseBody, nil
}
