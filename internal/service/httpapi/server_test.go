package httpapi_test

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"sluice/api"
	"sluice/event"
	"sluice/internal/service/httpapi"
	"sluice/internal/service/metrics"
	"sluice/internal/service/search"
)

const (
	gatewayToken  = "gateway-token"
	operatorToken = "operator-token"
	allowedEvent  = `{"session":"s","action":"allow"}` + "\n"
)

// A fakeBackend parses each record as the decision to return for it.
type fakeBackend struct {
	err     error // returned by every query
	senders []httpapi.Sender
}

func (b *fakeBackend) Judge(_ context.Context, records []event.Record, sender httpapi.Sender, decisions []event.Decision) []event.Decision {
	b.senders = append(b.senders, sender)
	for _, record := range records {
		var decision event.Decision
		_ = json.Unmarshal(record.Value, &decision) // a truncated record has an error attached
		if record.DecodeError != nil {
			decision = httpapi.NewUnavailableDecision(decision, record.DecodeError.Detail)
		}
		decisions = append(decisions, decision)
	}
	return decisions
}

func (b *fakeBackend) Ready() error { return b.err }

func (b *fakeBackend) Session(_ context.Context, id string, _ int) (api.Session, error) {
	return api.Session{Session: id}, b.err
}

func (b *fakeBackend) Sources(context.Context) (search.Sources, error) {
	return search.Sources{}, b.err
}

func (b *fakeBackend) Report(context.Context, time.Time, api.Filter) (api.Report, error) {
	return api.Report{}, b.err
}

// A fixture is a server's handler and its backend, with no listener.
type fixture struct {
	fakeBackend
	handler http.Handler
}

func newFixture(maxRequests int) *fixture {
	f := new(fixture)
	f.handler = httpapi.New(httpapi.Config{
		Backend:     &f.fakeBackend,
		Tokens:      httpapi.Tokens{Gateway: gatewayToken, Operator: operatorToken},
		Local:       api.ServiceFile{Challenge: "challenge", Proof: "proof"},
		Metrics:     metrics.New("test"),
		Status:      func(httpapi.Sender, string) (api.Status, error) { return api.Status{}, nil },
		MaxRequests: maxRequests,
		Timeout:     time.Minute,
	}).Handler
	return f
}

// newRequest builds a request for a route such as "GET /healthz".
func newRequest(token, route string, body io.Reader) *http.Request {
	method, target, _ := strings.Cut(route, " ")
	request := httptest.NewRequest(method, target, body)
	request.Header.Set("Authorization", "Bearer "+token)
	return request
}

func newEventsRequest(body string) *http.Request {
	return newRequest(gatewayToken, "POST /v1/events", strings.NewReader(body))
}

// checkResponse serves request, and checks the status and a substring of the body.
func (f *fixture) checkResponse(t *testing.T, request *http.Request, expectedStatus int, expectedText string) *httptest.ResponseRecorder {
	t.Helper()
	response := httptest.NewRecorder()
	f.handler.ServeHTTP(response, request)
	if response.Code != expectedStatus || !strings.Contains(response.Body.String(), expectedText) {
		t.Errorf("%s %s: got %d %.300s, expected %d with %q",
			request.Method, request.URL, response.Code, response.Body, expectedStatus, expectedText)
	}
	return response
}

func TestRoutesRequireTheirRole(t *testing.T) {
	f := newFixture(1)
	gatewayRoutes := []string{"POST /v1/events", "GET /v1/status", "GET /v1/session?id=s", "POST /v1/canary"}
	operatorRoutes := []string{"POST /v1/release", "GET /v1/sessions", "GET /v1/report", "GET /v1/pins", "POST /v1/pins/accept"}
	for _, route := range append(gatewayRoutes, operatorRoutes...) {
		for _, token := range []string{"", "wrong", gatewayToken + "x"} {
			f.checkResponse(t, newRequest(token, route, strings.NewReader(allowedEvent)), http.StatusUnauthorized, `"unauthorized"`)
		}
	}
	for _, route := range operatorRoutes {
		f.checkResponse(t, newRequest(gatewayToken, route, strings.NewReader(allowedEvent)), http.StatusForbidden, `"forbidden"`)
	}
	if len(f.senders) != 0 {
		t.Errorf("rejected requests reached the backend: %v", f.senders)
	}
	for _, route := range gatewayRoutes {
		for _, token := range []string{gatewayToken, operatorToken} {
			f.checkResponse(t, newRequest(token, route, strings.NewReader(allowedEvent)), http.StatusOK, "")
		}
	}
	if len(f.senders) != 2 || f.senders[0].Operator || !f.senders[1].Operator {
		t.Errorf("got senders %v, expected a gateway and an operator", f.senders)
	}
}

func TestProofRequiresTheChallenge(t *testing.T) {
	f := newFixture(1)
	for challenge, expected := range map[string]string{"challenge": "proof", "wrong": "", "": ""} {
		response := f.checkResponse(t, newRequest("", "GET /v1/proof?challenge="+challenge, nil), http.StatusOK, "")
		if actual := response.Header().Get(api.ProofHeader); actual != expected {
			t.Errorf("challenge %q: got proof %q, expected %q", challenge, actual, expected)
		}
	}
}

