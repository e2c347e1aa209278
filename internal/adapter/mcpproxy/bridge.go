package mcpproxy

import (
	"context"
	"net/http"
	"sync"
	"time"

	"sluice/internal/input/mcp"
)

// The bounds of the delay before a stream is resumed.
const (
	defaultRetryDelay = time.Second
	maxRetryDelay     = time.Minute
)

// A bridge is the Streamable HTTP client for a client that speaks stdio.
type bridge struct {
	*connection
	upstream *Upstream
	toClient *lineWriter
	// requests counts the client's requests whose HTTP exchange has not ended.
	requests sync.WaitGroup

	stateMutex      sync.Mutex
	sessionID       string // the server's Mcp-Session-Id
	protocolVersion string // that of the latest request or handshake
	isStateless     bool   // the revision is 2026-07-28 or later
}

// RunBridge proxies between a stdio client and upstream, until ctx is done or
// the client's input ends.
func (p *Proxy) RunBridge(ctx context.Context, upstream *Upstream, client Stdio) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	b := &bridge{connection: p.newConnection(p.config.Source.Session), upstream: upstream, toClient: &lineWriter{output: client.Output}}
	go func() {
		defer stop()
		b.relayClientInput(ctx, client.Input, b.toClient, func(r route) { b.forwardMessage(ctx, r) })
		time.AfterFunc(drainTimeout, stop)
		b.requests.Wait()
	}()
	<-ctx.Done()
	b.deleteSession(context.WithoutCancel(ctx))
}

// newHeader returns the headers that every request of the session has.
func (b *bridge) newHeader() http.Header {
	b.stateMutex.Lock()
	defer b.stateMutex.Unlock()
	header := http.Header{"Accept": {jsonMediaType + ", " + streamMediaType}}
	if b.sessionID != "" {
		header.Set(mcp.HeaderSessionID, b.sessionID)
	}
	if b.protocolVersion != "" {
		header.Set(mcp.HeaderProtocolVersion, b.protocolVersion)
	}
	return header
}

// trackRevision records the revision that m selects, and reports whether the
// current one is stateless.
func (b *bridge) trackRevision(m *mcp.Message) bool {
	version := m.GetProtocolVersion()
	b.stateMutex.Lock()
	defer b.stateMutex.Unlock()
	if version != "" || m.Method == mcp.MethodInitialize {
		b.sessionID, b.protocolVersion, b.isStateless = "", version, version != ""
	}
	return b.isStateless
}

// forwardMessage posts r.forward. It waits for the server to take a handshake or
// notification, since later messages depend on those, but not for other requests.
func (b *bridge) forwardMessage(ctx context.Context, r route) {
	m := r.forward
	isStateless := b.trackRevision(m)
	header := b.newHeader()
	if isStateless && !m.IsResponse() {
		pins, _ := b.config.Pins.LoadPins() // a call is denied if they cannot be read
		m.SetRoutingHeaders(header, pins[m.GetOperationName()].GetLatestDefinition())
	}
	switch {
	case m.Method == mcp.MethodInitialize && r.request != nil:
		handshake, finishHandshake := context.WithTimeout(ctx, maxRetryDelay)
		b.requests.Go(func() {
			defer finishHandshake()
			b.exchangeRequest(ctx, r, header, finishHandshake)
		})
		<-handshake.Done()
	case r.request != nil:
		b.requests.Go(func() { b.exchangeRequest(ctx, r, header, nil) })
	case m.Method == mcp.MethodCancelled && isStateless: // closing the request's stream has cancelled it
	default:
		if err := b.upstream.postMessage(ctx, header, m.Data); err != nil {
			b.config.Log.Print(err)
		} else if m.Method == mcp.MethodInitialized {
			go b.followServerStream(ctx)
		}
	}
}

// A streamPosition is what is needed to resume a stream.
type streamPosition struct {
	lastEventID string
	retryDelay  time.Duration // 0 for the default
}

// exchangeRequest posts a request and relays what the server sends for it. It
// resumes a stream that ends before the response. finishHandshake is nil except
// for initialize, and is called once the session's headers are known.
func (b *bridge) exchangeRequest(ctx context.Context, r route, header http.Header, finishHandshake func()) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.request.cancellation, cancel)()

	var position streamPosition
	statusCode, err := b.relayExchange(ctx, http.MethodPost, header, r.forward.Data, &position, finishHandshake)
	for err == nil && statusCode == http.StatusOK && position.lastEventID != "" && b.isOpen(r.request) && position.waitForRetry(ctx) {
		statusCode, err = b.relayExchange(ctx, http.MethodGet, b.newHeader(), nil, &position, finishHandshake)
	}
	b.toClient.writeLine(b.failRequest(r.request, statusCode, err))
}

// followServerStream relays the messages that belong to no request, until ctx is
// done or the server declines the stream.
func (b *bridge) followServerStream(ctx context.Context) {
	var position streamPosition
	for {
		statusCode, err := b.relayExchange(ctx, http.MethodGet, b.newHeader(), nil, &position, nil)
		if err == nil && statusCode != http.StatusOK || !position.waitForRetry(ctx) {
			return
		}
	}
}

// waitForRetry sleeps for the retry delay. It returns false if ctx is done first.
func (p *streamPosition) waitForRetry(ctx context.Context) bool {
	delay := defaultRetryDelay
	if p.retryDelay > 0 {
		delay = min(p.retryDelay, maxRetryDelay)
	}
	select {
	case <-time.After(delay):
		return true
	case <-ctx.Done():
		return false
	}
}

// relayExchange sends one HTTP request from position, delivers the messages of
// its response, and advances position.
func (b *bridge) relayExchange(ctx context.Context, method string, header http.Header, body []byte,
	position *streamPosition, finishHandshake func(),
) (statusCode int, err error) {
	if position.lastEventID != "" {
		header.Set("Last-Event-ID", position.lastEventID)
	}
	response, err := b.upstream.sendRequest(ctx, method, header, body)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if sessionID := response.Header.Get(mcp.HeaderSessionID); sessionID != "" && finishHandshake != nil {
		b.stateMutex.Lock()
		b.sessionID = sessionID
		b.stateMutex.Unlock()
	}
	for e := range b.routeResponse(ctx, b.upstream, response, b.newHeader) {
		if e.id != "" {
			position.lastEventID = e.id
		}
		if e.retryMilliseconds > 0 {
			position.retryDelay = time.Duration(e.retryMilliseconds) * time.Millisecond
		}
		if finishHandshake != nil && e.data != nil {
			b.recordHandshake(e.data)
			finishHandshake() // also for a request of the server, whose answer must get through
		}
		b.toClient.writeLine(e.data)
	}
	return response.StatusCode, nil
}

// recordHandshake stores the negotiated revision, if data is the result of initialize.
func (b *bridge) recordHandshake(data []byte) {
	if m, err := mcp.Decode(data); err == nil && m.GetNegotiatedVersion() != "" {
		b.stateMutex.Lock()
		defer b.stateMutex.Unlock()
		b.protocolVersion = m.GetNegotiatedVersion()
	}
}

// deleteSession ends the server's session, if there is one.
func (b *bridge) deleteSession(ctx context.Context) {
	header := b.newHeader()
	if header.Get(mcp.HeaderSessionID) == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, killTimeout)
	defer cancel()
	if response, err := b.upstream.sendRequest(ctx, http.MethodDelete, header, nil); err == nil {
		_ = response.Body.Close() // the server expires a session that is not deleted
	}
}
