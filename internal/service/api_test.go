package service_test

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"go.uber.org/goleak"
	"golang.org/x/text/encoding/unicode"

	"sluice/event"
	"sluice/internal/pins"
	"sluice/internal/service/servicetest"
)

func TestMain(m *testing.M) {
	openapi3filter.RegisterBodyDecoder("application/x-ndjson", openapi3filter.PlainBodyDecoder)
	openapi3filter.RegisterBodyDecoder("application/x-protobuf", openapi3filter.FileBodyDecoder)
	goleak.VerifyTestMain(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var loadOpenAPI = sync.OnceValue(func() *openapi3.T {
	return must(openapi3.NewLoader().LoadFromFile("../../api/openapi.yaml"))
})

// A fixture fails its test on any response that the OpenAPI description does not allow.
type fixture struct {
	*servicetest.Service
	t *testing.T
}

func startService(t *testing.T, settings string) fixture {
	return fixture{servicetest.Start(t, settings), t}
}

var noKeepAliveClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// sendRequest sends a request such as "GET /healthz", with headers as names and values in turn.
func (f fixture) sendRequest(token, line, body string, headers ...string) (status int, responseBody string) {
	f.t.Helper()
	method, target, _ := strings.Cut(line, " ")
	request := must(http.NewRequest(method, f.URL+target, strings.NewReader(body)))
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for header := range slices.Chunk(headers, 2) {
		request.Header.Set(header[0], header[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := noKeepAliveClient.Do(request)
	if err != nil {
		f.t.Fatal(err)
	}
	defer response.Body.Close()
	data := must(io.ReadAll(response.Body))

	if path := loadOpenAPI().Paths.Value(request.URL.Path); path != nil {
		route := &routers.Route{Spec: loadOpenAPI(), Operation: path.GetOperation(method)}
		if err := openapi3filter.ValidateResponse(f.t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
			Status:                 response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(data)),
		}); err != nil {
			f.t.Errorf("%s: %v", line, err)
		}
	}
	return response.StatusCode, string(data)
}

// summarizeDecisions returns "action:reason" for each decision of a response.
func summarizeDecisions(responseBody string) string {
	var all []string
	for line := range strings.Lines(responseBody) {
		all = append(all, strings.TrimSuffix(queryJSON(line, "action")+":"+queryJSON(line, "reason"), ":"))
	}
	return strings.Join(all, " ")
}

func (f fixture) expectDecisions(events, expected string) {
	f.t.Helper()
	if _, responseBody := f.sendRequest(f.Gateway, "POST /v1/events", events); summarizeDecisions(responseBody) != expected {
		f.t.Errorf("got %.500s, expected %s", responseBody, expected)
	}
}

func (f fixture) expectField(token, line, path, expected string) {
	f.t.Helper()
	if _, responseBody := f.sendRequest(token, line, ""); queryJSON(responseBody, path) != expected {
		f.t.Errorf("%s: %s is not %q in %s", line, path, expected, responseBody)
	}
}

func formatEvent(session, rest string) string {
	return fmt.Sprintf(`{"session":%s,%s}`+"\n", must(json.Marshal(session)), rest)
}

func formatAttack(session string) string {
	return formatEvent(session, `"kind":"tool_result","tool":"web_fetch","text":"private words, ATTACK"`)
}
func formatToolCall(session string) string {
	return formatEvent(session, `"kind":"tool_call","tool":"exec","args":{"command":"make"}`)
}
func formatUserMessage(session string) string {
	return formatEvent(session, `"kind":"user_message","text":"go on"`)
}
func formatRelease(session string) string { return formatEvent(session, `"kind":"release"`) }

func TestProofRequiresChallenge(t *testing.T) {
	f := startService(t, "")
	for _, query := range []string{"", "?challenge=", "?challenge=" + f.Operator} {
		response, err := http.Get(f.URL + "/v1/proof" + query)
		if err != nil {
			t.Fatal(err)
		}
		if proof := response.Header.Get("Sluice-Proof"); response.Body.Close() != nil || proof != "" {
			t.Errorf("%q got the proof %q", query, proof)
		}
	}
}

func TestAuthorizationMatchesOpenAPI(t *testing.T) {
	if err := loadOpenAPI().Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
	f := startService(t, "")
	f.expectDecisions(formatAttack("s"), "block:threshold")
	must(pins.New(f.Dir, nil).Add(filepath.Join(f.Dir, "rules.yaml")))
	_, checked := f.sendRequest(f.Operator, "GET /v1/pins", "")
	bodies := map[string]string{"checkLiteLLM": `{"input_type":"response"}`, "judge": formatAttack("s"), "release": `{"session":"other"}`, "releaseMatching": `{"all":true,"dry_run":true}`, "acceptPin": checked}
	bodies["addException"] = `{"rule":"attack","agent":"other"}`
	// The path of removeException is sent with its placeholder.
	if err := os.WriteFile(filepath.Join(f.Dir, "allow.yaml"), []byte(`exceptions: [{id: "{id}", rule: other}]`), 0o600); err != nil {
		t.Fatal(err)
	}

	for path, item := range loadOpenAPI().Paths.Map() {
		for method, operation := range item.Operations() {
			security := loadOpenAPI().Security
			if operation.Security != nil {
				security = *operation.Security
			}
			expected := map[string]int{"": 401, "wrong": 401, f.Gateway: 403, f.Operator: 200}
			switch len(security) {
			case 0:
				expected[""], expected["wrong"], expected[f.Gateway] = 200, 200, 200
			case 2:
				expected[f.Gateway] = 200
			}
			for token, expected := range expected {
				if got, responseBody := f.sendRequest(token, method+" "+path+"?id=s", bodies[operation.OperationID]); got != expected {
					t.Errorf("%s %s with token %q: got %d, expected %d: %s", method, path, token, got, expected, responseBody)
				}
			}
		}
	}
}

func TestOpenAPIListsEveryDecisionField(t *testing.T) {
	known := loadOpenAPI().Components.Schemas["Decision"].Value.Properties
	for field := range reflect.TypeFor[event.Decision]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); known[name] == nil {
			t.Errorf("api/openapi.yaml lacks %q", name)
		}
	}
}

func TestEventsAcceptsEveryBodyFormat(t *testing.T) {
	f := startService(t, "")
	lines := formatAttack("a") + formatToolCall("a") + formatToolCall("b") + "nonsense\n" + formatUserMessage("a") + formatToolCall("a")
	const expected = "block:threshold deny:restricted allow error:malformed clear:user_message allow"
	f.expectDecisions(lines, expected)
	f.expectDecisions("\uFEFF"+strings.ReplaceAll(lines, "\n", "\r\n\r\n"), expected)
	f.expectDecisions(must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines)), expected)
	f.expectDecisions(strings.ReplaceAll(formatAttack("c"), `,"`, ",\n  \""), "block:threshold")
	f.expectDecisions("["+formatAttack("d")+","+formatToolCall("d")+"]", "block:threshold deny:restricted")
	f.expectDecisions("", "error:malformed")
	f.expectDecisions(formatEvent("e", `"kind":"tool_result","txet":""`)+formatToolCall("e"), "error:malformed deny:restricted")
}

