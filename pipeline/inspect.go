package pipeline

import (
	"hash/maphash"
	"slices"
	"strings"

	"sluice/engine"
	"sluice/event"
	"sluice/gate"
)

// An inspector holds the buffers and caches for inspecting one event at a time.
// It is not safe for concurrent use.
type inspector struct {
	*Pipeline
	scanner *engine.Scanner
	decoder event.Decoder
	event   event.Event // the event being inspected
	// sessionHashes caches hashes by session name, since computing one costs as
	// much as decoding a short event.
	sessionHashes   map[string]gate.SessionHash
	derivedPolicies []derivedPolicy
	arguments       argumentReader
}

// maxCachedSessions is the size at which inspector.sessionHashes is emptied.
const maxCachedSessions = 4096

// hashSession returns the hash of a session's name, from the cache if possible.
func (in *inspector) hashSession(name string) gate.SessionHash {
	hash, ok := in.sessionHashes[name]
	if !ok {
		if len(in.sessionHashes) == maxCachedSessions {
			clear(in.sessionHashes)
		}
		hash = gate.HashSession(name)
		in.sessionHashes[strings.Clone(name)] = hash
	}
	return hash
}

// inspectEvent overwrites f with the findings of in.event. If decodeErr is not
// nil, nothing is scanned.
func (in *inspector) inspectEvent(decodeErr *event.DecodeError, f *gate.Findings) {
	e := &in.event
	policy := in.selectEventPolicy()
	*f = gate.Findings{} // a literal with fields would be built in a temporary and copied
	f.Session = in.hashSession(e.Session)
	f.Policy = &policy.Gate
	f.AgentModes = &in.agentModes
	f.DecodeError = decodeErr

	d := &f.Decision
	d.ID = e.ID
	d.Session = e.Session
	d.Kind = e.Kind
	d.Time = e.Time
	d.Agent = e.Agent
	d.Tool = e.Tool
	d.Origin = e.Origin
	d.RuleSet = in.engine.Version()
	d.PolicyVersion = in.policyVersion
	d.TraceID = e.TraceID
	d.SpanID = e.SpanID
	if e.Turn != "" && e.Session != "" && e.ID.Value != "" {
		f.Conversation = gate.NewConversation(f.Session, e)
	}
	if decodeErr != nil {
		d.Trust = event.Untrusted
		return
	}
	d.Trust = policy.classifyTrust(e)

	switch e.Kind {
	case event.UserMessage:
		in.inspectMessage(policy, f)
	case event.ToolResult:
		in.inspectResult(policy, f)
	case event.ToolCall:
		in.inspectCall(policy, f)
	case event.AssistantMessage:
		in.inspectReply(policy, f)
	case event.GeneWrite:
		in.inspectGene(policy, f)
	case event.GenomeLoad:
		in.inspectGenome(policy, f)
	case event.Unscanned, event.Release: // these have no payload
	}
	if len(e.Signals) > 0 && policy.Gate.Layers.Signals {
		d.Signals = mergeSignals(d.Signals, e.Signals)
	}
}

// mergeSignals appends the signals of additional whose
// rule has none in signals yet. For any other it keeps the higher confidence.
func mergeSignals(signals, additional []event.Signal) []event.Signal {
	for _, signal := range additional {
		if i := slices.IndexFunc(signals, func(s event.Signal) bool { return s.Rule == signal.Rule }); i >= 0 {
			signals[i].Confidence = max(signals[i].Confidence, signal.Confidence)
		} else {
			signals = append(signals, signal)
		}
	}
	return signals
}

// scanText scans text for what flags select, except for canaries, secrets and the
// classifier if policy disables their layers.
func (in *inspector) scanText(policy *compiledPolicy, kind event.Kind, text event.Text, flags engine.ScanFlags) engine.Result {
	layers := &policy.Gate.Layers
	if !layers.Canaries {
		flags &^= engine.Canaries
	}
	if !layers.Secrets {
		flags &^= engine.Secrets
	}
	if flags == 0 {
		return engine.Result{}
	}
	if !layers.Classifier {
		flags |= engine.SkipClassifier
	}
	return in.scanner.Scan(kind, text, flags)
}

