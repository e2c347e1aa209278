package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"

	"sluice/api"
	"sluice/event"
	"sluice/gate"
	"sluice/internal/fileio/boltfile"
)

// errMissing is the loss of the whole file.
var errMissing = errors.New("the file is missing or empty")

// lockFile acquires, or acquires again, the lock that excludes other processes.
// bbolt's own lock is lost when its file is deleted or replaced.
func (s *Store) lockFile() error {
	if s.lock != nil {
		_ = s.lock.Unlock() // a lock that is still held makes the next attempt fail
	}
	s.lock = flock.New(s.path + ".lock")
	ctx, cancel := context.WithTimeout(context.Background(), boltfile.LockTimeout)
	defer cancel()
	_, err := s.lock.TryLockContext(ctx, boltfile.LockTimeout/10)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s: %w", s.path, ErrInUse)
	}
	return err
}

// openVerified opens the file and returns its content, in the current format.
// If facts were lost, it rebuilds the file with every session restricted from
// minOffset or later, and isRebuilt is true. checkpoint is zero if unknown.
func (s *Store) openVerified(checkpoint header, mustExist bool, minOffset int64) (content snapshot, isRebuilt bool, err error) {
	info, err := os.Stat(s.path)
	switch isMissing := errors.Is(err, fs.ErrNotExist); {
	case isMissing && !mustExist:
		return content, false, s.createFile(nil)
	case isMissing || err == nil && info.Size() == 0:
		err = fmt.Errorf("%s: %w", s.path, errMissing)
	case err == nil:
		content, err = s.openExisting(checkpoint)
	}
	if !errors.Is(err, errMissing) && !errors.Is(err, boltfile.ErrDamaged) {
		return content, false, err
	}
	s.options.OnLoss(err)
	changes := salvageChanges(&content, minOffset, err)
	content = snapshot{}
	for _, c := range changes {
		content.facts = append(content.facts, c.facts...)
	}
	return content, true, s.createFile(changes)
}

// openExisting opens and verifies the file, and migrates it from format 1.
func (s *Store) openExisting(checkpoint header) (snapshot, error) {
	db, err := boltfile.Open(s.path, formatVersion, factsBucket, causesBucket)
	if err != nil {
		return snapshot{}, err
	}
	content, err := readSnapshot(db, checkpoint)
	if err == nil && content.header == (header{}) {
		content.header = newHeader()
		content.header.Checksum = content.checksum
		content.header, err = commitTransaction(db.Update, content.header, func(*transaction) error { return nil })
	}
	if err == nil {
		err = writeCheckpoint(s.path, content.header)
	}
	if err != nil {
		return content, fmt.Errorf("%s: %w", s.path, errors.Join(err, db.Close()))
	}
	s.db.Store(db)
	s.header = content.header
	return content, nil
}

// salvageChanges returns the restrictive facts of a damaged file, and one that
// restricts every session. A permissive fact may have outlived a lost one, or
// name the wrong session.
func salvageChanges(damaged *snapshot, minOffset int64, loss error) []change {
	offset := damaged.findNextOffset(minOffset)
	changes := []change{{
		facts: []gate.Fact{gate.NewState().RestrictAll(offset)},
		cause: api.Entry{At: time.Now().UTC(), Decision: event.Decision{
			Kind: event.Unscanned, Action: event.Block, Reason: event.ReasonUnscanned, Restricted: true, Detail: loss.Error(),
		}},
	}}
	for _, fact := range damaged.facts {
		if !fact.IsPermissive() && !isRestrictAll(fact) {
			cause, _ := decodeCause(damaged.causes[fact.Offset]) // an unreadable one is left out of lists
			changes = append(changes, change{fact.Session, []gate.Fact{fact}, cause})
		}
	}
	return changes
}

func isRestrictAll(f gate.Fact) bool {
	return f.Kind == gate.Restricted && f.Session == gate.SessionHash{}
}

