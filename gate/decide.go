package gate

import (
	"slices"
	"unique"

	"sluice/event"
)

// A decisionBuilder holds an incomplete decision and the facts that it produces.
type decisionBuilder struct {
	*Findings
	offset int64 // of the event
	facts  []Fact
	// restricted is the session's state with the facts so far applied.
	restricted bool
	// previous is the session's state before the event.
	previous sessionState
	// isCause is true if the event restricts its session, or would if the session
	// were not restricted already.
	isCause bool
}

func (b *decisionBuilder) setAction(action event.Action, reason event.Reason) {
	b.Decision.Action = action
	b.Decision.Reason = reason
}

// addFact appends a fact whose cause is the decision's current reason. An event
// with no session produces no facts.
func (b *decisionBuilder) addFact(kind FactKind, hashes ...SaltedHash) {
	if b.Session == (SessionHash{}) {
		return
	}
	cause := factCause{reason: b.Decision.Reason, ruleSet: b.Decision.RuleSet}
	if kind.isRestrictive() {
		cause.trialAgent = b.getTrialAgent()
	}
	b.facts = append(b.facts, Fact{FactKey{b.Session, b.offset, kind}, unique.Make(cause), hashes})
}

// restrictSession sets the action, and restricts the session unless it has a
// restriction that lasts as long. That of [State.RestrictAll] does not, since an
// operator may withdraw it.
func (b *decisionBuilder) restrictSession(action event.Action, reason event.Reason) {
	b.setAction(action, reason)
	b.isCause = true
	if !b.restricted || b.previous.restrictedAtOffset == noOffset || b.mayOutlast(b.previous.trialAgent) {
		b.addFact(Restricted)
		b.restricted = true
	}
}

// Decide completes f.Decision, updates the state, and returns facts with those
// that record the change appended. The caller must store the new facts before
// it publishes the decision. offset must increase from call to call.
func (s *State) Decide(offset int64, f *Findings, facts []Fact) []Fact {
	previousCount := len(facts)
	facts = s.Propose(offset, f, facts)
	s.Apply(facts[previousCount:])
	return facts
}

// Apply updates the state with the facts that one call of [State.Propose] added.
func (s *State) Apply(facts []Fact) {
	for i := range facts {
		s.applyFact(facts[i])
	}
}

// Propose is [State.Decide] for a store whose write may fail: the new facts have
// no effect until they are passed to [State.Apply]. The session's next event
// must wait for that.
func (s *State) Propose(offset int64, f *Findings, facts []Fact) []Fact {
	s.applyStoredFactsBefore(offset)
	b := decisionBuilder{Findings: f, offset: offset, facts: facts[len(facts):]}
	b.previous = s.getSession(f.Session)
	endsTrial := s.discardTrialState(&b)
	b.restricted = f.Session != SessionHash{} && s.isSessionRestricted(b.previous)
	b.setAction(event.Allow, "")
	s.decideEvent(&b)
	if b.isCause {
		s.recordCause(&b)
	}
	s.mergeReplayedFacts(&b)
	if endsTrial && f.Decision.Routine() { // published, so that a fleet's lists drop the session
		f.Decision.Reason = event.ReasonTrialEnded
	}

	f.Decision.Restricted = b.restricted && f.Session != SessionHash{}
	f.Decision.Monitor = f.Policy.Mode == Monitor
	s.nextOffset = offset + 1
	if len(b.facts) == 0 {
		return facts
	}
	slices.SortFunc(b.facts, compareFacts)
	return append(facts, b.facts...)
}

// decideEvent applies the threshold, then dispatches on the event's kind.
func (s *State) decideEvent(b *decisionBuilder) {
	var isAttack bool
	if len(b.Decision.Signals) > 0 {
		b.Decision.Signals, isAttack = b.Policy.applyThreshold(b.Decision.Signals)
		isAttack = isAttack && !b.SignalsAdviseOnly
	}
	if b.Conversation != nil && s.decideRepeat(b, isAttack) {
		return
	}
	if b.DecodeError != nil {
		b.restrictSession(event.Error, b.DecodeError.Reason)
		b.Decision.Detail = b.DecodeError.Detail
		return
	}
	switch b.Decision.Kind {
	case event.UserMessage:
		s.decideInput(b, isAttack)
	case event.ToolResult:
		s.decideInput(b, isAttack)
		s.activity.recordResult(b.Findings)
	case event.ToolCall:
		s.decideToolCall(b, isAttack)
		s.detectAnomalies(b)
	case event.Unscanned:
		b.restrictSession(event.Block, event.ReasonUnscanned)
	case event.Release:
		s.releaseSession(b)
	default:
		s.decideOutput(b, isAttack)
	}
}

// decideInput decides on text that the agent is about to read. A user message
// first clears the restriction, and may then cause a new one.
func (s *State) decideInput(b *decisionBuilder, isAttack bool) {
	if len(b.Decision.Signals) > 0 {
		b.setAction(event.Advise, event.ReasonSignals)
	}
	isNewMessage := b.FromUser && s.acceptUserMessage(b)
	switch {
	case b.Canary:
		b.restrictSession(event.Block, event.ReasonCanary)
	case isAttack:
		b.restrictSession(event.Block, event.ReasonThreshold)
	}
	if b.Session == (SessionHash{}) {
		return
	}
	if len(b.FlaggedDestinations) > 0 {
		b.Decision.Traced = true
		s.taintDestinations(b)
	}
	if b.FromUser {
		s.allowDestinations(b, isNewMessage)
	}
}

