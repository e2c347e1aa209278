// Package httpapi is the service's HTTP server, as api/openapi.yaml describes it:
// bearer-token authentication, admission control, the events endpoint, the
// operator's endpoints and the dashboard.
//
// The [Backend] makes every decision. An event that is not evaluated gets an error
// decision, never an allow, and still goes to the backend if its session is known,
// so that the session is restricted. The number of concurrent requests is bounded,
// and so are the bytes of their bodies and responses.
package httpapi

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"sluice/api"
	"sluice/event"
	"sluice/internal/input/chat"
	"sluice/internal/input/otlp"
	"sluice/internal/pins"
	"sluice/internal/service/metrics"
	"sluice/internal/service/search"
)

// A Sender identifies the client of a request.
type Sender struct {
	Operator bool
	Adapter  string // as [api.AdapterHeader] names it
	// Settings is nil unless the request has an [api.SettingsHeader].
	Settings *api.NamedSettings
}

func identifySender(r *http.Request, role callerRole) Sender {
	return Sender{Operator: role == roleOperator, Adapter: r.Header.Get(api.AdapterHeader), Settings: readNamedSettings(r)}
}

// A Backend evaluates events and stores its decisions.
type Backend interface {
	// Judge appends one decision for each record, in order. A record that is not
	// evaluated gets [Unavailable], and a release that is not an operator's gets
	// [Forbidden]. It keeps none of the records' bytes.
	Judge(ctx context.Context, records []event.Record, sender Sender, decisions []event.Decision) []event.Decision
	// Ready returns nil if events can be evaluated now, and otherwise the cause.
	Ready() error

	// Session returns the state of session id, with up to limit audit entries.
	Session(ctx context.Context, id string, limit int) (api.Session, error)
	// Sources returns the restricted sessions and the audit log, with every decision so far.
	Sources(ctx context.Context) (search.Sources, error)
	// Report aggregates the decisions that filter selects, from since until now.
	Report(ctx context.Context, since time.Time, filter api.Filter) (api.Report, error)
}

// Config holds a server's dependencies and limits.
type Config struct {
	Backend Backend
	Tokens  Tokens
	Local   api.ServiceFile // its URL is not needed
	Metrics *metrics.Metrics
	// Status and Pins are functions because a reload changes their results.
	Status     func(sender Sender, agent string) (api.Status, error)
	Pins       func() *pins.Registry
	Exceptions ExceptionStore
	// LinkLog is nil unless other instances serve the same sessions.
	LinkLog chat.LinkLog
	// MaxRequests is how many requests with events may be open at once.
	MaxRequests int
	// Timeout is how long a request may take to arrive.
	Timeout time.Duration
}

type server struct {
	Config
	requestSlots   *semaphore.Weighted // up to MaxRequests
	bodyBudget     *memoryBudget
	responseBudget *memoryBudget
	tracker        *chat.Tracker
	otlpReader     *otlp.Reader
}

