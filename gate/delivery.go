package gate

import (
	"encoding/binary"
	"slices"
	"unique"

	"github.com/cespare/xxhash/v2"
)

// The delivery log holds the latest deliveryCapacity hashes, give or take the
// imbalance of its buckets.
const (
	deliveryBucketCount = 1 << 10
	deliveryBucketSize  = 1 << 8
	deliveryCapacity    = deliveryBucketCount * deliveryBucketSize
)

// maxUnindexedHashes is the size of a batch of insertions.
const maxUnindexedHashes = 1 << 12

// hashEventID identifies an event within a stream. It is computed for every user
// message, where SHA-256 would cost as much as the scan. The result is stored in
// facts, so it must never change.
func hashEventID(session SessionHash, id string) SaltedHash {
	return SaltedHash(xxhash.Sum64String(id) ^ binary.BigEndian.Uint64(session[:]))
}

// A deliveryLog remembers the recent events of a stream, so that a repeat can be
// told from a first delivery. Nearly every operation is an insertion, so it is an
// array of ring buffers: an insertion appends, and a look-up scans one bucket.
// The zero value is empty.
type deliveryLog struct {
	buckets []deliveryBucket
	// unindexed holds the hashes that are in no bucket yet. Inserting them in one
	// loop lets the CPU overlap the cache misses.
	unindexed []SaltedHash

	// unflushed holds the hashes that are in no fact yet.
	unflushed           []SaltedHash
	lastUnflushedOffset int64
	// facts lists the stored facts in offset order. They hold storedCount hashes.
	facts       []deliveryFactRef
	storedCount int

	// unappliedClears holds each message whose Cleared fact was proposed but not
	// applied. If the write failed, the sender's retry must still clear.
	unappliedClears map[SessionHash]SaltedHash
}

// A deliveryBucket is a ring buffer that grows to deliveryBucketSize.
type deliveryBucket struct {
	hashes      []SaltedHash
	oldestIndex int
}

// A deliveryFactRef is the offset and size of a Delivered fact.
type deliveryFactRef struct {
	offset    int64
	hashCount int
}

// add inserts hash.
func (l *deliveryLog) add(hash SaltedHash) {
	l.unindexed = append(l.unindexed, hash)
	if len(l.unindexed) == maxUnindexedHashes {
		l.indexHashes()
	}
}

// indexHashes moves the unindexed hashes into their buckets. A full bucket evicts
// its oldest hash.
func (l *deliveryLog) indexHashes() {
	if l.buckets == nil {
		l.buckets = make([]deliveryBucket, deliveryBucketCount)
	}
	for _, hash := range l.unindexed {
		bucket := &l.buckets[hash%deliveryBucketCount]
		if len(bucket.hashes) < deliveryBucketSize {
			bucket.hashes = append(bucket.hashes, hash)
			continue
		}
		bucket.hashes[bucket.oldestIndex] = hash
		bucket.oldestIndex = (bucket.oldestIndex + 1) % deliveryBucketSize
	}
	l.unindexed = l.unindexed[:0]
}

// contains modifies l only if it has unindexed hashes, so a restored log can be shared.
func (l *deliveryLog) contains(hash SaltedHash) bool {
	if len(l.unindexed) > 0 {
		l.indexHashes()
	}
	return l.buckets != nil && slices.Contains(l.buckets[hash%deliveryBucketCount].hashes, hash)
}

func (l *deliveryLog) addUnappliedClear(session SessionHash, messageHash SaltedHash) {
	if l.unappliedClears == nil {
		l.unappliedClears = map[SessionHash]SaltedHash{}
	}
	l.unappliedClears[session] = messageHash
}

// wasDelivered reports whether the event with this hash has already taken effect.
func (s *State) wasDelivered(session SessionHash, hash SaltedHash) bool {
	return s.deliveries.contains(hash) && s.deliveries.unappliedClears[session] != hash
}

// recordDelivery adds the hash of the event at offset to the delivery log.
func (s *State) recordDelivery(hash SaltedHash, offset int64) {
	log := &s.deliveries
	log.add(hash)
	if s.compaction != nil {
		log.unflushed = append(log.unflushed, hash)
		log.lastUnflushedOffset = offset
	}
}

// CountUnflushedDeliveries returns the number of hashes that wait for
// [State.FlushDeliveries].
func (s *State) CountUnflushedDeliveries() int { return len(s.deliveries.unflushed) }

// FlushDeliveries appends one fact for all the events that have entered the
// delivery log since the last call, if there are any. The fact is already in
// effect. Whoever stores facts must call it before publishing decisions: without
// it, a retried user message counts as new after a restart.
func (s *State) FlushDeliveries(facts []Fact) []Fact {
	log := &s.deliveries
	if len(log.unflushed) == 0 {
		return facts
	}
	f := Fact{Offset: log.lastUnflushedOffset, Kind: Delivered, cause: unique.Make(factCause{}), hashes: slices.Clone(log.unflushed)}
	log.unflushed = log.unflushed[:0]
	s.trackDeliveryFact(f)
	return append(facts, f)
}

// applyDeliveries applies a Delivered fact.
func (s *State) applyDeliveries(f Fact) {
	for _, hash := range f.hashes {
		if !s.deliveries.contains(hash) { // a replayed event has added its own
			s.deliveries.add(hash)
		}
	}
	s.deliveries.indexHashes()
	s.trackDeliveryFact(f)
}

// trackDeliveryFact records that the Delivered fact f is stored. It supersedes
// each earlier one that is followed by deliveryCapacity hashes.
func (s *State) trackDeliveryFact(f Fact) {
	log := &s.deliveries
	if s.compaction == nil || len(log.facts) > 0 && log.facts[len(log.facts)-1].offset == f.Offset {
		return
	}
	log.facts = append(log.facts, deliveryFactRef{f.Offset, len(f.hashes)})
	log.storedCount += len(f.hashes)
	for log.storedCount-log.facts[0].hashCount >= deliveryCapacity {
		s.compaction.addSuperseded(FactKey{Offset: log.facts[0].offset, Kind: Delivered}, f.FactKey)
		log.storedCount -= log.facts[0].hashCount
		log.facts = log.facts[1:]
	}
}
