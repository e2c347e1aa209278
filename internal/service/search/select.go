package search

import (
	"bytes"
	"context"

	"sluice/api"
	"sluice/event"
)

// A Session is a session that [Sources.SelectSessions] has selected.
type Session struct {
	Name         string
	IsRestricted bool
}

// SelectSessions returns the sessions whose findings all match filter, as
// [api.BulkReleaseRequest] defines them. skippedCount counts the sessions of
// which only some findings match: releasing one would also drop the effects of
// the others.
func (s *Sources) SelectSessions(ctx context.Context, filter api.Filter) (selected []Session, skippedCount int, err error) {
	type summary struct{ isRestricted, hasMatch, hasMismatch bool }
	summaries := map[string]summary{}
	addFinding := func(record *Record, isCause bool) {
		isMatch, previous := filter.Matches(&record.Entry), summaries[record.Decision.Session]
		summaries[record.Decision.Session] = summary{previous.isRestricted || isCause, previous.hasMatch || isMatch, previous.hasMismatch || !isMatch}
	}
	err = s.Causes.visitRecords(ctx, func(record *Record) bool {
		addFinding(record, true)
		return true
	})
	if err != nil {
		return nil, 0, err
	}
	err = s.Decisions.visitRecords(ctx, func(record *Record) bool {
		if isFinding(&record.Decision) {
			addFinding(record, false)
		}
		return true
	})
	if err != nil {
		return nil, 0, err
	}
	for name, findings := range summaries {
		switch {
		case findings.hasMatch && findings.hasMismatch:
			skippedCount++
		case findings.hasMatch:
			selected = append(selected, Session{name, findings.isRestricted})
		}
	}
	return selected, skippedCount, nil
}

func isFinding(d *event.Decision) bool {
	return d.Session != "" && (len(d.Signals) > 0 || d.Action == event.Block)
}

// FindNewestKey returns the key of the audit log's newest entry, or nil if it has none.
func (s *Sources) FindNewestKey(ctx context.Context) (key []byte, err error) {
	err = s.Decisions.visitRecords(ctx, func(record *Record) bool {
		key = record.Key
		return false
	})
	return key, err
}

// CollectFlaggedSessions adds to flagged each session that has a finding or an error in
// the audit log after the entry with afterKey. It returns the newest key.
func (s *Sources) CollectFlaggedSessions(ctx context.Context, afterKey []byte, flagged map[string]bool) (newestKey []byte, err error) {
	newestKey = afterKey
	err = s.Decisions.visitRecords(ctx, func(record *Record) bool {
		if bytes.Compare(record.Key, afterKey) <= 0 {
			return false
		}
		if bytes.Compare(record.Key, newestKey) > 0 {
			newestKey = record.Key
		}
		if d := &record.Decision; isFinding(d) || d.Action == event.Error || d.Reason == event.ReasonCanary {
			flagged[d.Session] = true
		}
		return true
	})
	return newestKey, err
}
