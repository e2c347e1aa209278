package gate

import (
	"math"
	"slices"
	"unique"

	"sluice/event"
)

// Adopt replaces the state of a session that moves here from another stream, and
// returns the facts to store. history holds the session's facts in that stream
// and those of [State.RestrictAll], in any order; Adopt does not modify it.
//
// The facts keep their order and their ties, and get at most len(history)+1 consecutive offsets
// from firstOffset. Those must be above the offsets of the session's facts in s,
// and below that of its next event.
func (s *State) Adopt(session SessionHash, history []Fact, firstOffset int64) []Fact {
	s.applyStoredFactsBefore(firstOffset)
	var adopted []Fact
	if _, isKnown := s.sessions[session]; isKnown || s.taints[session] != nil || s.causes[session] != nil || s.IsRestricted(session) {
		// What s holds predates history, or concerns other sessions.
		adopted = append(adopted, Fact{
			Session: session, Offset: firstOffset, Kind: Released,
			cause: unique.Make(factCause{reason: event.ReasonRelease}),
		})
	}

	// A clear overrides RestrictAll at the same offset, but not a session's own restriction.
	clearOffsets := map[int64]bool{}
	for _, fact := range history {
		if fact.Kind == Cleared || fact.Kind == Released {
			clearOffsets[fact.Offset] = true
		}
	}
	history = slices.DeleteFunc(slices.Clone(history), func(f Fact) bool { return f.Session != session && clearOffsets[f.Offset] })
	for i := range history {
		history[i].Session = session
	}
	superseded := map[FactKey]bool{}
	for _, key := range Restore(history, math.MaxInt64).TakeSupersededKeys(math.MaxInt64) { // also sorts history
		superseded[key] = true
	}
	offset, previousOffset := firstOffset, int64(noOffset)
	for _, fact := range history {
		if superseded[fact.FactKey] {
			continue
		}
		if fact.Offset != previousOffset {
			offset, previousOffset = offset+1, fact.Offset
		}
		fact.Offset = offset
		adopted = append(adopted, fact)
	}
	s.Apply(adopted)
	return adopted
}

// AdoptDelivery copies what the delivery log of previous knows about the event with
// findings f, so that a retry is recognized after its session has moved from there.
// Call it before deciding the event. It only reads previous, and produces no fact.
func (s *State) AdoptDelivery(previous *State, f *Findings) {
	if f.Decision.ID.Value == "" {
		return
	}
	eventHash := hashEventID(f.Session, f.Decision.ID.Value)
	for _, hash := range [...]SaltedHash{eventHash, eventHash ^ taintedMask, eventHash ^ restrictedMask} {
		if previous.deliveries.contains(hash) && !s.deliveries.contains(hash) {
			s.deliveries.add(hash)
		}
	}
}
