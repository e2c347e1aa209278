package kafka_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"sluice/stream/kafka"
)

// growTopic adds partitions to topic, as an operator does.
func (f *brokerFixture) growTopic(topic string, count int32) {
	f.config.Partitions = count
	grown, err := kadm.NewClient(f.newPeerClient()).UpdatePartitions(f.ctx, int(count), topic)
	f.requireNoError(err)
	f.requireNoError(grown.Error())
}

// listSessions returns enough sessions for every move between a few partitions to occur.
func listSessions(prefix string) (sessions []string) {
	for i := range 40 {
		sessions = append(sessions, fmt.Sprint(prefix, i))
	}
	return sessions
}

// sendToSessions sends the operations in each session.
func (f *brokerFixture) sendToSessions(sessions []string, operations ...string) {
	f.Helper()
	var scripts []string
	for _, session := range sessions {
		for _, operation := range operations {
			scripts = append(scripts, session+" "+operation)
		}
	}
	f.sendEvents(scripts...)
}

// assertReplies requests operation in each session, and expects the same action and reason.
func (f *brokerFixture) assertReplies(client *kafka.RequestClient, sessions []string, operation, expected string) {
	f.Helper()
	var requests []*kafka.PendingRequest
	for _, session := range sessions {
		requests = append(requests, sendRequest(client, session, operation))
	}
	for i, request := range requests {
		d, err := request.Wait(f.ctx)
		if err != nil || summarizeDecision(&d) != sessions[i]+" "+expected {
			f.Fatalf("%s: got %q, %v, expected %s; the log:\n%s", operation, summarizeDecision(&d), err, expected, f.readLog())
		}
	}
}

func TestGrowthCarriesStateOver(t *testing.T) {
	runWithEachClient(t, func(f *brokerFixture) {
		f.config.Partitions = 2
		_, stop := f.startScanner()
		client := f.newRequestClient()
		restricted, traced, clean := listSessions("restricted"), listSessions("traced"), listSessions("clean")
		attackedLater, idle, released := listSessions("later"), listSessions("idle"), listSessions("released")
		f.sendToSessions(slices.Concat(restricted, idle), "message1", "attack")
		f.sendToSessions(slices.Concat(traced, released), "trace", "user")

		f.growTopic(f.config.Events, 3)
		f.sendToSessions(attackedLater, "attack")
		f.sendToSessions(restricted, "message1") // a retry
		f.assertReplies(client, slices.Concat(attackedLater, restricted), "call", "deny:restricted")
		f.assertReplies(client, traced, "fetch", "deny:traced_destination")
		f.assertReplies(client, slices.Concat(clean, traced), "call", "allow:")
		f.assertReplies(client, restricted, "user", "clear:user_message")
		f.assertReplies(client, released, "release", "clear:release")
		if !strings.Contains(f.readLog(), "partitions were added") {
			f.Errorf("the log does not mention the growth:\n%s", f.readLog())
		}

		// With 4 partitions some sessions return to their first one. No scanner is running.
		f.requireNoError(stop())
		f.growTopic(f.config.Events, 4)
		f.broker.Compact()
		f.startScanner()
		f.assertReplies(client, slices.Concat(attackedLater, idle), "call", "deny:restricted")
		f.assertReplies(client, traced, "fetch", "deny:traced_destination")
		f.assertReplies(client, released, "fetch", "allow:")
		f.assertReplies(client, slices.Concat(clean, restricted), "call", "allow:")
	})
}

func TestClearedSessionsAreNotAdoptedAgain(t *testing.T) {
	f := newDefaultFixture(t)
	sessions := listSessions("s")
	f.sendToSessions(sessions, "attack")
	f.scanAllEvents()
	f.growTopic(f.config.Events, 2)
	f.sendToSessions(sessions, "user")
	scanner, stop := f.startScanner()
	f.waitForZeroLag(scanner)
	f.requireNoError(f.broker.DeleteRecords(f.config.Events, 1, -1))
	f.waitUntil("the adopted facts to be deleted", func() bool {
		var hasTombstone bool
		f.requireNoError(f.newFleet().TailTopic(f.ctx, f.config.State, kafka.Position{Timestamp: kafka.Earliest, StopAtEnd: true}, func(batch *kafka.Batch) error {
			hasTombstone = hasTombstone || slices.ContainsFunc(batch.Records, func(r kafka.Record) bool { return r.Value == nil })
			return nil
		}))
		return hasTombstone
	})
	f.requireNoError(stop())
	f.startScanner()
	f.assertReplies(f.newRequestClient(), sessions, "call", "allow:")
}

