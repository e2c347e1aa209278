package pipeline

import (
	"bytes"
	"hash/maphash"
	"strings"

	"sluice/engine"
	"sluice/event"
	"sluice/gate"
	"sluice/pipeline/toolcall"
)

// gateFileTiers maps the tiers of package toolcall to those of package gate.
var gateFileTiers = [...]gate.FileTier{
	toolcall.Unguarded: gate.FileUnguarded,
	toolcall.Tracked:   gate.FileTracked,
	toolcall.Sensitive: gate.FileSensitive,
	toolcall.Critical:  gate.FileCritical,
}

// newGateCall copies the effects that the gate needs. The text in effects is
// scanned here, and is not passed on.
func newGateCall(effects *toolcall.Effects, layers *gate.Layers) gate.Call {
	call := gate.Call{
		ReadOnly:    effects.ReadOnly,
		FileTier:    gateFileTiers[effects.File],
		FileDetail:  effects.FileDetail,
		Excepted:    effects.Excepted,
		Polls:       effects.Polls,
		ReadsSecret: effects.ReadsSecret,
		SendsData:   effects.Sends,

		FileCause:       effects.Causes.File,
		CapabilityCause: effects.Causes.Ungranted,
		MemoryCause:     effects.Causes.Memory,
		FetchCause:      effects.Causes.Fetch,
	}
	if layers.Capabilities {
		call.CapabilityDetail = effects.Ungranted
	}
	return call
}

// inspectCall fills f for a tool call. It determines the call's effects, then
// scans the text that it writes to memory, its arguments, and the URLs that a
// shell command assembles from pieces.
func (in *inspector) inspectCall(policy *compiledPolicy, f *gate.Findings) {
	e, layers := &in.event, &policy.Gate.Layers
	effects := policy.calls.Assess(e)
	f.Call = newGateCall(&effects, layers)
	if layers.Memory && len(effects.Memory.Bytes) > 0 {
		result := in.scanText(policy, event.ToolResult, effects.Memory, engine.Signals|engine.Canaries)
		f.Decision.Signals = result.Signals
		f.Canary = result.Canary
		f.Call.StoresAttack = policy.Gate.ReachesThreshold(result.Signals)
		for i := range result.Signals {
			mapSignalToArguments(&result.Signals[i], effects.Memory, e.Text)
		}
	}
	if in.hasCallRules && layers.Signals {
		f.Decision.Signals = mergeSignals(f.Decision.Signals, in.scanText(policy, event.ToolCall, e.Text, engine.Signals).Signals)
	}
	if layers.Anomalies { // also without a time, since a service adds the time of arrival
		in.addAnomalyHashes(&f.Call, effects.Hosts)
	}
	in.inspectArguments(policy, f, e.Text, effects.Outgoing)
	if !effects.ReadOnly && !effects.Excepted && in.tracksTaint(policy) {
		in.addArgumentValues(f)
	}
	if len(effects.Assembled.Bytes) > 0 {
		previousCount := len(f.Destinations)
		in.inspectArguments(policy, f, effects.Assembled, effects.Outgoing)
		// An assembled URL is in no argument, so it is attributed to the command.
		commandPart := findLongestPart(e.Text)
		for i := previousCount; i < len(f.Destinations); i++ {
			f.Destinations[i].Span = event.Span{Part: commandPart, End: len(e.Text.Part(commandPart))}
		}
	}
	if len(effects.Joined.Bytes) > 0 && !effects.Excepted {
		result := in.scanText(policy, event.ToolCall, effects.Joined, engine.Canaries|engine.Secrets)
		f.Call.ContainsSecret = f.Call.ContainsSecret || result.Secret
		f.Canary = f.Canary || result.Canary
	}
}

// inspectArguments adds the canaries, secrets and destinations in text to f.
// isOutgoing says that text may leave the machine.
func (in *inspector) inspectArguments(policy *compiledPolicy, f *gate.Findings, text event.Text, isOutgoing bool) {
	call := &f.Call
	flags := engine.Canaries
	if isOutgoing && !call.Excepted {
		flags |= engine.Secrets
	}
	result := in.scanText(policy, event.ToolCall, text, flags)
	call.ContainsSecret = call.ContainsSecret || result.Secret
	f.Canary = f.Canary || result.Canary

	tracksTaint := in.tracksTaint(policy)
	tracksMailboxes := policy.Gate.Layers.Anomalies && isOutgoing && !call.ReadOnly
	if call.Excepted || !tracksTaint && !tracksMailboxes {
		return
	}
	for destination := range in.scanner.Destinations(text) {
		if policy.calls.IsExceptedHost(destination.Host()) {
			continue
		}
		if tracksTaint {
			in.addDestination(f, destination)
		}
		if tracksMailboxes && destination.Kind() == event.DestinationEmail {
			call.Endpoints = append(call.Endpoints, gate.HashWithSalt(in.event.Session, destination.Canonical))
			call.SendsData = true
		}
	}
}

// callHashSeed can be random, since call and result hashes are never stored.
var callHashSeed = maphash.MakeSeed()

// addAnomalyHashes sets the hashes of the call's tool, arguments and hosts.
func (in *inspector) addAnomalyHashes(call *gate.Call, hosts []string) {
	e := &in.event
	call.ToolHash = gate.SaltedHash(maphash.String(callHashSeed, strings.ToLower(e.Tool)))
	call.CallHash = call.ToolHash ^ gate.SaltedHash(maphash.Bytes(callHashSeed, e.Args))
	for _, host := range hosts {
		call.Endpoints = append(call.Endpoints, gate.HashWithSalt(e.Session, event.CanonicalURL(host, "")))
	}
}

// mapSignalToArguments converts a signal's position in memoryText, the text that
// a call writes to memory, to a position in the call's arguments. It searches
// for the signal's whole part, then for the match alone. If neither occurs
// verbatim, as when a command quotes it, the signal spans the longest argument.
func mapSignalToArguments(signal *event.Signal, memoryText, arguments event.Text) {
	part := memoryText.Part(signal.Part)
	matchLength := signal.End - signal.Start
	searches := [...]struct {
		text        []byte
		matchOffset int // within text
	}{
		{part, signal.Start},
		{part[signal.Start:signal.End], 0},
	}
	for _, search := range searches {
		for i, argument := range arguments.Parts() {
			if offset := bytes.Index(argument, search.text); offset >= 0 {
				signal.Part = i
				signal.Start = offset + search.matchOffset
				signal.End = signal.Start + matchLength
				return
			}
		}
	}
	signal.Part = findLongestPart(arguments)
	signal.Start = 0
	signal.End = len(arguments.Part(signal.Part))
}

// findLongestPart returns the index of the first longest part of text.
func findLongestPart(text event.Text) int {
	longest := 0
	for i, part := range text.Parts() {
		if len(part) > len(text.Part(longest)) {
			longest = i
		}
	}
	return longest
}