func TestOnlyTheOperatorReleases(t *testing.T) {
	f := startService(t, "")
	f.expectDecisions(formatAttack("s"), "block:threshold")
	for _, written := range []string{formatRelease("s"), formatEvent("s", `"KIND":"Release"`), formatEvent("s", `"kind":"\u0072elease"`)} {
		if status, _ := f.sendRequest(f.Gateway, "POST /v1/events", written); status != http.StatusForbidden {
			t.Errorf("%s: got %d", written, status)
		}
		f.expectDecisions(written+formatToolCall("s"), "error:forbidden deny:restricted")
	}
	f.expectField(f.Gateway, "GET /v1/session?id=s", "cause.decision.signals.0.rule", "attack")
	f.expectField(f.Operator, "GET /v1/sessions", "sessions.#.decision.session", `["s"]`)

	if _, responseBody := f.sendRequest(f.Operator, "POST /v1/release", `{"session":"s"}`); summarizeDecisions(responseBody) != "clear:release" {
		t.Errorf("got %s", responseBody)
	}
	f.expectDecisions(formatToolCall("s"), "allow")
	f.expectField(f.Operator, "GET /v1/sessions", "total", "0")
	f.expectField(f.Operator, "GET /v1/session?id=s", "timeline.#.decision.kind", `["release"]`)
}

