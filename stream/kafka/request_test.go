package kafka_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"sluice/event"
	"sluice/stream/kafka"
)

func (f *brokerFixture) newRequestClient() *kafka.RequestClient {
	requestClient, err := f.newFleet().NewRequestClient(f.ctx)
	f.requireNoError(err)
	f.Cleanup(requestClient.Close)
	return requestClient
}

func sendRequest(requestClient *kafka.RequestClient, session, operation string) *kafka.PendingRequest {
	record := newEvent(session + " " + operation)
	defer clear(record.Value) // the client must have copied it
	return requestClient.SendRequest(session, &record)
}

func TestRequestClientsGetTheirOwnDecisionsInOrder(t *testing.T) {
	runWithEachClient(t, func(f *brokerFixture) {
		f.config.Partitions = 3
		f.startScanner()
		requestClients := []*kafka.RequestClient{f.newRequestClient(), f.newRequestClient()}
		expected := map[*kafka.PendingRequest]string{}
		for i := range 100 {
			session := fmt.Sprint("s", i%10)
			for _, step := range [][2]string{
				{"call", "allow:"}, {"attack", "block:threshold"}, {"call", "deny:restricted"}, {"user", "clear:user_message"},
			} {
				expected[sendRequest(requestClients[i%2], session, step[0])] = session + " " + step[1]
			}
		}
		for request, expected := range expected {
			d, err := request.Wait(f.ctx)
			f.requireNoError(err)
			if summarizeDecision(&d) != expected || d.Time.IsZero() {
				f.Errorf("got %q at %v, expected %q with a time", summarizeDecision(&d), d.Time.At, expected)
			}
		}
	})
}

func TestReplyTimeoutIsAnError(t *testing.T) {
	f := newDefaultFixture(t)
	_, err := f.newScanner() // which never runs
	f.requireNoError(err)
	f.config.ReplyTimeout = 50 * time.Millisecond
	if d, err := sendRequest(f.newRequestClient(), "a", "call").Wait(f.ctx); err == nil || d.Action != "" {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestUnsentResultRestrictsItsSession(t *testing.T) {
	f := newDefaultFixture(t)
	f.startScanner()
	var unavailable atomic.Bool
	f.intercept = func(context.Context, string) error {
		if unavailable.Load() {
			return kafka.ErrRefused
		}
		return nil
	}
	requestClient := f.newRequestClient()
	unavailable.Store(true)
	for _, lost := range []*kafka.PendingRequest{sendRequest(requestClient, "a", "attack"), sendRequest(requestClient, "b", "call")} {
		if _, err := lost.Wait(f.ctx); !errors.Is(err, kafka.ErrRefused) {
			t.Fatalf("got %v", err)
		}
	}
	unavailable.Store(false)
	// No further request is needed for the restriction to be stored.
	f.waitUntil("the unscanned event", func() bool { return len(f.readDecisions()) > 0 })
	requestClient = f.newRequestClient()
	for session, expected := range map[string]event.Action{"a": event.Deny, "b": event.Allow} {
		if d, err := sendRequest(requestClient, session, "call").Wait(f.ctx); d.Action != expected {
			t.Errorf("session %s: got %q, %v, expected %s", session, d.Action, err, expected)
		}
	}
}
