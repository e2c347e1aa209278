package gate

import (
	"slices"

	"sluice/event"
)

// A Conversation holds the position of an event in a conversation that may be
// sent more than once. Create it with [NewConversation].
type Conversation struct {
	// IsHistory is true if something follows the event in the conversation.
	IsHistory bool

	eventHash   SaltedHash
	afterHashes []SaltedHash // of [event.Event.After], sorted
	// sentMicros is the sender's time in Unix microseconds, or zero. A time of
	// arrival would not be comparable with it.
	sentMicros int64
}

// NewConversation returns the position of e, which must have an id and a turn.
// session is the hash of e.Session.
func NewConversation(session SessionHash, e *event.Event) *Conversation {
	c := &Conversation{IsHistory: e.Turn == event.TurnHistory, eventHash: hashEventID(session, e.ID.Value)}
	for _, id := range e.After {
		c.afterHashes = append(c.afterHashes, hashEventID(session, id))
	}
	slices.Sort(c.afterHashes)
	if !e.Time.IsZero() {
		c.sentMicros = e.Time.At.UnixMicro()
	}
	return c
}

// isAfter reports whether the event lists cause among its predecessors.
func (c *Conversation) isAfter(cause restrictionCause) bool {
	_, found := slices.BinarySearch(c.afterHashes, cause.eventHash)
	return found && cause.eventHash != 0
}

// These masks are combined with an event's hash by XOR, to record its effect in
// the delivery log. An event that had a weaker effect before, as under other
// rules, is thus no repeat. They are part of the stored format.
const (
	taintedMask    SaltedHash = 0x9e3779b97f4a7c15
	restrictedMask SaltedHash = 0xc2b2ae3d27d4eb4f
	followUpMask   SaltedHash = 0x165667b19e3779f9 // see recordFollowUp
)

// maxCauses bounds the causes of one session. Further ones are remembered only
// in the delivery log, and only a message in the latest turn clears them.
const maxCauses = 1024

// A restrictionCause is an event that restricted its session, or would have if
// the session had not been restricted. It is the content of a Flagged fact, and
// is kept until a release.
type restrictionCause struct {
	offset     int64
	eventHash  SaltedHash // zero for an event that no history can refer to
	sentMicros int64
}

// decodeCause reads a Flagged fact, whose hashes are either empty or the event's
// hash and time.
func decodeCause(f Fact) restrictionCause {
	if len(f.hashes) < 2 {
		return restrictionCause{offset: f.Offset}
	}
	return restrictionCause{f.Offset, f.hashes[0], int64(f.hashes[1])}
}

// getActiveCauses returns the recorded causes of a session's current restriction.
func (s *State) getActiveCauses(id SessionHash) []restrictionCause {
	causes, restrictedAtOffset := s.causes[id], s.getSession(id).restrictedAtOffset
	start := len(causes)
	for restrictedAtOffset != noOffset && start > 0 && causes[start-1].offset >= restrictedAtOffset {
		start--
	}
	return causes[start:]
}

// recordCause adds a Flagged fact for an event that restricts its session. An
// event outside the conversation needs one only if it is the first to join a
// restriction that history could otherwise clear.
func (s *State) recordCause(b *decisionBuilder) {
	delete(s.deliveries.unappliedClears, b.Session)
	c := b.Conversation
	if c != nil && len(s.causes[b.Session]) < maxCauses {
		b.addFact(Flagged, c.eventHash, SaltedHash(c.sentMicros))
		return
	}
	if c != nil {
		s.recordDelivery(c.eventHash^restrictedMask, b.offset)
	}
	active := s.getActiveCauses(b.Session)
	if len(active) > 0 && active[len(active)-1].eventHash != 0 {
		b.addFact(Flagged)
	}
}

// recordCausesAsDelivered moves the session's causes to the delivery log, before a
// Released fact drops them. History that is sent again would otherwise undo the release.
func (s *State) recordCausesAsDelivered(b *decisionBuilder) {
	for _, cause := range s.causes[b.Session] {
		s.recordDelivery(cause.eventHash^restrictedMask, b.offset)
	}
}