func TestCrossSiteRequestIsForbidden(t *testing.T) {
	request := newEventsRequest(allowedEvent)
	request.Header.Set("Sec-Fetch-Site", "cross-site")
	newFixture(1).checkResponse(t, request, http.StatusForbidden, `"forbidden"`)
}

func TestMetricsOnLoopbackRequireALocalHostName(t *testing.T) {
	ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv6loopback})
	for host, expectedStatus := range map[string]int{"localhost:7700": 200, "[::1]:7700": 200, "site.example": 403} {
		request := newRequest("", "GET /metrics", nil).WithContext(ctx)
		request.Host = host
		newFixture(1).checkResponse(t, request, expectedStatus, "")
	}
}

func TestInvalidParametersAreNamed(t *testing.T) {
	for route, expectedText := range map[string]string{
		"GET /v1/session":                "id is missing",
		"GET /v1/sessions?limit=10001":   "10001",
		"GET /v1/report?since=yesterday": "yesterday",
		"POST /v1/release":               "no session",
		"POST /v1/pins/accept":           "no digest",
	} {
		newFixture(1).checkResponse(t, newRequest(operatorToken, route, strings.NewReader("{}")), http.StatusBadRequest, expectedText)
	}
}

func TestBackendErrorIsShownOnlyWithAToken(t *testing.T) {
	f := newFixture(1)
	f.err = errors.New("broker-1 is down")
	f.checkResponse(t, newRequest(operatorToken, "GET /v1/report", nil), http.StatusServiceUnavailable, "broker-1")
	response := f.checkResponse(t, newRequest("", "GET /readyz", nil), http.StatusServiceUnavailable, "not ready")
	if strings.Contains(response.Body.String(), "broker-1") {
		t.Errorf("/readyz disclosed the cause: %s", response.Body)
	}
}

func TestEmptyBodyIsMalformed(t *testing.T) {
	newFixture(1).checkResponse(t, newEventsRequest(""), http.StatusOK, `"malformed"`)
}

func TestNothingIsAllowedAfterAnUnevaluatedEventOfTheSession(t *testing.T) {
	body := `{"session":"s","action":"error","reason":"unavailable"}` + "\n" + allowedEvent + `{"session":"other","action":"allow"}`
	response := newFixture(1).checkResponse(t, newEventsRequest(body), http.StatusOK, `"session":"other","action":"allow"`)
	if count := strings.Count(response.Body.String(), `"unavailable"`); count != 2 {
		t.Errorf("got %d unavailable decisions, expected 2: %s", count, response.Body)
	}
}

func TestReadErrorIsAttachedToTheTruncatedEvent(t *testing.T) {
	for readErr, expectedText := range map[error]string{io.ErrUnexpectedEOF: "connection closed", os.ErrDeadlineExceeded: "request_timeout=1m"} {
		body := io.MultiReader(strings.NewReader(`{"session":"s","text":"a`), iotest.ErrReader(readErr))
		newFixture(1).checkResponse(t, newRequest(gatewayToken, "POST /v1/events", body), http.StatusServiceUnavailable, expectedText)
	}
}

func TestOpenRequestsRejectAnotherOnlyAtMaxRequests(t *testing.T) {
	largeEvent := `{"session":"s","action":"allow","text":"` + strings.Repeat("a", 1<<20) + `"}`
	const openRequests = 4 // bodies of unknown length
	for maxRequests, expectedStatus := range map[int]int{openRequests: http.StatusServiceUnavailable, 100: http.StatusOK} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(maxRequests)
			var writers []*io.PipeWriter
			for range openRequests {
				reader, writer := io.Pipe()
				writers = append(writers, writer)
				go f.handler.ServeHTTP(httptest.NewRecorder(), newRequest(gatewayToken, "POST /v1/events", reader))
				_, _ = io.WriteString(writer, largeEvent[:len(largeEvent)-2])
				synctest.Wait()
			}
			f.checkResponse(t, newEventsRequest(largeEvent), expectedStatus, `"action"`)
			for _, writer := range writers {
				synctest.Wait()
				_ = writer.Close()
			}
			synctest.Wait()
			f.checkResponse(t, newEventsRequest(largeEvent), http.StatusOK, `"allow"`)
		})
	}
}

func TestOnlyAdaptersGetWarningTexts(t *testing.T) {
	f := newFixture(1)
	for _, adapterName := range []string{"openclaw-1", ""} {
		request := newEventsRequest(`{"action":"block","reason":"threshold"}`)
		request.Header.Set(api.AdapterHeader, adapterName)
		var members map[string]any
		err := json.Unmarshal(f.checkResponse(t, request, http.StatusOK, `"block"`).Body.Bytes(), &members)
		hasTexts := cmp.Or(members["notice"], members["warning"]) != nil
		if err != nil || hasTexts != (adapterName != "") {
			t.Errorf("adapter %q: got %v, error %v", adapterName, members, err)
		}
	}
}
