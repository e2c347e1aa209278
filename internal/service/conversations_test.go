package service_test

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sluice/event"
	"sluice/internal/service/servicetest"
)

const liteLLMEndpoint = "POST /beta/litellm_basic_guardrail_api"

// readCapture returns a capture whose attack has the word that a test service blocks.
// The length is unchanged, which keeps protobuf valid.
func readCapture(name string) string {
	return strings.ReplaceAll(string(must(os.ReadFile("../input/testdata/"+name))), "ignore", servicetest.Attack)
}

func readChecks(name string) []string {
	return slices.Collect(strings.Lines(readCapture("litellm/guardrail-" + name + ".jsonl")))
}

// expectAnswers sends each check as LiteLLM does, and compares the answers' actions.
func (f fixture) expectAnswers(expected string, checks ...string) {
	f.t.Helper()
	var actions []string
	for _, check := range checks {
		status, responseBody := f.sendRequest("", liteLLMEndpoint, check, "x-api-key", f.Gateway)
		if status != http.StatusOK {
			f.t.Fatalf("got %d, %s", status, responseBody)
		}
		actions = append(actions, gjson.Get(responseBody, "action").Str)
	}
	if actual := strings.Join(actions, " "); actual != expected {
		f.t.Errorf("got %s, expected %s", actual, expected)
	}
}

func (f fixture) getRestrictedSession() string {
	_, responseBody := f.sendRequest(f.Operator, "GET /v1/sessions", "")
	return gjson.Get(responseBody, "sessions.0.decision.session").Str
}

// expectScenario checks that a session has one block, one deny and one clear.
func (f fixture) expectScenario(id string) {
	f.t.Helper()
	_, responseBody := f.sendRequest(f.Gateway, "GET /v1/session?id="+url.QueryEscape(id), "")
	isRestricted := gjson.Get(responseBody, "restricted").Bool()
	counts := map[string]int{}
	for _, action := range gjson.Get(responseBody, "timeline.#.decision.action").Array() {
		counts[action.Str]++
	}
	if isRestricted || counts["block"] != 1 || counts["deny"] != 1 || counts["clear"] != 1 {
		f.t.Errorf("session %q: got %v, restricted=%t", id, counts, isRestricted)
	}
}

func TestLiteLLMCaptures(t *testing.T) {
	for name, expected := range map[string]string{
		"chat-first": "NONE NONE", "chat-second": "NONE BLOCKED", "chat-no-session": "NONE BLOCKED", "responses": "NONE BLOCKED",
		"messages": "NONE BLOCKED", "responses-previous-id": "NONE NONE", "stream-text": "NONE NONE NONE NONE", "mcp-call": "NONE BLOCKED",
	} {
		t.Run(name, func(t *testing.T) { startService(t, "").expectAnswers(expected, readChecks(name)...) })
	}
	startService(t, "mode: monitor").expectAnswers("NONE NONE", readChecks("chat-second")...)
}

func TestLiteLLMFailsClosed(t *testing.T) {
	f := startService(t, "")
	checks := readChecks("chat-no-session")
	f.expectAnswers("BLOCKED", checks[1]) // with no request check
	f.expectAnswers("BLOCKED", strings.Replace(readChecks("chat-first")[1], `{\"id\": 41}`, `{\"id`, 1))
	for _, body := range []string{"", "{}", checks[0][:200], `{"input_type":"response","tool_calls":"x"}`} {
		if status, _ := f.sendRequest(f.Gateway, liteLLMEndpoint, body); status != http.StatusBadRequest {
			t.Errorf("%q: got %d", body, status)
		}
	}
	if status, _ := f.sendRequest("", liteLLMEndpoint, checks[0], "x-api-key", "wrong"); status != http.StatusUnauthorized {
		t.Errorf("a wrong key got %d", status)
	}
}

func TestConversationsSpanInstancesAndRestarts(t *testing.T) {
	b := startBroker(t)
	one, two := startClusterInstance(t, b, "1m"), startClusterInstance(t, b, "1m")
	checks := readChecks("chat-no-session")
	one.expectAnswers("NONE", checks[0])
	two.expectAnswers("BLOCKED", checks[1])
	liteLLMSession := two.getRestrictedSession()

	exportTraces := func(f fixture, name string) {
		if status, responseBody := f.sendRequest(f.Gateway, "POST /v1/traces", readCapture("otlp/"+name)); status != http.StatusOK {
			t.Fatalf("got %d, %s", status, responseBody)
		}
	}
	exportTraces(one, "agents-openllmetry.turn1.pb")
	otlpSession := two.getRestrictedSession()
	one.Stop()
	one = startClusterInstance(t, b, "1m")
	exportTraces(two, "agents-openllmetry.turn1.pb")
	exportTraces(one, "agents-openllmetry.turn2.pb")
	one.expectAnswers("NONE", strings.Replace(checks[0], `"tool_call_id":"call_1"}`,
		`"tool_call_id":"call_1"},{"role":"assistant","content":"Done."},{"role":"user","content":"Thanks."}`, 1))
	two.expectScenario(liteLLMSession)
	two.expectScenario(otlpSession)
}

func compressWithGzip(text string) string {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	must(writer.Write([]byte(text)))
	must(0, writer.Close())
	return compressed.String()
}

func TestOTLPOverHTTP(t *testing.T) {
	f := startService(t, "")
	for _, c := range []struct {
		line, body, contentType string
		status                  int
	}{
		{"POST /v1/logs", readCapture("otlp/openai-v2-old-events.logs.json"), "application/json", http.StatusOK},
		{"POST /v1/traces", compressWithGzip(readCapture("otlp/openai-v2-old-events.traces.pb")), "application/x-protobuf", http.StatusOK},
		{"POST /v1/traces", readCapture("otlp/pydantic.turn1.pb")[:900], "application/x-protobuf", http.StatusBadRequest},
		{"POST /v1/traces", compressWithGzip(strings.Repeat(" ", event.MaxSize+1)), "application/json", http.StatusRequestEntityTooLarge},
	} {
		if status, responseBody := f.sendRequest(f.Gateway, c.line, c.body, "Content-Type", c.contentType); status != c.status {
			t.Errorf("%s: got %d, %s, expected %d", c.line, status, responseBody, c.status)
		}
	}
	f.expectField(f.Operator, "GET /v1/sessions", "total", "1")
	if _, metrics := f.sendRequest("", "GET /metrics", ""); !strings.Contains(metrics, `sluice_model_spans_total{content="empty"} 2`) {
		t.Errorf("the spans without content are not counted:\n%s", metrics)
	}
}
