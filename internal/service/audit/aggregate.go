package audit

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"

	"sluice/api"
	"sluice/event"
)

// The entries are divided into blocks, each with a precomputed aggregate, so that
// a report need not read them all. Aggregates can be rebuilt from the entries.
var (
	// aggregatesBucket maps the first entry key of a block to its aggregate in JSON.
	aggregatesBucket = []byte("sums")
	// firstBlock sorts before every entry key. Trimming deletes entries from that
	// block without updating its aggregate, so a report reads its entries instead.
	firstBlock = make([]byte, 16)
)

// blockSize is the usual number of entries in a block. Out-of-order entries may double it.
const blockSize = 1024

// An aggregate holds the counts that a report needs for a set of entries.
type aggregate struct {
	Entries  int        `json:"entries"`
	Agents   counterMap `json:"agents"`
	Rules    counterMap `json:"rules"`
	Tools    counterMap `json:"tools"`
	Reasons  counterMap `json:"reasons"`
	Signals  counterMap `json:"signals"`
	Contents counterMap `json:"contents"`
}

func newAggregate() *aggregate {
	return &aggregate{0, counterMap{}, counterMap{}, counterMap{}, counterMap{}, counterMap{}, counterMap{}}
}

// countDecision adds d. Except in Signals, only blocks and denials are counted,
// and the signals of rules in monitor mode.
func (s *aggregate) countDecision(d *event.Decision) {
	s.Entries++
	interrupts := d.Action == event.Block || d.Action == event.Deny
	for _, signal := range d.Signals {
		if signal.Monitor {
			s.Signals.addCounter(api.DecisionCounts{Name: signal.Rule, Monitored: 1})
			s.Rules.addCounter(api.DecisionCounts{Name: signal.Rule, Monitored: 1})
			continue
		}
		s.Signals.countDecision(signal.Rule, d)
		if interrupts {
			s.Rules.countDecision(signal.Rule, d)
		}
	}
	if interrupts && d.Content != "" {
		s.Contents.countDecision(d.Content, d)
	}
	if interrupts {
		s.Agents.countDecision(d.Agent, d)
		s.Tools.countDecision(d.Tool, d)
		s.Reasons.countDecision(string(d.Action)+":"+string(d.Reason), d)
	}
}

// mergeStored adds a JSON-encoded aggregate to s.
func (s *aggregate) mergeStored(stored []byte) error {
	before := s.Entries
	err := json.Unmarshal(stored, s, allowInvalidUTF8)
	s.Entries += before
	return err
}

// counterMap holds enforced and monitored counts by name.
type counterMap map[string]api.DecisionCounts

func (counters counterMap) countDecision(name string, d *event.Decision) {
	if d.Monitor {
		counters.addCounter(api.DecisionCounts{Name: name, Monitored: 1})
	} else {
		counters.addCounter(api.DecisionCounts{Name: name, Enforced: 1})
	}
}

func (counters counterMap) addCounter(t api.DecisionCounts) {
	old := counters[t.Name]
	counters[t.Name] = api.DecisionCounts{Name: t.Name, Enforced: old.Enforced + t.Enforced, Monitored: old.Monitored + t.Monitored}
}

func (counters counterMap) listAll() []api.DecisionCounts {
	return slices.AppendSeq(make([]api.DecisionCounts, 0, len(counters)), maps.Values(counters))
}

// MarshalJSON encodes the counters as an array.
func (counters counterMap) MarshalJSON() ([]byte, error) {
	return json.Marshal(counters.listAll(), allowInvalidUTF8)
}

// UnmarshalJSON adds the encoded counters to the existing ones.
func (counters counterMap) UnmarshalJSON(data []byte) error {
	var list []api.DecisionCounts
	err := json.Unmarshal(data, &list, allowInvalidUTF8)
	for _, t := range list {
		counters.addCounter(t)
	}
	return err
}

