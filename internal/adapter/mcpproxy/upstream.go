package mcpproxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"sluice/internal/input/mcp"
)

const (
	jsonMediaType   = "application/json"
	streamMediaType = "text/event-stream"
	maxRedirects    = 5
	maxIdleConns    = 64
)

// An Upstream is a server that speaks Streamable HTTP.
type Upstream struct {
	// URL is the server's MCP endpoint.
	URL *url.URL

	header http.Header
	client *http.Client
}

// NewUpstream returns the server at address. Each of headerLines, in the form
// "Name: value", is added to every request.
func NewUpstream(address string, headerLines []string) (*Upstream, error) {
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("--upstream must be an http or https URL, such as https://example.com/mcp")
	}
	header := http.Header{}
	for i, line := range headerLines {
		name, value, found := strings.Cut(line, ":")
		if !found {
			return nil, fmt.Errorf(`--header number %d must have the form "Name: value"`, i+1)
		}
		header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.WriteBufferSize, transport.ReadBufferSize = requestBufferBytes, requestBufferBytes
	transport.MaxIdleConnsPerHost = maxIdleConns
	return &Upstream{endpoint, header, &http.Client{Transport: transport, CheckRedirect: checkRedirect}}, nil
}

// checkRedirect follows a redirect only within the server's origin, so that
// credentials go nowhere else.
func checkRedirect(next *http.Request, previous []*http.Request) error {
	first := previous[0]
	if len(previous) > maxRedirects || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return errors.New("it redirects to another origin or method, or too often; give its final URL as --upstream")
	}
	return nil
}

// sendRequest takes ownership of header. Its error omits the URL, which may hold a key.
func (u *Upstream) sendRequest(ctx context.Context, method string, header http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, u.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(header, u.header)
	if body != nil {
		header.Set("Content-Type", jsonMediaType)
	}
	request.Header = header
	response, err := u.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("the request to the MCP server failed: %w", failure.Err)
	}
	return response, err
}

// postMessage sends a message that has no response, and discards the result.
func (u *Upstream) postMessage(ctx context.Context, header http.Header, message []byte) error {
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	header.Set("Accept", jsonMediaType+", "+streamMediaType)
	response, err := u.sendRequest(ctx, http.MethodPost, header, message)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func isEventStream(response *http.Response) bool {
	return strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), streamMediaType)
}

// readBody returns body, or enough of it for [mcp.Decode] to reject its size.
func readBody(body io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(body, mcp.MaxMessageBytes+1))
}

// routeResponse yields the events of response, with their data as the client may
// see it. A body that is not a stream is one event. A reply that the server is
// due is posted with the headers from newHeader.
func (c *connection) routeResponse(ctx context.Context, upstream *Upstream, response *http.Response, newHeader func() http.Header) iter.Seq[streamEvent] {
	return func(yield func(streamEvent) bool) {
		routeEvent := func(e streamEvent) bool {
			var reply []byte
			if e.data != nil {
				e.data, reply = c.routeServerMessage(ctx, e.data)
			}
			if reply != nil {
				_ = upstream.postMessage(ctx, newHeader(), reply) // the server's request then times out
			}
			return yield(e)
		}
		if isEventStream(response) {
			readStreamEvents(response.Body)(routeEvent)
		} else if body, err := readBody(response.Body); err == nil && len(body) > 0 {
			routeEvent(streamEvent{data: body})
		}
	}
}

// failRequest closes a request that the server did not answer, and returns the
// error for the client, or nil if request is no longer open. statusCode is that
// of the server's response, or 0 if sendErr prevented one.
func (c *connection) failRequest(request *openRequest, statusCode int, sendErr error) []byte {
	if request == nil || !c.closeRequest(request) {
		return nil
	}
	if sendErr != nil {
		return mcp.NewError(request.ID, mcp.CodeInternalError, "Sluice: "+sendErr.Error())
	}
	code := mcp.CodeInternalError
	if request.Method == mcp.MethodDiscover && (statusCode == http.StatusBadRequest || statusCode == http.StatusNotFound) {
		code = mcp.CodeMethodNotFound // an older server, so the client must try initialize
	}
	return mcp.NewError(request.ID, code, fmt.Sprintf("Sluice: the MCP server sent no valid response (HTTP status %d %s)", statusCode, http.StatusText(statusCode)))
}
