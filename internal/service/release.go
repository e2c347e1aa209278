package service

import (
	"sluice/event"
	"sluice/internal/service/httpapi"
)

// rejectUnauthorizedRelease enforces that only the operator may release a
// session. If d belongs to a valid release event from any other sender, it
// replaces d by a "forbidden" error decision and returns true; the backend must
// then not pass the event to the gate. An event with a decodeErr is left to the
// gate, which reports it as malformed.
func rejectUnauthorizedRelease(d *event.Decision, decodeErr *event.DecodeError, sender httpapi.Sender) bool {
	if d.Kind != event.Release || decodeErr != nil || sender.Operator {
		return false
	}
	*d = httpapi.NewForbiddenDecision(*d)
	return true
}
