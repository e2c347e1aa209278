package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"sluice/event"
	"sluice/integrations/client"
	"sluice/internal/service/servicetest"
)

type commandArgs struct {
	Command string `json:"command"`
}

// A fakeTool returns result and err, and counts its runs.
type fakeTool struct {
	result any
	err    error
	onRun  func()

	runCount, blockCount int
}

func (t *fakeTool) wrapInGuard(c *client.Client) func() (any, error) {
	run := client.Guard(c, client.Tool{Name: "exec", Session: "s", OnBlock: func(event.Decision) { t.blockCount++ }},
		func(context.Context, commandArgs) (any, error) {
			t.runCount++
			if t.onRun != nil {
				t.onRun()
			}
			return t.result, t.err
		})
	return func() (any, error) { return run(context.Background(), commandArgs{"make"}) }
}

func startServiceAndConnect(t *testing.T, settings string) *client.Client {
	t.Setenv("SLUICE_URL", "")
	c, err := client.Discover(servicetest.Start(t, settings).Dir, client.Gateway)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func isDenial(err error) bool {
	denied, ok := errors.AsType[*client.DeniedError](err)
	return ok && denied.Decision.Reason == event.ReasonRestricted
}

func TestAttackStopsTheNextCallUntilAUserMessage(t *testing.T) {
	for name, tool := range map[string]*fakeTool{
		"text":   {result: servicetest.Attack},
		"bytes":  {result: []byte(servicetest.Attack)},
		"nested": {result: map[string][]string{"pages": {servicetest.Attack}}},
		"error":  {err: errors.New(servicetest.Attack)},
	} {
		c := startServiceAndConnect(t, "")
		run := tool.wrapInGuard(c)
		if result, err := run(); fmt.Sprint(result) != fmt.Sprint(tool.result) || !errors.Is(err, tool.err) || tool.blockCount != 1 {
			t.Errorf("%s: got %v, %v and %d blocks", name, result, err, tool.blockCount)
		}
		if _, err := run(); !isDenial(err) || tool.runCount != 1 {
			t.Errorf("%s: got %v after %d runs", name, err, tool.runCount)
		}
		if _, err := c.Judge(t.Context(), client.Event{Session: "s", Kind: event.UserMessage, Text: "go on"}); err != nil {
			t.Fatal(err)
		}
		_, _ = run()
		if tool.runCount != 2 {
			t.Errorf("%s: the message did not clear the restriction", name)
		}
	}
}

func TestOptionalFieldsReachTheService(t *testing.T) {
	c := startServiceAndConnect(t, "")
	result := client.Event{
		Session: "s", Kind: event.ToolResult, ID: "result", Text: "subtle", TraceID: "trace", SpanID: "span",
		Turn: "history", Signals: []event.Signal{{Rule: "prompt_guard", Confidence: 0.99}},
	}
	if d, err := c.Judge(t.Context(), result); err != nil || d.Action != event.Block || d.TraceID != "trace" || d.SpanID != "span" {
		t.Errorf("result with a signal: got %+v, %v", d, err)
	}
	for id, after := range []string{"other", "result"} {
		message := client.Event{Session: "s", Kind: event.UserMessage, ID: fmt.Sprint(id), Text: "go on", Turn: "history", After: []string{after}}
		if d, err := c.Judge(t.Context(), message); err != nil || d.Restricted != (after == "other") {
			t.Errorf("message after %q: got %+v, %v", after, d, err)
		}
	}
}

func TestMonitorModeStopsNothing(t *testing.T) {
	tool := &fakeTool{result: servicetest.Attack}
	run := tool.wrapInGuard(startServiceAndConnect(t, "mode: monitor"))
	for range 2 {
		if _, err := run(); err != nil || tool.blockCount != 0 {
			t.Errorf("got %v and %d blocks", err, tool.blockCount)
		}
	}
}

func TestUndeliveredResultIsWithheldAndReported(t *testing.T) {
	c := startServiceAndConnect(t, "")
	originalTransport := c.HTTP.Transport
	failingTransport := &http.Transport{Proxy: func(*http.Request) (*url.URL, error) { return nil, errors.New("unreachable") }}
	tool := &fakeTool{result: "harmless", onRun: func() { c.HTTP.Transport = failingTransport }}
	run := tool.wrapInGuard(c)
	for range 2 {
		if result, err := run(); result != nil || err == nil || tool.runCount != 1 {
			t.Fatalf("got %v, %v after %d runs", result, err, tool.runCount)
		}
	}
	c.HTTP.Transport = originalTransport
	if _, err := run(); !isDenial(err) {
		t.Errorf("got %v", err)
	}
}

func TestAnythingButADecisionFailsClosed(t *testing.T) {
	for response, status := range map[string]int{"": 200, "{}": 200, "<html>": 200, `{"action":"error"}`: 200, `{"action":"allow"}`: 502} {
		fakeServer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, response)
		}))
		tool := &fakeTool{}
		if _, err := tool.wrapInGuard(client.New(fakeServer.URL, "token"))(); err == nil || tool.runCount != 0 {
			t.Errorf("%d %q let the tool run", status, response)
		}
		fakeServer.Close()
	}
}
