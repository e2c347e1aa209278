package mcpproxy

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"sluice/event"
	"sluice/integrations/client"
	"sluice/internal/adapter"
)

// serviceStartTimeout limits the wait for a local service that the proxy starts.
const serviceStartTimeout = 30 * time.Second

// A Service is the source of a proxy's decisions. It keeps its connections
// alive, and is safe for concurrent use.
type Service struct {
	Local adapter.LocalService
	// IsExternal means that SLUICE_URL names the service, so none is started.
	IsExternal bool

	client atomic.Pointer[client.Client]
}

// Evaluate returns the decision on e. If the local service does not respond, it
// starts one and retries once. It marks no session as unscanned, because the
// proxy delivers nothing without a decision.
func (s *Service) Evaluate(ctx context.Context, e client.Event) (event.Decision, error) {
	decision, err := s.sendEvent(ctx, e)
	if _, didRespond := errors.AsType[*client.StatusError](err); err == nil || didRespond || s.IsExternal || ctx.Err() != nil {
		return decision, err
	}
	startContext, cancel := context.WithTimeout(ctx, serviceStartTimeout)
	defer cancel()
	if _, err := s.Local.Start(startContext); err != nil {
		return decision, err
	}
	return s.sendEvent(ctx, e)
}

// sendEvent discards the client after a failure, since a restarted service may
// have another token.
func (s *Service) sendEvent(ctx context.Context, e client.Event) (decision event.Decision, err error) {
	c := s.client.Load()
	if c == nil {
		if c, err = s.Local.NewClient(); err != nil {
			return decision, err
		}
		if strings.HasPrefix(c.URL(), "http://") {
			useInlineTransport(c.HTTP, c.Transport)
		}
		s.client.Store(c)
	}
	if decision, err = c.Send(ctx, e); err != nil && s.client.CompareAndSwap(c, nil) {
		c.HTTP.CloseIdleConnections()
	}
	return decision, err
}
