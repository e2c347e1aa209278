package gate

import (
	"slices"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// These limits bound the allowlist's memory.
const (
	maxAllowlistSessions = 1 << 15
	maxAllowedPerSession = 512
	maxAllowedTotal      = 1 << 18
	allowlistTTL         = 7 * 24 * time.Hour // in event time, since the last addition
)

// destinationAllowlist holds the destinations that users named before anything
// tainted them. It is an LRU cache of sessions, and produces no facts. The zero
// value is empty.
type destinationAllowlist struct {
	sessions  *simplelru.LRU[SessionHash, *allowedDestinations]
	hashCount int // over all sessions
}

// allowedDestinations is the allowlist of one session.
type allowedDestinations struct {
	hashes      []SaltedHash // oldest first
	lastAddTime time.Time
}

// getSession returns the entry of f's session, or nil if there is none. It
// removes an entry that has expired at the time of f's event.
func (a *destinationAllowlist) getSession(f *Findings) *allowedDestinations {
	if a.sessions == nil {
		return nil
	}
	allowed, ok := a.sessions.Get(f.Session)
	if ok && !allowed.lastAddTime.IsZero() && f.Decision.Time.At.Sub(allowed.lastAddTime) > allowlistTTL {
		a.removeSession(f.Session)
		return nil
	}
	return allowed
}

// contains reports whether the user of f's session has named the destination.
func (a *destinationAllowlist) contains(f *Findings, hash SaltedHash) bool {
	allowed := a.getSession(f)
	return allowed != nil && slices.Contains(allowed.hashes, hash)
}

// add allows a destination in f's session. At a limit it evicts the session's
// oldest destination, or the least recently used session.
func (a *destinationAllowlist) add(f *Findings, hash SaltedHash) {
	if a.sessions == nil {
		// NewLRU fails only for a size below 1.
		a.sessions, _ = simplelru.NewLRU(maxAllowlistSessions, func(_ SessionHash, evicted *allowedDestinations) {
			a.hashCount -= len(evicted.hashes)
		})
	}
	allowed := a.getSession(f)
	if allowed == nil {
		allowed = &allowedDestinations{}
		a.sessions.Add(f.Session, allowed)
	}
	allowed.lastAddTime = f.Decision.Time.At
	switch {
	case slices.Contains(allowed.hashes, hash):
	case len(allowed.hashes) == maxAllowedPerSession:
		allowed.hashes = append(allowed.hashes[1:], hash)
	default:
		allowed.hashes = append(allowed.hashes, hash)
		a.hashCount++
		if a.hashCount > maxAllowedTotal {
			a.sessions.RemoveOldest()
		}
	}
}

func (a *destinationAllowlist) removeSession(id SessionHash) {
	if a.sessions != nil {
		a.sessions.Remove(id)
	}
}
