// Package search filters and pages the stored decisions, and selects the
// sessions of a bulk release. It reads in short transactions, so a full scan
// does not delay the writers.
package search

import (
	"bytes"
	"context"
	"encoding/hex"
	"time"

	bolt "go.etcd.io/bbolt"

	"sluice/api"
)

// maxBatchRecords is the maximum number of records read in one transaction.
const maxBatchRecords = 1024

// A Record is an entry with its key. Keys increase with time.
type Record struct {
	api.Entry
	Key []byte
}

// A Source is a bucket of entries, whose keys increase with time. The zero Source is empty.
type Source struct {
	// View calls read with the bucket, in a read-only transaction.
	View func(read func(*bolt.Bucket)) error
	// Decode parses a value, which must hold the decision's JSON.
	Decode func(key, value []byte) (api.Entry, error)
	// OmitsSessionless leaves out the entries that have no session.
	OmitsSessionless bool
}

// Sources holds what a backend has stored.
type Sources struct {
	Causes    Source // the cause of each active restriction
	Decisions Source // the audit log

	RestrictedCount int
	LostState       *api.Entry // see [api.Restricted]
	TrimmedUntil    time.Time  // of the last entry that the audit log dropped, or zero
}

// A Query identifies one page of the entries that match Filter.
type Query struct {
	Filter api.Filter
	Before []byte // the decoded cursor; empty for the first page
	Limit  int    // at least 1
}

// DecodeCursor converts a cursor from [Source.FindPage] to [Query.Before].
func DecodeCursor(cursor string) ([]byte, error) { return hex.DecodeString(cursor) }

// FindPage returns the page that query identifies, and the cursor of the next
// page, which is empty if there is none. Insertions and deletions do not shift
// the page of a cursor.
func (source Source) FindPage(ctx context.Context, query Query) (entries []api.Entry, nextCursor string, err error) {
	entries = []api.Entry{}
	var lastKey []byte
	err = source.visitCandidates(ctx, query.Before, newPrefilter(query.Filter), func(record *Record) bool {
		switch {
		case !query.Filter.Matches(&record.Entry):
		case len(entries) == query.Limit:
			nextCursor = hex.EncodeToString(lastKey)
		default:
			entries, lastKey = append(entries, record.Entry), record.Key
		}
		return nextCursor == ""
	})
	return entries, nextCursor, err
}

// VisitSince calls visit for each entry from the time since on that filter matches, newest first.
func (source Source) VisitSince(ctx context.Context, since time.Time, filter api.Filter, visit func(*api.Entry)) error {
	return source.visitCandidates(ctx, nil, newPrefilter(filter), func(record *Record) bool {
		if record.At.Before(since) {
			return false
		}
		if filter.Matches(&record.Entry) {
			visit(&record.Entry)
		}
		return true
	})
}

// visitRecords calls visit for each record, newest first, until it returns false.
func (source Source) visitRecords(ctx context.Context, visit func(*Record) bool) error {
	return source.visitCandidates(ctx, nil, prefilter{}, visit)
}

// visitCandidates is visitRecords for the records that have a key below before, if that
// is not empty, and that candidates does not rule out.
func (source Source) visitCandidates(ctx context.Context, before []byte, candidates prefilter, visit func(*Record) bool) error {
	for source.View != nil && ctx.Err() == nil {
		var batch []encodedRecord
		err := source.View(func(bucket *bolt.Bucket) { batch = readBatch(bucket, before) })
		if err != nil || len(batch) == 0 {
			return err
		}
		for _, encoded := range batch {
			if !candidates.mayMatch(encoded.value) {
				continue
			}
			entry, err := source.Decode(encoded.key, encoded.value)
			if err != nil {
				return err
			}
			if (entry.Decision.Session != "" || !source.OmitsSessionless) && !visit(&Record{entry, encoded.key}) {
				return nil
			}
		}
		before = batch[len(batch)-1].key
	}
	return ctx.Err()
}

// An encodedRecord is a copy of a key and its value, which outlives its transaction.
type encodedRecord struct{ key, value []byte }

// readBatch returns up to maxBatchRecords records with keys below before, newest first.
// An empty before is unbounded.
func readBatch(bucket *bolt.Bucket, before []byte) (batch []encodedRecord) {
	cursor := bucket.Cursor()
	key, value := cursor.Last()
	if len(before) > 0 && bytes.Compare(key, before) >= 0 {
		cursor.Seek(before)
		key, value = cursor.Prev()
	}
	for ; key != nil && len(batch) < maxBatchRecords; key, value = cursor.Prev() {
		batch = append(batch, encodedRecord{bytes.Clone(key), bytes.Clone(value)})
	}
	return batch
}
