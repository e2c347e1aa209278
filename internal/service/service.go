// Package service runs `sluice serve`. It connects the pipeline, a backend
// (standalone, or one instance of a Kafka cluster) and the HTTP server, and
// handles configuration reloads and graceful shutdown.
//
// Invariants: a reload replaces the whole configuration snapshot atomically or
// changes nothing, and the backend stops only after the last HTTP request has
// been answered.
package service

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"sluice/api"
	"sluice/event"
	"sluice/gate"
	"sluice/internal/config"
	"sluice/internal/input/chat"
	"sluice/internal/pins"
	"sluice/internal/service/httpapi"
	"sluice/internal/service/metrics"
	"sluice/pipeline"
	"sluice/seal"
)

// Config holds the parameters of [Run].
type Config struct {
	Version  string
	Settings *config.Settings
	// OnDemand is true if an adapter starts the service. Settings are then that
	// adapter's, and configure only the process: no event is evaluated by them.
	OnDemand bool
	// LoadNamed reads the settings that a request names.
	LoadNamed func(api.NamedSettings) (*config.Settings, error)
	// Reload reads the settings again. It is called for each signal on Reloads, and
	// when one of their files changes.
	Reload  func() (*config.Settings, error)
	Reloads <-chan os.Signal
	// Listening is called with the service's URL once it accepts connections.
	Listening func(url string)
	// Log receives one JSON object per line.
	Log io.Writer
}

// A backend is a [httpapi.Backend] with a background task and a lifecycle.
type backend interface {
	httpapi.Backend
	// run returns when ctx ends, with its work finished, or on a fatal error.
	run(ctx context.Context) error
	// countRestrictedSessions counts only sessions whose state this instance holds.
	countRestrictedSessions() int
	// newLinkLog returns nil if no other instance serves the same sessions.
	newLinkLog() chat.LinkLog
	close() error
}

// A service holds the state that both backends and the HTTP server share.
type service struct {
	settings           *config.Settings // the settings at startup; not updated by a reload
	isOnDemand         bool
	reloader           reloader
	namedPipelines     *namedPipelineCache
	version            string
	started            time.Time
	current            atomic.Pointer[configSnapshot]
	metrics            *metrics.Metrics
	log                *slog.Logger
	level              slog.LevelVar
	lastLoggedInterval sync.Map // error kind to the index of the interval in which it was last logged
}

// A configSnapshot holds everything that a reload replaces. It is immutable.
type configSnapshot struct {
	settings    *config.Settings
	pipeline    *pipeline.Pipeline
	ring        *seal.Ring
	certificate tls.Certificate
	// redactSessionID is nil unless sessions are logged by pseudonym.
	redactSessionID func([]string, slog.Attr) slog.Attr
}

// Run serves until ctx is done, and then drains the requests in flight. It
// returns nil after a graceful shutdown.
func Run(ctx context.Context, cfg Config) (err error) {
	s := &service{
		settings:       cfg.Settings,
		isOnDemand:     cfg.OnDemand,
		namedPipelines: newNamedPipelineCache(cfg.LoadNamed),
		version:        cfg.Version,
		started:        time.Now().UTC(),
		metrics:        metrics.New(cfg.Version),
	}
	s.log = slog.New(slog.NewJSONHandler(cfg.Log, &slog.HandlerOptions{Level: &s.level, ReplaceAttr: s.sanitizeLogAttr}))
	s.reloader.readSettings = cfg.Reload
	s.reloader.watchFiles(cfg.Settings)
	if err := s.applySettings(cfg.Settings); err != nil {
		return err
	}
	address, err := cfg.Settings.Service.ResolveListenAddress()
	if err != nil {
		return err
	}
	b, err := s.openBackend(ctx)
	if errors.Is(err, context.Canceled) { // shutdown was requested while connecting to the brokers
		return nil
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.close()) }()
	s.metrics.RegisterStateGauges(b.Ready, b.countRestrictedSessions)

	listener, err := s.openListener(address, b)
	if err != nil {
		return err
	}
	defer listener.removeDiscoveryFile()
	s.log.Info("listening", "url", listener.url, "version", s.version, "rule_set", s.getPipeline().Engine().Version(), "fleet", s.isClustered())
	cfg.Listening(listener.url)

	// The backend outlives the last request, whose response may depend on it.
	backendCtx, stopBackend := context.WithCancel(context.WithoutCancel(ctx))
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return b.run(backendCtx) })
	tasks.Go(listener.serveRequests)
	tasks.Go(func() error {
		defer stopBackend()
		s.runReloads(ctx, cfg.Reloads)
		s.log.Info("draining")
		return listener.drainRequests()
	})
	return tasks.Wait()
}