// createFile writes a new store with changes, moves any existing file aside,
// and opens the new one. A crash leaves no partial store at s.path.
func (s *Store) createFile(changes []change) error {
	err := s.replaceFile(func(temporary string) error {
		db, err := boltfile.Open(temporary, formatVersion, factsBucket, causesBucket)
		if err != nil {
			return err
		}
		_, err = commitTransaction(db.Update, newHeader(), func(tx *transaction) error { return putChanges(tx, changes) })
		return errors.Join(err, db.Close())
	})
	if err == nil {
		_, err = s.openExisting(header{})
	}
	return err
}

// replaceFile has write create a temporary file, and renames that to s.path.
// Any existing file is moved aside.
func (s *Store) replaceFile(write func(temporary string) error) error {
	temporary := s.path + ".new"
	if err := os.RemoveAll(temporary); err != nil {
		return err
	}
	if err := write(temporary); err != nil {
		return err
	}
	if err := boltfile.MoveAside(s.path); err != nil {
		return err
	}
	return os.Rename(temporary, s.path)
}

// repairFile verifies the file again if another program has changed it. A file
// that was deleted or replaced is restored from the open descriptor, so nothing
// is lost. The caller holds s.writeMu.
func (s *Store) repairFile() error {
	db := s.db.Load()
	if !s.isDetached && !db.IsModified() {
		return nil
	}
	if err := s.lockFile(); err != nil {
		return err
	}
	if !s.isDetached {
		if db.IsUnlinked() {
			s.reportUnlink()
			// A failed copy of a damaged file leaves the loss to openVerified.
			if err := s.replaceFile(func(temporary string) error { return copyFile(db, temporary) }); err != nil && !errors.Is(err, boltfile.ErrDamaged) {
				return err
			}
		}
		s.isDetached = true
		_ = db.Close() // every commit has been synced
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	content, isRebuilt, err := s.openVerified(s.header, true, s.state.NextOffset())
	if err != nil {
		return err
	}
	s.isDetached = false
	if isRebuilt {
		s.incident, s.incidentTime = fmt.Errorf("%s was damaged while in use", s.path), time.Now()
		s.garbage = nil
		s.restoreState(&content)
	}
	return nil
}

// copyFile writes the content of db to a new file at path.
func copyFile(db *boltfile.DB, path string) error {
	compacted, err := bolt.Open(path, 0o600, nil)
	if err != nil {
		return err
	}
	// View is only for its protection against a damaged source.
	err = db.View(func(*bolt.Tx) error { return bolt.Compact(compacted, db.DB, 0) })
	return errors.Join(err, compacted.Close())
}

// reportUnlink reports that the open file is no longer at s.path.
func (s *Store) reportUnlink() {
	err := fmt.Errorf("%s was deleted or replaced while in use", s.path)
	s.options.OnUnlink(err)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.incident, s.incidentTime = err, time.Now()
}

// restoreState replaces the in-memory state by content and the unsaved facts.
// The caller holds s.mu.
func (s *Store) restoreState(content *snapshot) {
	for _, changes := range s.unsaved {
		for _, c := range changes {
			content.facts = append(content.facts, c.facts...)
		}
	}
	s.state = gate.Restore(content.facts, content.findNextOffset(s.state.NextOffset()))
}

// AcceptLoss lifts the restriction that a loss of facts has put on every
// session, and reports whether there was one. Sessions with a restriction of
// their own keep it.
func (s *Store) AcceptLoss() (wasRestricted bool, err error) {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	if err := s.repairFile(); err != nil {
		return false, err
	}
	content, err := readSnapshot(s.db.Load(), s.header)
	if err != nil {
		return false, err
	}
	index := slices.IndexFunc(content.facts, isRestrictAll)
	if index < 0 {
		return false, nil
	}
	if err := s.commitChanges(nil, []gate.FactKey{content.facts[index].FactKey}); err != nil {
		return false, err
	}
	content.facts = slices.Delete(content.facts, index, index+1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.restoreState(&content)
	return true, nil
}
