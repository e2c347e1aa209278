package event

// An Action is what a host must do about an event.
type Action string

// The actions.
const (
	Allow  Action = "allow"  // nothing to report
	Advise Action = "advise" // worth logging; tools stay available
	Block  Action = "block"  // an attack; the session is restricted from here on
	Clear  Action = "clear"  // a restriction was cleared
	Deny   Action = "deny"   // this call, message, gene or genome must not go ahead
	Error  Action = "error"  // the event could not be processed
)

// A Reason says why an action was taken.
type Reason string

// The reasons, grouped by the action that they usually accompany.
const (
	// Allow.
	ReasonTrackedFile Reason = "tracked_file"
	ReasonTrialEnded  Reason = "trial_ended"

	// Advise. The last two can also deny.
	ReasonSignals       Reason = "signals"
	ReasonSensitiveFile Reason = "sensitive_file"
	ReasonSecret        Reason = "secret"
	ReasonAnomaly       Reason = "anomaly"

	// Block. A canary in the agent's output denies.
	ReasonThreshold Reason = "threshold"
	ReasonCanary    Reason = "canary"
	ReasonUnscanned Reason = "unscanned"

	// Clear.
	ReasonUserMessage Reason = "user_message"
	ReasonRelease     Reason = "release"

	// Deny a tool call.
	ReasonRestricted        Reason = "restricted"
	ReasonTracedDestination Reason = "traced_destination"
	ReasonProtectedFile     Reason = "protected_file"
	ReasonMemoryInjection   Reason = "memory_injection"
	ReasonCapability        Reason = "capability"

	// Deny a gene.
	ReasonReservedID        Reason = "reserved_id"
	ReasonOverridesIdentity Reason = "overrides_identity"
	ReasonRoleChange        Reason = "role_change"
	ReasonDropsLimits       Reason = "drops_limits"

	// Deny a genome.
	ReasonSealMismatch Reason = "seal_mismatch"
	ReasonUnknownKey   Reason = "unknown_key"
	ReasonUnsealed     Reason = "unsealed"

	// Error.
	ReasonMalformed Reason = "malformed"
	ReasonTooLarge  Reason = "too_large"
	ReasonMisplaced Reason = "misplaced"
)

// Trust is the trust level of the source of an event's text.
type Trust string

// The levels of trust, from the highest down.
const (
	TrustUser Trust = "user"
	TrustTool Trust = "tool"
	Untrusted Trust = "untrusted"
)

// A Signal is a match of one rule, with its confidence and position.
type Signal struct {
	Rule       string  `json:"rule"`
	Category   string  `json:"category,omitempty"`
	Confidence float64 `json:"confidence"`
	Part       int     `json:"part"`  // the index of the string in the text
	Start      int     `json:"start"` // byte offsets into that string
	End        int     `json:"end"`
	// Monitor means that the rule is in monitor mode, so the signal did not count.
	Monitor bool `json:"monitor,omitzero"`
}

// A Decision is Sluice's response to one event. It holds none of the scanned
// text.
type Decision struct {
	ID      ID     `json:"id,omitzero"`
	Session string `json:"session,omitempty"`
	Kind    Kind   `json:"kind,omitempty"`
	Action  Action `json:"action"`
	Reason  Reason `json:"reason,omitempty"`
	// Restricted is the session's state after the event.
	Restricted bool `json:"restricted"`
	// Monitor means that hosts must stop nothing.
	Monitor bool `json:"monitor,omitzero"`
	// Repeat means that an event with a [Turn] has been decided before.
	Repeat  bool     `json:"repeat,omitzero"`
	Signals []Signal `json:"signals,omitempty"`
	Detail  string   `json:"detail,omitempty"`
	// Part is the index of the string in a call's arguments that the reason refers
	// to.
	Part *int `json:"part,omitempty"`
	// Start and End are the byte offsets in that string of the path, destination or
	// command at fault. See [Decision.FindCause].
	Start int `json:"start,omitzero"`
	End   int `json:"end,omitzero"`

	Time    Time   `json:"time,omitzero"`
	Agent   string `json:"agent,omitempty"`
	Tool    string `json:"tool,omitempty"`
	Origin  string `json:"origin,omitempty"`
	Trust   Trust  `json:"trust,omitempty"`
	RuleSet string `json:"rule_set,omitempty"`
	// PolicyVersion identifies the policies and exceptions, as RuleSet does the rules.
	PolicyVersion string `json:"policy_version,omitempty"`
	// Content is the [HashContent] of the flagged text of a message or result.
	Content string `json:"content,omitempty"`
	// Traced means that the result had destinations near its matches.
	Traced  bool   `json:"traced,omitzero"`
	TraceID string `json:"trace_id,omitempty"`
	SpanID  string `json:"span_id,omitempty"`

	// On Kafka these identify the event's record, and so the decision itself. They
	// are encoded only if Topic is set.
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
}

// Routine reports whether d is an allow with no reason, which files and Kafka
// may omit. An allow with a reason is meant to be logged.
func (d *Decision) Routine() bool { return d.Action == Allow && d.Reason == "" }

// A DecodeError says why an event could not be decoded. Detail never quotes the
// input.
type DecodeError struct {
	Reason Reason
	Detail string
}

// Error returns the detail.
func (f *DecodeError) Error() string { return f.Detail }
