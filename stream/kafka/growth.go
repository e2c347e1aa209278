package kafka

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"sluice/event"
)

// A generation is a period in which the events topic has one partition count.
// Generation 0 is that of the layout. Each later one is stored in partition 0 of
// the state topic by the instance that notices it first.
type generation struct {
	Number     int   `json:"number"`
	Partitions int32 `json:"partitions"`
	// Ends has the events topic's end offsets when the growth was noticed. Each
	// older partition enters the generation at that offset at the latest.
	Ends []int64 `json:"ends"`
}

// A handoff is the offset at which one partition enters a generation. It is stored
// after all of the partition's facts of the generation before.
type handoff struct {
	Generation int   `json:"generation"`
	Offset     int64 `json:"offset"`
}

// The offset of a fact has its generation in the high bits, so that a session's facts
// are ordered across partitions. In generation 0 it is the event's offset. A later
// generation reserves its first offsets for adopted facts.
const (
	generationShift    = 52
	adoptedOffsetCount = 1 << 24
)

// getFirstFactOffset returns the lowest offset that a fact of generation number can have.
func getFirstFactOffset(number int) int64 { return int64(number) << generationShift }

// toFactOffset returns the offset of the facts of the event at offset, in generation number.
func toFactOffset(number int, offset int64) int64 {
	if number == 0 {
		return offset
	}
	return getFirstFactOffset(number) + adoptedOffsetCount + offset
}

// A partitioning is an immutable list of the events topic's generations.
type partitioning struct {
	hash                   Hash
	generations            []generation // by number
	decisionPartitionCount int32
}

func (g *partitioning) getLatest() generation { return g.generations[len(g.generations)-1] }

// findPartition returns the partition of session in generation number.
func (g *partitioning) findPartition(session []byte, number int) int32 {
	return g.hash.Partition(session, g.generations[number].Partitions)
}

// isPartitionInAny reports whether session hashes to partition in one of generations.
func (g *partitioning) isPartitionInAny(generations []generation, session []byte, partition int32) bool {
	return slices.ContainsFunc(generations, func(other generation) bool { return g.hash.Partition(session, other.Partitions) == partition })
}

// findArrival returns the generation since which session has been on its partition
// of generation number.
func (g *partitioning) findArrival(session []byte, number int) int {
	for number > 0 && g.findPartition(session, number-1) == g.findPartition(session, number) {
		number--
	}
	return number
}

// findGeneration returns the generation of the event at offset, in a partition that has
// handoffs. It returns -1 if g does not have that generation yet.
func (g *partitioning) findGeneration(partition int32, handoffs map[int]int64, offset int64) int {
	number := slices.IndexFunc(g.generations, func(other generation) bool { return partition < other.Partitions })
	for number >= 0 && number < len(g.generations) {
		if start, ok := handoffs[number+1]; !ok || offset < start {
			return number
		}
		number++
	}
	return -1
}

// getPartitioning returns the generations up to the current partition count. It retries
// even a refusal, as an operator can add the state topic's partitions meanwhile.
func (s *Scanner) getPartitioning(ctx context.Context) (current *partitioning, err error) {
	count, err := s.partitionCount.getCount(ctx, maxCountAge, s.errorLog.newRetryHandler(ErrorKindFetch))
	if err != nil {
		return nil, err
	}
	if err := s.partitioningLock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.partitioningLock.Release(1)
	if previous := s.partitioning.getLatest().Partitions; previous < count {
		s.log.Warn("partitions were added to the events topic, so decisions pause until the sessions' state has moved",
			"topic", s.config.Events, "previous_partitions", previous, "partitions", count)
	}
	for s.partitioning.getLatest().Partitions < count {
		timeoutCtx, cancel := context.WithTimeout(ctx, s.config.ConnectTimeout)
		err := s.updatePartitioning(timeoutCtx, count)
		cancel()
		if err != nil && ctx.Err() == nil {
			s.errorLog.newRetryHandler(ErrorKindGrowth)(err)
		}
		if err != nil && !sleepContext(ctx, countPollInterval) {
			return nil, ctx.Err()
		}
	}
	return s.partitioning, nil
}