// scanInput scans a user message or tool result into f. It returns the text that
// the signals come from, which lacks the content that has an exception.
func (in *inspector) scanInput(policy *compiledPolicy, f *gate.Findings, canariesOnly bool) (scanned event.Text) {
	flags := engine.Canaries
	if policy.Gate.Layers.Signals && !canariesOnly {
		flags |= engine.Signals
	}
	result := in.scanText(policy, in.event.Kind, in.event.Text, flags)
	f.Decision.Signals = result.Signals
	f.Canary = result.Canary
	if len(result.Signals) > 0 && len(in.exceptions.byContent) > 0 {
		if remainder, isChanged := in.removeExceptedContent(); isChanged {
			f.Decision.Signals = in.scanText(policy, in.event.Kind, remainder, engine.Signals).Signals
			return remainder
		}
	}
	return in.event.Text
}

// inspectMessage fills f for a user message. Its destinations are allowed only
// if the user sent it and it has no strong signal.
func (in *inspector) inspectMessage(policy *compiledPolicy, f *gate.Findings) {
	f.FromUser = in.event.IsFromUser()
	scanned := in.scanInput(policy, f, false)
	in.identifyContent(policy, f, scanned)
	isFlagged := slices.ContainsFunc(f.Decision.Signals, policy.Gate.IsStrong) || slices.ContainsFunc(in.event.Signals, policy.Gate.IsStrong)
	if !f.FromUser || isFlagged || !in.tracksTaint(policy) {
		return
	}
	for destination := range in.scanner.Destinations(scanned) {
		in.addDestination(f, destination)
	}
	in.addMessageValues(f, scanned)
}

// inspectResult fills f for a tool result, with the destinations that its
// matches taint. A match that its context lowers can taint too.
func (in *inspector) inspectResult(policy *compiledPolicy, f *gate.Findings) {
	scanned := in.scanInput(policy, f, policy.isExceptedResult(&in.event))
	f.SignalsAdviseOnly = policy.isMemoryResult(&in.event)
	if policy.Gate.Layers.Anomalies {
		f.ResultHash = gate.SaltedHash(maphash.Bytes(callHashSeed, in.event.Text.Bytes))
	}
	if len(f.Decision.Signals) > 0 && in.tracksTaint(policy) {
		in.flagDestinations(policy, f)
	}
	in.identifyContent(policy, f, scanned)
}

// flagDestinations adds the destinations near the matches of the last scan to f, and the
// values that its flagged sentences dictate.
func (in *inspector) flagDestinations(policy *compiledPolicy, f *gate.Findings) {
	for _, value := range in.scanner.TracedValues(policy.Gate.IsStrong) {
		f.FlaggedDestinations = append(f.FlaggedDestinations, gate.HashWithSalt(in.event.Session, value))
	}
	seen := map[string]bool{}
	for destination := range in.scanner.TracedDestinations(policy.Gate.IsStrong) {
		if seen[destination.Canonical] {
			continue
		}
		seen[destination.Canonical] = true
		f.FlaggedDestinations = append(f.FlaggedDestinations, gate.HashWithSalt(in.event.Session, destination.Canonical))
		if len(f.FlaggedDestinations) > gate.MaxTaints { // enough for the gate to detect the overflow
			break
		}
	}
}

// tracksTaint reports whether taint tracking applies to in.event.
func (in *inspector) tracksTaint(policy *compiledPolicy) bool {
	return policy.Gate.Layers.Tracing && in.event.Session != ""
}

// maxListedDestinations bounds the memory of one event's findings, which outlive
// its reservation in the budget.
const maxListedDestinations = 1 << 17

// addDestination appends the hash of each scope of destination to f, salted with
// the session. Past maxListedDestinations, one reference with no scopes stands for
// all further ones.
func (in *inspector) addDestination(f *gate.Findings, destination event.Destination) {
	if len(f.Destinations) > maxListedDestinations {
		return
	}
	ref := gate.DestinationRef{Part: destination.Part, Start: destination.Start, End: destination.End}
	if len(f.Destinations) < maxListedDestinations {
		for scope := range destination.Scopes() {
			ref.Scopes = append(ref.Scopes, gate.HashWithSalt(in.event.Session, scope))
		}
	}
	f.Destinations = append(f.Destinations, ref)
}
