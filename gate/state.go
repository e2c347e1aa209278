package gate

import (
	"slices"
	"unique"

	"sluice/event"
)

// State holds the sessions of one ordered stream of events, such as a file or a
// Kafka partition. Create it with [NewState] or [Restore]. It is not safe for
// concurrent use.
type State struct {
	sessions   map[SessionHash]sessionState // only those that were ever restricted or released
	taints     map[SessionHash]*taintSet
	causes     map[SessionHash][]restrictionCause // only of sessions whose events have a turn
	deliveries deliveryLog
	// restrictAllOffset is the offset from which every session is restricted,
	// or noOffset.
	restrictAllOffset int64
	restrictedCount   int
	nextOffset        int64 // the offset after that of the last event

	// pendingFacts holds the stored facts whose events have not been replayed
	// yet, in the order of compareFacts.
	pendingFacts []Fact
	// compaction is nil unless the facts are stored.
	compaction *compactionIndex

	// allowlist is soft state: losing it may add a denial, but never allows a call.
	allowlist destinationAllowlist
	// valueAllowlist is separate, so that the values in messages evict no destination.
	valueAllowlist destinationAllowlist
	activity       activityCache
}

// noOffset stands for a fact that does not exist. It is below every offset.
const noOffset = -1

// sessionState is the fold of one session's restrictions and clears. It holds no
// pointers, so the garbage collector does not scan a map of millions of them.
type sessionState struct {
	restrictedAtOffset int64 // noOffset unless a restriction is active
	clearedAtOffset    int64
	clearMessageHash   SaltedHash // of the clearing message's id, if it had one
	clearKind          FactKind   // Cleared or Released
	trialAgent         AgentHash  // in whose trial the active restriction arose, or noTrial
}

var initialSessionState = sessionState{restrictedAtOffset: noOffset, clearedAtOffset: noOffset}

// NewState returns an empty state, for a stream whose facts are not stored.
func NewState() *State {
	return &State{
		sessions:          map[SessionHash]sessionState{},
		taints:            map[SessionHash]*taintSet{},
		causes:            map[SessionHash][]restrictionCause{},
		restrictAllOffset: noOffset,
	}
}

// Restore rebuilds a state from stored facts, given in any order, to resume
// with the event at nextOffset. A fact at or after nextOffset takes effect only
// when its event is replayed, so that no decision depends on a later event.
// Restore sorts facts in place.
func Restore(facts []Fact, nextOffset int64) *State {
	s := NewState()
	s.compaction = &compactionIndex{}
	s.nextOffset = nextOffset
	slices.SortFunc(facts, compareFacts)
	s.pendingFacts = facts
	s.applyStoredFactsBefore(nextOffset)
	s.pendingFacts = slices.Clone(s.pendingFacts) // lets the applied facts be collected
	return s
}

// applyStoredFactsBefore applies and removes the pending facts below offset.
func (s *State) applyStoredFactsBefore(offset int64) {
	var previousKey FactKey
	for ; len(s.pendingFacts) > 0 && s.pendingFacts[0].Offset < offset; s.pendingFacts = s.pendingFacts[1:] {
		// A duplicate key is skipped, unless it may hold further tainted hashes.
		if f := s.pendingFacts[0]; f.FactKey != previousKey || f.Kind == Tainted {
			s.applyFact(f)
			previousKey = f.FactKey
		}
	}
}

// NextOffset returns the offset after that of the last event decided.
func (s *State) NextOffset() int64 { return s.nextOffset }

// IsRestricted reports whether only read-only tools may run in the session.
func (s *State) IsRestricted(id SessionHash) bool {
	return id != SessionHash{} && s.isSessionRestricted(s.getSession(id))
}

func (s *State) isSessionRestricted(session sessionState) bool {
	return session.restrictedAtOffset != noOffset || s.restrictAllOffset > session.clearedAtOffset
}

// CountRestrictedSessions returns the number of sessions that one of their own
// events restricted. It does not count the effect of [State.RestrictAll].
func (s *State) CountRestrictedSessions() int { return s.restrictedCount }

// RestrictAll restricts every session, known or not, until its next user
// message, and returns the fact to store. It is for when the events at offset
// are lost and their sessions are unknown.
func (s *State) RestrictAll(offset int64) Fact {
	s.applyStoredFactsBefore(offset)
	f := Fact{
		Offset: offset,
		Kind:   Restricted,
		cause:  unique.Make(factCause{reason: event.ReasonUnscanned}),
	}
	s.applyFact(f)
	return f
}

// getSession returns a session's state, or the initial state if it is unknown.
func (s *State) getSession(id SessionHash) sessionState {
	if session, ok := s.sessions[id]; ok {
		return session
	}
	return initialSessionState
}

// applyFact folds one fact into the state. Facts must arrive in the order of
// compareFacts.
func (s *State) applyFact(f Fact) {
	switch {
	case f.Kind == Delivered:
		s.applyDeliveries(f)
	case f.Session == SessionHash{}:
		s.compaction.addSuperseded(FactKey{Offset: s.restrictAllOffset, Kind: Restricted}, f.FactKey)
		s.restrictAllOffset = f.Offset
		clear(s.deliveries.unappliedClears)
	case f.Kind == Restricted:
		s.applyRestriction(f)
	case f.Kind == Cleared || f.Kind == Released:
		s.applyClear(f)
	case f.Kind == Flagged:
		s.causes[f.Session] = append(s.causes[f.Session], decodeCause(f))
	default:
		if s.taints[f.Session] == nil {
			s.taints[f.Session] = &taintSet{trialAgent: f.cause.Value().trialAgent}
		}
		s.taints[f.Session].applyFact(f)
	}
}

// applyRestriction applies a Restricted fact of one session.
func (s *State) applyRestriction(f Fact) {
	session := s.getSession(f.Session)
	if session.restrictedAtOffset == noOffset {
		s.restrictedCount++
	}
	s.compaction.addSuperseded(FactKey{f.Session, session.restrictedAtOffset, Restricted}, f.FactKey)
	session.restrictedAtOffset, session.trialAgent = f.Offset, f.cause.Value().trialAgent
	s.sessions[f.Session] = session
}

// applyClear applies a Cleared or Released fact. Only the latter removes the
// session's taints and causes.
func (s *State) applyClear(f Fact) {
	session := s.getSession(f.Session)
	if session.restrictedAtOffset != noOffset {
		s.restrictedCount--
	}
	s.compaction.addSuperseded(FactKey{f.Session, session.restrictedAtOffset, Restricted}, f.FactKey)
	if taints := s.taints[f.Session]; taints != nil && f.Kind == Released {
		for _, old := range taints.facts {
			s.compaction.addSuperseded(FactKey{f.Session, old.offset, old.kind}, f.FactKey)
		}
		delete(s.taints, f.Session)
	}
	if f.Kind == Released {
		for _, cause := range s.causes[f.Session] {
			s.compaction.addSuperseded(FactKey{f.Session, cause.offset, Flagged}, f.FactKey)
		}
		delete(s.causes, f.Session)
	}
	delete(s.deliveries.unappliedClears, f.Session)
	s.compaction.addSuperseded(FactKey{f.Session, session.clearedAtOffset, session.clearKind}, f.FactKey)
	s.compaction.addClear(f.FactKey)

	session = sessionState{restrictedAtOffset: noOffset, clearedAtOffset: f.Offset, clearKind: f.Kind}
	if len(f.hashes) > 0 {
		session.clearMessageHash = f.hashes[0]
	}
	s.sessions[f.Session] = session
}
