// Package litellm converts the checks of LiteLLM's generic guardrail API to
// events, and their decisions to its answers.
//
// LiteLLM checks a model call twice. The request check has the history, and the
// response check only the model's output. The first links the call's id to its
// session, which the second looks up.
//
// An unnamed conversation that has no call yet gets the session litellm:CALL_ID for
// each model call with tools. A decision's trace_id is litellm_trace_id, and its
// span_id is litellm_call_id.
package litellm

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"sluice/event"
	"sluice/internal/adapter/warning"
	"sluice/internal/input/chat"
	"sluice/internal/input/jsontree"
	"sluice/internal/lazyregexp"
)

// Namespaces of link keys.
const (
	modelCallLink = "litellm_call"
	toolCallLink  = "litellm_tool_call"
)

// callSessionPrefix begins the name of a session that lasts for one model call.
const callSessionPrefix = "litellm:"

// An Answer is the body of the response to a check.
type Answer struct {
	Action        string `json:"action"`
	BlockedReason string `json:"blocked_reason,omitempty"`
}

// NewBlockedAnswer returns an answer that stops the call. LiteLLM lets it pass on any
// action but the exact word BLOCKED.
func NewBlockedAnswer(reason string) Answer { return Answer{"BLOCKED", reason} }

// A Check is one request from LiteLLM.
type Check struct {
	body         jsontree.Value
	batch        *chat.Batch
	conversation chat.Conversation
	callID       string
	// isRequest is true for the request check of a model call, whose answer
	// enforces only errors.
	isRequest bool
}

var errRequestCheckMissing = errors.New("the request check of this model call is unknown: set mode to [pre_call, post_call], or retry the call")

// ReadCheck adds the events of a check to batch. It returns an error if body is
// not a check.
func ReadCheck(ctx context.Context, body []byte, batch *chat.Batch) (*Check, error) {
	root, err := jsontree.Parse(body)
	if err != nil {
		return nil, err
	}
	k := &Check{body: root, batch: batch, callID: root.GetText("litellm_call_id")}
	k.conversation = chat.Conversation{Scope: root.Get("request_data").GetText("user_api_key_hash"), IsHistory: true, IsEnforced: true}
	k.conversation.Common = event.Fields{
		Session: findNamedSession(root), Agent: root.Get("additional_provider_specific_params").GetText("agent"),
		TraceID: root.GetText("litellm_trace_id"), SpanID: k.callID,
	}
	k.conversation.CheckKeys(root)
	for _, name := range []string{"structured_messages", "texts", "tools", "tool_calls"} {
		if list := root.Get(name); list.Exists() && !list.IsArray() {
			return nil, errors.New(`"` + name + `" must be an array or null`)
		}
	}
	hasMessages := len(root.Get("structured_messages").Children()) > 0
	switch inputType := root.GetText("input_type"); {
	case k.conversation.Err != nil:
		return nil, k.conversation.Err
	case inputType != "request" && inputType != "response":
		return nil, errors.New(`"input_type" must be "request" or "response"`)
	case inputType == "request" && (hasMessages || root.Get("model").Exists()):
		k.readRequest(ctx, hasMessages)
	case inputType == "response" && (k.callID != "" || root.Get("model", "tool_calls").Exists()):
		k.readResponse(ctx)
	default:
		k.readMCPCheck()
	}
	return k, nil
}

// generatedIDPattern matches LiteLLM's default trace id and a W3C trace id, which
// last for one call and one turn.
var generatedIDPattern = lazyregexp.New(`^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$`)

// findNamedSession returns the session that the client chose, or "".
func findNamedSession(check jsontree.Value) string {
	traceID, headers := check.GetText("litellm_trace_id"), check.Get("request_headers")
	hasSessionHeader := slices.ContainsFunc(headers.Children(), func(header jsontree.Value) bool {
		name := strings.ToLower(header.Name())
		return name == "x-litellm-trace-id" || strings.HasPrefix(name, "x-") && strings.HasSuffix(name, "-session-id")
	})
	if !hasSessionHeader && generatedIDPattern().MatchString(traceID) {
		return ""
	}
	return cmp.Or(headers.GetText("x-litellm-session-id"), traceID)
}

