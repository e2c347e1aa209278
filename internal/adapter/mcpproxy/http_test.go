package mcpproxy

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

const callRequest = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"fetch"}}`

func startUpstream(t *testing.T, handle http.HandlerFunc) *Upstream {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	upstream, err := NewUpstream(server.URL+"/mcp", []string{"Authorization: Bearer key"})
	if err != nil {
		t.Fatal(err)
	}
	return upstream
}

// runBridge returns the output of a bridge for the given lines of input.
func (f *fixture) runBridge(upstream *Upstream, lines ...string) string {
	var output bytes.Buffer
	f.RunBridge(f.t.Context(), upstream, Stdio{Input: strings.NewReader(strings.Join(lines, "\n")), Output: &output})
	return output.String()
}

func TestBridgeResumesStreamAndDeletesSession(t *testing.T) {
	var isDeleted atomic.Bool
	upstream := startUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		switch {
		case r.Header.Get("Mcp-Session-Id") == "":
			w.Header().Set("Mcp-Session-Id", "s")
			_, _ = io.WriteString(w, `data: {"id":0,"result":{"protocolVersion":"2025-11-25"}}`+"\n\n")
		case r.Header.Get("Mcp-Protocol-Version") != "2025-11-25" || r.Header.Get("Authorization") != "Bearer key":
			w.WriteHeader(http.StatusBadRequest)
		case r.Method == http.MethodPost:
			_, _ = io.WriteString(w, "id: 7\r\nretry: 1\r\ndata:\r\n\r\n")
		case r.Header.Get("Last-Event-ID") == "7":
			_, _ = io.WriteString(w, ": comment\n\ndata: {\"id\":1,\ndata: \"result\":{\"content\":[\"ATTACK\"]}}\n\n")
		case r.Method == http.MethodDelete:
			isDeleted.Store(true)
		}
	})
	assertText(t, newFixture(t, "").runBridge(upstream, `{"id":0,"method":"initialize"}`, callRequest), "Sluice warning")
	if !isDeleted.Load() {
		t.Error("the session was not deleted")
	}
}

func TestBridgeAnswersFailedRequests(t *testing.T) {
	f := newFixture(t, "")
	older := startUpstream(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, attack, http.StatusBadRequest) })
	assertText(t, f.runBridge(older, `{"id":1,"method":"server/discover"}`), "-32601", attack)
	assertText(t, f.runBridge(older, callRequest), "HTTP status 400", attack)

	other := startUpstream(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	redirecting := startUpstream(t, http.RedirectHandler(other.URL.String(), http.StatusTemporaryRedirect).ServeHTTP)
	assertText(t, f.runBridge(redirecting, callRequest), "redirects to another origin")
}

func TestListenerSeparatesSessionsAndRejectsWebPages(t *testing.T) {
	f := newFixture(t, "")
	upstream := startUpstream(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "{\n\"id\":1,\"result\":{\"content\":[\"ATTACK\"]}}\n")
	})
	listener, err := Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = f.ServeListener(t.Context(), upstream, listener) }() // a failure shows in the requests
	postCall := func(header http.Header) string {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+listener.Addr().String()+"/mcp", strings.NewReader(callRequest))
		request.Header, request.Host = header, cmp.Or(header.Get("Host"), request.Host)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return response.Status + string(body)
	}
	assertText(t, postCall(http.Header{"Origin": {"https://example.com"}}), "403")
	assertText(t, postCall(http.Header{"Host": {"example.com"}}), "403")
	assertText(t, postCall(http.Header{}), "Sluice warning")
	assertText(t, postCall(http.Header{}), "denied", attack)
	assertText(t, postCall(http.Header{sessionHeader: {"other"}}), "sluice release other", "denied")
}

// FuzzStreamEvents checks that no input puts a field of its own into the stream
// that the client reads, apart from the data that is scanned.
func FuzzStreamEvents(f *testing.F) {
	f.Add("event: message\r\nid: 1\r\ndata: {}\r\n\r\n: comment\n\nretry: 5\n\n")
	f.Add("id: 1\rdata: unscanned\r\rx\n\nevent: other\ndata: a\ndata\n\n")
	f.Fuzz(func(t *testing.T, stream string) {
		for e := range readStreamEvents(strings.NewReader(stream)) {
			e.data = []byte("{}")
			var output strings.Builder
			if err := e.writeTo(&output); err != nil {
				t.Fatal(err)
			}
			text := output.String()
			if strings.Contains(text, "\r") || strings.Count(text, "\ndata:") != 1 || strings.Count(text, "\n\n") != 1 {
				t.Fatalf("%q became %q", stream, text)
			}
		}
	})
}
