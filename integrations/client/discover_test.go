package client_test

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sluice/api"
	"sluice/event"
	"sluice/integrations/client"
	"sluice/internal/service/servicetest"
)

func TestUnauthenticatedListenerReceivesNoTokenOrText(t *testing.T) {
	t.Setenv(api.URLVariable, "")
	service := servicetest.Start(t, "")
	file := filepath.Join(service.Dir, api.ServiceFileName)
	stale, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	c, err := client.Discover(service.Dir, client.Gateway)
	if err != nil {
		t.Fatal(err)
	}
	sendResult := func() error {
		_, err := c.Judge(t.Context(), client.Event{Kind: event.ToolResult, Text: "private"})
		return err
	}
	if err := sendResult(); err != nil {
		t.Fatal(err)
	}
	service.Stop()
	c.HTTP.CloseIdleConnections()
	if _, err := client.Discover(service.Dir, client.Gateway); !errors.Is(err, client.ErrNotRunning) {
		t.Errorf("after a graceful shutdown: %v", err)
	}

	impostor := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || r.ContentLength != 0 {
			t.Errorf("the impostor got %s %s", r.Method, r.URL)
		}
		w.Header().Set(api.ProofHeader, r.URL.Query().Get("challenge"))
	}))
	_ = impostor.Listener.Close()
	if impostor.Listener, err = net.Listen("tcp", strings.TrimPrefix(service.URL, "http://")); err != nil {
		t.Fatal(err)
	}
	impostor.Start()
	defer impostor.Close()
	if err := os.WriteFile(file, stale, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := sendResult(); !errors.Is(err, client.ErrNotRunning) || !strings.Contains(err.Error(), "is not the service") {
		t.Errorf("after a crash: %v", err)
	}
}