// visitEntries calls visit for each entry with a key in [from, to). A nil to is unbounded.
func visitEntries(tx *bolt.Tx, from, to []byte, visit func(entryKey []byte, d *event.Decision)) error {
	cursor := tx.Bucket(entriesBucket).Cursor()
	for entryKey, value := cursor.Seek(from); entryKey != nil && (to == nil || bytes.Compare(entryKey, to) < 0); entryKey, value = cursor.Next() {
		entry, err := decodeEntry(entryKey, value)
		if err != nil {
			return err
		}
		visit(entryKey, &entry.Decision)
	}
	return nil
}

// An aggregator keeps the aggregates consistent with the entries during one transaction.
type aggregator struct {
	tx      *bolt.Tx
	changed map[string]*aggregate // by the block's start
}

func newAggregator(tx *bolt.Tx) *aggregator { return &aggregator{tx, map[string]*aggregate{}} }

// createAggregates builds the aggregates of a file that has none.
func createAggregates(tx *bolt.Tx) error {
	if tx.Bucket(aggregatesBucket) != nil {
		return nil
	}
	if _, err := tx.CreateBucket(aggregatesBucket); err != nil {
		return err
	}
	s := newAggregator(tx)
	return errors.Join(s.rebuildBlocks(firstBlock, nil), s.saveChanged())
}

// findBlock returns the start keys of the block that contains entryKey and of
// the next block. If there is no next block, end is nil.
func (s *aggregator) findBlock(entryKey []byte) (start, end []byte) {
	cursor := s.tx.Bucket(aggregatesBucket).Cursor()
	end, _ = cursor.Seek(append(slices.Clip(entryKey), 0))
	if end == nil {
		start, _ = cursor.Last()
	} else {
		start, _ = cursor.Prev()
	}
	return start, end
}

// startBlock creates a block at start, and returns its empty aggregate.
func (s *aggregator) startBlock(start []byte) (*aggregate, error) {
	s.changed[string(start)] = newAggregate()
	return s.changed[string(start)], s.tx.Bucket(aggregatesBucket).Put(start, nil)
}

// addEntry counts an entry that has just been stored. An append to a full block
// starts a new one; an out-of-order insert splits a block at twice blockSize.
func (s *aggregator) addEntry(entryKey []byte, d *event.Decision) (err error) {
	start, end := s.findBlock(entryKey)
	block := s.changed[string(start)]
	if block == nil {
		block = newAggregate()
		s.changed[string(start)] = block
		err = block.mergeStored(s.tx.Bucket(aggregatesBucket).Get(start))
	}
	if err == nil && block.Entries >= blockSize {
		if last, _ := s.tx.Bucket(entriesBucket).Cursor().Last(); bytes.Equal(entryKey, last) {
			block, err = s.startBlock(entryKey)
		} else if block.Entries >= 2*blockSize {
			return s.rebuildBlocks(start, end)
		}
	}
	block.countDecision(d)
	return err
}

// rebuildBlocks divides the entries in [start, end) into new blocks.
func (s *aggregator) rebuildBlocks(start, end []byte) error {
	block, err := s.startBlock(start)
	readErr := visitEntries(s.tx, start, end, func(entryKey []byte, d *event.Decision) {
		if err == nil && block.Entries == blockSize {
			block, err = s.startBlock(entryKey)
		}
		block.countDecision(d)
	})
	return errors.Join(err, readErr)
}

func (s *aggregator) saveChanged() error {
	for start, block := range s.changed {
		stored, err := json.Marshal(block, allowInvalidUTF8)
		if err := errors.Join(err, s.tx.Bucket(aggregatesBucket).Put([]byte(start), stored)); err != nil {
			return err
		}
	}
	return nil
}

// mergeTrimmedBlocks merges the blocks that start at or before lastTrimmed into the first block.
func mergeTrimmedBlocks(tx *bolt.Tx, lastTrimmed []byte) error {
	aggregates := tx.Bucket(aggregatesBucket)
	for {
		start, stored := aggregates.Cursor().Seek(append(slices.Clip(firstBlock), 0))
		if start == nil || bytes.Compare(start, lastTrimmed) > 0 {
			return nil
		}
		if err := errors.Join(aggregates.Put(firstBlock, stored), aggregates.Delete(start)); err != nil {
			return err
		}
	}
}
