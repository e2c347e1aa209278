package gate

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"sluice/event"
)

// A trial is a period in which an agent is in monitor mode. The restrictions and
// taints that the agent causes meanwhile stopped nothing, and end with the trial.
// Until then they also apply to enforced agents that share the session.

// An AgentHash identifies an agent. It is never zero.
type AgentHash uint32

// noTrial stands in place of an AgentHash for state that an enforced event caused.
const noTrial AgentHash = 0

// HashAgent returns the hash of an agent's name, in any letter case. The result is
// stored in facts, so it must never change.
func HashAgent(name string) AgentHash {
	return AgentHash(xxhash.Sum64String(strings.ToLower(name))) | 1
}

// AgentModes holds the current mode of every agent.
type AgentModes struct {
	// Default is the mode of an agent that is not in ByAgent.
	Default Mode
	ByAgent map[AgentHash]Mode
}

// hasTrialEnded reports whether agent had a trial, and is no longer in monitor mode.
func (f *Findings) hasTrialEnded(agent AgentHash) bool {
	if agent == noTrial {
		return false
	}
	if f.AgentModes == nil {
		return f.Policy.Mode != Monitor
	}
	if mode, ok := f.AgentModes.ByAgent[agent]; ok {
		return mode != Monitor
	}
	return f.AgentModes.Default != Monitor
}

// getTrialAgent returns the event's agent if it is in monitor mode, or else noTrial.
func (f *Findings) getTrialAgent() AgentHash {
	if f.Policy.Mode != Monitor {
		return noTrial
	}
	return HashAgent(f.Decision.Agent)
}

// mayOutlast reports whether the event's effects may last longer than state that
// belongs to the trial of agent. The event then needs a fact of its own.
func (f *Findings) mayOutlast(agent AgentHash) bool {
	return agent != noTrial && agent != f.getTrialAgent()
}

// discardTrialState removes the session's restriction and taints if their trial has
// ended, and reports whether it did. Taints stay while any other restriction does.
//
// The fact takes effect at once, since the event is decided without that state. If it
// is never stored, the session's next event after a restart produces it again.
func (s *State) discardTrialState(b *decisionBuilder) (isDiscarded bool) {
	session, taints := b.previous, s.taints[b.Session]
	endsRestriction := b.hasTrialEnded(session.trialAgent)
	endsTaints := taints != nil && b.hasTrialEnded(taints.trialAgent)
	if !endsRestriction && !endsTaints || b.Decision.Kind == event.Release {
		return false
	}
	if s.restrictAllOffset > session.clearedAtOffset || session.restrictedAtOffset != noOffset && !endsRestriction {
		return false
	}
	b.setAction(event.Allow, event.ReasonTrialEnded)
	if taints == nil || endsTaints {
		s.recordCausesAsDelivered(b)
		b.addFact(Released)
	} else {
		b.addFact(Cleared)
	}
	s.Apply(b.facts)
	b.previous = s.getSession(b.Session)
	return true
}
