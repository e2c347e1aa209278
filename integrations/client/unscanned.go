package client

import (
	"context"
	"sync"

	"sluice/event"
)

// An UnscannedStore holds a marker for each session with text that the service
// did not receive. It must be safe for concurrent use.
type UnscannedStore interface {
	// AddMarker records that session has unscanned text.
	AddMarker(session string) error
	// FindMarker reports whether session has a marker. If so, the client calls
	// remove once the service has accepted an unscanned event for the session.
	FindMarker(session string) (remove func(), found bool)
}

// memoryStore is the default [UnscannedStore]. Each marker is a distinct pointer,
// so that removing one keeps a marker that was added during the report.
type memoryStore struct{ markers sync.Map }

func (m *memoryStore) AddMarker(session string) error {
	m.markers.Store(session, new(byte))
	return nil
}

func (m *memoryStore) FindMarker(session string) (remove func(), found bool) {
	marker, found := m.markers.Load(session)
	if !found {
		return nil, false
	}
	return func() { m.markers.CompareAndDelete(session, marker) }, true
}

// reportUnscanned sends an unscanned event if the session of next has a marker.
// The event has next's agent and host, so that the same policy applies to both.
func (c *Client) reportUnscanned(ctx context.Context, next Event) error {
	removeMarker, found := c.Unscanned.FindMarker(next.Session)
	if !found {
		return nil
	}
	_, err := c.postEvent(ctx, Event{Session: next.Session, Kind: event.Unscanned, Agent: next.Agent, Host: next.Host})
	if err == nil {
		removeMarker()
	}
	return err
}
