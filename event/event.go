package event

import (
	"fmt"
	"iter"
	"strings"
)

// Limits on one event. An event that exceeds one is rejected with
// [ReasonTooLarge].
const (
	MaxSize            = 16 << 20 // bytes, as sent
	MaxDepth           = 1000     // nested arrays and objects
	MaxNameLength      = 1024     // bytes of an id, session, agent, tool or the like
	maxWorkspaceLength = 4096     // bytes of a workspace
)

// An Event is something that an agent read, wrote or is about to do. Kind
// determines which of the payload fields, from Text on, are set.
type Event struct {
	ID        ID
	Kind      Kind
	Time      Time
	Session   string
	Agent     string
	Skill     string // the skill on whose behalf a call is made
	Host      string // the program that runs the agent, in lower case
	Workspace string
	Tool      string
	Origin    string // in lower case; empty means [OriginUser]
	TraceID   string // of a distributed trace; repeated in the decision
	SpanID    string

	// Turn is set for an event of a conversation that may be sent again.
	Turn Turn
	// After lists, for a user message with a Turn, the ids of the events between
	// the user's previous message and this one.
	After []string
	// Signals come from the sender's own detector. Decoding sets no positions.
	Signals []Signal

	// Text holds the strings of a message or result, or of a call's arguments.
	Text Text
	// Args is a call's arguments as a JSON object.
	Args []byte
	// Links maps paths in a call's arguments to what they resolve to on the agent's
	// host.
	Links map[string]string
	// ReadOnly is the sender's statement that a call's tool only reads. It has the
	// effect of listing the tool in the setting read_only.
	ReadOnly bool
	// Gene is the payload of a [GeneWrite].
	Gene Gene
	// Genome is the payload of a [GenomeLoad], as a JSON object.
	Genome []byte
}

// Origins with a fixed meaning.
const (
	OriginUser    = "user"    // the person whom the agent works for
	OriginUnknown = "unknown" // replaces an origin that is present but empty
)

// IsFromUser reports whether e is a message from the user, which may clear a
// restriction.
func (e *Event) IsFromUser() bool {
	return e.Kind == UserMessage && (e.Origin == "" || e.Origin == OriginUser)
}

// A Gene is one short text of an agent's genome.
type Gene struct {
	ID        string   `json:"id"`
	Stratum   string   `json:"stratum"` // in lower case
	Text      string   `json:"text"`
	Overrides []string `json:"overrides,omitempty"`
	Removed   bool     `json:"removed,omitzero"`
}

// Text is a list of strings, called parts, concatenated so that one pass can
// scan them all. It always has at least one part.
type Text struct {
	Bytes []byte
	Ends  []int // the end offset of each part; nil if Bytes is one part
}

// Plain returns the text that has s as its only part.
func Plain(s string) Text { return Text{Bytes: []byte(s)} }

// Len returns the number of parts.
func (t Text) Len() int { return max(len(t.Ends), 1) }

// Part returns part i without copying it. i must be less than [Text.Len].
func (t Text) Part(i int) []byte {
	switch {
	case len(t.Ends) == 0:
		return t.Bytes
	case i == 0:
		return t.Bytes[:t.Ends[0]]
	}
	return t.Bytes[t.Ends[i-1]:t.Ends[i]]
}

// Parts yields each part with its index.
func (t Text) Parts() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for i := range t.Len() {
			if !yield(i, t.Part(i)) {
				return
			}
		}
	}
}

// A Kind is the type of an event. The zero Kind is that of an event whose kind
// could not be decoded.
type Kind uint8

// The kinds of event.
const (
	UserMessage      Kind = iota + 1 // a message to the agent
	ToolResult                       // a tool's output or error
	ToolCall                         // a call that the agent is about to make
	AssistantMessage                 // the agent's reply
	GeneWrite                        // a gene that is about to be stored
	GenomeLoad                       // a genome that is about to be used
	Unscanned                        // a notice that some text never reached Sluice
	Release                          // an operator's request to discard a session's state
)

var kindNames = [...]string{
	UserMessage:      "user_message",
	ToolResult:       "tool_result",
	ToolCall:         "tool_call",
	AssistantMessage: "assistant_message",
	GeneWrite:        "gene_write",
	GenomeLoad:       "genome_load",
	Unscanned:        "unscanned",
	Release:          "release",
}

var errInvalidKind = fmt.Errorf("kind must be one of %s", strings.Join(kindNames[1:], ", "))

// String returns the kind's wire name, or "" for the zero Kind.
func (k Kind) String() string { return kindNames[k] }

// MarshalText returns the kind's name.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText parses a kind's wire name, ignoring case.
func (k *Kind) UnmarshalText(name []byte) error {
	i := kindIndex.lookup(name)
	if i == 0 {
		return errInvalidKind
	}
	*k = Kind(i)
	return nil
}