// updatePartitioning sets s.partitioning to the stored generations. If none has count
// partitions or more, it first stores one; the first write of a number wins.
func (s *Scanner) updatePartitioning(ctx context.Context, count int32) error {
	for {
		stored, err := s.readPartitionState(ctx, 0, nil)
		if err != nil {
			return err
		}
		updated := &partitioning{
			hash:        s.config.Hash,
			generations: append([]generation{{Partitions: int32(len(s.layout.Starts))}}, stored.generations...),
		}
		if updated.getLatest().Partitions < count {
			if err := s.storeGeneration(ctx, len(updated.generations), count); err != nil {
				return err
			}
			continue
		}
		updated.decisionPartitionCount, err = s.countPartitions(ctx, s.config.Decisions)
		if err == nil {
			s.partitioning = updated
		}
		return err
	}
}

// storeGeneration grows the state and decisions topics to count partitions, and
// stores generation number.
func (s *Scanner) storeGeneration(ctx context.Context, number int, count int32) error {
	if err := s.growTopic(ctx, s.config.State, count); err != nil {
		return err
	}
	if err := s.growTopic(ctx, s.config.Decisions, count); errors.Is(err, ErrRefused) {
		s.log.Warn("the decisions topic keeps its partition count", "error", err)
	} else if err != nil {
		return err
	}
	ends, err := s.client.Offsets(ctx, s.config.Events, Latest)
	if err != nil {
		return fmt.Errorf("list the end offsets of %s: %w", s.config.Events, err)
	}
	if len(ends) < int(count) {
		return fmt.Errorf("a broker lists %d of the %d partitions of %s", len(ends), count, s.config.Events)
	}
	// Unique keys keep compaction from replacing the first write with a later one.
	record := newAnnotationRecord(0, "generation/"+rand.Text(), annotation{Generation: &generation{number, count, ends[:count]}})
	return s.produceRecords(ctx, s.config.State, []Record{record}, nil)
}

// errHandoff stops a processor at the first event of the next generation.
var errHandoff = errors.New("the partition's generation has ended")

// startsNextGeneration reports whether the event at offset belongs to a later generation.
// Until the handoff is stored, so does an event that only a later count puts here.
func (p *partitionProcessor) startsNextGeneration(offset int64, session []byte) bool {
	if offset >= p.endOffset {
		return true
	}
	later := p.partitioning.generations[p.generation+1:]
	return len(later) > 0 && !p.hasNextHandoff() && len(session) > 0 &&
		p.partitioning.findPartition(session, p.generation) != p.claim.Partition &&
		p.partitioning.isPartitionInAny(later, session, p.claim.Partition)
}

func (p *partitionProcessor) hasNextHandoff() bool {
	_, ok := p.handoffs[p.generation+1]
	return ok
}

// storeHandoff ends the partition's generation at deliveredOffset, unless a previous
// assignee has ended it. The first write wins.
func (p *partitionProcessor) storeHandoff(ctx context.Context) error {
	if p.hasNextHandoff() {
		return nil
	}
	value := annotation{Handoff: &handoff{p.generation + 1, p.deliveredOffset.Load()}}
	record := newAnnotationRecord(p.claim.Partition, "handoff/"+rand.Text(), value)
	return p.produceRecords(ctx, p.config.State, []Record{record}, p.errorLog.newRetryHandler(ErrorKindProduce))
}

// forwardStaleEvent reports whether record's producer used an earlier partition count.
// If so it buffers the record for the session's partition, where it gets its decision.
func (p *partitionProcessor) forwardStaleEvent(record *Record, session []byte) bool {
	if p.generation == 0 || len(session) == 0 {
		return false
	}
	partition := p.partitioning.findPartition(session, p.generation)
	if partition == p.claim.Partition ||
		!p.partitioning.isPartitionInAny(p.partitioning.generations[:p.generation], session, p.claim.Partition) {
		return false
	}
	p.forwardRecord(*record, partition)
	return true
}

func (p *partitionProcessor) forwardRecord(record Record, partition int32) {
	record.Partition = partition
	p.output.events = append(p.output.events, record)
}

// forwardAllowedCall reports whether record is a request for a tool call that this generation
// allows, in a session that a later generation moves. If so it buffers the record to be
// decided again on the session's next partition, which may already hold earlier events.
func (p *partitionProcessor) forwardAllowedCall(record *Record, session []byte, decision *event.Decision) bool {
	if decision.Kind != event.ToolCall || decision.Action != event.Allow {
		return false
	}
	if _, isRequest := record.findHeader(replyHeader); !isRequest {
		return false
	}
	for number := p.generation + 1; number < len(p.partitioning.generations); number++ {
		if partition := p.partitioning.findPartition(session, number); partition != p.claim.Partition {
			p.forwardRecord(*record, partition)
			return true
		}
	}
	return false
}
