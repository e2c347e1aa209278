package mcpproxy

import (
	"context"
	"fmt"
	"strings"

	"sluice/event"
	"sluice/integrations/client"
	"sluice/internal/adapter"
	"sluice/internal/adapter/warning"
	"sluice/internal/input/mcp"
)

// A route says what a transport must do with a client's message. The zero
// route drops it.
type route struct {
	// forward, if not nil, goes to the server. request is its open request, if any.
	forward *mcp.Message
	request *openRequest
	// reply, if not nil, goes to the client.
	reply []byte
	// isInvalid means that reply is the error for a message that was not accepted.
	isInvalid bool
	// resume, if not nil, is called after reply is sent. It blocks until a
	// person has answered, and returns the final route.
	resume func(context.Context) route
}

// routeClientMessage decides what happens to data, of which it takes ownership.
func (c *connection) routeClientMessage(ctx context.Context, data []byte) route {
	m, err := mcp.Decode(data)
	if err != nil {
		id, hasMethod := mcp.RecoverID(data)
		if !hasMethod {
			id = nil // it may be the id of one of the server's requests
		}
		return rejectMessage(id, err)
	}
	isCall := m.Method == mcp.MethodCallTool || m.Method == mcp.MethodReadResource
	switch {
	case m.IsResponse():
		if answer, found := m.FindAnswer(); found {
			c.deliverAnswer(answer)
			return route{}
		}
	case m.Method == mcp.MethodCancelled:
		if request := c.takeRequest(m.GetCancelledID()); request != nil {
			request.cancel()
		}
	case m.Method == mcp.MethodInitialize:
		c.supportsForms.Store(m.SupportsForms())
	case isCall && !m.IsRequest():
		return rejectMessage(nil, fmt.Errorf("%s needs an id", m.Method))
	}
	if !m.IsRequest() {
		return route{forward: m}
	}

	request, err := c.addRequest(m)
	switch {
	case err != nil:
		return rejectMessage(m.ID, err)
	case !isCall:
		return route{forward: m, request: request}
	}
	answer, isRepeated := m.FindAnswer()
	if isRepeated {
		c.applyAnswer(ctx, answer)
	}
	return c.routeCall(ctx, request, isRepeated)
}

func rejectMessage(id []byte, cause error) route {
	return route{reply: mcp.NewError(id, mcp.CodeInvalidRequest, "Sluice rejected the message: "+cause.Error()), isInvalid: true}
}

// routeCall forwards a call only if the service allows it and its tool is not
// held. wasAsked means that a person has already answered for this call.
func (c *connection) routeCall(ctx context.Context, request *openRequest, wasAsked bool) route {
	call, err := c.source.NewCallEvent(request.Message)
	if err != nil {
		return c.replyToRequest(request, mcp.NewError(request.ID, mcp.CodeInvalidParams, "Sluice rejected the call: "+err.Error()))
	}
	var pinErr error
	if request.Method == mcp.MethodCallTool {
		call.ReadOnly, pinErr = c.config.Pins.checkTool(request.GetOperationName())
	}
	args, _ := call.Args.(client.RawJSON)
	call.Links = c.resolveLinks(&call, args)
	decision := c.requestDecision(ctx, call)
	switch {
	case pinErr != nil && !decision.Monitor:
		return c.replyToRequest(request, mcp.NewFailure(request.Message, "Sluice denied this call: "+pinErr.Error()))
	case isPermitted(&decision):
		if _, hasAnswer := request.FindAnswer(); hasAnswer {
			return route{forward: request.RemoveAnswer(), request: request}
		}
		return route{forward: request.Message, request: request}
	case decision.Reason == event.ReasonRestricted && !wasAsked && (c.supportsForms.Load() || request.SupportsForms()):
		return c.requestConfirmation(request)
	}
	return c.replyToRequest(request, mcp.NewFailure(request.Message, c.describeDenial(decision, args)))
}

// resolveLinks returns the targets of the paths in call that lead through a
// link, since the service does not read the file system.
func (c *connection) resolveLinks(call *client.Event, args []byte) map[string]string {
	paths := c.config.CallPolicy.ListPaths(&event.Event{Kind: call.Kind, Host: call.Host, Tool: call.Tool, Workspace: call.Workspace, Args: args})
	if len(paths) == 0 {
		return nil
	}
	return adapter.ResolveLinks(paths, call.Workspace, nil)
}

// replyToRequest closes request with reply, unless the client has cancelled it.
func (c *connection) replyToRequest(request *openRequest, reply []byte) route {
	if !c.closeRequest(request) {
		return route{}
	}
	return route{reply: reply}
}

// describeDenial returns the text that the model gets in place of a result. It
// replaces the usual advice to wait for a user's message, which MCP does not carry.
func (c *connection) describeDenial(decision event.Decision, args []byte) string {
	clearing := strings.TrimSuffix(warning.DescribeClearing(c.source.Session, mcp.Host), ".")
	switch decision.Reason {
	case event.ReasonRestricted:
		decision.Detail = "only read-only tools run in a restricted session. " + clearing
	case event.ReasonSecret:
		decision.Detail = "it would send a credential from a restricted session. " + clearing
	case event.ReasonTracedDestination:
		decision.Detail = "that destination came from flagged content. " + clearing
	case event.ReasonCanary:
		return "Sluice denied this call (canary): it holds a confidential marker, so the session is restricted. " + clearing + "."
	}
	return warning.DescribeDenial(&decision, args)
}