// openBackend opens the cluster backend if brokers are configured, and
// otherwise the standalone one.
func (s *service) openBackend(ctx context.Context) (backend, error) {
	switch {
	case !s.isClustered():
		return openStandaloneBackend(s)
	case s.isOnDemand:
		return nil, errors.New("an adapter can start only a standalone service: unset brokers, or give it the URL of a fleet instance")
	}
	return openClusterBackend(ctx, s)
}

func (s *service) isClustered() bool { return len(s.settings.Fleet.Kafka.Brokers) > 0 }

func (s *service) getPipeline() *pipeline.Pipeline { return s.current.Load().pipeline }

// selectPipeline returns the pipeline whose settings apply to the sender. If they
// do not load, it returns the error with the service's own pipeline.
func (s *service) selectPipeline(from httpapi.Sender) (*pipeline.Pipeline, error) {
	if from.Settings == nil && !s.isOnDemand {
		return s.getPipeline(), nil
	}
	p, err := s.namedPipelines.getPipeline(*cmp.Or(from.Settings, new(api.NamedSettings)))
	if err != nil {
		return s.getPipeline(), fmt.Errorf("the settings did not load: %w", err)
	}
	return p, nil
}

// applySettings builds a configSnapshot from settings and installs it. After an
// error the previous snapshot stays in effect.
func (s *service) applySettings(settings *config.Settings) (err error) {
	next := configSnapshot{settings: settings}
	if err = settings.Service.Validate(); err != nil {
		return err
	}
	if next.pipeline, err = settings.CompilePipeline(); err != nil {
		return err
	}
	if next.ring, err = settings.Identity.LoadRing(); err != nil {
		return err
	}
	if next.redactSessionID, err = settings.Identity.NewSessionIDRedactor(next.ring); err != nil {
		return err
	}
	if s.settings.Service.TLSCert != "" {
		if next.certificate, err = tls.LoadX509KeyPair(settings.Service.TLSCert, settings.Service.TLSKey); err != nil {
			return fmt.Errorf("load tls_cert %q and tls_key %q: %w", settings.Service.TLSCert, settings.Service.TLSKey, err)
		}
	}
	warmPipeline(next.pipeline)
	s.level.Set(settings.Service.LogLevel)
	s.current.Store(&next)
	s.metrics.ReserveAgentLabels(slices.Collect(maps.Keys(settings.Agents)))
	s.metrics.SetPolicyInfo(next.pipeline.Engine().Version(), next.pipeline.PolicyVersion())
	return nil
}

// warmPipeline inspects one event of each kind, so that the patterns which the
// engine compiles lazily are ready before the first request.
func warmPipeline(p *pipeline.Pipeline) {
	for _, kind := range []event.Kind{event.UserMessage, event.ToolResult, event.ToolCall, event.GeneWrite} {
		e := event.Event{Kind: kind, Session: "-", Tool: "-", Text: event.Plain("a text"), Args: []byte(`{"a":"text"}`)}
		e.Gene = event.Gene{ID: "-", Stratum: "learned", Text: "a text"}
		p.Inspect(&e, new(gate.Findings))
	}
}

// getStatus describes the service, with the policy that applies to sender and agent.
func (s *service) getStatus(from httpapi.Sender, agent string) (api.Status, error) {
	p, err := s.selectPipeline(from)
	policy := &p.Policy(agent).Gate
	return api.Status{
		Version: s.version, Started: s.started, Fleet: s.isClustered(), PolicyVersion: p.PolicyVersion(),
		Rules: api.Rules{Version: p.Engine().Version(), Count: len(p.Engine().Rules())},
		Mode:  string(policy.Mode), Layers: getLayerStates(policy.Layers), MinConfidence: policy.MinConfidence,
		Suppressed: slices.Concat(policy.Suppress.Rules, policy.Suppress.Categories),
	}, err
}

// getLayerStates maps the YAML key of each layer to whether it is enabled.
func getLayerStates(layers gate.Layers) map[string]bool {
	on := map[string]bool{}
	for field, value := range reflect.ValueOf(layers).Fields() {
		on[field.Tag.Get("yaml")] = value.Bool()
	}
	return on
}

func (s *service) newPinRegistry() *pins.Registry {
	return pins.New(s.settings.State, s.current.Load().ring)
}
