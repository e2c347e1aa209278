// Package store keeps the gate's state on one machine, in a bbolt file.
//
// It uses group commit: one goroutine writes all pending changes in a single
// transaction, and a pending write blocks only its own session.
//
// Invariants: a decision is valid only once its facts are on disk. Write errors
// fail closed: restrictive facts take effect anyway and are retried, while
// permissive facts (clear, release, allowlisting) are discarded. Lost or damaged
// facts fail closed too: every session is restricted.
package store

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"

	"sluice/api"
	"sluice/gate"
	"sluice/internal/fileio/boltfile"
)

// ErrInUse means that another process has the store open.
var ErrInUse = boltfile.ErrInUse

var errClosed = errors.New("the store is closed")

const (
	// clearRetentionEvents is the number of events for which a clear is retained,
	// so that a duplicate of its user message clears nothing.
	clearRetentionEvents = 1 << 20
	// checkInterval is how often an idle store checks its file and retries a failed write.
	checkInterval = time.Second
	// incidentDuration is Kubernetes' default probe period, so that a probe sees an incident.
	incidentDuration = 10 * time.Second
)

// A Store decides events in the order of their arrival. It is safe for
// concurrent use.
type Store struct {
	path    string
	options Options
	db      atomic.Pointer[boltfile.DB]      // repairFile replaces it
	update  func(func(*bolt.Tx) error) error // db.Update, unless a test makes it fail
	wake    chan struct{}
	stopped chan struct{}

	writeMu    sync.Mutex // acquired before mu
	lock       *flock.Flock
	header     header         // of the last commit
	garbage    []gate.FactKey // to delete with the next commit
	isDetached bool           // db is closed, and a repair has yet to succeed

	mu        sync.Mutex
	state     *gate.State  // holds a fact only once its write has ended
	nextGroup *commitGroup // the changes for the next write
	// pendingWrites has each session that is part of a write. Its next event waits
	// for the outcome, so no decision depends on a fact that may be discarded.
	pendingWrites map[gate.SessionHash]*commitGroup
	// unsaved has the facts that are in effect although their write failed. Every
	// write includes them until one succeeds. Only the writer goroutine modifies it.
	unsaved      map[gate.SessionHash][]change
	lastWriteErr error // of the last write
	incident     error // the last deletion or damage while in use
	incidentTime time.Time
	closed       bool
}

// A commitGroup is the set of changes that share one transaction.
type commitGroup struct {
	changes []change
	done    chan struct{}
	err     error // set before done is closed
}

func newCommitGroup() *commitGroup { return &commitGroup{done: make(chan struct{})} }

// A change holds the facts that one event produced, and its decision.
type change struct {
	session gate.SessionHash
	facts   []gate.Fact
	cause   api.Entry
}

// Options holds the optional parameters of [Open].
type Options struct {
	// MustExist says that the caller has evidence of an earlier store at the path.
	MustExist bool
	// OnLoss is called with the cause when facts were lost, before every session is restricted.
	OnLoss func(error)
	// OnUnlink is called when the open file was deleted or replaced, before it is written again.
	OnUnlink func(error)
}

// Open opens or creates the store at path and restores its state. If the file
// is lost or damaged, Open moves it aside and restricts every session. The error
// wraps [ErrInUse] if another process has the file open.
func Open(path string, options Options) (*Store, error) {
	if options.OnLoss == nil {
		options.OnLoss = func(error) {}
	}
	if options.OnUnlink == nil {
		options.OnUnlink = func(error) {}
	}
	s := &Store{
		path: path, options: options, wake: make(chan struct{}, 1), stopped: make(chan struct{}),
		state: gate.NewState(), nextGroup: newCommitGroup(), pendingWrites: map[gate.SessionHash]*commitGroup{}, unsaved: map[gate.SessionHash][]change{},
	}
	s.update = func(write func(*bolt.Tx) error) error { return s.db.Load().Update(write) }
	if err := s.lockFile(); err != nil {
		return nil, err
	}
	checkpoint, hasCheckpoint := readCheckpoint(path)
	content, _, err := s.openVerified(checkpoint, hasCheckpoint || options.MustExist, 0)
	if err != nil {
		return nil, errors.Join(err, s.lock.Unlock())
	}
	s.restoreState(&content)
	go s.runWriter()
	return s, nil
}

// A Receipt tracks the write that must complete before a decision is sent.
type Receipt struct {
	group *commitGroup
	// ignoresError is true if the write only records that the event was delivered.
	// That record is in effect either way, and is written again.
	ignoresError bool
}

