// Package api defines the constants and response types of the HTTP API, other
// than events and decisions. The file openapi.yaml describes the same for other languages.
package api

import (
	"time"

	"sluice/event"
)

// DefaultAddress is where the service listens by default.
const DefaultAddress = "127.0.0.1:7700"

// URLVariable names the environment variable that gives a client its service.
const URLVariable = "SLUICE_URL"

// ServiceFileName is the file in a state directory that holds its service's [Local].
const ServiceFileName = "service.json"

// ServiceFile is how a client finds the standalone service of a state directory. A crash
// leaves the file behind, and then any process may bind the port. So on each new
// connection without TLS, before it sends a token or text, a client asks
// /v1/proof for Challenge and expects Proof. Both are secrets of one run.
type ServiceFile struct {
	URL       string `json:"url"`
	Challenge string `json:"challenge"`
	Proof     string `json:"proof"`
	// SettingsKey authorizes a [SettingsHeader]. It is also a secret of one run.
	SettingsKey string `json:"settings_key"`
}

// ProofHeader holds the proof in the response of /v1/proof.
const ProofHeader = "Sluice-Proof"

// AdapterHeader names the adapter that a request comes from. With this header,
// decisions also have the texts for that adapter to show.
const AdapterHeader = "Sluice-Adapter"

// A Role is a level of access, and says where its token is found.
type Role struct {
	Variable string // the environment variable that holds the token
	File     string // its file in the state directory, if the variable is not set
}

// The roles. An operator may do all that a gateway may.
var (
	Gateway  = Role{"SLUICE_TOKEN", "token"}
	Operator = Role{"SLUICE_OPERATOR_TOKEN", "operator-token"}
)

// Reasons of the errors that only the service returns. The event was not evaluated.
const (
	ReasonUnauthorized event.Reason = "unauthorized"
	ReasonForbidden    event.Reason = "forbidden"
	ReasonUnavailable  event.Reason = "unavailable"
)

// Status describes the running service, under one agent's policy.
type Status struct {
	Version string          `json:"version"`
	Rules   Rules           `json:"rules"`
	Mode    string          `json:"mode"`
	Fleet   bool            `json:"fleet"`
	Ready   bool            `json:"ready"`
	Layers  map[string]bool `json:"layers"`

	// PolicyVersion identifies the policies of all agents, and the exceptions.
	PolicyVersion string `json:"policy_version"`

	MinConfidence float64  `json:"min_confidence"`
	Suppressed    []string `json:"suppressed,omitempty"` // rules and categories

	Started time.Time `json:"started,omitzero"` // for an operator only
}

// Rules identifies a rule set.
type Rules struct {
	Version string `json:"version"`
	Count   int    `json:"count"`
}

// An Entry is a decision in the audit log.
type Entry struct {
	At       time.Time      `json:"at"`
	Decision event.Decision `json:"decision"`
}

// Session is one session's state and its latest entries, newest first.
type Session struct {
	Session    string  `json:"session"`
	Restricted bool    `json:"restricted"`
	Cause      *Entry  `json:"cause,omitempty"`
	Timeline   []Entry `json:"timeline"`
}

// Restricted lists restricted sessions by their causes, newest first.
type Restricted struct {
	Total    int     `json:"total"` // of all restricted sessions, whatever the filter
	Sessions []Entry `json:"sessions"`
	// NextCursor is the cursor of the next page, or empty on the last page.
	NextCursor string `json:"next_cursor,omitempty"`
	// LostState is set while a loss of stored facts restricts every session that
	// has had no user message since. Total does not count those.
	LostState *Entry `json:"lost_state,omitempty"`
}

// A LostStateAcceptance is the response of /v1/lost-state/accept.
type LostStateAcceptance struct {
	Released bool `json:"released"` // false if no loss was in effect
}

// A Report aggregates the decisions of a period. An interruption is a block or a denial.
type Report struct {
	Since time.Time `json:"since"`
	// TrimmedUntil is set if the audit log's size limit has dropped entries of the
	// period. Series still counts them.
	TrimmedUntil time.Time  `json:"trimmed_until,omitzero"`
	StepSeconds  int64      `json:"step_seconds"`
	Series       []Interval `json:"series"`

	Interruptions DecisionCounts   `json:"interruptions"`
	Agents        []DecisionCounts `json:"agents"`
	Rules         []DecisionCounts `json:"rules"`
	Tools         []DecisionCounts `json:"tools"`
	Reasons       []DecisionCounts `json:"reasons"`

	// Contents counts the blocks by the hash of their flagged text.
	Contents []DecisionCounts `json:"contents"`

	// Signals counts each rule's matches, whether they interrupted or not.
	Signals []DecisionCounts `json:"signals"`
	Recent  []Entry          `json:"recent"`
}

// A Interval counts the decisions of one interval by action.
type Interval struct {
	At      time.Time              `json:"at"`
	Actions map[event.Action]int64 `json:"actions"`
}

// A DecisionCounts counts decisions that were enforced, and those made in monitor mode.
type DecisionCounts struct {
	Name      string `json:"name"`
	Enforced  int    `json:"enforced"`
	Monitored int    `json:"monitored"`
}
