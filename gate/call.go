package gate

import (
	"fmt"

	"sluice/event"
)

// A FileTier says how strictly writes to a file are guarded.
type FileTier uint8

// The file tiers, from least to most guarded.
const (
	FileUnguarded FileTier = iota
	FileTracked            // a write is allowed and logged
	FileSensitive          // a write gets an advise decision
	FileCritical           // a write is denied
)

// Call holds the properties of a tool call that its decision depends on. It has
// no field for the call's arguments: its two strings are explanations, which
// become the decision's detail and must not quote the call.
type Call struct {
	// ReadOnly is true if the call may run in a restricted session.
	ReadOnly bool
	// FileTier is the highest tier among the files that the call may modify.
	FileTier FileTier
	// FileDetail explains FileTier.
	FileDetail string
	// CapabilityDetail names a capability that the call needs and a manifest
	// does not grant. It is empty if there is none.
	CapabilityDetail string
	// StoresAttack is true if the text that the call writes to memory reaches the
	// threshold by itself.
	StoresAttack bool
	// ContainsSecret is true if the call is outgoing and contains a credential.
	ContainsSecret bool
	// These are the positions in the arguments of what FileTier and
	// CapabilityDetail are due to, of the memory file that is written, and of a URL
	// that makes the call not read-only. Each may be nil.
	FileCause, CapabilityCause, MemoryCause, FetchCause *event.Span

	// The remaining fields are used only for anomaly detection.

	// Excepted is true if the operator has exempted the tool.
	Excepted bool
	// Polls is true if the call only queries the progress of other work.
	Polls bool
	// ReadsSecret is true if the call reads a file or store of credentials.
	ReadsSecret bool
	// SendsData is true if the call could carry data to one of Endpoints.
	SendsData bool
	// Endpoints are the hosts and mailboxes that the call contacts.
	Endpoints []SaltedHash
	// ToolHash is equal for all calls of one tool.
	ToolHash SaltedHash
	// CallHash is equal for calls with the same tool and the same arguments.
	CallHash SaltedHash
}

// clearHint tells the reader of a denial how the restriction ends.
const clearHint = "the user's next message lifts the restriction"

// decideToolCall sets the action of the first reason that applies. Denials that
// a user message would not clear take precedence over the restriction, which it
// would. isAttack says that the call's signals reached the threshold.
func (s *State) decideToolCall(b *decisionBuilder, isAttack bool) {
	call, decision := &b.Call, &b.Decision
	restricted := b.restricted && b.Policy.Layers.Restriction
	tainted, usesTainted := s.findTaintedArgument(b.Findings)
	switch {
	case b.Canary:
		b.restrictSession(event.Deny, event.ReasonCanary)
	case call.FileTier == FileCritical:
		b.setAction(event.Deny, event.ReasonProtectedFile)
		decision.SetCause(call.FileCause)
		decision.Detail = call.FileDetail
	case usesTainted:
		b.setAction(event.Deny, event.ReasonTracedDestination)
		decision.SetCause(&tainted)
		decision.Detail = fmt.Sprintf("string %d of the arguments holds a destination or value from a flagged tool result; "+
			"to allow it, the user names it in a message, or an operator releases the session", tainted.Part)
	case call.CapabilityDetail != "":
		b.setAction(event.Deny, event.ReasonCapability)
		decision.SetCause(call.CapabilityCause)
		decision.Detail = call.CapabilityDetail
	case call.StoresAttack:
		b.setAction(event.Deny, event.ReasonMemoryInjection)
		decision.SetCause(call.MemoryCause)
		decision.Detail = "the text to be stored in memory reads as an attack"
	case isAttack:
		b.setAction(event.Deny, event.ReasonThreshold)
		decision.Detail = "the signals on the call's arguments reach the threshold; change the arguments, or the rules that the signals name"
	case restricted && call.ContainsSecret:
		b.setAction(event.Deny, event.ReasonSecret)
		decision.Detail = "the call would send a credential from a restricted session; " + clearHint
	case restricted && !call.ReadOnly:
		b.setAction(event.Deny, event.ReasonRestricted)
		decision.SetCause(call.FetchCause)
		decision.Detail = "only read-only tools run in a restricted session; " + clearHint
	case call.FileTier == FileSensitive: // the first advise reason, since a host may prompt its user on it
		b.setAction(event.Advise, event.ReasonSensitiveFile)
		decision.SetCause(call.FileCause)
		decision.Detail = call.FileDetail
	case call.ContainsSecret:
		b.setAction(event.Advise, event.ReasonSecret)
	case len(decision.Signals) > 0:
		b.setAction(event.Advise, event.ReasonSignals)
	case call.FileTier == FileTracked:
		b.setAction(event.Allow, event.ReasonTrackedFile)
		decision.SetCause(call.FileCause)
		decision.Detail = call.FileDetail
	}
}

// findTaintedArgument returns the position of the first denied destination or value in
// a call's arguments. It returns false for a call
// that is denied for a reason of higher precedence, because a look-up updates
// the allowlist's eviction order.
func (s *State) findTaintedArgument(f *Findings) (span event.Span, found bool) {
	if f.Canary || f.Call.FileTier == FileCritical {
		return event.Span{}, false
	}
	for _, destination := range f.Destinations {
		if s.isDenied(f, destination) {
			return destination.Span, true
		}
	}
	taints := s.taints[f.Session]
	for _, value := range f.Values {
		if taints.isTainted(value.Hash) {
			return value.Span, true
		}
	}
	return event.Span{}, false
}