// Wait returns once the facts behind the decision are on disk. After an error
// the decision must not be sent.
func (r Receipt) Wait() error {
	if r.group == nil {
		return nil
	}
	<-r.group.done
	if r.ignoresError {
		return nil
	}
	return r.group.err
}

// Decide completes f.Decision and queues its facts for writing. It blocks only
// on an earlier write of the same session.
func (s *Store) Decide(f *gate.Findings) Receipt {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.pendingWrites[f.Session] != nil {
		earlier := s.pendingWrites[f.Session]
		s.mu.Unlock()
		<-earlier.done
		s.mu.Lock()
	}
	if s.closed {
		rejected := newCommitGroup()
		rejected.err = errClosed
		close(rejected.done)
		return Receipt{group: rejected}
	}
	deliveryCount := s.state.CountUnflushedDeliveries()
	facts := s.state.Propose(s.state.NextOffset(), f, nil)
	hasChange := len(facts) > 0 || s.unsaved[f.Session] != nil && f.Session != gate.SessionHash{}
	if hasChange {
		s.nextGroup.changes = append(s.nextGroup.changes, change{f.Session, facts, api.Entry{At: time.Now().UTC(), Decision: f.Decision}})
		s.pendingWrites[f.Session] = s.nextGroup
	} else if s.state.CountUnflushedDeliveries() == deliveryCount {
		return Receipt{}
	}
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return Receipt{group: s.nextGroup, ignoresError: !hasChange}
}

// runWriter commits one group after another until the store is closed. Changes
// that arrive during a commit join the next group.
func (s *Store) runWriter() {
	defer close(s.stopped)
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	for running := true; running; {
		select {
		case _, running = <-s.wake:
		case <-ticker.C:
		}
		s.commitNextGroup()
	}
}

// commitNextGroup checks the file, and writes the pending and unsaved changes.
func (s *Store) commitNextGroup() {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	s.mu.Lock()
	g := s.nextGroup
	s.nextGroup = newCommitGroup()
	if facts := s.state.FlushDeliveries(nil); len(facts) > 0 {
		g.changes = append(g.changes, change{facts: facts})
	}
	next := s.state.NextOffset()
	s.garbage = slices.Concat(s.garbage, s.state.TakeSupersededKeys(next), s.state.TakeObsoleteKeys(next-clearRetentionEvents))
	s.mu.Unlock()

	g.err = s.repairFile()
	if g.err == nil && (len(g.changes) > 0 || s.lastWriteErr != nil) {
		if g.err = s.commitChanges(g.changes, s.garbage); g.err == nil {
			s.garbage = nil
		}
	}
	s.completeCommit(g)
}

// completeCommit applies g's facts to the in-memory state and wakes its waiters.
// If the write failed, it applies only the restrictive facts.
func (s *Store) completeCommit(g *commitGroup) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastWriteErr = g.err
	if g.err == nil {
		clear(s.unsaved)
	}
	for _, c := range g.changes {
		if g.err != nil {
			c.facts = slices.DeleteFunc(c.facts, gate.Fact.IsPermissive)
			if len(c.facts) > 0 {
				s.unsaved[c.session] = append(s.unsaved[c.session], c)
			}
		}
		s.state.Apply(c.facts)
		delete(s.pendingWrites, c.session)
	}
	close(g.done)
}

// Err returns the error of the last write, until one succeeds. It also returns
// an error for incidentDuration after another program has deleted or damaged the file.
func (s *Store) Err() error {
	if s.db.Load().IsUnlinked() {
		return fmt.Errorf("%s was deleted, replaced or closed", s.path)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lastWriteErr == nil && time.Since(s.incidentTime) < incidentDuration {
		return s.incident
	}
	return s.lastWriteErr
}

// CountRestrictedSessions counts the restricted sessions.
func (s *Store) CountRestrictedSessions() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state.CountRestrictedSessions()
}

// IsRestricted reports whether only read-only tools may run in the session.
func (s *Store) IsRestricted(session string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state.IsRestricted(gate.HashSession(session))
}

// Close waits for the last write and closes the file. It must be called only once.
func (s *Store) Close() error {
	s.mu.Lock()
	s.closed = true
	close(s.wake)
	s.mu.Unlock()
	<-s.stopped
	return errors.Join(s.lastWriteErr, s.db.Load().Close(), s.lock.Unlock())
}
