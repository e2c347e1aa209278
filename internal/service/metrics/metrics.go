// Package metrics exports the service's metrics to Prometheus. Every label
// value but a bounded number of agent names comes from Sluice or its rule set, so
// label cardinality is bounded and no scanned text can leak.
package metrics

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"sluice/api"
	"sluice/event"
	"sluice/gate"
)

// Values of the kind label of sluice_errors_total.
const (
	StoreError  = "store"  // facts could not be written
	AuditError  = "audit"  // audit log entries were dropped
	AnswerError = "answer" // no reply arrived through Kafka
	ReloadError = "reload" // the rules or settings were rejected

	LostStateError = "lost_state" // stored facts were lost or damaged
)

// Metrics holds the collectors of one service. It is safe for concurrent use.
type Metrics struct {
	registry *prometheus.Registry
	agents   agentCounter

	events                         [event.Release + 1]prometheus.Counter
	routine, bytes                 prometheus.Counter
	decisions, signals, rejections *prometheus.CounterVec
	errors, modelSpans             *prometheus.CounterVec
	latency, requests              prometheus.Histogram
	policyInfo                     *prometheus.GaugeVec
	restore, reloaded              prometheus.Gauge
}

// New returns the metrics for the given build version. Known series are
// initialized to zero, because rate() would otherwise miss their first increment.
func New(version string) *Metrics {
	registry := newRegistry(version)
	auto := promauto.With(registry)
	newCounterVec := func(name, help string, labels ...string) *prometheus.CounterVec {
		return auto.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	newHistogram := func(name, help string) prometheus.Histogram {
		return auto.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(125e-6, 2, 18)})
	}
	m := &Metrics{
		registry:   registry,
		bytes:      newCounterVec("sluice_event_bytes_total", "Bytes of the events decided.").WithLabelValues(),
		decisions:  newCounterVec("sluice_decisions_total", "Decisions, by action and reason.", "action", "reason"),
		signals:    newCounterVec("sluice_signals_total", "Signals reported, by rule.", "rule"),
		rejections: newCounterVec("sluice_http_refusals_total", "Requests that got no decision, by reason.", "reason"),
		errors:     newCounterVec("sluice_errors_total", "Failures of the service itself, by kind.", "kind"),
		modelSpans: newCounterVec("sluice_model_spans_total", "Model calls received by OTLP, by whether their content was complete, empty or truncated.", "content"),
		latency:    newHistogram("sluice_decision_seconds", "Time from reading a batch of events to having its decisions stored."),
		requests:   newHistogram("sluice_http_request_seconds", "Time to answer a request to /v1/events."),
		restore:    auto.NewGauge(prometheus.GaugeOpts{Name: "sluice_restore_seconds", Help: "Time that the last restore of state took."}),
		reloaded:   auto.NewGauge(prometheus.GaugeOpts{Name: "sluice_reload_successful", Help: "0 if the last reload was rejected."}),
	}
	m.agents.decisions = newCounterVec("sluice_agent_decisions_total", "Decisions, by agent, action and mode.", "agent", "action", "monitor")
	m.agents.labels = map[string]bool{}
	m.policyInfo = auto.NewGaugeVec(prometheus.GaugeOpts{Name: "sluice_policy_info", Help: "Always 1."}, []string{"rule_set", "policy_version"})
	m.reloaded.Set(1)
	m.CountModelSpans(0, 0, 0)

	events := newCounterVec("sluice_events_total", "Events decided, by kind.", "kind")
	for kind := range m.events {
		m.events[kind] = events.WithLabelValues(cmp.Or(event.Kind(kind).String(), "unreadable"))
	}
	m.routine = m.decisions.WithLabelValues(string(event.Allow), "")
	for action, reasons := range alertedDecisions {
		for _, reason := range reasons {
			m.decisions.WithLabelValues(string(action), string(reason))
		}
	}
	for _, reason := range []event.Reason{api.ReasonUnauthorized, api.ReasonForbidden, api.ReasonUnavailable} {
		m.rejections.WithLabelValues(string(reason))
	}
	m.InitErrorCounters(StoreError, AuditError, AnswerError, ReloadError)
	return m
}

// newRegistry returns a registry with the Go, process and build metrics.
func newRegistry(version string) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	buildInfo := prometheus.NewGauge(prometheus.GaugeOpts{Name: "sluice_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version}})
	buildInfo.Set(1)
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), buildInfo)
	return registry
}

// alertedDecisions lists the decisions that the shipped alert rules query.
var alertedDecisions = map[event.Action][]event.Reason{
	event.Block: {event.ReasonThreshold, event.ReasonCanary, event.ReasonUnscanned},
	event.Deny:  {event.ReasonCanary, event.ReasonProtectedFile},
	event.Error: {event.ReasonMalformed, event.ReasonTooLarge, event.ReasonMisplaced},
}

