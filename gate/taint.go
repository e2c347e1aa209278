package gate

import (
	"cmp"
	"slices"
)

// MaxTaints is the number of destinations and values that one session can have
// tainted. None is ever evicted: past this limit, every destination that the user
// has not named is denied, and no further value is traced.
const MaxTaints = 4096

// maxTaintEntries also leaves capacity for the destinations that the user allows.
const maxTaintEntries = 2 * MaxTaints

// A taintSet is the fold of one session's facts about destinations.
type taintSet struct {
	entries    []taintEntry // sorted by hash
	overflowed bool         // more than MaxTaints destinations were flagged
	facts      []factRef    // the facts that a release supersedes
	// trialAgent is noTrial once an enforced event has tainted a destination, and
	// until then the agent that did so last.
	trialAgent AgentHash
}

type taintEntry struct {
	hash   SaltedHash
	denied bool // false once the user has named the destination
}

// A factRef is a FactKey without its session.
type factRef struct {
	offset int64
	kind   FactKind
}

// findEntry returns the index of hash in t.entries, or where to insert it. A
// nil set is empty.
func (t *taintSet) findEntry(hash SaltedHash) (index int, found bool) {
	if t == nil {
		return 0, false
	}
	return slices.BinarySearchFunc(t.entries, hash, func(entry taintEntry, hash SaltedHash) int {
		return cmp.Compare(entry.hash, hash)
	})
}

// isTainted reports whether hash has an entry that the user has not allowed.
func (t *taintSet) isTainted(hash SaltedHash) bool {
	i, found := t.findEntry(hash)
	return found && t.entries[i].denied
}

// applyFact applies a Tainted, Untainted or TaintOverflow fact. A destination
// that the user has allowed is not tainted again.
func (t *taintSet) applyFact(f Fact) {
	ref := factRef{f.Offset, f.Kind}
	if len(t.facts) == 0 || t.facts[len(t.facts)-1] != ref {
		t.facts = append(t.facts, ref)
	}
	if t.trialAgent != noTrial && f.Kind.isRestrictive() {
		t.trialAgent = f.cause.Value().trialAgent
	}
	t.overflowed = t.overflowed || f.Kind == TaintOverflow
	for _, hash := range f.hashes {
		i, found := t.findEntry(hash)
		if !found {
			t.entries = slices.Insert(t.entries, i, taintEntry{hash, f.Kind == Tainted})
		} else if f.Kind == Untainted {
			t.entries[i].denied = false
		}
	}
}

// isDenied reports whether f's session may not use destination. The narrowest
// scope that has an entry decides. After an overflow, only the exact
// destinations that the user named are allowed.
func (s *State) isDenied(f *Findings, destination DestinationRef) bool {
	taints := s.taints[f.Session]
	if taints == nil {
		return false
	}
	if len(destination.Scopes) == 0 {
		return true
	}
	for depth, scope := range destination.Scopes {
		isExact := depth == 0
		i, found := taints.findEntry(scope)
		if found && (taints.entries[i].denied || isExact || !taints.overflowed) {
			return taints.entries[i].denied
		}
		if isExact && s.allowlist.contains(f, scope) {
			return false
		}
	}
	return taints.overflowed
}

// taintDestinations adds facts for those flagged destinations of a result that
// are neither known nor on the allowlist, and for an overflow.
func (s *State) taintDestinations(b *decisionBuilder) {
	taints := s.taints[b.Session]
	var newHashes []SaltedHash
	for _, hash := range b.FlaggedDestinations {
		_, found := taints.findEntry(hash)
		if !found && !s.allowlist.contains(b.Findings, hash) && !s.valueAllowlist.contains(b.Findings, hash) {
			newHashes = append(newHashes, hash)
		}
	}
	capacity := MaxTaints
	if taints != nil {
		capacity = max(0, capacity-len(taints.entries))
	}
	if count := min(capacity, len(newHashes)); count > 0 || taints != nil && b.mayOutlast(taints.trialAgent) {
		b.addFact(Tainted, newHashes[:count]...)
	}
	overflows := len(newHashes) > capacity || len(b.FlaggedDestinations) > MaxTaints
	if overflows && (taints == nil || !taints.overflowed) {
		b.addFact(TaintOverflow)
	}
}

// allowDestinations allows the destinations and values in a user message. Those that
// are not denied go on an in-memory allowlist. The others get an Untainted fact, if
// isNewMessage is true.
func (s *State) allowDestinations(b *decisionBuilder, isNewMessage bool) {
	var untainted []SaltedHash
	for _, destination := range b.Destinations {
		if len(destination.Scopes) == 0 {
			continue
		}
		exactHash := destination.Scopes[0]
		if !s.isDenied(b.Findings, destination) {
			s.allowlist.add(b.Findings, exactHash)
		} else if isNewMessage && len(s.taints[b.Session].entries)+len(untainted) < maxTaintEntries {
			untainted = append(untainted, exactHash)
		}
	}
	for _, value := range b.Values {
		if !s.taints[b.Session].isTainted(value.Hash) {
			s.valueAllowlist.add(b.Findings, value.Hash)
		} else if isNewMessage {
			untainted = append(untainted, value.Hash)
		}
	}
	if taints := s.taints[b.Session]; taints != nil && isNewMessage && b.Phrases != nil {
		for hash := range b.Phrases {
			if taints.isTainted(hash) && !slices.Contains(untainted, hash) {
				untainted = append(untainted, hash)
			}
		}
	}
	if len(untainted) > 0 {
		b.addFact(Untainted, untainted...)
	}
}
