package search

import (
	"context"
	"maps"
	"slices"

	"sluice/api"
	"sluice/event"
)

// SelectFalseAlarms examines the sessions that have a restriction or a trace from an
// event that x names. It selects those in which isExcepted holds for every such cause.
// The others are kept, since a release would also drop the effects of a real attack.
// Both lists are sorted by name.
func (s *Sources) SelectFalseAlarms(ctx context.Context, x *event.Exception, isExcepted func(*event.Decision) bool) (selected []Session, kept []string, err error) {
	isNamed, hasOtherCause, isRestricted, isCleared := map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	subject := api.Filter{Rule: x.Rule, Content: x.Content}
	addCause := func(record *Record) {
		switch d := &record.Decision; {
		case !isExcepted(d):
			hasOtherCause[d.Session] = true
		case subject.Matches(&record.Entry):
			isNamed[d.Session] = true
		}
	}
	// The cause of a restriction outlives the audit log's size limit.
	err = s.Causes.visitRecords(ctx, func(record *Record) bool {
		isRestricted[record.Decision.Session] = true
		addCause(record)
		return true
	})
	if err != nil {
		return nil, nil, err
	}
	// Entries come newest first. A release has removed the session's name from those before it.
	err = s.Decisions.visitRecords(ctx, func(record *Record) bool {
		d := &record.Decision
		restricts := d.Action == event.Block || d.Action == event.Error || d.Reason == event.ReasonCanary
		if d.Traced || restricts && !isCleared[d.Session] {
			addCause(record)
		}
		isCleared[d.Session] = isCleared[d.Session] || d.Action == event.Clear
		return true
	})
	if err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(isNamed)) {
		switch {
		case name == "":
		case hasOtherCause[name] || s.LostState != nil: // lost facts may have had another cause
			kept = append(kept, name)
		default:
			selected = append(selected, Session{name, isRestricted[name]})
		}
	}
	return selected, kept, nil
}
