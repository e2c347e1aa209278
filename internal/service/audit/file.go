package audit

import (
	"bytes"
	"encoding/binary"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"sluice/api"
	"sluice/event"
	"sluice/gate"
)

const (
	formatVersion = 1
	// trafficRetention is how long the per-minute counts are kept.
	trafficRetention = 92 * 24 * time.Hour
	// entryOverhead is the approximate size of an entry in the file, excluding its value.
	entryOverhead = 160
)

// An entry key is the entry's time in nanoseconds and a serial number, both as
// big-endian uint64. Some buckets store one scalar in their bbolt sequence number.
var (
	// entriesBucket maps an entry key to the session hash followed by the
	// decision's JSON. Its sequence number is the total size of the entries.
	entriesBucket = []byte("entries")
	// timelinesBucket is an index whose keys are a session hash followed by an
	// entry key. Its sequence number is the last serial number.
	timelinesBucket = []byte("timelines")
	// trafficBucket maps a minute to its action counts in JSON. Its sequence
	// number is the time of the last entry that was trimmed.
	trafficBucket = []byte("traffic")
)

// allowInvalidUTF8 is needed because clients choose the names in a decision.
var allowInvalidUTF8 = jsontext.AllowInvalidUTF8(true)

const hashSize = len(gate.SessionHash{})

// encodeTimeKey returns the time prefix of an entry key.
func encodeTimeKey(t time.Time) []byte {
	// Unlike UnixNano, Sub is defined for any time.
	return binary.BigEndian.AppendUint64(nil, uint64(max(0, t.Sub(time.Unix(0, 0)))))
}

func (m minute) encodeKey() []byte { return binary.BigEndian.AppendUint64(nil, uint64(m)) }

func encodeEntry(d *event.Decision) []byte {
	session := gate.HashSession(d.Session)
	return d.AppendJSON(session[:])
}

func decodeEntry(entryKey, value []byte) (api.Entry, error) {
	if len(value) < hashSize {
		return api.Entry{}, fmt.Errorf("audit log entry %x is corrupt: %d bytes, expected at least %d", entryKey, len(value), hashSize)
	}
	entry := api.Entry{At: time.Unix(0, int64(binary.BigEndian.Uint64(entryKey))).UTC()}
	err := json.Unmarshal(value[hashSize:], &entry.Decision, allowInvalidUTF8)
	return entry, err
}

// addToSequence adds delta, which may be negative, to the bucket's sequence number.
func addToSequence(b *bolt.Bucket, delta int) error {
	return b.SetSequence(b.Sequence() + uint64(delta))
}

// writeBatch stores b's entries and counts, and then trims the log.
func (l *Log) writeBatch(tx *bolt.Tx, b batch) error {
	tx.Bucket(entriesBucket).FillPercent = 1 // entries are appended
	aggregates := newAggregator(tx)
	for i := range b.entries {
		if err := l.putEntry(tx, aggregates, &b.entries[i]); err != nil {
			return err
		}
	}
	if err := aggregates.saveChanged(); err != nil {
		return err
	}
	for m, actions := range b.traffic {
		if err := addTraffic(tx.Bucket(trafficBucket), m, actions); err != nil {
			return err
		}
	}
	return l.trimOldest(tx)
}

// putEntry stores e and updates the indexes and aggregates. A successful release
// first anonymizes the earlier entries of its session.
func (l *Log) putEntry(tx *bolt.Tx, aggregates *aggregator, e *api.Entry) error {
	entries, timelines := tx.Bucket(entriesBucket), tx.Bucket(timelinesBucket)
	serial, err := timelines.NextSequence()
	if err != nil {
		return err
	}
	entryKey := binary.BigEndian.AppendUint64(encodeTimeKey(e.At), serial)
	value := encodeEntry(&e.Decision)
	if d := &e.Decision; d.Session != "" {
		session := value[:hashSize]
		if d.Kind == event.Release && d.Action != event.Error {
			err = anonymizeSession(tx, session)
		}
		if l.offsets != nil {
			err = errors.Join(err, updateRestrictedIndex(tx, entryKey, value, d.Restricted))
		}
		err = errors.Join(err, timelines.Put(slices.Concat(session, entryKey), nil))
	}
	return errors.Join(err, entries.Put(entryKey, value), addToSequence(entries, len(value)+entryOverhead), aggregates.addEntry(entryKey, &e.Decision))
}

