package pipeline

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice/engine"
	"sluice/event"
	"sluice/gate"
	"sluice/pipeline/toolcall"
)

// A compiledException is a validated exception with its tool pattern.
type compiledException struct {
	event.Exception
	tools toolcall.NameSet
}

// appliesTo reports whether x is in effect for an event of agent and tool. Expiry
// follows this machine's clock, because the sender chooses an event's time.
func (x *compiledException) appliesTo(agent, tool string) bool {
	return (x.Agent == "" || strings.EqualFold(x.Agent, agent)) &&
		(x.Tool == "" || x.tools.Contains(tool)) &&
		(x.Expires.IsZero() || !x.HasExpired(time.Now()))
}

// An exceptionSet indexes a pipeline's exceptions.
type exceptionSet struct {
	byContent map[string][]compiledException
	forRules  []compiledException
}

// ValidateException returns the error that [New] would return for x.
func ValidateException(x event.Exception) error {
	_, err := compileException(x)
	return err
}

func compileException(x event.Exception) (compiledException, error) {
	tools, err := toolcall.NewNameSet([]string{x.Tool})
	return compiledException{x, tools}, cmp.Or(x.Validate(), err)
}

func newExceptionSet(exceptions []event.Exception) (exceptionSet, error) {
	set := exceptionSet{byContent: map[string][]compiledException{}}
	for _, x := range exceptions {
		compiled, err := compileException(x)
		switch {
		case err != nil:
			return set, fmt.Errorf("exception %q: %w", x.ID, err)
		case x.Rule != "":
			set.forRules = append(set.forRules, compiled)
		default:
			set.byContent[x.Content] = append(set.byContent[x.Content], compiled)
		}
	}
	return set, nil
}

// hasContent reports whether an exception for contentHash applies to agent and tool.
func (s *exceptionSet) hasContent(contentHash, agent, tool string) bool {
	return slices.ContainsFunc(s.byContent[contentHash], func(x compiledException) bool { return x.appliesTo(agent, tool) })
}

// appendRules appends the id of each rule that is excepted for agent and tool to dst.
func (s *exceptionSet) appendRules(dst []string, agent, tool string) []string {
	for i := range s.forRules {
		if x := &s.forRules[i]; x.appliesTo(agent, tool) {
			dst = append(dst, x.Rule)
		}
	}
	return dst
}

// suppressRules returns a copy of p that also suppresses ruleIDs.
func (p compiledPolicy) suppressRules(ruleIDs []string) *compiledPolicy {
	p.Gate.Suppress.Rules = slices.Concat(p.Gate.Suppress.Rules, ruleIDs)
	return &p
}

// A derivedPolicy caches one result of [compiledPolicy.suppressRules].
type derivedPolicy struct {
	base, policy *compiledPolicy
	ruleIDs      []string
}

// maxDerivedPolicies is the size at which inspector.derivedPolicies is emptied.
const maxDerivedPolicies = 64

// selectEventPolicy returns the policy of in.event's agent, with the rules
// suppressed that are excepted for the event.
func (in *inspector) selectEventPolicy() *compiledPolicy {
	base := in.selectPolicy(in.event.Agent)
	ruleIDs := in.exceptions.appendRules(make([]string, 0, 4), in.event.Agent, in.event.Tool)
	if len(ruleIDs) == 0 {
		return base
	}
	for _, derived := range in.derivedPolicies {
		if derived.base == base && slices.Equal(derived.ruleIDs, ruleIDs) {
			return derived.policy
		}
	}
	if len(in.derivedPolicies) == maxDerivedPolicies {
		in.derivedPolicies = nil
	}
	policy := base.suppressRules(ruleIDs)
	in.derivedPolicies = append(in.derivedPolicies, derivedPolicy{base, policy, slices.Clone(ruleIDs)})
	return policy
}

// removeParts returns text with each part emptied for which isRemoved is true, so
// that positions in the others stay valid, and whether there was such a part.
func removeParts(text event.Text, isRemoved func(part []byte) bool) (remainder event.Text, isChanged bool) {
	for _, part := range text.Parts() {
		if len(part) > 0 && isRemoved(part) {
			isChanged = true
		} else {
			remainder.Bytes = append(remainder.Bytes, part...)
		}
		remainder.Ends = append(remainder.Ends, len(remainder.Bytes))
	}
	return remainder, isChanged
}

// removeExceptedContent returns the text of in.event without the content that has
// an exception, and whether there was any.
func (in *inspector) removeExceptedContent() (remainder event.Text, isChanged bool) {
	e := &in.event
	isExcepted := func(text []byte) bool { return in.exceptions.hasContent(event.HashContent(text), e.Agent, e.Tool) }
	if e.Text.Len() > 1 && isExcepted(e.Text.Bytes) {
		return event.Text{}, true
	}
	return removeParts(e.Text, isExcepted)
}

// identifyContent sets the decision's content, if the message or result has a strong
// signal or a flagged destination. scanned is the text that gave the signals. The
// hash is that of one string if no other is flagged, since that string is the same
// from any tool, and otherwise that of the whole text. It overwrites in.scanner's matches.
func (in *inspector) identifyContent(policy *compiledPolicy, f *gate.Findings, scanned event.Text) {
	signals := f.Decision.Signals
	index := slices.IndexFunc(signals, policy.Gate.IsStrong)
	if index < 0 && len(f.FlaggedDestinations) == 0 {
		return
	}
	content := in.event.Text.Bytes
	if scanned.Len() > 1 {
		flagged := scanned.Part(signals[max(index, 0)].Part)
		// A rule reports only its strongest match, so the other strings are scanned alone.
		others, _ := removeParts(scanned, func(part []byte) bool { return bytes.Equal(part, flagged) })
		if !slices.ContainsFunc(in.scanText(policy, in.event.Kind, others, engine.Signals).Signals, policy.Gate.IsStrong) {
			content = flagged
		}
	}
	f.Decision.Content = event.HashContent(content)
}

// IsExcepted reports whether, under p's exceptions, the event of the earlier
// decision d would neither restrict its session nor trace a destination.
func (p *Pipeline) IsExcepted(d *event.Decision) bool {
	if d.Reason == event.ReasonCanary || d.Reason == event.ReasonUnscanned || d.Action == event.Error {
		return false
	}
	if p.exceptions.hasContent(d.Content, d.Agent, d.Tool) {
		return true
	}
	ruleIDs := p.exceptions.appendRules(nil, d.Agent, d.Tool)
	if !slices.ContainsFunc(d.Signals, func(s event.Signal) bool { return slices.Contains(ruleIDs, s.Rule) }) {
		return false
	}
	policy := &p.selectPolicy(d.Agent).suppressRules(ruleIDs).Gate
	return !policy.ReachesThreshold(d.Signals) && (!d.Traced || !slices.ContainsFunc(d.Signals, policy.IsStrong))
}