// New returns a server that has yet to be given a listener.
func New(cfg Config) *http.Server {
	s := &server{
		cfg, semaphore.NewWeighted(int64(cfg.MaxRequests)), newMemoryBudget(bodyBudgetBytes), newMemoryBudget(responseBudgetBytes),
		chat.NewTracker(chat.NewLinks(cfg.LinkLog)), otlp.NewReader(),
	}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/events", s.requireGateway(s.handleEvents))
	mux.Handle("POST /v1/traces", s.requireGateway(s.handleOTLPExport))
	mux.Handle("POST /v1/logs", s.requireGateway(s.handleOTLPExport))
	mux.Handle("POST /beta/litellm_basic_guardrail_api", acceptAPIKey(s.requireGateway(s.handleLiteLLMCheck)))
	mux.Handle("GET /v1/status", s.requireGateway(s.wrapJSON(s.getStatus)))
	mux.Handle("GET /v1/session", s.requireGateway(s.wrapJSON(s.getSession)))
	mux.Handle("POST /v1/canary", s.requireGateway(s.wrapJSON(createCanary)))
	mux.Handle("POST /v1/release", s.requireOperator(s.wrapJSON(s.releaseSession)))
	mux.Handle("POST /v1/lost-state/accept", s.requireOperator(s.wrapJSON(s.acceptLostState)))
	mux.Handle("GET /v1/sessions", s.requireOperator(s.wrapJSON(s.listRestricted)))
	mux.Handle("POST /v1/sessions/release", s.requireOperator(s.wrapJSONWithTimeout(s.releaseMatching, api.BulkTimeout)))
	mux.Handle("GET /v1/decisions", s.requireOperator(s.wrapJSON(s.listDecisions)))
	mux.Handle("GET /v1/report", s.requireOperator(s.wrapJSON(s.getReport)))
	mux.Handle("GET /v1/exceptions", s.requireOperator(s.wrapJSON(s.listExceptions)))
	mux.Handle("POST /v1/exceptions", s.requireOperator(s.wrapJSONWithTimeout(s.addException, api.BulkTimeout)))
	mux.Handle("DELETE /v1/exceptions/{id}", s.requireOperator(s.wrapJSON(s.removeException)))
	mux.Handle("GET /v1/pins", s.requireOperator(s.wrapJSON(s.checkPins)))
	mux.Handle("POST /v1/pins/accept", s.requireOperator(s.wrapJSON(s.acceptPins)))
	mux.Handle("GET /metrics", s.preventDNSRebinding(cfg.Metrics.Handler()))
	mux.HandleFunc("GET /v1/proof", s.serveProof)
	mux.HandleFunc("GET /healthz", writeOK)
	mux.HandleFunc("GET /readyz", s.serveReadiness)
	mux.HandleFunc("GET /{$}", s.serveDashboard)
	mux.Handle("GET /dashboard/{file}", http.FileServerFS(dashboard))

	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.rejectRequest(w, api.ReasonForbidden, "the request comes from another site's page")
	}))
	return &http.Server{
		Handler:           sameOrigin.Handler(mux),
		ReadHeaderTimeout: min(cfg.Timeout, 10*time.Second),
		ReadTimeout:       cfg.Timeout,
		WriteTimeout:      cfg.Timeout + time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    16 << 10,
	}
}

func writeOK(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, "ok\n") // a failed write means that the client has disconnected
}

func (s *server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	if s.Backend.Ready() != nil { // the cause may name paths and brokers, and is in the log
		writeJSON(w, http.StatusServiceUnavailable, NewUnavailableDecision(event.Decision{}, "not ready: see the service's log"))
		return
	}
	writeOK(w, r)
}

// NewUnavailableDecision returns d as an error with the reason unavailable. It keeps the
// fields that identify the event.
func NewUnavailableDecision(d event.Decision, detail string) event.Decision {
	return newErrorDecision(d, api.ReasonUnavailable, detail)
}

// NewForbiddenDecision returns d as the error for a release that came with the gateway's token.
func NewForbiddenDecision(d event.Decision) event.Decision {
	return newErrorDecision(d, api.ReasonForbidden, operatorRequiredMessage)
}

// newErrorDecision returns d as an error. It sets Restricted, because the session's
// state is unknown.
func newErrorDecision(d event.Decision, reason event.Reason, detail string) event.Decision {
	d.Action = event.Error
	d.Reason = reason
	d.Detail = detail
	d.Restricted = true
	d.Signals = nil
	d.Part = nil
	return d
}

// mapReasonToStatus returns the HTTP status for a decision. It is 200 for every
// evaluated event, even a malformed one.
func mapReasonToStatus(reason event.Reason) int {
	switch reason {
	case api.ReasonUnauthorized:
		return http.StatusUnauthorized
	case api.ReasonForbidden:
		return http.StatusForbidden
	case api.ReasonUnavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusOK
	}
}

// rejectRequest counts a rejection and responds with an error decision.
func (s *server) rejectRequest(w http.ResponseWriter, reason event.Reason, detail string) {
	s.Metrics.CountRejection(reason)
	writeJSON(w, mapReasonToStatus(reason), newErrorDecision(event.Decision{}, reason, detail))
}

// allowInvalidUTF8 is needed because session and tool names are arbitrary bytes.
var allowInvalidUTF8 = jsontext.AllowInvalidUTF8(true)

// writeJSON responds with status and body, as one line that is not to be cached.
func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	encoder := jsontext.NewEncoder(w, allowInvalidUTF8, jsontext.EscapeForHTML(true))
	_ = json.MarshalEncode(encoder, body, json.Deterministic(true), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true)) // as in writeOK
}