// listEntryKeys returns the keys of a session's entries, newest first.
func listEntryKeys(tx *bolt.Tx, session []byte) (entryKeys [][]byte) {
	cursor := tx.Bucket(timelinesBucket).Cursor()
	for key, _ := cursor.Seek(session); bytes.HasPrefix(key, session); key, _ = cursor.Next() {
		entryKeys = append(entryKeys, key[hashSize:])
	}
	slices.Reverse(entryKeys)
	return entryKeys
}

// anonymizeSession removes the session name, event ID and topic from the
// session's entries, which then count only in reports.
func anonymizeSession(tx *bolt.Tx, session []byte) error {
	entries := tx.Bucket(entriesBucket)
	for _, entryKey := range listEntryKeys(tx, session) {
		old := entries.Get(entryKey)
		e, err := decodeEntry(entryKey, old)
		if err != nil {
			return err
		}
		e.Decision.Session, e.Decision.ID, e.Decision.Topic = "", event.ID{}, ""
		value := encodeEntry(&e.Decision)
		err = errors.Join(
			addToSequence(entries, len(value)-len(old)),
			entries.Put(entryKey, value),
			tx.Bucket(timelinesBucket).Delete(slices.Concat(session, entryKey)),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

// addTraffic adds actions to the stored counts of minute m. It modifies actions.
func addTraffic(traffic *bolt.Bucket, m minute, actions counts) error {
	if err := addCounts(actions, traffic.Get(m.encodeKey())); err != nil {
		return err
	}
	value, err := json.Marshal(actions, json.Deterministic(true))
	return errors.Join(err, traffic.Put(m.encodeKey(), value))
}

// addCounts adds the JSON counts in stored, which may be nil, to total.
func addCounts(total counts, stored []byte) error {
	if stored == nil {
		return nil
	}
	var actions counts
	err := json.Unmarshal(stored, &actions)
	for action, n := range actions {
		total[action] += n
	}
	return err
}

// trimOldest deletes the oldest entries until the log is within maxSize, and
// the counts that are older than trafficRetention.
func (l *Log) trimOldest(tx *bolt.Tx) (err error) {
	entries, traffic := tx.Bucket(entriesBucket), tx.Bucket(trafficBucket)
	// A cursor skips a key after a deletion, so each iteration seeks again.
	cursor := entries.Cursor()
	var lastTrimmed []byte
	for entryKey, value := cursor.First(); err == nil && entryKey != nil && int64(entries.Sequence()) > l.maxSize; entryKey, value = cursor.Seek(entryKey) {
		err = errors.Join(
			addToSequence(entries, -len(value)-entryOverhead),
			traffic.SetSequence(max(traffic.Sequence(), binary.BigEndian.Uint64(entryKey))),
			tx.Bucket(timelinesBucket).Delete(slices.Concat(value[:hashSize], entryKey)),
			cursor.Delete(),
		)
		lastTrimmed = entryKey
	}
	err = errors.Join(err, mergeTrimmedBlocks(tx, lastTrimmed))
	oldest := toMinute(time.Now().Add(-trafficRetention)).encodeKey()
	cursor = traffic.Cursor()
	for key, _ := cursor.First(); err == nil && key != nil && bytes.Compare(key, oldest) < 0; key, _ = cursor.Seek(key) {
		err = cursor.Delete()
	}
	return err
}

// GetTimeline returns up to limit of a session's entries, newest first.
func (l *Log) GetTimeline(session string, limit int) ([]api.Entry, error) {
	timeline, hash := []api.Entry{}, gate.HashSession(session)
	err := l.flushAndView(func(tx *bolt.Tx) error {
		entryKeys := listEntryKeys(tx, hash[:])
		for _, entryKey := range entryKeys[:min(limit, len(entryKeys))] {
			entry, err := decodeEntry(entryKey, tx.Bucket(entriesBucket).Get(entryKey))
			if err != nil {
				return err
			}
			timeline = append(timeline, entry)
		}
		return nil
	})
	return timeline, err
}
