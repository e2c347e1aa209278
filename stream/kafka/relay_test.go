package kafka_test

import (
	"context"
	"testing"

	"sluice/event"
	"sluice/stream/kafka"
)

type scriptConverter struct{}

func (scriptConverter) Convert(_ context.Context, events, records []event.Record) ([]event.Record, error) {
	for _, r := range records {
		events = append(events, newEvent(string(r.Value)))
	}
	return events, nil
}

func TestRelayResumesAtCommittedOffset(t *testing.T) {
	f := newDefaultFixture(t)
	f.requireNoError(f.broker.CreateTopic("theirs", 1, nil))
	sender, err := f.newFleet().NewSender(f.ctx)
	f.requireNoError(err)
	for _, script := range []string{"a attack", "a call"} {
		f.requireNoError(f.client.Produce(f.ctx, "theirs", []kafka.Record{{Value: []byte(script)}}))
		ctx, stop := context.WithCancel(f.ctx)
		f.requireNoError(sender.RelayTopic(ctx, kafka.RelayOptions{
			Topic: "theirs", NewConverter: func() (kafka.Converter, error) { return scriptConverter{}, nil }, Sent: func([]event.Record) { stop() },
		}))
	}
	f.scanAllEvents()
	f.assertDecisions("a block:threshold", "a deny:restricted")
}

func TestExpiredRelaySourceRestrictsAllSessions(t *testing.T) {
	runWithEachClient(t, func(f *brokerFixture) {
		f.config.Partitions = 2
		f.requireNoError(f.broker.CreateTopic("theirs", 1, nil))
		sender, err := f.newFleet().NewSender(f.ctx)
		f.requireNoError(err)
		relayUntil := func(sentCount int) {
			ctx, stop := context.WithCancel(f.ctx)
			defer stop()
			f.requireNoError(sender.RelayTopic(ctx, kafka.RelayOptions{
				Topic: "theirs", NewConverter: func() (kafka.Converter, error) { return scriptConverter{}, nil },
				Sent: func(events []event.Record) {
					if sentCount -= len(events); sentCount <= 0 {
						stop()
					}
				},
			}))
		}
		for i, script := range []string{"a call", "a attack", "b user"} {
			f.requireNoError(f.client.Produce(f.ctx, "theirs", []kafka.Record{{Value: []byte(script)}}))
			if i == 0 {
				relayUntil(1)
			}
		}
		f.requireNoError(f.broker.DeleteRecords("theirs", 0, 2))
		relayUntil(2)
		f.startScanner()
		f.assertReplies(f.newRequestClient(), []string{"a", "c", "d", "e"}, "call", "deny:restricted")
		f.assertReplies(f.newRequestClient(), []string{"b"}, "call", "allow:")
		if !f.hasErrorKind(kafka.ErrorKindLostEvents) {
			f.Error("the observer was not told of the lost events")
		}
	})
}

func TestTailResumesAtLogStartOffset(t *testing.T) {
	f := newDefaultFixture(t)
	f.sendEvents("a call")
	f.sendEvents("b call")
	f.requireNoError(f.broker.DeleteRecords(f.config.Events, 0, 1))
	var keys string
	from := kafka.Position{Offsets: map[int32]int64{0: 0}, StopAtEnd: true}
	f.requireNoError(f.newFleet().TailTopic(f.ctx, f.config.Events, from, func(batch *kafka.Batch) error {
		keys += string(batch.Records[0].Key)
		return nil
	}))
	if keys != "b" {
		t.Errorf("read the keys %q", keys)
	}
	_, err := f.newFleet().FetchRecord(f.ctx, f.config.Events, 0, 0)
	f.assertErrorContains(err, "it has expired")
}
