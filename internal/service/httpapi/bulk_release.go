package httpapi

import (
	"context"
	"slices"
	"time"

	"sluice/internal/service/search"
)

const releaseBatchSize = 1000

// A BulkRelease releases sessions that were selected from Sources. That takes long enough
// for one of them to be attacked meanwhile, so it checks the audit log before each batch.
type BulkRelease struct {
	Sources search.Sources

	backend    Backend
	checkedKey []byte // of the newest entry that the selection or a check has seen
}

// NewBulkRelease must be called before the sessions are selected.
func NewBulkRelease(ctx context.Context, backend Backend) (_ *BulkRelease, err error) {
	b := &BulkRelease{backend: backend}
	if b.Sources, err = backend.Sources(ctx); err != nil {
		return nil, err
	}
	b.checkedKey, err = b.Sources.FindNewestKey(ctx)
	return b, err
}

// ReleaseSessions releases sessions in batches, other than those that have a new finding,
// which it returns as kept. It stops after the batch that ends past deadline, unless that is zero.
func (b *BulkRelease) ReleaseSessions(ctx context.Context, sessions []search.Session, deadline time.Time) (released, kept []search.Session, err error) {
	isFlagged := map[string]bool{}
	for batch := range slices.Chunk(sessions, releaseBatchSize) {
		current, err := b.backend.Sources(ctx)
		if err == nil {
			b.checkedKey, err = current.CollectFlaggedSessions(ctx, b.checkedKey, isFlagged)
		}
		if err != nil {
			return nil, nil, err
		}
		batchStart := len(released)
		for _, session := range batch {
			if isFlagged[session.Name] {
				kept = append(kept, session)
			} else {
				released = append(released, session)
			}
		}
		if _, err := submitReleases(ctx, b.backend, released[batchStart:]); err != nil {
			return nil, nil, err
		}
		if !deadline.IsZero() && time.Now().After(deadline) {
			break
		}
	}
	return released, kept, nil
}
