// Package boltfile opens bbolt files that belong to one process and carry the
// version of their format. It turns the crashes that a damaged file causes in
// bbolt into errors.
package boltfile

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

var (
	// ErrInUse means that another process has the file open.
	ErrInUse = errors.New("another process has it open")
	// ErrDamaged means that the file's content is not what Sluice wrote.
	ErrDamaged = errors.New("the file is damaged")

	errUnexpectedBuckets = fmt.Errorf("%w: it lacks the buckets that Sluice expects", ErrDamaged)
	errInvalidPage       = fmt.Errorf("%w: a page is missing or invalid", ErrDamaged)
)

// LockTimeout is how long to wait for a file's lock, which a process that was
// just killed may hold for a moment.
const LockTimeout = 300 * time.Millisecond

// formatBucket stores the format version as its sequence number.
var formatBucket = []byte("format")

// A DB is a bbolt database whose View, Update and Close survive a damaged file.
// It runs one transaction at a time, because a panic can leave bbolt's own
// locks held.
type DB struct {
	*bolt.DB
	file *os.File

	mu          sync.Mutex
	hasPanicked bool
	knownState  os.FileInfo // of the file after this process last wrote it
}

// Open opens the file at path, or creates it with the given version and
// buckets. It does not modify a file that it rejects: one with a newer version,
// one that is locked ([ErrInUse]), or one that is corrupt or lacks one of the
// buckets ([ErrDamaged]).
func Open(path string, version uint64, buckets ...[]byte) (*DB, error) {
	db := new(DB)
	err := db.runGuarded(func() (err error) {
		db.DB, err = bolt.Open(path, 0o600, &bolt.Options{Timeout: LockTimeout, FreelistType: bolt.FreelistMapType, OpenFile: db.openFile})
		return classifyOpenError(err)
	})
	if err == nil {
		db.AllocSize = 1 << 20 // the default step of 16 MiB would overshoot a small size limit
		db.knownState, _ = db.file.Stat()
		err = db.validateOrInitialize(version, buckets)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Join(err, db.Close()))
	}
	return db, nil
}

// openFile is [os.OpenFile], and keeps the first file: bbolt also opens others for copies.
func (db *DB) openFile(name string, flag int, mode os.FileMode) (*os.File, error) {
	file, err := os.OpenFile(name, flag, mode)
	if db.file == nil {
		db.file = file
	}
	return file, err
}

// classifyOpenError maps an error of [bolt.Open] that does not come from the
// operating system to ErrInUse or ErrDamaged.
func classifyOpenError(err error) error {
	if _, isSystemError := errors.AsType[syscall.Errno](err); err == nil || isSystemError {
		return err
	}
	if errors.Is(err, bolterrors.ErrTimeout) {
		return ErrInUse
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

// runGuarded calls operation under db.mu. On a file that is truncated or
// overwritten, bbolt panics or reads past its mapping; db is then unusable.
func (db *DB) runGuarded(operation func() error) (err error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.hasPanicked {
		return errInvalidPage
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			db.hasPanicked, err = true, errInvalidPage
		}
	}()
	return operation()
}

// View runs read in a read-only transaction.
func (db *DB) View(read func(*bolt.Tx) error) error {
	return db.runGuarded(func() error { return db.DB.View(read) })
}

// Update runs write in a read-write transaction.
func (db *DB) Update(write func(*bolt.Tx) error) error {
	return db.runGuarded(func() error {
		err := db.DB.Update(write)
		db.knownState, _ = db.file.Stat() // nil counts as modified
		return err
	})
}

// Close closes the file. After a panic, its memory mapping is leaked.
func (db *DB) Close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	switch {
	case db.hasPanicked:
		return db.file.Close()
	case db.DB == nil: // bolt.Open has failed, and has closed the file
		return nil
	}
	return db.DB.Close()
}

// IsUnlinked reports whether db's path no longer names the open file.
func (db *DB) IsUnlinked() bool {
	named, err := os.Stat(db.file.Name())
	open, openErr := db.file.Stat()
	return err != nil || openErr != nil || !os.SameFile(named, open)
}

// IsModified reports whether another program has deleted, replaced or written
// the file since the last Update, or a transaction has panicked.
func (db *DB) IsModified() bool {
	db.mu.Lock()
	defer db.mu.Unlock()
	known := db.knownState
	actual, err := os.Stat(db.file.Name())
	return db.hasPanicked || err != nil || !os.SameFile(actual, known) ||
		actual.Size() != known.Size() || !actual.ModTime().Equal(known.ModTime())
}

// GetVersion returns the format version of tx's file.
func GetVersion(tx *bolt.Tx) uint64 { return tx.Bucket(formatBucket).Sequence() }

// SetVersion changes the format version of tx's file, for a migration.
func SetVersion(tx *bolt.Tx, version uint64) error {
	return tx.Bucket(formatBucket).SetSequence(version)
}

// MoveAside renames the file at path, if there is one, to path.damaged. That
// replaces any earlier damaged file.
func MoveAside(path string) error {
	if err := os.Rename(path, path+".damaged"); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// validateOrInitialize checks the version and buckets of db, or creates them if
// db is empty.
func (db *DB) validateOrInitialize(version uint64, buckets [][]byte) error {
	var empty bool
	err := db.View(func(tx *bolt.Tx) error {
		first, _ := tx.Cursor().First()
		empty = first == nil
		switch {
		case empty:
			return nil
		case tx.Bucket(formatBucket) == nil:
			return errUnexpectedBuckets
		case GetVersion(tx) > version:
			return fmt.Errorf("it has format %d, but this build reads up to %d: upgrade Sluice", GetVersion(tx), version)
		}
		for _, name := range buckets {
			if tx.Bucket(name) == nil {
				return errUnexpectedBuckets
			}
			tx.Bucket(name).Stats() // visits every page, to detect corruption now
		}
		return nil
	})
	if err != nil || !empty {
		return err
	}
	return db.Update(func(tx *bolt.Tx) error {
		for _, name := range append(buckets, formatBucket) {
			if _, err := tx.CreateBucket(name); err != nil {
				return err
			}
		}
		return SetVersion(tx, version)
	})
}
