package mcpproxy

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"sluice/internal/input/mcp"
)

// confirmationTimeout is how long a person has to answer.
const confirmationTimeout = 5 * time.Minute

// A confirmation is an open question whether to lift a session's restriction.
type confirmation struct {
	session  string
	deadline time.Time
	// answers receives the one answer to a 2025-11-25 request.
	answers chan mcp.Answer
}

// requestConfirmation asks the person at the client whether to lift the
// restriction that denies request. The call is evaluated again after the answer.
func (c *connection) requestConfirmation(request *openRequest) route {
	token := mcp.TokenPrefix + rand.Text()
	question := fmt.Sprintf("Sluice restricted this session, because content that the agent read may be a prompt injection. "+
		"The agent now asks to run %.64q on the server %s. Lift the restriction only if you asked for this.",
		request.GetOperationName(), c.source.Server)
	open := &confirmation{c.source.Session, time.Now().Add(confirmationTimeout), make(chan mcp.Answer, 1)}
	c.confirmations.Add(token, open)
	if request.GetProtocolVersion() != "" {
		return c.replyToRequest(request, mcp.NewConfirmationResult(request.Message, token, question))
	}

	resume := func(ctx context.Context) route {
		defer c.confirmations.Remove(token)
		select {
		case answer := <-open.answers:
			c.applyAnswer(ctx, answer)
		case <-time.After(confirmationTimeout):
		case <-request.cancellation.Done():
		case <-ctx.Done():
			c.closeRequest(request)
		}
		if !c.isOpen(request) {
			return route{}
		}
		return c.routeCall(ctx, request, true)
	}
	return route{reply: mcp.NewConfirmationRequest(token, question), resume: resume}
}

// deliverAnswer passes answer to the call that waits for it, if there is one.
func (c *connection) deliverAnswer(answer mcp.Answer) {
	if open, found := c.confirmations.Peek(answer.Token); found {
		select {
		case open.answers <- answer:
		default: // only the first answer counts
		}
	}
}

// applyAnswer lifts the restriction if answer confirms an open question of this
// session. A token is valid once.
func (c *connection) applyAnswer(ctx context.Context, answer mcp.Answer) {
	open, found := c.confirmations.Peek(answer.Token)
	isValid := found && open.session == c.source.Session && c.confirmations.Remove(answer.Token) && time.Now().Before(open.deadline)
	if isValid && answer.IsConfirmed {
		// If this fails, the restriction holds and the call is denied.
		c.requestDecision(ctx, c.source.NewConfirmationEvent(answer.Token))
	}
}
