package mcpproxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"time"
)

// requestBufferBytes lets most events go out in one write.
const requestBufferBytes = 64 << 10

// An inlineTransport is an [http.RoundTripper] for plain HTTP/1.1 to one service.
// Unlike [http.Transport], it writes and reads on the calling goroutine, which
// saves two goroutine handoffs per request; see BenchmarkTransport. It may send a
// request twice, which is harmless for events.
type inlineTransport struct {
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
	timeout time.Duration // of one request
	idle    chan *bufferedConn
}

type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
	writer *bufio.Writer
}

// useInlineTransport replaces the transport of c, and keeps its dialer and timeout.
func useInlineTransport(c *http.Client, original *http.Transport) {
	t := &inlineTransport{dial: original.DialContext, timeout: c.Timeout, idle: make(chan *bufferedConn, maxConcurrentScans)}
	if t.dial == nil {
		t.dial = (&net.Dialer{Timeout: c.Timeout}).DialContext
	}
	c.Transport, c.Timeout = t, 0 // the client's own timeout would start a goroutine per request
}

// RoundTrip returns a response whose body is already in memory.
func (t *inlineTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	select {
	case conn := <-t.idle:
		response, err := t.exchangeOn(conn, request)
		if err == nil || ctx.Err() != nil || errors.Is(err, os.ErrDeadlineExceeded) || request.GetBody == nil {
			return response, err
		}
		// The service may have closed the connection while it was idle.
		request = request.Clone(ctx)
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	default:
	}
	address := request.URL.Host
	if request.URL.Port() == "" {
		address += ":80"
	}
	conn, err := t.dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return t.exchangeOn(&bufferedConn{conn, bufio.NewReader(conn), bufio.NewWriterSize(conn, requestBufferBytes)}, request)
}

// exchangeOn sends request on conn, and then keeps conn for reuse or closes it.
func (t *inlineTransport) exchangeOn(conn *bufferedConn, request *http.Request) (*http.Response, error) {
	stopCancellation := context.AfterFunc(request.Context(), func() { _ = conn.Close() })
	response, err := conn.roundTrip(request, time.Now().Add(t.timeout))
	if stopCancellation() && err == nil && !response.Close {
		select {
		case t.idle <- conn:
			return response, nil
		default:
		}
	}
	_ = conn.Close() // the exchange is over
	return response, err
}

func (c *bufferedConn) roundTrip(request *http.Request, deadline time.Time) (*http.Response, error) {
	if err := errors.Join(c.SetDeadline(deadline), request.Write(c.writer), c.writer.Flush()); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(c.reader, request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// CloseIdleConnections is called by the method of [http.Client] with that name.
func (t *inlineTransport) CloseIdleConnections() {
	for {
		select {
		case conn := <-t.idle:
			_ = conn.Close() // it is idle
		default:
			return
		}
	}
}
