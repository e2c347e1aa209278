package mcp

import (
	"encoding/json/jsontext"
	"fmt"
	"strings"
)

// This file asks a person, by elicitation, whether to lift a restriction. A
// random token identifies each question: it is the request's id in 2025-11-25,
// and the requestState in 2026-07-28.

// TokenPrefix starts the token of every confirmation.
const TokenPrefix = "sluice-confirmation-"

const (
	inputRequestKey    = "sluice"
	confirmationSchema = `{"type":"object","properties":{"lift":{"type":"boolean","title":"Lift the restriction","default":false}},"required":["lift"]}`
)

// SupportsForms reports whether the capabilities in an initialize request, or in
// the _meta of a 2026-07-28 request, include elicitation by a form.
func (m *Message) SupportsForms() bool {
	capabilities := m.params.getObject("_meta").getObject("io.modelcontextprotocol/clientCapabilities")
	if m.Method == MethodInitialize {
		capabilities = m.params.getObject("capabilities")
	}
	modes := capabilities.getObject("elicitation")
	return modes != nil && (len(modes) == 0 || modes.getObject("form") != nil)
}

func newElicitation(question string) object {
	params := fmt.Appendf(nil, `{"mode":"form","message":%s,"requestedSchema":%s}`, quoteText(question), confirmationSchema)
	return object{{"method", quoteText("elicitation/create")}, {"params", params}}
}

// NewConfirmationRequest returns the 2025-11-25 request that asks question.
func NewConfirmationRequest(token, question string) []byte {
	return newElicitation(question).with("jsonrpc", quoteText("2.0")).with("id", quoteText(token)).encode()
}

// NewConfirmationResult returns the 2026-07-28 response to call that asks
// question. The client then repeats the call with the answer.
func NewConfirmationResult(call *Message, token, question string) []byte {
	return newResponse(call.ID, "result", object{
		{"resultType", quoteText("input_required")},
		{"inputRequests", object{{inputRequestKey, newElicitation(question).encode()}}.encode()},
		{"requestState", quoteText(token)},
	}.encode())
}

// An Answer is a client's response to a confirmation.
type Answer struct {
	Token string
	// IsConfirmed needs both an accepted form and a checked box, so that a
	// client that accepts every form with its defaults confirms nothing.
	IsConfirmed bool
}

// FindAnswer returns the answer in a response to [NewConfirmationRequest], or in
// a call that is repeated after [NewConfirmationResult].
func (m *Message) FindAnswer() (answer Answer, found bool) {
	token := m.params.getString("requestState")
	if m.IsResponse() {
		token = m.members.getString("id")
	}
	if !strings.HasPrefix(token, TokenPrefix) {
		return Answer{}, false
	}
	result := m.params.getObject("inputResponses").getObject(inputRequestKey)
	if m.IsResponse() {
		result = m.members.getObject("result")
	}
	isChecked := result.getObject("content").get("lift").Kind() == jsontext.KindTrue
	return Answer{token, result.getString("action") == "accept" && isChecked}, true
}

// RemoveAnswer returns a repeated call as the server must see it.
func (m *Message) RemoveAnswer() *Message {
	params := m.params.without("inputResponses", "requestState")
	call := m.withMember("params", params.encode())
	call.params = params
	return call
}
