package mcpproxy

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"sluice/integrations/client"
)

// startDecisionServer returns a server that allows every event, and a client of it.
func startDecisionServer(t testing.TB) (*httptest.Server, *client.Client) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if byteCount, _ := io.Copy(io.Discard, r.Body); byteCount > 0 {
			_, _ = io.WriteString(w, `{"action":"allow"}`)
		}
	}))
	t.Cleanup(server.Close)
	return server, client.New(server.URL, "token")
}

func TestInlineTransportReplacesClosedConnection(t *testing.T) {
	server, c := startDecisionServer(t)
	useInlineTransport(c.HTTP, c.Transport)
	for attempt := range 4 {
		if _, err := c.PostEvents(t.Context(), []byte("{}")); err != nil {
			t.Fatalf("request %d: %v", attempt, err)
		}
		if attempt == 1 {
			server.CloseClientConnections()
		}
	}
}

func BenchmarkTransport(b *testing.B) {
	for _, name := range []string{"inline", "net-http"} {
		b.Run(name, func(b *testing.B) {
			_, c := startDecisionServer(b)
			c.Transport.WriteBufferSize = requestBufferBytes
			if name == "inline" {
				useInlineTransport(c.HTTP, c.Transport)
			}
			body := bytes.Repeat([]byte("x"), 4096)
			for b.Loop() {
				if _, err := c.PostEvents(b.Context(), body); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
