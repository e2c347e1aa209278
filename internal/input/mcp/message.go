// Package mcp decodes the messages of the Model Context Protocol, in the
// revisions 2025-11-25 and 2026-07-28, converts them to events, and builds the
// messages that enforce a decision. It does no I/O.
//
// A message is split only as far as routing needs. Its bytes are forwarded
// unchanged, so whatever two decoders could read differently is rejected.
package mcp

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"sluice/event"
	"sluice/internal/lazyregexp"
)

// Limits on one message.
const (
	// MaxMessageBytes leaves room for the other fields of the message's event.
	MaxMessageBytes = event.MaxSize - 64<<10
	// MaxNameBytes limits an id, a method and the name of a tool.
	MaxNameBytes = 256
	// IDSearchBytes is how much of each end of a message [RecoverID] reads.
	IDSearchBytes = 1 << 10
)

// The methods that the proxy handles specially.
const (
	MethodInitialize   = "initialize"
	MethodInitialized  = "notifications/initialized"
	MethodDiscover     = "server/discover"
	MethodCancelled    = "notifications/cancelled"
	MethodListTools    = "tools/list"
	MethodCallTool     = "tools/call"
	MethodReadResource = "resources/read"
	methodGetPrompt    = "prompts/get"
)

// ErrTooLarge is the error for a message that exceeds [MaxMessageBytes].
var ErrTooLarge = fmt.Errorf("the message is larger than %d bytes", MaxMessageBytes)

// A Message is a JSON-RPC request, notification or response.
type Message struct {
	// Data is the message as one line of JSON, without a line terminator.
	Data []byte
	// ID is a JSON string or number. It is nil in a notification, and in an
	// error response that belongs to no request.
	ID jsontext.Value
	// Method is empty in a response.
	Method string

	members, params object
}

// Decode validates one message and takes ownership of data. Its errors do not
// quote data.
func Decode(data []byte) (*Message, error) {
	if len(data) > MaxMessageBytes {
		return nil, ErrTooLarge
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	members, err := parseObject(data)
	if err != nil {
		return nil, err
	}
	m := &Message{Data: data, ID: members.get("id"), Method: members.getString("method"), members: members}
	if m.ID.Kind() == 'n' && m.Method == "" {
		m.ID = nil
	}
	if err := m.validateEnvelope(); err != nil {
		return nil, err
	}
	if params := members.get("params"); params != nil && params.Kind() != 'n' {
		if m.params, err = parseObject(params); err != nil {
			return nil, fmt.Errorf("params: %w", err)
		}
	}
	replaceLineBreaks(data)
	return m, nil
}

func (m *Message) validateEnvelope() error {
	roleCount := 0
	for _, name := range [...]string{"method", "result", "error"} {
		if m.members.get(name) != nil {
			roleCount++
		}
	}
	switch {
	case roleCount != 1:
		return errors.New("expected exactly one of method, result and error")
	case m.members.get("method") != nil && (m.Method == "" || len(m.Method) > MaxNameBytes):
		return fmt.Errorf("method must be a string of 1 to %d bytes", MaxNameBytes)
	case m.ID != nil && !isValidID(m.ID):
		return fmt.Errorf("id must be a string or number of at most %d bytes", MaxNameBytes)
	}
	return nil
}

func isValidID(id jsontext.Value) bool {
	return (id.Kind() == '"' || id.Kind() == '0') && len(id) <= MaxNameBytes
}

// replaceLineBreaks turns CR and LF into spaces. In valid JSON they are only
// whitespace, but a peer that splits lines at them would read a nested object
// as a message of its own.
func replaceLineBreaks(data []byte) {
	for _, lineBreak := range [...]byte{'\r', '\n'} {
		for rest := data; ; {
			i := bytes.IndexByte(rest, lineBreak)
			if i < 0 {
				break
			}
			rest[i] = ' '
			rest = rest[i:]
		}
	}
}

// IsRequest reports whether m expects a response.
func (m *Message) IsRequest() bool { return m.Method != "" && m.ID != nil }

// IsResponse reports whether m is a result or an error.
func (m *Message) IsResponse() bool { return m.Method == "" }

// GetProtocolVersion returns the revision that m declares in its _meta, as
// every request does from 2026-07-28 on, or else "".
func (m *Message) GetProtocolVersion() string {
	return m.params.getObject("_meta").getString("io.modelcontextprotocol/protocolVersion")
}

// GetNegotiatedVersion returns the revision in a response to initialize.
func (m *Message) GetNegotiatedVersion() string {
	return m.members.getObject("result").getString("protocolVersion")
}

// GetCancelledID returns the id of the request that a cancellation names.
func (m *Message) GetCancelledID() jsontext.Value { return m.params.get("requestId") }

// CanonicalizeID returns a key that is equal for all encodings of one id. The
// string "2" and the number 2 have different keys.
func CanonicalizeID(id jsontext.Value) string {
	canonical := id.Clone()
	if canonical.Canonicalize() != nil {
		return string(id)
	}
	return string(canonical)
}

var trailingID = lazyregexp.New(`[,{]\s*"id"\s*:\s*(-?\d+|"[^"\\]*")\s*}\s*$`)

// RecoverID returns the id of a message that [Decode] rejected, or nil. It finds
// one near the start or as the last member, where the official SDKs write it.
// hasMethod reports whether the start of the message names a method.
func RecoverID(data []byte) (id jsontext.Value, hasMethod bool) {
	head := data[:min(len(data), IDSearchBytes)]
	id = jsontext.Value(gjson.GetBytes(head, "id").Raw)
	if match := trailingID().FindSubmatch(data[max(len(data)-IDSearchBytes, 0):]); len(id) == 0 && match != nil {
		id = match[1]
	}
	if !isValidID(id) || !id.IsValid() {
		id = nil
	}
	return id, gjson.GetBytes(head, "method").Exists()
}
