package httpapi_test

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"sluice/event"
	"sluice/internal/service/audit"
	"sluice/internal/service/httpapi"
	"sluice/internal/service/search"
)

// An auditBackend serves an audit log, and counts the events that it is given.
type auditBackend struct {
	httpapi.Backend
	log        *audit.Log
	eventCount int
}

func (b *auditBackend) Sources(context.Context) (search.Sources, error) { return b.log.GetSources() }

func (b *auditBackend) Judge(_ context.Context, records []event.Record, _ httpapi.Sender, _ []event.Decision) []event.Decision {
	b.eventCount += len(records)
	return make([]event.Decision, len(records))
}

func TestBulkReleaseKeepsASessionThatIsAttackedMeanwhile(t *testing.T) {
	log, err := audit.Open(filepath.Join(t.TempDir(), "audit.db"), 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	recordBlock := func(session string) { log.Record(time.Now(), &event.Decision{Session: session, Action: event.Block}) }
	recordBlock("idle")
	recordBlock("attacked")
	backend := &auditBackend{log: log}
	release, err := httpapi.NewBulkRelease(t.Context(), backend)
	if err != nil {
		t.Fatal(err)
	}
	recordBlock("attacked")
	released, kept, err := release.ReleaseSessions(t.Context(), []search.Session{{Name: "attacked"}, {Name: "idle"}}, time.Time{})
	if err != nil || backend.eventCount != 1 || len(released) != 1 || len(kept) != 1 || kept[0].Name != "attacked" {
		t.Errorf("got %d events, released %v, kept %v, error %v", backend.eventCount, released, kept, err)
	}
}
