package claudecode

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"sluice/api"
	"sluice/event"
	"sluice/integrations/client"
)

// newFakeService returns a Service whose server always sends response.
func newFakeService(t *testing.T, response string) *Service {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, response) }))
	t.Cleanup(server.Close)
	t.Setenv(api.URLVariable, server.URL)
	t.Setenv(api.Gateway.Variable, "token")
	service := &Service{URL: server.URL}
	service.StateDirectory = t.TempDir()
	return service
}

// Every later release must find the marker files of the first.
func TestMarkerPathIsStable(t *testing.T) {
	const expected = "claude-code/unscanned/043a718774c572bd8a25adbeb1bfcd5c0256ae11cecf9f9c3f925d0e52beaf89"
	if actual := filepath.ToSlash(new(Service).newMarkerStore().buildPath("s")); actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}

func TestMarkerStaysUntilTheServiceAcceptsIt(t *testing.T) {
	for decision, accepted := range map[string]bool{`{"action":"block"}`: true, `{"action":"error","reason":"unavailable"}`: false} {
		service := newFakeService(t, decision)
		markers := service.newMarkerStore()
		if err := markers.AddMarker("s"); err != nil {
			t.Fatal(err)
		}
		_, err := service.requestDecision(t.Context(), client.Event{Session: "s", Kind: event.ToolCall, Tool: "Bash"})
		if _, found := markers.FindMarker("s"); (err == nil) != accepted || found == accepted {
			t.Errorf("%s: error %v, marker found: %t", decision, err, found)
		}
	}
}
