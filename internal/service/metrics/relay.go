package metrics

import (
	"net/http"
	"strconv"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"sluice/event"
)

// Relay holds the collectors of "sluice send --from-topic", and implements
// kafka.RelayObserver. It is safe for concurrent use.
type Relay struct {
	registry           *prometheus.Registry
	events, unreadable prometheus.Counter
	lag                *prometheus.GaugeVec
	isReady            atomic.Bool
}

// NewRelay returns the metrics of a relay with the given build version.
func NewRelay(version string) *Relay {
	r := &Relay{registry: newRegistry(version)}
	auto := promauto.With(r.registry)
	r.events = auto.NewCounter(prometheus.CounterOpts{Name: "sluice_relay_events_total", Help: "Events that the brokers have acknowledged."})
	r.unreadable = auto.NewCounter(prometheus.CounterOpts{Name: "sluice_relay_unreadable_total", Help: "Events sent as errors."})
	r.lag = auto.NewGaugeVec(prometheus.GaugeOpts{Name: "sluice_relay_lag_records", Help: "Lag in the source topic at the last fetch."}, []string{"partition"})
	auto.NewGaugeFunc(prometheus.GaugeOpts{Name: "sluice_relay_ready", Help: "1 while the relay is in its consumer group."}, func() float64 {
		if r.isReady.Load() {
			return 1
		}
		return 0
	})
	return r
}

// Handler serves /metrics, /healthz and /readyz.
func (r *Relay) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", newScrapeHandler(r.registry))
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !r.isReady.Load() {
			http.Error(w, "the relay is not in its consumer group", http.StatusServiceUnavailable)
		}
	})
	return mux
}

// CountEvents counts events that were sent.
func (r *Relay) CountEvents(events []event.Record) {
	r.events.Add(float64(len(events)))
	for i := range events {
		if events[i].DecodeError != nil {
			r.unreadable.Inc()
		}
	}
}

// SetJoined records whether the relay is a member of its consumer group.
func (r *Relay) SetJoined(isJoined bool) { r.isReady.Store(isJoined) }

// SetLag records the number of records of partition that are not relayed yet.
func (r *Relay) SetLag(partition int32, recordCount int64) {
	r.lag.WithLabelValues(strconv.Itoa(int(partition))).Set(float64(recordCount))
}

// RemovePartition deletes the series of a revoked partition.
func (r *Relay) RemovePartition(partition int32) {
	r.lag.DeleteLabelValues(strconv.Itoa(int(partition)))
}
