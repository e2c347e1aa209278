// Package audit is the audit log: a bbolt file with every decision other than a
// plain allow, trimmed to a size limit, and per-minute counts of all decisions.
// Reports read precomputed aggregates of blocks of entries.
//
// No decision depends on the log, so writes are buffered and flushed in the
// background, and a crash can lose the last second. Reads flush first, so they
// see every recorded decision.
//
// In a fleet, an instance copies the decisions topic into a temporary log when it is
// first queried, and catches up for each query. Plain allows are then counted from the
// gaps between offsets, so events that still await a decision count as allowed. The
// sessions of a partition that is restricted as a whole are listed only after their
// next decisions.
package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"

	"sluice/api"
	"sluice/event"
	"sluice/internal/fileio/boltfile"
)

const (
	flushInterval    = time.Second
	maxQueuedEntries = 4096 // the caller that fills the queue flushes it
)

// A Log is an open audit log. It is safe for concurrent use.
type Log struct {
	db            *boltfile.DB // guarded by flushMu
	maxSize       int64
	tempDirectory string // the directory that Close removes, if the log is a replica

	path     string
	onDamage func(error) // nil unless a damaged file is replaced

	flushMu sync.Mutex // keeps batches in order

	mu       sync.Mutex
	queued   batch
	offsets  map[partition]int64 // the last replicated offset of each partition; nil unless a replica
	writeErr error               // the latest write error since the last Flush
}

// A batch holds the entries and counts that have not been written yet.
type batch struct {
	entries []api.Entry
	traffic map[minute]counts
}

type (
	minute    int64 // since the Unix epoch
	partition struct {
		topic  string
		number int32
	}
	counts = map[event.Action]int64
)

func toMinute(t time.Time) minute { return minute(max(0, t.Unix()) / 60) }

// Open opens the log at path, or creates it. The oldest entries are dropped
// to keep the rest within maxSize bytes.
func Open(path string, maxSize int64) (*Log, error) {
	db, err := openDatabase(path)
	if err != nil {
		return nil, err
	}
	return &Log{db: db, path: path, maxSize: maxSize, queued: batch{traffic: map[minute]counts{}}}, nil
}

func openDatabase(path string) (*boltfile.DB, error) {
	db, err := boltfile.Open(path, formatVersion, entriesBucket, timelinesBucket, trafficBucket, restrictedIndexBucket, causesBucket)
	if err != nil {
		return nil, err
	}
	if err := db.Update(createAggregates); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return db, nil
}

// OpenReplica returns an empty log in a temporary file under parent, to be filled
// by [Log.Replicate] from a cluster's decisions. It also indexes restricted sessions.
func OpenReplica(parent string, maxSize int64) (*Log, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, "replica-")
	if err != nil {
		return nil, err
	}
	l, err := Open(filepath.Join(dir, "audit.db"), maxSize)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	l.db.NoSync = true
	l.db.NoGrowSync = true
	l.tempDirectory = dir
	l.offsets = map[partition]int64{}
	// Where an open file can be unlinked, even a crash leaves nothing behind.
	_ = os.RemoveAll(dir)
	return l, nil
}

// Record adds a decision that was made at the given time. It retains d.Signals,
// which the caller must not modify afterwards.
func (l *Log) Record(at time.Time, d *event.Decision) {
	l.mu.Lock()
	l.countAction(at, d.Action, 1)
	if !d.Routine() || d.Traced || d.Kind == event.Release {
		l.queued.entries = append(l.queued.entries, api.Entry{At: at, Decision: *d})
	}
	full := len(l.queued.entries) >= maxQueuedEntries
	l.mu.Unlock()
	if full {
		l.writeQueued()
	}
}

// Replicate records a decision from the decisions topic, unless it is a
// duplicate. Events at skipped offsets were plain allows, which are not
// published, and are counted as such.
func (l *Log) Replicate(at time.Time, d *event.Decision) {
	from := partition{d.Topic, d.Partition}
	l.mu.Lock()
	last, known := l.offsets[from]
	isDuplicate := known && d.Offset <= last
	if !isDuplicate {
		l.offsets[from] = d.Offset
	}
	if known && d.Offset > last+1 {
		l.countAction(at, event.Allow, d.Offset-last-1)
	}
	l.mu.Unlock()
	if !isDuplicate {
		l.Record(at, d)
	}
}

// countAction adds n to the queued count of action. The caller holds l.mu.
func (l *Log) countAction(at time.Time, action event.Action, n int64) {
	m := toMinute(at)
	if l.queued.traffic[m] == nil {
		l.queued.traffic[m] = counts{}
	}
	l.queued.traffic[m][action] += n
}

// Run flushes periodically until ctx is done. A batch that cannot be written is
// dropped, and its error is passed to onError.
func (l *Log) Run(ctx context.Context, onError func(error)) {
	for tick := time.Tick(flushInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if err := l.Flush(); err != nil {
			onError(err)
		}
	}
}

// Flush writes the queued batch, and returns the latest write error since the previous call.
func (l *Log) Flush() error {
	l.writeQueued()
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.writeErr
	l.writeErr = nil
	return err
}

// writeQueued writes the queued batch, and saves any error for Flush to return.
func (l *Log) writeQueued() {
	l.flushMu.Lock()
	defer l.flushMu.Unlock()
	l.mu.Lock()
	b := l.queued
	l.queued = batch{traffic: map[minute]counts{}}
	l.mu.Unlock()
	if len(b.traffic) == 0 {
		return
	}
	if err := l.runTransaction((*boltfile.DB).Update, func(tx *bolt.Tx) error { return l.writeBatch(tx, b) }); err != nil {
		l.mu.Lock()
		l.writeErr = err
		l.mu.Unlock()
	}
}

// flushAndView calls read in a read-only transaction that sees every recorded decision.
func (l *Log) flushAndView(read func(*bolt.Tx) error) error {
	l.writeQueued()
	l.flushMu.Lock()
	defer l.flushMu.Unlock()
	return l.runTransaction((*boltfile.DB).View, read)
}

// Close flushes the log and closes its file.
func (l *Log) Close() error {
	return errors.Join(l.Flush(), l.db.Close(), os.RemoveAll(l.tempDirectory))
}
