package gate

import (
	"iter"

	"sluice/event"
)

// Findings are the result of inspecting one event. They hold none of its text,
// so the event's bytes can be reused before the decision is made.
type Findings struct {
	// Decision holds the fields copied from the event and every signal found, at
	// most one for each rule. [State.Decide] completes it.
	Decision event.Decision
	// Session is the hash of the event's session, or zero if it has none.
	Session SessionHash
	// Policy is the policy of the event's agent. It must not be nil.
	Policy *Policy
	// AgentModes tells which agents are still in monitor mode. If it is nil, every
	// agent has the mode of Policy.
	AgentModes *AgentModes

	// DecodeError is set if the event could not be decoded.
	DecodeError *event.DecodeError
	// FromUser is true for a message that may clear a restriction.
	FromUser bool
	// Conversation is set for an event that has a turn and a session.
	Conversation *Conversation
	// SignalsAdviseOnly is true for a result whose signals never restrict.
	SignalsAdviseOnly bool
	// ResultHash is equal for tool results with the same text. It is not stored.
	ResultHash SaltedHash
	// Canary is true if the event contains a canary.
	Canary bool
	// FlaggedDestinations holds the distinct destinations in the context windows of a
	// result's strong signals, and the values that it dictates. Any beyond [MaxTaints] + 1 may be omitted.
	FlaggedDestinations []SaltedHash
	// Destinations holds the destinations in a call's arguments, those that a reply
	// embeds, or those that a user message allows.
	Destinations []DestinationRef
	// Values holds the arguments of a call that is not read-only, or the values that a user
	// message allows.
	Values []ValueRef
	// Phrases, if not nil, yields the hashes of the runs of words of a user message, each of which
	// allows a tainted value. There are many, so it is called only if the session has a taint.
	Phrases iter.Seq[SaltedHash]
	// Call is set for a tool call.
	Call Call
	// DenyReason is why a gene or genome is denied, or "" if it is not.
	DenyReason event.Reason
	// AdviseOnly turns the denial for DenyReason into an advise decision.
	AdviseOnly bool
}

// A ValueRef is a whole argument of a call, or a value that a user message names. Unlike a
// destination, it is denied only if it is tainted itself.
type ValueRef struct {
	// Span is the position of an argument in the event's text.
	event.Span
	Hash SaltedHash
}

// A DestinationRef is a destination in a call's arguments or in a user message.
type DestinationRef struct {
	// Span is the position of the destination in the event's text.
	event.Span
	// Scopes holds the hash of the destination, then of each wider one that
	// covers it, as [event.Destination.Scopes] yields them. If it is empty, the
	// reference stands for any destination, in an event that has too many to list.
	Scopes []SaltedHash
}
