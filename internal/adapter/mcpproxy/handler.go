package mcpproxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"sluice/internal/input/mcp"
)

const (
	// sessionHeader lets each client of a listening proxy name its own session.
	sessionHeader = "Sluice-Session"
	// maxHTTPSessions limits the MCP sessions whose open requests are remembered.
	maxHTTPSessions   = 4096
	readHeaderTimeout = 10 * time.Second
)

// unforwardedHeaders describe one hop or an encoding of the body, or would
// send the client past the proxy.
var unforwardedHeaders = []string{
	"Connection", "Keep-Alive", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade", "Expect",
	"Accept-Encoding", "Content-Encoding", "Content-Length", "Content-Type", "Origin", "Location", "Alt-Svc", sessionHeader,
}

// A handler proxies Streamable HTTP to an upstream server.
type handler struct {
	*Proxy
	upstream *Upstream
	// connections holds the state of 2025-11-25 sessions, which span requests.
	connections *lru.Cache[connectionKey, *connection]
}

type connectionKey struct{ session, mcpSessionID string }

// Listen opens address, which must be on loopback: the proxy authenticates no
// client, and adds the operator's headers to every request.
func Listen(address string) (net.Listener, error) {
	if host, _, err := net.SplitHostPort(address); err != nil || !isLoopbackHost(host) {
		return nil, fmt.Errorf("--listen must be a loopback address, such as 127.0.0.1:7701; got %q", address)
	}
	return net.Listen("tcp", address)
}

func isLoopbackHost(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// ServeListener proxies between the clients of listener and upstream, until ctx is done.
func (p *Proxy) ServeListener(ctx context.Context, upstream *Upstream, listener net.Listener) error {
	connections, _ := lru.New[connectionKey, *connection](maxHTTPSessions) // it fails only for a size below 1
	server := &http.Server{Handler: &handler{p, upstream, connections}, ReadHeaderTimeout: readHeaderTimeout, ErrorLog: p.config.Log}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// isLocalRequest rejects requests from web pages, directly or by DNS rebinding.
func isLocalRequest(r *http.Request) bool {
	origin, err := url.Parse(cmp.Or(r.Header.Get("Origin"), "http://localhost"))
	return err == nil && isLoopbackHost(origin.Hostname()) && isLoopbackHost((&url.URL{Host: r.Host}).Hostname())
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case !isLocalRequest(r):
		http.Error(w, "Host and Origin must name a loopback address", http.StatusForbidden)
		return
	case r.URL.Path != "/" && r.URL.Path != "/mcp" && r.URL.Path != h.upstream.URL.Path:
		http.NotFound(w, r)
		return
	}
	key := connectionKey{cmp.Or(r.Header.Get(sessionHeader), h.config.Source.Session), r.Header.Get(mcp.HeaderSessionID)}
	x := &exchange{handler: h, connection: h.findConnection(key), writer: w, request: r}
	switch r.Method {
	case http.MethodPost:
		x.handlePost()
	case http.MethodGet:
		x.relayRequest(nil, nil)
	case http.MethodDelete:
		x.relayRequest(nil, nil)
		h.connections.Remove(key)
	default:
		w.Header().Set("Allow", "GET, POST, DELETE")
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}

// findConnection returns the connection of an MCP session. A request outside one
// gets a connection of its own, since unrelated clients use the same ids.
func (h *handler) findConnection(key connectionKey) *connection {
	if c, found := h.connections.Get(key); found {
		return c
	}
	c := h.newConnection(key.session)
	if key.mcpSessionID != "" {
		if existing, found, _ := h.connections.PeekOrAdd(key, c); found {
			return existing
		}
	}
	return c
}

// An exchange is one HTTP request of a client, and its response.
type exchange struct {
	handler    *handler
	connection *connection
	writer     http.ResponseWriter
	request    *http.Request
	// isStreaming means that the response has begun as an event stream.
	isStreaming bool
}

func (x *exchange) handlePost() {
	body, err := readBody(x.request.Body)
	if err != nil {
		x.writer.WriteHeader(http.StatusBadRequest)
		return
	}
	r := x.connection.routeClientMessage(x.request.Context(), body)
	if r.resume != nil {
		x.startStream(http.StatusOK)
		x.writeEvent(streamEvent{data: r.reply})
		r = r.resume(x.request.Context())
	}
	switch {
	case r.forward != nil:
		x.relayRequest(r.forward.Data, r.request)
	case r.isInvalid:
		x.finishResponse(http.StatusBadRequest, r.reply)
	case r.reply != nil:
		x.finishResponse(http.StatusOK, r.reply)
	default:
		x.finishResponse(http.StatusAccepted, nil)
	}
}

// relayRequest sends the request upstream with body, and relays the response.
// request is the open request that body holds, or nil.
func (x *exchange) relayRequest(body []byte, request *openRequest) {
	ctx, c, upstream := x.request.Context(), x.connection, x.handler.upstream
	newHeader := func() http.Header { return copyHeaders(http.Header{}, x.request.Header) }
	response, err := upstream.sendRequest(ctx, x.request.Method, newHeader(), body)
	if err != nil {
		x.finishResponse(http.StatusBadGateway, c.failRequest(request, 0, err))
		return
	}
	defer response.Body.Close()
	copyHeaders(x.writer.Header(), response.Header)
	if id := response.Header.Get(mcp.HeaderSessionID); id != "" && request != nil && request.Method == mcp.MethodInitialize {
		x.handler.connections.Add(connectionKey{c.source.Session, id}, c)
	}
	if isEventStream(response) {
		x.startStream(response.StatusCode)
	}

	var message []byte
	isResumable := false
	for e := range c.routeResponse(ctx, upstream, response, newHeader) {
		isResumable = isResumable || e.id != ""
		if x.isStreaming {
			x.writeEvent(e)
		} else {
			message = e.data
		}
	}
	if !isResumable { // else the client fetches the response with Last-Event-ID
		if failure := c.failRequest(request, response.StatusCode, nil); failure != nil {
			message = failure
		}
	}
	x.finishResponse(response.StatusCode, message)
}

// copyHeaders adds the end-to-end headers of source to target, and returns target.
func copyHeaders(target, source http.Header) http.Header {
	for name, values := range source {
		if !slices.Contains(unforwardedHeaders, name) {
			target[name] = values
		}
	}
	return target
}

// startStream begins the response as an event stream, unless it has begun.
func (x *exchange) startStream(statusCode int) {
	if !x.isStreaming {
		x.isStreaming = true
		x.writer.Header().Set("Content-Type", streamMediaType)
		x.writer.WriteHeader(statusCode)
		_ = http.NewResponseController(x.writer).Flush() // as in writeEvent
	}
}

// writeEvent ignores errors: a client that has disconnected cancels the request's context.
func (x *exchange) writeEvent(e streamEvent) {
	if e.writeTo(x.writer) == nil {
		_ = http.NewResponseController(x.writer).Flush()
	}
}

// finishResponse ends the response with message, which may be nil.
func (x *exchange) finishResponse(statusCode int, message []byte) {
	switch {
	case !x.isStreaming:
		x.writer.Header().Set("Content-Type", jsonMediaType)
		x.writer.Header().Set("Content-Length", fmt.Sprint(len(message)))
		x.writer.WriteHeader(statusCode)
		_, _ = x.writer.Write(message) // as in writeEvent
	case message != nil:
		x.writeEvent(streamEvent{data: message})
	}
}