// readRequest adds the history. No decision on it stops the request: a flagged
// result stays in the history, so the conversation could never continue.
func (k *Check) readRequest(ctx context.Context, hasMessages bool) {
	c := &k.conversation
	k.isRequest = true
	c.AddRequest(k.body.Get("structured_messages"))
	if !hasMessages { // an endpoint without roles, such as embeddings
		c.AddContext("prompt", k.body.Get("texts"))
	}
	c.AddToolDefinitions(k.body.Get("tools"))
	isNamed := c.Common.Session != ""
	if !isNamed && len(c.Items) > 0 && c.Items[0].Kind == event.ToolResult { // the provider stores the history
		c.Common.Session = k.batch.FindLink(ctx, toolCallLink, c.Scope, c.Items[0].CallID)
	}
	// The response's first call must not be decided in a session that others share.
	if len(k.body.Get("tools").Children()) > 0 || !hasMessages {
		c.IsolatedSession = callSessionPrefix + k.callID
	}
	k.batch.Add(c)
	if !isNamed && k.callID != "" && c.Common.Session != "" {
		k.batch.Links.Set(c.Common.Session, modelCallLink, c.Scope, k.callID)
	}
}

// readResponse adds the model's text and new calls.
func (k *Check) readResponse(ctx context.Context) {
	c := &k.conversation
	calls := k.body.Get("tool_calls")
	c.AddResponse(jsontree.NewObject(jsontree.NewString("assistant").WithName("role"), k.body.Get("texts").WithName("content"), calls))
	if c.Common.Session == "" {
		c.Common.Session = k.batch.FindLink(ctx, modelCallLink, c.Scope, k.callID)
	}
	if c.Common.Session == "" {
		c.Common.Session = callSessionPrefix + k.callID
		if len(calls.Children()) > 0 {
			c.SetError(errRequestCheckMissing)
		}
	}
	k.batch.Add(c)
}

// readMCPCheck adds a check of LiteLLM's MCP gateway: a tool's definition, a call
// or a result. A result has no session to restrict, so a flagged text is withheld.
func (k *Check) readMCPCheck() {
	common, texts, tools := k.conversation.Common, k.body.Get("texts").Children(), k.body.Get("tools").Children()
	result := chat.Item{Kind: event.ToolResult, Payload: jsontree.NewArray(texts...)}
	if len(tools) > 0 {
		definition := tools[0].Get("function")
		if len(texts) > 0 && texts[0].Text() == definition.GetText("description") {
			texts = texts[1:]
		}
		if k.callID != "" { // LiteLLM passes the arguments' values without their names
			call := chat.Item{Kind: event.ToolCall, Tool: "mcp__litellm__" + definition.GetText("name")}
			call.Payload = jsontree.NewObject(jsontree.NewArray(texts...).WithName("values"))
			fields := call.ApplyTo(common)
			fields.Session, texts = cmp.Or(fields.Session, callSessionPrefix+k.callID), nil
			k.batch.AddEvent(&fields, nil)
		}
		result.Payload = jsontree.NewArray(slices.Concat(tools, texts)...)
	}
	fields := result.ApplyTo(common)
	fields.Session = ""
	k.batch.AddEvent(&fields, nil)
}

// Conclude returns the answer for the decisions on the check's events, and links
// the calls that it lets pass to their session.
func (k *Check) Conclude(decisions []event.Decision) Answer {
	for i := range decisions {
		switch d := &decisions[i]; {
		case d.Monitor:
		case d.Action == event.Error && (!d.Repeat || !k.isRequest):
			return NewBlockedAnswer("Sluice could not check this model call: " + d.Detail)
		case k.isRequest:
		case d.Action == event.Block:
			return NewBlockedAnswer("Sluice withheld this text, which reads as a prompt injection.")
		case d.Action == event.Deny:
			return NewBlockedAnswer(warning.DescribeDenial(d, nil))
		}
	}
	k.linkToolCalls()
	return Answer{Action: "NONE"}
}

// linkToolCalls lets a request that has only the results of this response's calls
// find their session.
func (k *Check) linkToolCalls() {
	c := &k.conversation
	if k.isRequest || findNamedSession(k.body) != "" {
		return
	}
	for _, it := range c.Items {
		if it.Kind == event.ToolCall && it.CallID != "" {
			k.batch.Links.Set(c.Common.Session, toolCallLink, c.Scope, it.CallID)
		}
	}
}
