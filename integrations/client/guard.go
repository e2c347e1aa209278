package client

import (
	"context"
	"fmt"
	"strings"

	"sluice/event"
)

// A DeniedError is a call that the service denied.
type DeniedError struct{ Decision event.Decision }

func (e *DeniedError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("Sluice denied the call (%s). %s", e.Decision.Reason, e.Decision.Detail))
}

// A Tool identifies the tool that [Guard] wraps, and the session and agent that call it.
type Tool struct {
	Name, Session, Agent string
	// OnBlock, if set, is called with the decision on a result that restricted the session.
	OnBlock func(event.Decision)
}

// Guard wraps a tool so that it runs only if the service allows the call, and
// its result and error are returned only once they are scanned. A denial is a
// [*DeniedError]. What is scanned is the JSON form of A and R.
func Guard[A, R any](c *Client, tool Tool, run func(context.Context, A) (R, error)) func(context.Context, A) (R, error) {
	return func(ctx context.Context, args A) (zero R, err error) {
		e := Event{Session: tool.Session, Agent: tool.Agent, Tool: tool.Name, Kind: event.ToolCall, Args: args}
		decision, err := c.Judge(ctx, e)
		if err != nil {
			return zero, err
		}
		if decision.Action == event.Deny && !decision.Monitor {
			return zero, &DeniedError{decision}
		}

		result, runErr := run(ctx, args)
		e.Kind = event.ToolResult
		e.Args = nil
		e.Text = result
		if runErr != nil {
			e.Text = []any{convertBytesToString(result), runErr.Error()}
		}
		decision, err = c.Judge(ctx, e)
		if err != nil {
			return zero, err
		}
		if decision.Action == event.Block && !decision.Monitor && tool.OnBlock != nil {
			tool.OnBlock(decision)
		}
		return result, runErr
	}
}
