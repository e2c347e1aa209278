package api

import (
	"slices"
	"strings"
	"time"

	"sluice/event"
)

// A Filter selects entries. Every field that is set must match, so the zero
// Filter matches all entries.
type Filter struct {
	Search    string       `json:"search,omitempty"` // a substring of the session's name, in any case
	Agent     string       `json:"agent,omitempty"`
	Rule      string       `json:"rule,omitempty"`
	Tool      string       `json:"tool,omitempty"`
	Content   string       `json:"content,omitempty"`
	Action    event.Action `json:"action,omitempty"`
	Monitored bool         `json:"monitored,omitzero"` // only decisions made in monitor mode
	Until     time.Time    `json:"until,omitzero"`     // inclusive
}

// Matches reports whether f selects e.
func (f *Filter) Matches(e *Entry) bool {
	d := &e.Decision
	return (f.Agent == "" || f.Agent == d.Agent) &&
		(f.Tool == "" || f.Tool == d.Tool) &&
		(f.Content == "" || f.Content == d.Content) &&
		(f.Action == "" || f.Action == d.Action) &&
		(!f.Monitored || d.Monitor) &&
		(f.Until.IsZero() || !e.At.After(f.Until)) &&
		(f.Rule == "" || slices.ContainsFunc(d.Signals, func(s event.Signal) bool { return s.Rule == f.Rule })) &&
		(f.Search == "" || strings.Contains(strings.ToLower(d.Session), strings.ToLower(f.Search)))
}

// A DecisionPage is one page of the audit log, newest first.
type DecisionPage struct {
	Decisions []Entry `json:"decisions"`
	// NextCursor is the cursor of the next page, or empty on the last page.
	NextCursor string `json:"next_cursor,omitempty"`
}

// BulkTimeout is how long the service works on a request that may release many
// sessions: a bulk release, or a new exception. A client must wait a little longer.
const BulkTimeout = 5 * time.Minute

// A BulkReleaseRequest selects the sessions whose findings all match Filter. A
// finding is the cause of a restriction, or an audit entry that has a signal or
// blocks. An unrestricted session is selected too, because it may have traced
// destinations.
type BulkReleaseRequest struct {
	// All must be true if Filter sets nothing but Until.
	All    bool   `json:"all,omitzero"`
	Filter Filter `json:"filter,omitzero"`
	DryRun bool   `json:"dry_run,omitzero"`
}

// A BulkRelease is the response to a [BulkReleaseRequest].
type BulkRelease struct {
	// Restricted and Unrestricted count the sessions that were released, or that
	// a dry run selects, by their previous state.
	Restricted   int `json:"restricted"`
	Unrestricted int `json:"unrestricted"`
	// Skipped counts the sessions that have both matching and other findings.
	Skipped int `json:"skipped"`
	// Remaining counts the selected sessions that did not fit in this request.
	// Repeat the request with Until in its filter to release them.
	Remaining int       `json:"remaining"`
	Until     time.Time `json:"until"`
	// TrimmedUntil is set if the audit log has dropped entries. An unrestricted
	// session with no later finding cannot be selected.
	TrimmedUntil time.Time `json:"trimmed_until,omitzero"`
}
