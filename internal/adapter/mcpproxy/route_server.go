package mcpproxy

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"sluice/event"
	"sluice/integrations/client"
	"sluice/internal/adapter/warning"
	"sluice/internal/input/mcp"
)

// maxConcurrentScans limits the definitions that are evaluated at once.
const maxConcurrentScans = 16

// routeServerMessage returns what goes to the client for data, and what goes
// back to the server. Either may be nil. It takes ownership of data.
func (c *connection) routeServerMessage(ctx context.Context, data []byte) (toClient, toServer []byte) {
	m, err := mcp.Decode(data)
	if err != nil {
		c.config.Log.Printf("dropped a message of the server: %v", err)
		if id, hasMethod := mcp.RecoverID(data); id != nil && !hasMethod {
			if request := c.takeRequest(id); request != nil {
				return mcp.NewFailure(request.Message, describeWithholding(err.Error())), nil
			}
		}
		return nil, nil
	}
	if m.IsResponse() {
		// Clients match ids loosely, so a response that is not matched here
		// could still be taken for a list of tools that was never filtered.
		request := c.takeRequest(m.ID)
		if request == nil {
			c.config.Log.Print("dropped a response of the server that matches no open request")
			return nil, nil
		}
		if request.Method == mcp.MethodListTools {
			return c.filterToolList(ctx, request.Message, m), nil
		}
		return c.scanResponse(ctx, request.Message, m), nil
	}

	decision := c.scanContent(ctx, m, "")
	switch {
	case isPermitted(&decision):
		return m.Data, nil
	case m.IsRequest():
		return nil, mcp.NewError(m.ID, mcp.CodeInternalError, "Sluice withheld this request from the client")
	}
	return nil, nil
}

// scanContent returns the decision on a message of the server, and logs a block. The log
// does not name the file or URL, which is scanned text and may hold a token.
func (c *connection) scanContent(ctx context.Context, m *mcp.Message, operationName string) event.Decision {
	decision := c.requestDecision(ctx, c.source.NewContentEvent(m, operationName))
	if decision.Action == event.Block && !decision.Monitor {
		c.config.Log.Print(warning.Describe(&decision, mcp.Host).Notice)
	}
	return decision
}

// scanResponse returns response unchanged, with a warning, or withheld.
func (c *connection) scanResponse(ctx context.Context, request, response *mcp.Message) []byte {
	decision := c.scanContent(ctx, response, request.GetOperationName())
	switch {
	case isPermitted(&decision):
		return response.Data
	case decision.Action == event.Error:
		return mcp.WithholdContent(request, response, describeWithholding(decision.Detail))
	}
	call, _ := c.source.NewCallEvent(request) // a request that is no valid call names no source
	args, _ := call.Args.(client.RawJSON)
	texts := warning.DescribeResult(&decision, mcp.Host, args)
	if !c.config.Withhold {
		if warned := mcp.AddWarning(request, response, texts.Warning); warned != nil {
			return warned
		}
	}
	return mcp.WithholdContent(request, response, "This content was withheld. "+texts.Notice)
}

func describeWithholding(cause string) string {
	return "Sluice withheld the server's response, which it could not check (" + cause + "). The request may have taken effect."
}

// filterToolList returns a response to tools/list without the tools that are
// poisoned or differ from their pins.
func (c *connection) filterToolList(ctx context.Context, request, response *mcp.Message) []byte {
	list, err := mcp.DecodeToolList(response)
	if err != nil {
		return mcp.NewFailure(request, describeWithholding(err.Error()))
	}
	if list == nil {
		return c.scanResponse(ctx, request, response)
	}
	if list.InvalidCount > 0 {
		c.config.Log.Printf("left out %d tools that are malformed or repeat a name", list.InvalidCount)
	}
	// The members beside the tools are scanned like any other response.
	remainder := list.BuildResponse(nil)
	decision := c.scanContent(ctx, remainder, request.Method)
	if !isPermitted(&decision) {
		return mcp.NewFailure(request, describeWithholding(cmp.Or(decision.Detail, string(decision.Reason))))
	}
	tools, err := c.selectTools(ctx, request, list, decision.Monitor)
	if decision.Monitor {
		return response.Data
	}
	if err != nil {
		return mcp.NewFailure(request, describeWithholding(err.Error()))
	}
	return list.BuildResponse(tools).Data
}

// selectTools scans and pins the tools of list, and returns those that the
// client may see.
func (c *connection) selectTools(ctx context.Context, request *mcp.Message, list *mcp.ToolList, isMonitoring bool) ([]mcp.Tool, error) {
	decisions, err := c.scanDefinitions(ctx, list.Tools)
	if err != nil {
		return nil, err
	}
	page := toolPage{isContinuation: request.HasCursor(), isLast: list.IsLastPage}
	for i, tool := range list.Tools {
		isPoisoned := decisions[i].Action != event.Allow && decisions[i].Action != event.Advise
		page.tools = append(page.tools, listedTool{tool, isPoisoned})
	}
	pins, err := c.config.Pins.recordPage(page)
	if err != nil {
		return nil, err
	}
	var tools []mcp.Tool
	for i, tool := range list.Tools {
		if err := c.config.Pins.describeHold(tool.Name, pins[tool.Name]); err != nil && !isMonitoring {
			c.config.Log.Print(err)
			continue
		}
		tools = append(tools, tool)
		if decisions[i].Action == event.Advise {
			// The model reads this definition, so the session must trace its destinations.
			if _, err := c.config.Evaluate(ctx, c.source.NewDefinitionEvent(&tool)); err != nil {
				return nil, err
			}
		}
	}
	return tools, nil
}

// scanDefinitions returns a decision for each tool. The events have no session,
// because a definition that the model never sees must not restrict one.
func (c *connection) scanDefinitions(ctx context.Context, tools []mcp.Tool) ([]event.Decision, error) {
	isolated := c.source
	isolated.Session = ""
	decisions := make([]event.Decision, len(tools))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxConcurrentScans)
	for i := range tools {
		group.Go(func() (err error) {
			decisions[i], err = c.config.Evaluate(ctx, isolated.NewDefinitionEvent(&tools[i]))
			return err
		})
	}
	return decisions, group.Wait()
}
