package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice/event"
	"sluice/integrations/client"
)

// Host names the proxy in events.
const Host = "mcp"

// A Source holds what the events of one connection have in common.
type Source struct {
	// Server is the operator's name for the server, never the server's own claim.
	Server                    string
	Session, Agent, Workspace string
}

// newEvent returns an event whose tool is mcp__SERVER__NAME, so that no server
// can take the name, and with it the trust, of a built-in tool.
func (s *Source) newEvent(kind event.Kind, name string) client.Event {
	return client.Event{
		Kind: kind, Session: s.Session, Agent: s.Agent, Host: Host, Workspace: s.Workspace,
		Tool: "mcp__" + s.Server + "__" + name,
	}
}

// GetOperationName returns the tool that a request calls, or else m's method.
func (m *Message) GetOperationName() string {
	if m.Method == MethodCallTool {
		return m.params.getString("name")
	}
	return m.Method
}

// NewCallEvent converts a tools/call or resources/read request to a tool call.
// Reading a resource is a read-only call whose argument is the URI, which could
// name a protected file or carry data out.
func (s *Source) NewCallEvent(request *Message) (client.Event, error) {
	name := request.GetOperationName()
	if name == "" || len(name) > MaxNameBytes {
		return client.Event{}, fmt.Errorf("params.name must be a string of 1 to %d bytes", MaxNameBytes)
	}
	e := s.newEvent(event.ToolCall, name)
	arguments := request.params.get("arguments")
	if request.Method == MethodReadResource {
		e.ReadOnly = true
		arguments = newResourceArguments(request.params.getString("uri"))
	}
	switch arguments.Kind() {
	case '{':
		e.Args = client.RawJSON(arguments)
	case 'n', 0:
		e.Args = client.RawJSON("{}")
	default:
		return client.Event{}, errors.New("params.arguments must be an object")
	}
	return e, nil
}

// newResourceArguments gives uri the argument name by which the tool policy
// knows what it is. A scheme of the server's own is neither a URL nor a path.
func newResourceArguments(uri string) []byte {
	name := "resource"
	switch scheme, _, hasScheme := strings.Cut(strings.ToLower(strings.TrimSpace(uri)), ":"); {
	case !hasScheme || scheme == "file":
		name = "path"
	case slices.Contains([]string{"http", "https", "ftp", "ws", "wss"}, scheme):
		name = "url"
	}
	return object{{name, quoteText(uri)}}.encode()
}

// NewContentEvent converts any message of the server to a tool result. The text
// is the whole message, so that members of later revisions are scanned too, and
// the user role of a prompt's message has no effect. operationName is that of
// the request that m answers, if any.
func (s *Source) NewContentEvent(m *Message, operationName string) client.Event {
	e := s.newEvent(event.ToolResult, cmp.Or(operationName, m.Method))
	e.Text = client.RawJSON(m.Data)
	return e
}

// NewDefinitionEvent converts a tool's definition to a tool result.
func (s *Source) NewDefinitionEvent(tool *Tool) client.Event {
	e := s.newEvent(event.ToolResult, tool.Name)
	e.Text = client.RawJSON(tool.data)
	return e
}

// NewConfirmationEvent returns the user message that stands for a person's
// confirmation. It clears the restriction, and allows no tainted destination.
func (s *Source) NewConfirmationEvent(token string) client.Event {
	return client.Event{Kind: event.UserMessage, ID: token, Session: s.Session, Agent: s.Agent, Host: Host, Text: ""}
}
