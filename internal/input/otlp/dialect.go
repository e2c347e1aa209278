package otlp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice/event"
	"sluice/internal/input/chat"
	"sluice/internal/input/jsontree"
)

// An operationKind says what a span or log record is about.
type operationKind int

const (
	otherOperation operationKind = iota
	modelOperation
	toolOperation
)

// classifyOperation goes by attributes, since the names of spans vary. The spans
// of chains and agents repeat parts of messages, and are not read.
func classifyOperation(a attributes) operationKind {
	switch strings.ToLower(a.getText("openinference.span.kind", "gen_ai.operation.name", "llm.request.type")) {
	case "llm", "chat", "text_completion", "generate_content", "completion":
		return modelOperation
	case "tool", "execute_tool":
		return toolOperation
	case "":
		if a.get("gen_ai.input.messages", "gen_ai.output.messages") != nil {
			return modelOperation
		}
	}
	return otherOperation
}

var sessionKeys = []string{
	"gen_ai.conversation.id", "session.id", "traceloop.association.properties.thread_id", "traceloop.association.properties.session_id",
}

// findAgent returns the agent's name on a span, or "".
func findAgent(a attributes) string {
	if name := a.getText("gen_ai.agent.name", "agent.name", "traceloop.association.properties.lc_agent_name"); name != "" {
		return name
	}
	metadata, _ := a.parseJSON("metadata") // the application's own data, which need not be JSON
	return metadata.GetText("lc_agent_name")
}

// readModelCall adds the messages and tool definitions of a model call to c.
func readModelCall(c *chat.Conversation, a attributes, hasDroppedAttributes bool) {
	readMessages := func(key, openInferencePrefix, legacyPrefix string) jsontree.Value {
		messages, err := a.parseJSON(key)
		if err != nil {
			c.SetError(fmt.Errorf("%s: %w", key, err))
		}
		if messages.Exists() {
			return messages
		}
		flattened := slices.Concat(a.splitList(openInferencePrefix, "message."), a.splitList(legacyPrefix, ""))
		// An SDK drops the oldest attributes. Without its role, a system prompt would be scanned.
		if hasDroppedAttributes && len(flattened) > 0 && flattened[0].get("role") == nil {
			flattened = flattened[1:]
		}
		return convertList(flattened, convertFlattenedMessage)
	}
	c.AddRequest(readMessages("gen_ai.input.messages", "llm.input_messages.", "gen_ai.prompt."))
	c.AddResponse(readMessages("gen_ai.output.messages", "llm.output_messages.", "gen_ai.completion."))

	definitions, err := a.parseJSON("gen_ai.tool.definitions")
	if err != nil {
		definitions = convertValue(a.get("gen_ai.tool.definitions"))
	}
	c.AddToolDefinitions(definitions)
	for _, tool := range a.splitList("llm.tools.", "tool.") {
		c.AddToolDefinitions(convertValue(tool.get("json_schema")))
	}
}

func convertList(elements []attributes, convert func(attributes) jsontree.Value) jsontree.Value {
	values := make([]jsontree.Value, len(elements))
	for i, element := range elements {
		values[i] = convert(element)
	}
	return jsontree.NewArray(values...)
}

// convertFlattenedMessage returns a message in the shape of Chat Completions.
func convertFlattenedMessage(message attributes) jsontree.Value {
	content := convertValue(message.get("content"))
	if blocks := convertList(message.splitList("contents.", "message_content."), convertFlattenedBlock); len(blocks.Children()) > 0 {
		// Some instrumentation repeats the blocks' text as the content.
		var text strings.Builder
		for _, block := range blocks.Children() {
			text.WriteString(block.GetText("text"))
		}
		if content.Text() == text.String() {
			content = jsontree.Value{}
		}
		content = jsontree.NewArray(append(content.List(), blocks.Children()...)...)
	}
	return jsontree.NewObject(
		message.getMember("role", "role"), message.getMember("name", "name"), message.getMember("tool_call_id", "tool_call_id"),
		content.WithName("content"),
		convertList(message.splitList("tool_calls.", "tool_call."), convertFlattenedCall).WithName("tool_calls"),
	)
}

func convertFlattenedBlock(block attributes) jsontree.Value {
	members := make([]jsontree.Value, len(block))
	for i, attribute := range block {
		members[i] = convertValue(attribute.GetValue()).WithName(attribute.GetKey())
	}
	return jsontree.NewObject(members...)
}

func convertFlattenedCall(call attributes) jsontree.Value {
	return jsontree.NewObject(call.getMember("id", "id"), call.getMember("name", "function.name", "name"),
		call.getMember("arguments", "function.arguments", "arguments"))
}

// readToolSpan returns the call and result of a tool span, without LangChain's
// wrappers. The result's payload is absent if the span has none.
func readToolSpan(a attributes) (call, result chat.Item) {
	arguments := convertValue(a.get("gen_ai.tool.call.arguments", "input.value")).ParseEmbedded()
	if arguments.Get("input_str").Exists() && arguments.Get("inputs").Exists() {
		arguments = arguments.Get("inputs")
	}
	if !arguments.IsObject() {
		arguments = jsontree.NewObject(arguments.WithName("input"))
	}
	output := convertValue(a.get("gen_ai.tool.call.result", "output.value"))
	callID := a.getText("gen_ai.tool.call.id", "tool.id", "traceloop.association.properties.lc_tool_call_id")
	// Only LangChain's spans are unwrapped: another tool could imitate the wrapper to hide text beside it.
	if a.get("metadata", "traceloop.entity.output") != nil {
		wrapper := output.ParseEmbedded()
		for _, message := range []jsontree.Value{wrapper.Get("data"), wrapper.Get("output").Get("kwargs")} {
			if message.GetText("type") == "tool" && message.Get("content").Exists() {
				output, callID = message.Get("content"), cmp.Or(callID, message.GetText("tool_call_id"))
			}
		}
	}
	tool := a.getText("gen_ai.tool.name", "tool.name")
	return chat.Item{Kind: event.ToolCall, CallID: callID, Tool: cmp.Or(tool, "unknown"), Payload: arguments},
		chat.Item{Kind: event.ToolResult, CallID: callID, Tool: tool, Payload: output}
}

// convertMessageEvent returns the message in the body of a log record, and whether
// it is the model's output. The message is absent for an event of another name.
func convertMessageEvent(eventName string, body jsontree.Value) (message jsontree.Value, isResponse bool) {
	role := "assistant"
	switch eventName {
	case "gen_ai.choice":
		body, isResponse = body.Get("message"), true
	case "gen_ai.system.message", "gen_ai.user.message", "gen_ai.assistant.message", "gen_ai.tool.message":
		role = strings.Split(eventName, ".")[1]
	default:
		return jsontree.Value{}, false
	}
	members := []jsontree.Value{jsontree.NewString(role).WithName("role")}
	if !body.IsObject() {
		return jsontree.NewObject(append(members, body.WithName("content"))...), isResponse
	}
	for _, member := range body.Children() {
		if !member.HasName("role") {
			members = append(members, member)
		}
	}
	return jsontree.NewObject(members...), isResponse
}
