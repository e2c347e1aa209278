package kafka

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"sluice/event"
	"sluice/gate"
	"sluice/stream"
)

// decideBatch completes the decisions of b, and buffers the facts and decisions to produce.
// It removes from b the events that are forwarded or belong to the next generation.
func (p *partitionProcessor) decideBatch(b *stream.Batch) {
	p.stateMu.Lock()
	defer p.stateMu.Unlock()
	chunk := b.Attachment.(*fetchChunk)
	if chunk.Unreadable != nil {
		p.handleSkippedOffsets(b, chunk.fetchResult)
	}
	decidedCount := 0
	for i := range b.Records {
		record := &chunk.records[i]
		p.output.session = append(p.output.session[:0], b.Findings[i].Decision.Session...)
		if p.startsNextGeneration(record.Offset, p.output.session) {
			chunk.startsGeneration, chunk.handoffOffset = true, record.Offset
			break
		}
		if p.forwardStaleEvent(record, p.output.session) {
			continue
		}
		b.Facts = p.decideEvent(record, p.output.session, &b.Findings[i], b.Facts)
		if p.forwardAllowedCall(record, p.output.session, &b.Findings[i].Decision) {
			continue
		}
		p.bufferDecision(record, &b.Findings[i].Decision)
		if i != decidedCount {
			b.Records[decidedCount] = b.Records[i]
			b.Findings[decidedCount], b.Findings[i] = b.Findings[i], b.Findings[decidedCount]
		}
		decidedCount++
	}
	clear(b.Records[decidedCount:])
	b.Records, b.Findings = b.Records[:decidedCount], b.Findings[:decidedCount]
	b.Facts = p.state.FlushDeliveries(b.Facts)
	for _, fact := range b.Facts {
		p.output.addFact(p.claim.Partition, fact)
	}
	p.restrictedCount.Store(int64(p.state.CountRestrictedSessions()))
}

// decideEvent completes the decision of record, and returns facts with the new ones appended.
func (p *partitionProcessor) decideEvent(record *Record, session []byte, findings *gate.Findings, facts []gate.Fact) []gate.Fact {
	decision, factOffset := &findings.Decision, toFactOffset(p.generation, record.Offset)
	if _, isRequest := record.findHeader(replyHeader); isRequest {
		record.setRequestTime(decision)
	}
	misplaced := p.handleMisplacedEvent(session, findings)
	p.adoptSession(session, findings)
	isGap := findings.DecodeError != nil && record.isGap()
	if isGap {
		p.errorLog.reportPartitionRestricted(ErrorKindLostEvents, p.claim.Partition, findings.DecodeError.Detail)
	}
	if isGap || p.restrictAllOffsets[factOffset] {
		facts = append(facts, p.state.RestrictAll(factOffset))
	}
	previousCount := len(facts)
	facts = p.state.Decide(factOffset, findings, facts)
	p.trackSessionGenerations(facts[previousCount:])

	decision.Restricted = decision.Restricted || misplaced || isGap
	if findings.DecodeError != nil {
		decision.Detail = fmt.Sprintf("offset %d: %s", record.Offset, decision.Detail)
	}
	decision.Topic = p.config.Events
	decision.Partition = p.claim.Partition
	decision.Offset = record.Offset
	return facts
}

// bufferDecision buffers the decision of record, unless it is a plain allow that nobody awaits.
func (p *partitionProcessor) bufferDecision(record *Record, decision *event.Decision) {
	reply, isRequest := record.findHeader(replyHeader)
	if isRequest || p.options.All || !decision.Routine() {
		p.output.addDecision(p.getDecisionPartition(), decision, reply, isRequest)
	}
}

func (p *partitionProcessor) getDecisionPartition() int32 {
	return p.claim.Partition % p.partitioning.decisionPartitionCount
}

