package client

import (
	"context"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"

	"sluice/api"
	"sluice/event"
)

// An Event is something that an agent read or is about to do.
type Event struct {
	Session   string            `json:"session,omitempty"`
	Kind      event.Kind        `json:"kind"`
	ID        string            `json:"id,omitempty"`
	Agent     string            `json:"agent,omitempty"`
	Skill     string            `json:"skill,omitempty"`
	Host      string            `json:"host,omitempty"`
	Workspace string            `json:"workspace,omitempty"`
	Tool      string            `json:"tool,omitempty"`
	Origin    string            `json:"origin,omitempty"`
	TraceID   string            `json:"trace_id,omitempty"`
	SpanID    string            `json:"span_id,omitempty"`
	Turn      event.Turn        `json:"turn,omitempty"`
	After     []string          `json:"after,omitempty"`
	Signals   []event.Signal    `json:"signals,omitempty"` // from the caller's own detector
	Links     map[string]string `json:"links,omitempty"`
	ReadOnly  bool              `json:"read_only,omitzero"` // the operator has accepted that Tool only reads
	Args      any               `json:"args"`               // encodes as a JSON object
	Text      any               `json:"text"`               // any value that encodes as JSON
}

// RawJSON is sent verbatim as the Args or Text of an [Event]. The caller must
// have checked that it is one valid JSON value with no line break.
type RawJSON []byte

// Judge returns the decision on e, or an error if e was not evaluated. If e is a
// tool result or a user message, an error also marks its session, so that an
// unscanned event is sent before the session's next event.
func (c *Client) Judge(ctx context.Context, e Event) (event.Decision, error) {
	decision, err := c.Send(ctx, e)
	if err == nil && decision.Action == event.Error && !decision.Monitor {
		err = fmt.Errorf("the event was not evaluated (%s): %s", decision.Reason, decision.Detail)
	}
	if err != nil && e.Session != "" && (e.Kind == event.ToolResult || e.Kind == event.UserMessage) {
		if markerErr := c.Unscanned.AddMarker(e.Session); markerErr != nil {
			err = errors.Join(err, markerErr)
		}
	}
	return decision, err
}

// Send reports any unscanned text of e's session, and then returns the decision
// on e, even one whose action is [event.Error]. Unlike [Client.Judge] it adds no
// marker when it fails, so the caller can retry; one that gives up must add it.
func (c *Client) Send(ctx context.Context, e Event) (event.Decision, error) {
	if err := c.reportUnscanned(ctx, e); err != nil {
		return event.Decision{}, err
	}
	return c.postEvent(ctx, e)
}

func (c *Client) postEvent(ctx context.Context, e Event) (event.Decision, error) {
	body, err := encodeEvent(e)
	if err != nil {
		return event.Decision{}, err
	}
	decisions, err := c.PostEvents(ctx, body)
	if err != nil {
		return event.Decision{}, err
	}
	decision := decisions[0]
	if decision.Reason == api.ReasonUnavailable {
		return event.Decision{}, &StatusError{http.StatusServiceUnavailable, decision.Reason, decision.Detail}
	}
	return decision, nil
}

// encodeEvent returns e as one line of JSON.
func encodeEvent(e Event) ([]byte, error) {
	fields := event.Fields{
		Session: e.Session, Agent: e.Agent, Kind: e.Kind.String(), Skill: e.Skill,
		Host: e.Host, Workspace: e.Workspace, Tool: e.Tool, Origin: e.Origin, ReadOnly: e.ReadOnly,
		TraceID: e.TraceID, SpanID: e.SpanID, Turn: e.Turn,
	}
	if e.ID != "" {
		fields.ID = event.JSONString(e.ID)
	}
	var afterErr, signalsErr, linksErr, argsErr, textErr error
	if len(e.After) > 0 {
		fields.After, afterErr = encodeValue(e.After)
	}
	if len(e.Signals) > 0 {
		fields.Signals, signalsErr = encodeValue(e.Signals)
	}
	if len(e.Links) > 0 {
		fields.Links, linksErr = encodeValue(e.Links)
	}
	fields.Args, argsErr = encodeValue(e.Args)
	fields.Text, textErr = encodeValue(convertBytesToString(e.Text))
	if err := errors.Join(afterErr, signalsErr, linksErr, argsErr, textErr); err != nil {
		return nil, err
	}
	return append(fields.AppendJSON(nil), '\n'), nil
}

// encodeValue encodes a caller's value by the rules of encoding/json, which its
// struct tags were written for. HTML is not escaped, since six bytes per angle
// bracket could take a page past the size limit.
func encodeValue(value any) (jsontext.Value, error) {
	switch value := value.(type) {
	case string:
		return event.JSONString(value), nil
	case RawJSON:
		return jsontext.Value(value), nil
	}
	return json.Marshal(value, jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false))
}

// convertBytesToString keeps a byte slice from being encoded as base64. It
// returns any other value unchanged.
func convertBytesToString(value any) any {
	if data, ok := value.([]byte); ok {
		return string(data)
	}
	return value
}
