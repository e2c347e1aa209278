package kafka

import (
	"context"
	"fmt"

	"sluice/event"
)

// RelayOptions configures the conversion of a user's topic, in another format, into events.
type RelayOptions struct {
	Topic string
	// NewConverter is called for each partition assignment, so that a converter
	// never deduplicates against events that may not have been sent.
	NewConverter func() (Converter, error)
	// Sent receives the events that the brokers have acknowledged. It may be called concurrently.
	Sent func([]event.Record)
	// Observer, if not nil, receives the state of [Sender.RelayTopic].
	Observer RelayObserver
}

// A RelayObserver receives a relay's state. It must be safe for concurrent use.
type RelayObserver interface {
	// SetJoined reports whether the relay is a member of its consumer group.
	SetJoined(isJoined bool)
	// SetLag reports the number of records that remain in partition after a batch.
	SetLag(partition int32, recordCount int64)
	// RemovePartition reports that partition is no longer assigned.
	RemovePartition(partition int32)
}

// A Converter converts the records of one partition, which it receives in order.
type Converter interface {
	// Convert appends the events that records hold. An error stops the relay.
	Convert(ctx context.Context, events, records []event.Record) ([]event.Record, error)
}

// CopyTopic converts relay.Topic from Options.Start up to its current end offsets,
// and sends the events. It commits no offsets.
func (s *Sender) CopyTopic(ctx context.Context, relay RelayOptions) error {
	timestamp, err := s.validateRelay(relay)
	if err != nil {
		return err
	}
	forwarders := map[int32]func(*Batch) error{}
	source, err := s.openCursor(ctx, relay.Topic, Position{Timestamp: timestamp, StopAtEnd: true})
	if err != nil {
		return err
	}
	source.reportsGaps = true
	return source.visitBatches(ctx, func(batch *Batch) error {
		if forwarders[batch.Partition] == nil {
			forwarders[batch.Partition] = s.newForwarder(ctx, relay)
		}
		return forwarders[batch.Partition](batch)
	})
}

// RelayTopic converts relay.Topic and sends the events, at least once, until ctx ends.
// It commits offsets in a dedicated consumer group, so several processes can share the topic.
func (s *Sender) RelayTopic(ctx context.Context, relay RelayOptions) error {
	timestamp, err := s.validateRelay(relay)
	if err != nil {
		return err
	}
	source, err := s.openCursor(ctx, relay.Topic, Position{Timestamp: timestamp})
	if err != nil {
		return err
	}
	group := Group{
		Name: s.config.Group + ".send." + relay.Topic, Topic: relay.Topic, Timeout: s.config.SessionTimeout,
		Joined: func(bool) {}, Trouble: s.newWarningLogger("a consumer group request failed"),
	}
	if relay.Observer != nil {
		group.Joined = relay.Observer.SetJoined
	}
	return s.joinGroup(ctx, group, func(ctx context.Context, claim Claim) error {
		if relay.Observer != nil {
			defer relay.Observer.RemovePartition(claim.Partition)
		}
		next, err := s.fetchResumeOffset(ctx, group.Name, group.Topic, claim.Partition, source.next[claim.Partition], group.Trouble)
		if err != nil {
			return err
		}
		commit := func(next int64) {
			// Commit what has been sent, even during shutdown.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
			defer cancel()
			if err := claim.Commit(ctx, next); err != nil {
				group.Trouble(err)
			}
		}
		commit(next) // otherwise a restart would resolve "latest" again and skip records
		forward := s.newForwarder(ctx, relay)
		partition := topicCursor{Fleet: s.Fleet, topic: relay.Topic, next: map[int32]int64{claim.Partition: next}, reportsGaps: true}
		return partition.visitBatches(ctx, func(batch *Batch) error {
			if err := forward(batch); err != nil {
				return err
			}
			commit(batch.Next)
			if relay.Observer != nil {
				relay.Observer.SetLag(claim.Partition, max(0, batch.End-batch.Next))
			}
			return nil
		})
	})
}

// validateRelay checks relay.Topic, and returns the timestamp to start from.
func (s *Sender) validateRelay(relay RelayOptions) (start int64, err error) {
	if relay.Topic == s.config.Events {
		return 0, fmt.Errorf("source topic %q is kafka.events_topic, which cannot be sent to itself", relay.Topic)
	}
	return ParseTime(s.config.Start)
}

// newForwarder returns a function that converts and sends the batches of one partition.
// Offsets that expired or cannot be read restrict every session.
func (s *Sender) newForwarder(ctx context.Context, relay RelayOptions) func(*Batch) error {
	converter, err := relay.NewConverter()
	var records, events []event.Record
	return func(batch *Batch) error {
		if err != nil {
			return err
		}
		records, events = records[:0], events[:0]
		if batch.Unreadable != nil {
			cause := &event.DecodeError{Reason: event.ReasonMalformed, Detail: fmt.Sprintf(
				"records of %s, partition %d, before offset %d were not relayed: %v", relay.Topic, batch.Partition, batch.Next, batch.Unreadable)}
			s.log.Error("every session is restricted until its next user message", "cause", cause.Detail)
			if err := s.sendGap(ctx, cause); err != nil {
				return err
			}
			relay.Sent([]event.Record{{Offset: batch.Next, DecodeError: cause}})
			return nil
		}
		for i := range batch.Records {
			if batch.Records[i].Value != nil || len(batch.Records[i].Headers) > 0 { // else a tombstone
				records = append(records, batch.Records[i].Event())
			}
		}
		if events, err = converter.Convert(ctx, events, records); err != nil {
			return err
		}
		if err := s.Send(ctx, events); err != nil {
			return err
		}
		relay.Sent(events)
		return nil
	}
}
