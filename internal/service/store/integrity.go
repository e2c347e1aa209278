package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"sluice/gate"
	"sluice/internal/fileio/boltfile"
)

// headerBucket holds the header, under headerKey. Format 1 lacks it.
var (
	headerBucket = []byte("header")
	headerKey    = []byte("header")
)

// A header describes one committed version of a store. bbolt has no checksums
// on its data, so Checksum detects damaged records. A copy of the header, the
// checkpoint, is kept in a second file; it detects a store that was deleted,
// replaced or rolled back.
type header struct {
	StoreID    uint64 // random
	Generation uint64 // the number of commits
	Checksum   uint64 // the sum of hashRecord over all facts and causes
}

func newHeader() header { return header{StoreID: rand.Uint64()} }

func (h header) encode() []byte {
	encoded, _ := binary.Append(nil, binary.BigEndian, h) // a header has a fixed size
	return encoded
}

// decodeHeader returns the zero header if encoded is too short.
func decodeHeader(encoded []byte) (h header) {
	_, _ = binary.Decode(encoded, binary.BigEndian, &h)
	return h
}

func hashRecord(key, value []byte) uint64 {
	sum := sha256.Sum256(slices.Concat([]byte{byte(len(key))}, key, value))
	return binary.BigEndian.Uint64(sum[:])
}

// A transaction is a write transaction that keeps the header's checksum current.
type transaction struct {
	*bolt.Tx
	header header
}

func (tx *transaction) putRecord(bucket, key, value []byte) error {
	if err := tx.deleteRecord(bucket, key); err != nil {
		return err
	}
	tx.header.Checksum += hashRecord(key, value)
	return tx.Bucket(bucket).Put(key, value)
}

func (tx *transaction) deleteRecord(bucket, key []byte) error {
	old := tx.Bucket(bucket).Get(key)
	if old == nil {
		return nil
	}
	tx.header.Checksum -= hashRecord(key, old)
	return tx.Bucket(bucket).Delete(key)
}

// putHeader stores the header as that of the next generation, in the current format.
func (tx *transaction) putHeader() error {
	bucket, err := tx.CreateBucketIfNotExists(headerBucket)
	if err != nil {
		return err
	}
	tx.header.Generation++
	return errors.Join(bucket.Put(headerKey, tx.header.encode()), boltfile.SetVersion(tx.Tx, formatVersion))
}

// commitTransaction runs write through update, on a file whose header is
// current, and returns the new header.
func commitTransaction(update func(func(*bolt.Tx) error) error, current header, write func(*transaction) error) (header, error) {
	tx := transaction{header: current}
	err := update(func(boltTx *bolt.Tx) error {
		tx.Tx = boltTx
		if err := write(&tx); err != nil {
			return err
		}
		return tx.putHeader()
	})
	if err != nil {
		return current, err
	}
	return tx.header, nil
}

// getCheckpointPath returns the checkpoint file of the store at path.
func getCheckpointPath(path string) string { return path + ".checkpoint" }

// readCheckpoint returns the checkpoint of the store at path, which is zero if
// it is unreadable, and whether its file exists.
func readCheckpoint(path string) (checkpoint header, exists bool) {
	encoded, err := os.ReadFile(getCheckpointPath(path))
	return decodeHeader(encoded), err == nil
}

// writeCheckpoint overwrites the checkpoint in place. It follows the commit
// that it describes, so it is never ahead of an intact store, and needs no fsync.
func writeCheckpoint(path string, h header) error {
	file, err := os.OpenFile(getCheckpointPath(path), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(h.encode())
	return errors.Join(err, file.Close())
}

// A snapshot is what could be read from a store's file.
type snapshot struct {
	facts    []gate.Fact
	causes   map[int64][]byte // by the offset of their restriction
	header   header           // zero in format 1
	checksum uint64           // computed from the records
}

// readSnapshot reads and verifies db. checkpoint is zero if there is none. If
// the error wraps [boltfile.ErrDamaged], the snapshot has the readable records.
func readSnapshot(db *boltfile.DB, checkpoint header) (snapshot, error) {
	s := snapshot{causes: map[int64][]byte{}}
	if err := db.View(s.readRecords); err != nil {
		return s, err
	}
	switch {
	case checkpoint == header{}:
		return s, db.CheckMetaPages()
	case s.header.StoreID != checkpoint.StoreID:
		return s, fmt.Errorf("%w: it was replaced by another store", boltfile.ErrDamaged)
	case s.header.Generation < checkpoint.Generation:
		return s, fmt.Errorf("%w: it has %d of %d commits", boltfile.ErrDamaged, s.header.Generation, checkpoint.Generation)
	}
	return s, nil
}

// readRecords fills s from tx, and checks that the records are consistent.
func (s *snapshot) readRecords(tx *bolt.Tx) error {
	invalidCount := 0
	cursor := tx.Bucket(factsBucket).Cursor()
	for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
		s.checksum += hashRecord(key, value)
		if fact, err := gate.ParseFact(key, value); err == nil {
			s.facts = append(s.facts, fact)
		} else {
			invalidCount++
		}
	}
	cursor = tx.Bucket(causesBucket).Cursor()
	for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
		s.checksum += hashRecord(key, value)
		if len(key) == causeKeySize {
			s.causes[int64(binary.BigEndian.Uint64(key))] = bytes.Clone(value)
		}
	}
	bucket := tx.Bucket(headerBucket)
	switch {
	case invalidCount > 0:
		return fmt.Errorf("%w: %d facts cannot be parsed", boltfile.ErrDamaged, invalidCount)
	case bucket == nil && boltfile.GetVersion(tx) == 1:
		return s.checkCauses()
	case bucket != nil:
		if s.header = decodeHeader(bucket.Get(headerKey)); s.header.Checksum == s.checksum {
			return nil
		}
	}
	return fmt.Errorf("%w: its records do not match their checksum", boltfile.ErrDamaged)
}

// checkCauses verifies a file of format 1, which has no checksum: restrictions
// and causes must pair up, and name the same session.
func (s *snapshot) checkCauses() error {
	restrictionCount := 0
	for _, fact := range s.facts {
		if fact.Kind != gate.Restricted {
			continue
		}
		restrictionCount++
		cause, err := decodeCause(s.causes[fact.Offset])
		// Encoding has replaced any invalid UTF-8 in the name, which changes its hash.
		if err != nil || gate.HashSession(cause.Decision.Session) != fact.Session && !strings.Contains(cause.Decision.Session, "\ufffd") {
			return fmt.Errorf("%w: the restriction at offset %d does not match its cause", boltfile.ErrDamaged, fact.Offset)
		}
	}
	if restrictionCount != len(s.causes) {
		return fmt.Errorf("%w: it has %d restrictions for %d causes", boltfile.ErrDamaged, restrictionCount, len(s.causes))
	}
	return nil
}

// findNextOffset returns the lowest offset, from minimum, that follows every fact.
func (s *snapshot) findNextOffset(minimum int64) int64 {
	for _, fact := range s.facts {
		minimum = max(minimum, fact.Offset+1)
	}
	return minimum
}
