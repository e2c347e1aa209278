package store

import (
	"testing"

	"sluice/event"
)

func (r *storeFixture) expectMessage(id string, expected event.Action) {
	r.t.Helper()
	f := newFindings("s", "message")
	f.Decision.ID.Value = id
	if r.Decide(f).Wait() != nil {
		f.Decision.Action = event.Error
	}
	if f.Decision.Action != expected {
		r.t.Fatalf("message %s: got %s, expected %s", id, f.Decision.Action, expected)
	}
}

func TestRetriedMessageClearsNothingAfterRestart(t *testing.T) {
	r := newFixture(t, nil)
	r.expectMessage("m1", event.Allow)
	r.restartStore()
	r.full.Store(true)
	r.expectMessage("m2", event.Allow)
	r.full.Store(false)
	r.expectSteps("s", "attack=block")
	r.restartStore()
	r.expectMessage("m1", event.Allow)
	r.expectMessage("m2", event.Allow)
	r.expectSteps("s", "call=deny")

	r.full.Store(true)
	r.expectMessage("m3", event.Error)
	r.full.Store(false)
	r.expectMessage("m3", event.Clear)
}
