package kafka

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice/gate"
)

// annotationPrefix starts the key of each annotation.
const annotationPrefix = "sluice/"

// An annotation is a record of the state topic that describes its partition
// instead of a session's state. One field is set.
type annotation struct {
	Generation *generation `json:"generation,omitzero"`
	Handoff    *handoff    `json:"handoff,omitzero"`
	Adoption   *adoption   `json:"adoption,omitzero"`
	// The invalid records below these offsets of the state partition have already
	// restricted the partition, or have been repaired.
	RestrictedBelow int64 `json:"restricted_below,omitzero"`
	RepairedBelow   int64 `json:"repaired_below,omitzero"`
}

// newAnnotationRecord returns the record of value, with annotationPrefix and name as its key.
func newAnnotationRecord(partition int32, name string, value annotation) Record {
	encoded, _ := json.Marshal(value) // numbers and bytes always encode
	return Record{Partition: partition, Key: []byte(annotationPrefix + name), Value: encoded}
}

// An InvalidRecord is a record or batch of the state topic that Sluice cannot read.
type InvalidRecord struct {
	Partition int32
	Offset    int64
	// Cause quotes neither the key nor the value.
	Cause error

	key []byte
	// mayHoldFact is false if the key shows that the record neither is nor replaces a fact.
	mayHoldFact bool
}

// partitionState is the content of one partition of the state topic.
type partitionState struct {
	layout      []byte // the first valid layout, or else the first invalid one
	facts       []gate.Fact
	generations []generation             // from number 1
	handoffs    map[int]int64            // by generation
	adoptions   map[gate.SessionHash]int // the latest generation of each

	invalid                        []InvalidRecord // in offset order
	restrictedBelow, repairedBelow int64

	hasValidLayout bool
	deleted        map[gate.FactKey]bool
}

func newPartitionState() *partitionState {
	return &partitionState{handoffs: map[int]int64{}, adoptions: map[gate.SessionHash]int{}, deleted: map[gate.FactKey]bool{}}
}

// readPartitionState reads one partition of the state topic. It omits deleted facts.
func (f *Fleet) readPartitionState(ctx context.Context, partition int32, onError func(error)) (*partitionState, error) {
	s := newPartitionState()
	err := f.readState(ctx, partition, onError, func(batch *Batch) {
		if batch.Unreadable != nil {
			s.invalid = append(s.invalid, InvalidRecord{Partition: partition, Offset: batch.Next - 1, Cause: batch.Unreadable, mayHoldFact: true})
		}
		for i := range batch.Records {
			record := &batch.Records[i]
			if err := s.addRecord(record); err != nil {
				_, keyErr := gate.ParseFactKey(record.Key)
				s.invalid = append(s.invalid, InvalidRecord{partition, record.Offset, err, bytes.Clone(record.Key), keyErr == nil})
			}
		}
	})
	s.facts = slices.DeleteFunc(s.facts, func(fact gate.Fact) bool { return s.deleted[fact.FactKey] })
	return s, err
}

var errForeignRecord = errors.New("the record was not written by Sluice")

// addRecord adds record to s, or returns why it is invalid.
func (s *partitionState) addRecord(record *Record) error {
	key, keyErr := gate.ParseFactKey(record.Key)
	switch name := string(record.Key); {
	case name == barrierKey:
	case record.Value == nil && keyErr == nil:
		s.deleted[key] = true
	case record.Value == nil:
		s.invalid = slices.DeleteFunc(s.invalid, func(r InvalidRecord) bool { return !r.mayHoldFact && string(r.key) == name })
	case name == layoutKey:
		return s.addLayout(record.Value)
	case strings.HasPrefix(name, annotationPrefix):
		return s.addAnnotation(record.Value)
	case keyErr != nil:
		return errForeignRecord
	default:
		fact, err := gate.ParseFact(record.Key, record.Value)
		if err != nil {
			return err
		}
		s.facts = append(s.facts, fact)
	}
	return nil
}

func (s *partitionState) addLayout(value []byte) error {
	_, err := parseLayout(value)
	if s.layout == nil || err == nil && !s.hasValidLayout {
		s.layout, s.hasValidLayout = bytes.Clone(value), err == nil
	}
	if err != nil {
		return errForeignRecord
	}
	// Compaction will replace the invalid layouts before this one.
	s.invalid = slices.DeleteFunc(s.invalid, func(r InvalidRecord) bool { return string(r.key) == layoutKey })
	return nil
}

func (s *partitionState) addAnnotation(value []byte) error {
	var a annotation
	if json.Unmarshal(value, &a) != nil || a == (annotation{}) {
		return errForeignRecord
	}
	switch {
	case a.Generation != nil:
		if g := a.Generation; g.Partitions < 1 || len(g.Ends) != int(g.Partitions) {
			return fmt.Errorf("a generation has %d partitions and %d end offsets", g.Partitions, len(g.Ends))
		} else if g.Number == len(s.generations)+1 {
			s.generations = append(s.generations, *g)
		}
	case a.Handoff != nil:
		if _, ok := s.handoffs[a.Handoff.Generation]; !ok {
			s.handoffs[a.Handoff.Generation] = a.Handoff.Offset
		}
	case a.Adoption != nil:
		s.adoptions[a.Adoption.Session] = max(s.adoptions[a.Adoption.Session], a.Adoption.Generation)
	}
	s.restrictedBelow = max(s.restrictedBelow, a.RestrictedBelow)
	s.repairedBelow = max(s.repairedBelow, a.RepairedBelow)
	return nil
}

// listInvalidFrom returns the invalid records at or after offset.
func (s *partitionState) listInvalidFrom(offset int64) []InvalidRecord {
	return slices.DeleteFunc(slices.Clone(s.invalid), func(r InvalidRecord) bool { return r.Offset < offset })
}

// isRestrictAll reports whether key is that of a fact that restricts every session.
func isRestrictAll(key gate.FactKey) bool {
	return key.Session == gate.SessionHash{} && key.Kind == gate.Restricted
}

// mayHaveLostFacts reports whether an invalid record may be, or may have replaced, a fact.
func (s *partitionState) mayHaveLostFacts() bool {
	return slices.ContainsFunc(s.invalid, func(r InvalidRecord) bool { return r.mayHoldFact })
}