// handleSkippedOffsets buffers an error decision for offsets that could not be read. It
// restricts every session of the partition, since the affected ones are unknown.
func (p *partitionProcessor) handleSkippedOffsets(b *stream.Batch, skipped *fetchResult) {
	decision := event.Decision{
		Action: event.Error, Reason: event.ReasonMalformed, Restricted: true,
		Detail: fmt.Sprintf("offsets %d to %d were not scanned: %v", skipped.firstOffset, skipped.Next-1, skipped.Unreadable),
		Topic:  p.config.Events, Partition: p.claim.Partition, Offset: skipped.firstOffset,
	}
	kind := ErrorKindUnreadableBatch
	switch {
	case errors.Is(skipped.Unreadable, ErrBatchTooLarge):
		decision.Reason = event.ReasonTooLarge
	case errors.Is(skipped.Unreadable, errExpired):
		kind = ErrorKindLostEvents
	}
	p.errorLog.reportPartitionRestricted(kind, p.claim.Partition, decision.Detail)
	b.Facts = append(b.Facts, p.state.RestrictAll(toFactOffset(p.generation, skipped.Next-1)))
	p.output.addDecision(p.getDecisionPartition(), &decision, nil, false)
}

// handleMisplacedEvent reports whether the event's session hashes to another partition.
// If so it turns the findings into an error, which creates no fact here, and buffers
// an unscanned event that restricts the session on the correct partition.
func (p *partitionProcessor) handleMisplacedEvent(session []byte, findings *gate.Findings) (misplaced bool) {
	expectedPartition := p.partitioning.findPartition(session, p.generation)
	if len(session) == 0 || expectedPartition == p.claim.Partition {
		return false
	}
	findings.Session, findings.Decision.Signals = gate.SessionHash{}, nil
	findings.DecodeError = &event.DecodeError{
		Reason: event.ReasonMisplaced,
		Detail: fmt.Sprintf("the event is on partition %d, but its session belongs on %d", p.claim.Partition, expectedPartition),
	}
	p.output.addUnscanned(expectedPartition, findings.Decision.Session)
	if p.errorLog.recordError(ErrorKindMisplaced) {
		p.log.Error("an event is on the wrong partition, so its session is restricted",
			"error_kind", ErrorKindMisplaced, "partition", p.claim.Partition,
			"expected_partition", expectedPartition, "advice", p.formatHashAdvice(session))
	}
	return true
}

// formatHashAdvice tells the operator how to fix a misplaced event of session,
// naming each hash that maps it to this partition.
func (p *partitionProcessor) formatHashAdvice(session []byte) string {
	remedies := []string{fmt.Sprintf("key each record by its session, and have the producer hash keys as %s does (%s)",
		p.config.Hash, hashNames[p.config.Hash].algorithm)}
	for hash := range Hash(len(hashNames)) {
		if hash.Partition(session, p.partitioning.generations[p.generation].Partitions) == p.claim.Partition {
			remedies = append(remedies, fmt.Sprintf("kafka.hash: %s would fit this event", hash))
		}
	}
	return strings.Join(remedies, "; or ")
}

// deliverBatch is the sink of the processor's loop. Since each write costs a round trip,
// it flushes only at the end of a fetch or past maxProduceBytes.
func (p *partitionProcessor) deliverBatch(ctx context.Context, b *stream.Batch) error {
	p.options.Observer.Decided(b)
	chunk := b.Attachment.(*fetchChunk)
	if chunk.isLast || chunk.startsGeneration || len(p.output.bytes) > maxProduceBytes {
		if err := p.flushBuffer(ctx); err != nil {
			return err
		}
	}
	clear(b.Records) // an idle worker must not keep a large fetch alive
	if chunk.startsGeneration {
		p.deliveredOffset.Store(chunk.handoffOffset)
		return errHandoff
	}
	if chunk.isLast {
		p.deliveredOffset.Store(chunk.Next)
		p.options.Observer.Delivered(time.Since(chunk.fetchTime))
		chunk.Reset()
		chunk.freeList <- chunk.fetchResult
	}
	return nil
}

// flushBuffer produces the facts, then the events for other partitions, then the
// decisions, so that no decision is visible before the state that it depends on is durable.
func (p *partitionProcessor) flushBuffer(ctx context.Context) error {
	onError := p.errorLog.newRetryHandler(ErrorKindProduce)
	if err := p.produceRecords(ctx, p.config.State, p.output.facts, onError); err != nil {
		return err
	}
	if _, err := p.produceEvents(ctx, p.output.events, onError); err != nil {
		return err
	}
	if err := p.produceRecords(ctx, p.config.Decisions, p.output.decisions, onError); err != nil {
		return err
	}
	p.output.reset()
	return nil
}