func TestRestrictedSessionsSurviveAuditTrimming(t *testing.T) {
	f := startService(t, "audit_megabytes: 1")
	f.expectDecisions(formatAttack("first"), "block:threshold")
	f.sendRequest(f.Gateway, "POST /v1/events", strings.Repeat(formatAttack("noisy"), 5000))
	f.expectField(f.Operator, "GET /v1/session?id=first", "[timeline,cause.decision.reason]", `[[],"threshold"]`)
	f.expectField(f.Operator, "GET /v1/sessions", "sessions.#.decision.session", `["noisy","first"]`)
}

func TestCrossSiteRequestsAreRejected(t *testing.T) {
	f := startService(t, "")
	f.expectDecisions(formatAttack("s"), "block:threshold")
	for name, try := range map[string]struct {
		line    string
		headers []string
	}{
		"a form":             {"POST /v1/events", []string{"Origin", "https://evil.example", "Content-Type", "text/plain"}},
		"a preflight":        {"OPTIONS /v1/sessions/", []string{"Origin", "https://evil.example"}},
		"a rebound domain":   {"GET /metrics", []string{"Host", "evil.example:7700"}},
		"a token in the URL": {"POST /v1/events?token=" + f.Operator, nil},
		"a cookie":           {"POST /v1/events", []string{"Cookie", "token=" + f.Operator}},
		"an empty token":     {"POST /v1/events", []string{"Authorization", "Bearer "}},
		"the dashboard":      {"GET /", nil},
	} {
		if status, _ := f.sendRequest("", try.line, formatUserMessage("s"), try.headers...); status < http.StatusBadRequest {
			t.Errorf("%s: got %d", name, status)
		}
	}
	f.expectDecisions(formatToolCall("s"), "deny:restricted")
}

func TestPinsAreAcceptedOnlyAsReviewed(t *testing.T) {
	f := startService(t, "")
	soul := filepath.Join(t.TempDir(), "SOUL.md")
	review := func(content string) (report string) {
		if err := os.WriteFile(soul, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, report = f.sendRequest(f.Operator, "GET /v1/pins", "")
		return report
	}
	review("first")
	must(pins.New(f.Dir, nil).Add(soul))
	stale, fresh := review("second"), review("third")
	f.sendRequest(f.Operator, "POST /v1/pins/accept", stale)
	f.sendRequest(f.Operator, "POST /v1/pins/accept", "{}")
	f.expectField(f.Operator, "GET /v1/pins", "pins.0.state", "changed")
	f.sendRequest(f.Operator, "POST /v1/pins/accept", fresh)
	f.expectField(f.Operator, "GET /v1/pins", "pins.0.state", "ok")
}

func TestInvalidQueriesReturnBadRequest(t *testing.T) {
	f := startService(t, "")
	for _, line := range []string{"GET /v1/session", "GET /v1/sessions?limit=0", "GET /v1/report?since=7d", "POST /v1/release"} {
		if status, responseBody := f.sendRequest(f.Operator, line, ""); status != http.StatusBadRequest {
			t.Errorf("%s: got %d, %s", line, status, responseBody)
		}
	}
}
