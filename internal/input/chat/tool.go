package chat

import (
	"cmp"
	"slices"
	"strings"

	"sluice/event"
	"sluice/internal/input/jsontree"
)

var (
	// argumentNames are the members in which the model writes a call's arguments.
	argumentNames = []string{"arguments", "input", "action", "operation", "actions", "code", "queries"}
	// outputNames are the members that hold a tool's output.
	outputNames = []string{"content", "output", "outputs", "response", "result", "results", "error"}
	// qualifierNames are the members that qualify a tool's name.
	qualifierNames = []string{"server_label", "server_name", "namespace", "toolset_name"}
)

func isCallType(itemType string) bool {
	return hasAnySuffix(itemType, "_call", "tool_use") ||
		slices.Contains([]string{"mcp_approval_request", "program", "toolcall", "tooluse", "functioncall"}, itemType)
}

// IsResult reports whether v is a block or item that answers a call.
func IsResult(v jsontree.Value) bool {
	return hasAnySuffix(getType(v), "tool_result", "_call_output", "_call_response")
}

// addCall adds a call and, if the provider ran the tool, its result.
func (c *Conversation) addCall(call jsontree.Value) {
	callID, itemType := call.GetText("call_id", "id"), getType(call)
	if nested := call.Get("function", "custom"); nested.IsObject() { // Chat Completions
		c.CheckKeys(call)
		c.addRemainder(call, nested.Name())
		call = nested
	}
	c.CheckKeys(call)
	tool := buildToolName(call, itemType)
	c.addItem(Item{Kind: event.ToolCall, CallID: callID, Tool: tool, Payload: extractArguments(call)})

	// A member of unknown meaning is both an argument and a result.
	outputs := selectMembers(call, slices.Concat(argumentNames, qualifierNames)...)
	outputs = append(outputs, call.Get("action").Get("sources"))
	outputs = slices.DeleteFunc(outputs, func(member jsontree.Value) bool { return !member.HasName(outputNames...) && !holdsText(member) })
	if len(outputs) > 0 {
		c.addItem(Item{Kind: event.ToolResult, CallID: callID, Tool: tool, Payload: joinOutputs(outputs)})
	}
}

// buildToolName returns the name by which the policy knows a call's tool. That of
// a remote tool includes its server, so that it cannot pass for a built-in one.
func buildToolName(call jsontree.Value, itemType string) string {
	name := call.GetText("name")
	server, namespace := call.GetText("server_label", "server_name"), call.GetText("namespace", "toolset_name")
	switch {
	case server != "" || strings.HasPrefix(itemType, "mcp_"):
		return "mcp__" + cmp.Or(server, "unknown") + "__" + name
	case name != "" && namespace != "" && namespace != "functions":
		return strings.TrimRight(namespace, "_") + "__" + name
	case name != "" || hasAnySuffix(itemType, "function", "function_call", "custom", "tool_call", "tool_use"):
		return name // the event decoder rejects an empty one
	}
	return strings.TrimSuffix(itemType, "_call") // a built-in tool of the Responses API
}

// extractArguments returns a call's arguments: an object, or a function's JSON
// text, which the event decoder validates.
func extractArguments(call jsontree.Value) jsontree.Value {
	if arguments := call.Get(argumentNames...); arguments.HasName("arguments") || arguments.ParseEmbedded().IsObject() {
		return arguments
	}
	return jsontree.NewObject(selectMembers(call, slices.Concat(outputNames, qualifierNames)...)...)
}

// addClientResult adds the result of a tool that the client ran.
func (c *Conversation) addClientResult(result jsontree.Value) {
	c.addResult(result)
	c.awaitsModel = true
}

// addResult adds all the content of a result, or of an item of an unknown type.
func (c *Conversation) addResult(result jsontree.Value) {
	it := Item{Kind: event.ToolResult, Payload: result, CallID: result.GetText("tool_call_id", "tool_use_id", "call_id")}
	if result.IsObject() {
		it.Payload = joinOutputs(selectMembers(result))
	}
	if IsResult(result) || result.Get("role").Exists() {
		it.CallID, it.Tool = cmp.Or(it.CallID, result.GetText("id")), result.GetText("name")
	} else if name := result.Get("name"); name.Exists() { // not a tool's name, so it is content
		it.Payload = joinOutputs(append(selectMembers(result), name))
	}
	c.addItem(it)
}

// joinOutputs returns members as one value.
func joinOutputs(members []jsontree.Value) jsontree.Value {
	if len(members) == 1 && members[0].HasName(outputNames...) {
		return members[0]
	}
	return jsontree.NewObject(members...)
}
