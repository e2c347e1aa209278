package audit

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"

	"sluice/api"
	"sluice/gate"
	"sluice/internal/fileio/boltfile"
	"sluice/internal/service/search"
)

// A replica indexes restricted sessions in separate buckets, which are never trimmed.
var (
	// restrictedIndexBucket maps a session hash to an entry key. Its sequence
	// number is the number of sessions.
	restrictedIndexBucket = []byte("roster")
	// causesBucket maps that key to the first entry that showed the session restricted.
	causesBucket = []byte("causes")
)

// updateRestrictedIndex adds or removes the entry's session if its state has changed.
func updateRestrictedIndex(tx *bolt.Tx, entryKey, entry []byte, restricted bool) error {
	index := tx.Bucket(restrictedIndexBucket)
	causes := tx.Bucket(causesBucket)
	session := entry[:hashSize]
	switch listed := index.Get(session); {
	case restricted && listed == nil:
		return errors.Join(causes.Put(entryKey, entry), index.Put(session, entryKey), addToSequence(index, 1))
	case !restricted && listed != nil:
		return errors.Join(causes.Delete(listed), index.Delete(session), addToSequence(index, -1))
	}
	return nil
}

// GetCause returns the decision that restricted session, or nil. Only a replica has the index.
func (l *Log) GetCause(session string) (cause *api.Entry, err error) {
	hash := gate.HashSession(session)
	err = l.flushAndView(func(tx *bolt.Tx) error {
		entryKey := tx.Bucket(restrictedIndexBucket).Get(hash[:])
		if entryKey == nil {
			return nil
		}
		entry, err := decodeEntry(entryKey, tx.Bucket(causesBucket).Get(entryKey))
		cause = &entry
		return err
	})
	return cause, err
}

// GetSources returns the log's entries and its restricted sessions, which only a
// replica has.
func (l *Log) GetSources() (search.Sources, error) {
	sources := search.Sources{Causes: l.newSource(causesBucket), Decisions: l.newSource(entriesBucket)}
	err := l.flushAndView(func(tx *bolt.Tx) error {
		sources.RestrictedCount = int(tx.Bucket(restrictedIndexBucket).Sequence())
		if trimmedNanos := tx.Bucket(trafficBucket).Sequence(); trimmedNanos != 0 {
			sources.TrimmedUntil = time.Unix(0, int64(trimmedNanos)).UTC()
		}
		return nil
	})
	return sources, err
}

// newSource returns a source for a bucket that maps entry keys to entries.
func (l *Log) newSource(bucket []byte) search.Source {
	view := func(read func(*bolt.Bucket)) error {
		l.flushMu.Lock()
		defer l.flushMu.Unlock()
		return l.runTransaction((*boltfile.DB).View, func(tx *bolt.Tx) error {
			read(tx.Bucket(bucket))
			return nil
		})
	}
	return search.Source{View: view, Decode: decodeEntry}
}
