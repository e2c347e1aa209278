package httpapi_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sluice/event"
	"sluice/internal/service/httpapi"
	"sluice/internal/service/metrics"
)

// A countingBackend allows every event, with a session name of 4 KiB.
type countingBackend struct {
	fakeBackend
	eventCount atomic.Int64
}

func (b *countingBackend) Judge(_ context.Context, records []event.Record, _ httpapi.Sender, decisions []event.Decision) []event.Decision {
	b.eventCount.Add(int64(len(records)))
	session := strings.Repeat("s", 4<<10)
	for _, record := range records {
		decision := event.Decision{Session: session, Action: event.Allow}
		if record.DecodeError != nil {
			decision = httpapi.NewUnavailableDecision(decision, record.DecodeError.Detail)
		}
		decisions = append(decisions, decision)
	}
	return decisions
}

// A pipeListener accepts the in-memory connections that are sent to it, which
// have deadlines and no buffers.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error { close(l); return nil }
func (pipeListener) Addr() net.Addr { return new(net.TCPAddr) }

// postWithoutReading sends body as the first bytes of contentLength.
func (l pipeListener) postWithoutReading(t *testing.T, body string, contentLength int) {
	clientEnd, serverEnd := net.Pipe()
	t.Cleanup(func() { clientEnd.Close() })
	l <- serverEnd
	header := fmt.Sprintf("POST /v1/events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", gatewayToken, contentLength)
	go func() { _, _ = io.Copy(clientEnd, io.MultiReader(strings.NewReader(header), strings.NewReader(body))) }()
}

func startPipeServer(t *testing.T) (*http.Server, pipeListener, *countingBackend) {
	backend, listener := new(countingBackend), make(pipeListener)
	server := httpapi.New(httpapi.Config{
		Backend: backend, Tokens: httpapi.Tokens{Gateway: gatewayToken, Operator: operatorToken},
		Metrics: metrics.New("test"), MaxRequests: 1024, Timeout: time.Minute,
	})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		_ = server.Close()
		time.Sleep(time.Second) // lets the handlers end, in simulated time
	})
	return server, listener, backend
}

// expectAllowed posts body, and fails unless it is allowed within the clients' timeout.
func expectAllowed(t *testing.T, server *http.Server, body string) {
	response, start := httptest.NewRecorder(), time.Now()
	server.Handler.ServeHTTP(response, newEventsRequest(body))
	if elapsed := time.Since(start); strings.Contains(response.Body.String(), "unavailable") || elapsed > 15*time.Second {
		t.Errorf("got status %d after %v of simulated time", response.Code, elapsed)
	}
}

var maximalEvent = `{"text":"` + strings.Repeat("a", event.MaxSize-100) + `"}`

func TestStalledBodiesDoNotRejectOthers(t *testing.T) {
	for size, count := range map[int]int{80_000: 100, event.MaxSize - 200: 5} {
		synctest.Test(t, func(t *testing.T) {
			server, listener, _ := startPipeServer(t)
			for range count {
				listener.postWithoutReading(t, maximalEvent[:size], event.MaxSize)
				synctest.Wait()
			}
			expectAllowed(t, server, maximalEvent)
		})
	}
}

func TestConcurrentMaximalBodiesAllFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, _, _ := startPipeServer(t)
		var requests sync.WaitGroup
		for range 8 {
			requests.Go(func() { expectAllowed(t, server, maximalEvent) })
		}
		requests.Wait()
	})
}

func TestUnreadResponsesAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, listener, backend := startPipeServer(t)
		const clientCount, eventsPerRequest = 30, 2500 // 10 MB of decisions each
		body := strings.Repeat(`{"text":"`+strings.Repeat("a", 200)+`"}`+"\n", eventsPerRequest)
		for range clientCount {
			listener.postWithoutReading(t, body, len(body))
			synctest.Wait()
		}
		if count := backend.eventCount.Load(); count > 5*eventsPerRequest {
			t.Errorf("%d decisions are buffered", count)
		}
		expectAllowed(t, server, allowedEvent)
		time.Sleep(2 * time.Minute)
		expectAllowed(t, server, body)
	})
}