// recordFollowUp records a new user message of a conversation, if its session has
// been restricted or released before.
func (s *State) recordFollowUp(b *decisionBuilder) {
	if b.Conversation != nil && b.previous != initialSessionState {
		s.recordDelivery(b.Conversation.eventHash^followUpMask, b.offset)
	}
}

// detectRecurrence reports whether a result follows a message that recordFollowUp
// has recorded, and does so for the first time. It is then new even if its id is
// not: once a history is trimmed, equal results of different turns get equal ids.
func (s *State) detectRecurrence(b *decisionBuilder) bool {
	c := b.Conversation
	if b.Decision.Kind != event.ToolResult || len(c.afterHashes) != 1 || !s.deliveries.contains(c.afterHashes[0]^followUpMask) {
		return false
	}
	// The multiplication keeps the session's salt, which both hashes have, from cancelling out.
	pairHash := c.eventHash ^ c.afterHashes[0]*followUpMask
	if s.deliveries.contains(pairHash) {
		return false
	}
	s.recordDelivery(pairHash, b.offset)
	return true
}

// decideRepeat sets Decision.Repeat for an event of a conversation, and reports
// whether that settles the decision. It does not for a call or reply in the latest
// turn, which a host may be about to act on.
func (s *State) decideRepeat(b *decisionBuilder, isAttack bool) (isDecided bool) {
	if b.Session == (SessionHash{}) || b.Decision.Kind == event.Release {
		return false
	}
	isInput := b.Decision.Kind == event.UserMessage || b.Decision.Kind == event.ToolResult
	restricts := b.DecodeError != nil || b.Canary || b.Decision.Kind == event.Unscanned || isInput && isAttack
	b.Decision.Repeat = s.detectRepeat(b, restricts)
	switch {
	case !b.Decision.Repeat:
		return false
	case b.DecodeError != nil: // what was not scanned is never allowed
		b.setAction(event.Error, b.DecodeError.Reason)
		b.Decision.Detail = b.DecodeError.Detail
	case !isInput && !b.Conversation.IsHistory && b.Decision.Kind != event.Unscanned:
		return false
	case b.FromUser: // refills the allowlist, which a restart empties
		s.allowDestinations(b, false)
	}
	b.Decision.Signals = nil
	return true
}

// detectRepeat reports whether the event has had its effect before, and records
// a first delivery. restricts says that this effect is a restriction.
func (s *State) detectRepeat(b *decisionBuilder, restricts bool) bool {
	hash := b.Conversation.eventHash
	if restricts { // recordCause records the first delivery
		if s.detectRecurrence(b) && !b.restricted {
			return false
		}
		return s.deliveries.contains(hash^restrictedMask) ||
			slices.ContainsFunc(s.causes[b.Session], func(cause restrictionCause) bool { return cause.eventHash == hash })
	}
	if len(b.FlaggedDestinations) > 0 {
		hash ^= taintedMask
	}
	isRepeat := s.wasDelivered(b.Session, hash)
	if !isRepeat && !b.FromUser { // acceptUserMessage records a user message
		s.recordDelivery(hash, b.offset)
	}
	return isRepeat
}

// followsCauses reports whether a user message of a conversation, on its first
// delivery, is newer than everything that restricts its session.
//
// A message in the latest turn is, unless the senders' times show that it arrived
// out of order. A message in history must list every cause as its predecessor. One
// with no predecessor starts a trimmed history, and may be a model's summary.
func (s *State) followsCauses(b *decisionBuilder) bool {
	c, session, active := b.Conversation, s.getSession(b.Session), s.getActiveCauses(b.Session)
	if !c.IsHistory {
		return !slices.ContainsFunc(active, func(cause restrictionCause) bool {
			return c.sentMicros != 0 && c.sentMicros < cause.sentMicros && !c.isAfter(cause)
		})
	}
	if !b.restricted {
		return len(c.afterHashes) > 0
	}
	hasAllCauses := len(active) > 0 && active[0].offset == session.restrictedAtOffset && s.restrictAllOffset <= session.clearedAtOffset
	return hasAllCauses && !slices.ContainsFunc(active, func(cause restrictionCause) bool { return !c.isAfter(cause) })
}