func TestPartitionRestrictionFollowsItsSessions(t *testing.T) {
	f := newDefaultFixture(t)
	f.scanAllEvents()
	f.sendEvents("a attack")
	f.requireNoError(f.broker.DeleteRecords(f.config.Events, 0, 1))
	cleared := listSessions("cleared")
	f.sendToSessions(cleared, "user")
	f.growTopic(f.config.Events, 3)
	f.startScanner()
	client := f.newRequestClient()
	f.assertReplies(client, listSessions("s"), "call", "deny:restricted")
	f.assertReplies(client, cleared, "call", "allow:")
}

func TestStaleProducersEventsAreForwarded(t *testing.T) {
	f := newDefaultFixture(t)
	f.config.Partitions = 2
	scanner, _ := f.startScanner()
	client, switchedClient := f.newRequestClient(), f.newRequestClient()
	switchedClient.DisableStaleRoutes()
	f.growTopic(f.config.Events, 3)
	f.waitForZeroLag(scanner)
	sessions := listSessions("s")
	var records []kafka.Record
	for _, session := range sessions {
		for _, operation := range []string{" trace", " user"} {
			records = append(records, kafka.Record{Partition: kafka.Java.Partition([]byte(session), 2), Value: newEvent(session + operation).Value})
		}
	}
	f.requireNoError(f.client.Produce(f.ctx, f.config.Events, records))
	f.assertReplies(client, sessions, "fetch", "deny:traced_destination") // must not overtake them
	if count, expected := len(f.readDecisions()), len(records)+len(sessions); count != expected {
		t.Errorf("got %d decisions, expected %d", count, expected)
	}

	countEvents := func() (count int64) {
		ends, err := f.client.Offsets(f.ctx, f.config.Events, kafka.Latest)
		f.requireNoError(err)
		return ends[0] + ends[1] + ends[2]
	}
	previousCount := countEvents()
	f.assertReplies(switchedClient, sessions, "call", "allow:")
	if written := countEvents() - previousCount; written != int64(len(sessions)) {
		t.Errorf("%d requests with the new count wrote %d records", len(sessions), written)
	}
}

func TestNothingIsDecidedUntilTheStateTopicHasGrown(t *testing.T) {
	f := newDefaultFixture(t)
	var isRefusing atomic.Bool
	f.intercept = func(_ context.Context, topic string) error {
		if isRefusing.Load() && topic == "sluice.state" {
			return kafka.ErrRefused
		}
		return nil
	}
	scanner, _ := f.startScanner()
	f.waitForZeroLag(scanner)
	isRefusing.Store(true)
	f.growTopic(f.config.Events, 2)
	f.waitUntil("an alarm", func() bool { return f.hasErrorKind(kafka.ErrorKindGrowth) })
	f.sendToSessions(listSessions("s"), "attack")
	f.assertDecisions()
	if scanner.Ready() {
		t.Error("the scanner is ready")
	}
	isRefusing.Store(false)
	f.assertReplies(f.newRequestClient(), listSessions("s"), "call", "deny:restricted")
}

// A gateway's requests keep the previous count, so they can be written to the previous
// partition before any scanner has noticed the growth, and after an attack on the new one.
func TestRequestDoesNotMissEventsOnANewPartition(t *testing.T) {
	f := newDefaultFixture(t)
	f.scanAllEvents()
	client := f.newRequestClient()
	f.growTopic(f.config.Events, 2)
	sessions := listSessions("s")
	f.sendToSessions(sessions, "attack")
	var requests []*kafka.PendingRequest
	for _, session := range sessions {
		requests = append(requests, sendRequest(client, session, "call"))
	}
	f.waitUntil("the requests to be written", func() bool {
		ends, err := f.client.Offsets(f.ctx, f.config.Events, kafka.Latest)
		return err == nil && ends[0]+ends[1] == int64(2*len(sessions))
	})
	f.startScanner()
	for i, request := range requests {
		decision, err := request.Wait(f.ctx)
		f.requireNoError(err)
		if got, expected := summarizeDecision(&decision), sessions[i]+" deny:restricted"; got != expected {
			t.Errorf("got %q, expected %q", got, expected)
		}
	}
}
