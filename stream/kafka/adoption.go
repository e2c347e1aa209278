package kafka

import (
	"context"
	"encoding/hex"
	"fmt"

	"sluice/gate"
)

// Facts hold only the hash of a session, which does not tell its partition. So state
// moves lazily: at a session's first event on its new partition, the processor copies
// the session's facts from a snapshot of the earlier generations.

// An adoption records that a session's facts were copied to the partition on which it
// arrived in Generation. It is never deleted, so that they are not copied again.
type adoption struct {
	Session    gate.SessionHash `json:"session"`
	Generation int              `json:"generation"`
}

// A snapshot holds the facts of every partition from before a generation. It is
// immutable, and shared by a scanner's processors.
type snapshot struct {
	generation int
	partitions []partitionSnapshot
}

type partitionSnapshot struct {
	facts      map[gate.SessionHash][]gate.Fact // with those of RestrictAll under the zero hash
	deliveries *gate.State                      // restored from the Delivered facts alone
	adoptions  map[gate.SessionHash]int
}

// getSnapshot returns a snapshot for generation number or a later one. It waits until
// every older partition has entered that generation, so that no fact is missing.
func (s *Scanner) getSnapshot(ctx context.Context, g *partitioning, number int) (result *snapshot, err error) {
	err = retryWithBackoff(ctx, nil, func() error {
		// The lock is not held between attempts: a lagging partition may need an earlier snapshot.
		if err := s.snapshotLock.Acquire(ctx, 1); err != nil {
			return err
		}
		defer s.snapshotLock.Release(1)
		if s.snapshot.generation < number {
			if err := s.extendSnapshot(ctx, number, g.generations[number-1].Partitions); err != nil {
				return err
			}
		}
		result = s.snapshot
		return nil
	})
	return result, err
}

// extendSnapshot reads the partitions that s.partialSnapshot lacks for generation number,
// and sets s.snapshot once it has all partitionCount of them.
func (s *Scanner) extendSnapshot(ctx context.Context, number int, partitionCount int32) error {
	partial := &s.partialSnapshot
	if partial.generation != number {
		*partial = snapshot{generation: number}
	}
	for partition := int32(len(partial.partitions)); partition < partitionCount; partition++ {
		stored, err := s.readPartitionState(ctx, partition, s.errorLog.newRetryHandler(ErrorKindFetch))
		if err != nil {
			return err
		}
		if _, ok := stored.handoffs[number]; !ok {
			return fmt.Errorf("partition %d has not entered generation %d", partition, number)
		}
		if stored.mayHaveLostFacts() {
			stored.facts = append(stored.facts, gate.NewState().RestrictAll(getFirstFactOffset(number)-1))
		}
		partial.partitions = append(partial.partitions, newPartitionSnapshot(stored, getFirstFactOffset(number)))
	}
	s.snapshot = &snapshot{number, partial.partitions}
	*partial = snapshot{}
	return nil
}

// newPartitionSnapshot indexes the facts of stored that are below endOffset.
func newPartitionSnapshot(stored *partitionState, endOffset int64) partitionSnapshot {
	var deliveries []gate.Fact
	bySession := map[gate.SessionHash][]gate.Fact{}
	for _, fact := range stored.facts {
		switch {
		case fact.Offset >= endOffset:
		case fact.Kind == gate.Delivered:
			deliveries = append(deliveries, fact)
		default:
			bySession[fact.Session] = append(bySession[fact.Session], fact)
		}
	}
	return partitionSnapshot{bySession, gate.Restore(deliveries, endOffset), stored.adoptions}
}

// collectFacts returns the facts that concern a session from before it arrived on its
// partition in generation arrival. It follows the session back through each partition
// that had not adopted it.
func (s *snapshot) collectFacts(g *partitioning, session []byte, hash gate.SessionHash, arrival int) (facts []gate.Fact) {
	for departure := arrival; departure > 0; departure = arrival {
		source := s.partitions[g.findPartition(session, departure-1)]
		arrival = g.findArrival(session, departure-1)
		for _, key := range [...]gate.SessionHash{hash, {}} {
			for _, fact := range source.facts[key] {
				if fact.Offset >= getFirstFactOffset(arrival) && fact.Offset < getFirstFactOffset(departure) {
					facts = append(facts, fact)
				}
			}
		}
		if source.adoptions[hash] == arrival {
			break
		}
	}
	return facts
}

// adoptSession brings the state of session here from its previous partitions, before
// the event with findings is decided. It does nothing if the session has never moved.
func (p *partitionProcessor) adoptSession(session []byte, findings *gate.Findings) {
	hash := findings.Session
	if p.generation == 0 || hash == (gate.SessionHash{}) {
		return
	}
	arrival := p.partitioning.findArrival(session, p.generation)
	for number := range arrival {
		p.state.AdoptDelivery(p.snapshot.partitions[p.partitioning.findPartition(session, number)].deliveries, findings)
	}
	if p.sessionGenerations[hash] >= arrival {
		return
	}
	facts := p.state.Adopt(hash, p.snapshot.collectFacts(p.partitioning, session, hash, arrival), getFirstFactOffset(arrival))
	if len(facts) == 0 {
		return
	}
	for _, fact := range facts {
		p.output.addFact(p.claim.Partition, fact)
	}
	p.sessionGenerations[hash] = arrival
	p.output.facts = append(p.output.facts,
		newAnnotationRecord(p.claim.Partition, "adoption/"+hex.EncodeToString(hash[:]), annotation{Adoption: &adoption{hash, arrival}}))
}

// trackSessionGenerations records that the sessions of facts have had an event here,
// so that adoptSession does not replace their state.
func (p *partitionProcessor) trackSessionGenerations(facts []gate.Fact) {
	for _, fact := range facts {
		if number := int(fact.Offset >> generationShift); number > 0 && fact.Offset >= toFactOffset(number, 0) {
			p.sessionGenerations[fact.Session] = max(p.sessionGenerations[fact.Session], number)
		}
	}
}