// acceptUserMessage clears the restriction and the anomaly counters if the
// message is newer than the restriction, and reports whether it is.
func (s *State) acceptUserMessage(b *decisionBuilder) (isNew bool) {
	id := b.Decision.ID.Value
	var messageHash SaltedHash
	if id != "" && b.Session != (SessionHash{}) {
		messageHash = hashEventID(b.Session, id)
		// An ordinary message in an unrestricted session needs no look-up.
		if (b.restricted || b.Conversation != nil) && s.wasDelivered(b.Session, messageHash) {
			b.explainNotCleared("a message with this id was delivered before")
			return false
		}
		s.recordDelivery(messageHash, b.offset)
	}
	if b.Conversation != nil && !s.followsCauses(b) {
		b.explainNotCleared("the message is not known to be newer than the restriction")
		return false
	}
	s.activity.resetCounters(b.Session)
	s.recordFollowUp(b)
	if !b.restricted {
		return true
	}
	var hashes []SaltedHash
	if id != "" {
		// The Cleared fact identifies its message for longer than the delivery log does.
		hashes = []SaltedHash{HashWithSalt(b.Decision.Session, id)}
		if hashes[0] == s.getSession(b.Session).clearMessageHash {
			return false
		}
		s.deliveries.addUnappliedClear(b.Session, messageHash)
	}
	b.setAction(event.Clear, event.ReasonUserMessage)
	b.addFact(Cleared, hashes...)
	b.restricted = false
	return true
}

// explainNotCleared sets the detail of a user message that leaves its session
// restricted.
func (b *decisionBuilder) explainNotCleared(cause string) {
	if b.restricted {
		b.Decision.Detail = cause + "; " + clearHint
	}
}

// releaseSession handles an operator's release, which drops all of the
// session's state. The action is clear only if a restriction or taint existed.
func (s *State) releaseSession(b *decisionBuilder) {
	s.allowlist.removeSession(b.Session)
	s.valueAllowlist.removeSession(b.Session)
	s.activity.removeSession(b.Session)
	s.recordCausesAsDelivered(b)
	if b.restricted || s.taints[b.Session] != nil {
		b.setAction(event.Clear, event.ReasonRelease)
	}
	if b.Decision.Action == event.Clear || s.getSession(b.Session).clearKind == Cleared || s.causes[b.Session] != nil {
		b.addFact(Released)
	}
	b.restricted = false
}

// decideOutput decides on an assistant message, a gene or a genome.
func (s *State) decideOutput(b *decisionBuilder, isAttack bool) {
	embeddedIndex := slices.IndexFunc(b.Destinations, func(d DestinationRef) bool { return s.isDenied(b.Findings, d) })
	switch {
	case b.Canary:
		b.restrictSession(event.Deny, event.ReasonCanary)
	case embeddedIndex >= 0:
		b.setAction(event.Deny, event.ReasonTracedDestination)
		b.Decision.Part = new(b.Destinations[embeddedIndex].Part)
		b.Decision.Detail = "the reply embeds content from a destination in a flagged tool result; " +
			"to allow it, the user names it in a message, or an operator releases the session"
	case b.DenyReason != "" && !b.AdviseOnly:
		b.setAction(event.Deny, b.DenyReason)
	case isAttack:
		b.setAction(event.Deny, event.ReasonThreshold)
	case b.DenyReason != "":
		b.setAction(event.Advise, b.DenyReason)
	case len(b.Decision.Signals) > 0:
		b.setAction(event.Advise, event.ReasonSignals)
	}
}

// mergeReplayedFacts adds the stored facts that this event produced when it was
// first decided, possibly under other rules. A restriction applies if either
// evaluation produced it.
func (s *State) mergeReplayedFacts(b *decisionBuilder) {
	for ; len(s.pendingFacts) > 0 && s.pendingFacts[0].Offset == b.offset; s.pendingFacts = s.pendingFacts[1:] {
		stored := s.pendingFacts[0]
		sameKeyIndex := slices.IndexFunc(b.facts, func(f Fact) bool { return f.FactKey == stored.FactKey })
		if sameKeyIndex >= 0 && stored.Kind == Flagged { // its hashes are not a set
			continue
		}
		if sameKeyIndex >= 0 {
			hashes := slices.Concat(b.facts[sameKeyIndex].hashes, stored.hashes)
			slices.Sort(hashes)
			b.facts[sameKeyIndex].hashes = slices.Compact(hashes)
			continue
		}
		b.facts = append(b.facts, stored)
		switch {
		case stored.Session != b.Session:
		case stored.Kind == Restricted:
			b.restricted = true
			if b.Decision.Action != event.Deny && b.DecodeError == nil {
				b.setAction(selectRestrictingAction(b.Decision.Kind), stored.cause.Value().reason)
			}
		case stored.Kind == Cleared || stored.Kind == Released:
			b.restricted = slices.ContainsFunc(b.facts, func(f Fact) bool { return f.Kind == Restricted })
		}
	}
}

// selectRestrictingAction returns the action of an event that restricts its
// session: block for the agent's input, and deny for its output.
func selectRestrictingAction(kind event.Kind) event.Action {
	if kind == event.UserMessage || kind == event.ToolResult {
		return event.Block
	}
	return event.Deny
}