// Handler returns the HTTP handler of the Prometheus scrape endpoint.
func (m *Metrics) Handler() http.Handler { return newScrapeHandler(m.registry) }

func newScrapeHandler(registry *prometheus.Registry) http.Handler {
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8})
}

// CountDecisions counts a batch of events; findings[i] belongs to records[i].
func (m *Metrics) CountDecisions(records []event.Record, findings []gate.Findings) {
	// Sum locally first: an update of a shared counter costs more than deciding a short event.
	var (
		kinds          [len(m.events)]int
		bytes, routine int
	)
	for i := range records {
		d := &findings[i].Decision
		kinds[d.Kind]++
		bytes += len(records[i].Value)
		if d.Routine() {
			routine++
		} else {
			m.decisions.WithLabelValues(string(d.Action), string(d.Reason)).Inc()
		}
		for _, signal := range d.Signals {
			m.signals.WithLabelValues(signal.Rule).Inc()
		}
	}
	for kind, n := range kinds {
		if n > 0 {
			m.events[kind].Add(float64(n))
		}
	}
	m.bytes.Add(float64(bytes))
	m.routine.Add(float64(routine))
	m.agents.countDecisions(findings[:len(records)])
}

// ObserveDecisionLatency records the time from reading a batch to having its decisions stored.
func (m *Metrics) ObserveDecisionLatency(duration time.Duration) {
	m.latency.Observe(duration.Seconds())
}

// ObserveRequestDuration records the duration of one request to /v1/events.
func (m *Metrics) ObserveRequestDuration(duration time.Duration) {
	m.requests.Observe(duration.Seconds())
}

// CountModelSpans counts the model calls of an OTLP export request.
func (m *Metrics) CountModelSpans(complete, empty, truncated int) {
	m.modelSpans.WithLabelValues("complete").Add(float64(complete))
	m.modelSpans.WithLabelValues("empty").Add(float64(empty))
	m.modelSpans.WithLabelValues("truncated").Add(float64(truncated))
}

// CountRejection counts a request that was rejected without a decision.
func (m *Metrics) CountRejection(reason event.Reason) {
	m.rejections.WithLabelValues(string(reason)).Inc()
}

// InitErrorCounters initializes the error counter of each of kinds to zero.
func (m *Metrics) InitErrorCounters(kinds ...string) {
	for _, kind := range kinds {
		m.errors.WithLabelValues(kind)
	}
}

// CountError counts one error. The kind must be a constant, since it is a label value.
func (m *Metrics) CountError(kind string) { m.errors.WithLabelValues(kind).Inc() }

// SetRestoreDuration records the duration of the latest state restore.
func (m *Metrics) SetRestoreDuration(duration time.Duration) { m.restore.Set(duration.Seconds()) }

// SetPolicyInfo replaces the versions of the rules and policy that are in effect.
func (m *Metrics) SetPolicyInfo(ruleSet, policyVersion string) {
	m.policyInfo.Reset()
	m.policyInfo.WithLabelValues(ruleSet, policyVersion).Set(1)
}

// RecordReload records the outcome of a reload; err is nil if it succeeded.
func (m *Metrics) RecordReload(err error) {
	if err != nil {
		m.CountError(ReloadError)
	}
	m.reloaded.Set(toSuccessValue(err))
}

// toSuccessValue returns the gauge value for err: 1 if it is nil, else 0.
func toSuccessValue(err error) float64 {
	if err != nil {
		return 0
	}
	return 1
}

// RegisterStateGauges exports ready and restricted, which are called at each
// scrape. It must be called only once.
func (m *Metrics) RegisterStateGauges(ready func() error, restricted func() int) {
	auto := promauto.With(m.registry)
	auto.NewGaugeFunc(prometheus.GaugeOpts{Name: "sluice_ready", Help: "1 if events can be decided."},
		func() float64 { return toSuccessValue(ready()) })
	auto.NewGaugeFunc(prometheus.GaugeOpts{Name: "sluice_restricted_sessions", Help: "Restricted sessions that this instance owns."},
		func() float64 { return float64(restricted()) })
}

// RegisterLagGauge exports the consumer lag by partition, calling lag at each scrape.
func (m *Metrics) RegisterLagGauge(lag func() map[int32]int64) {
	desc := prometheus.NewDesc("sluice_lag_events", "Consumer lag in events, for each partition that this instance owns.", []string{"partition"}, nil)
	m.registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		for partition, events := range lag() {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(events), strconv.Itoa(int(partition)))
		}
	}))
}
