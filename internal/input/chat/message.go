package chat

import (
	"bytes"
	"slices"
	"strings"

	"sluice/event"
	"sluice/internal/input/jsontree"
)

// metadataNames are the members that identify or account for an item. The model
// does not read them as text.
var metadataNames = []string{
	"type", "role", "id", "call_id", "tool_call_id", "tool_use_id", "name", "status", "is_error", "index", "caller",
	"cache_control", "prompt_cache_breakpoint", "encrypted_content", "signature", "logprobs", "usage",
}

// reasoningNames are the members of an assistant message that hold its reasoning.
var reasoningNames = []string{"reasoning", "reasoning_content", "reasoning_details", "thinking_blocks"}

// hostNotePrefixes begin the notes and summaries that hosts insert as user text.
var hostNotePrefixes = []string{
	"<system", "<environment_context", "<user_instructions", "<task-notification", "<local-command-", "<summary",
	"<conversation_summary", "[system", "this session is being continued from", "here is a summary of the conversation",
	"summary of the conversation", "another language model started to solve",
}

func getType(v jsontree.Value) string { return strings.ToLower(v.GetText("type")) }

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

func isTextType(itemType string) bool {
	return itemType == "text" || itemType == "input_text" || itemType == "output_text"
}

func isReasoningType(itemType string) bool {
	return itemType == "reasoning" || itemType == "thinking" || itemType == "redacted_thinking"
}

// addMessage adds the items of a message, or of an item of the Responses API.
func (c *Conversation) addMessage(message jsontree.Value) {
	if c.Err != nil {
		return
	}
	c.CheckKeys(message)
	content := message.Get("content", "parts")
	for _, block := range content.List() {
		c.CheckKeys(block)
	}
	role, itemType := strings.ToLower(message.GetText("role")), getType(message)
	switch {
	case isCallType(itemType):
		c.addCall(message)
	case IsResult(message):
		c.addClientResult(message)
	case isReasoningType(itemType):
	case role == "system" || role == "developer":
		c.addRemainder(message, content.Name())
	case role == "user":
		c.addUserContent(content)
		c.addRemainder(message, content.Name())
	case role == "assistant":
		c.addAssistantMessage(message, content)
	case role == "tool" && content.HasName("parts"):
		for _, part := range content.List() {
			c.addClientResult(part)
		}
		c.addRemainder(message, "parts")
	case role == "tool" || role == "function":
		c.addClientResult(message)
	default:
		c.addResult(message)
	}
}

// addUserContent adds the content of a user-role message. Its text counts as the
// user's only if the message holds nothing but text and follows no tool result:
// hosts put their own notes, files and screenshots in both positions.
func (c *Conversation) addUserContent(content jsontree.Value) {
	var texts, notes []jsontree.Value
	previousCount := len(c.Items)
	for _, block := range content.List() {
		switch {
		case IsResult(block):
			c.addClientResult(block)
		case !block.IsString() && !isTextType(getType(block)):
			c.addResult(block)
		case isHostNote(block):
			notes = append(notes, block)
		default:
			texts = append(texts, block)
		}
	}
	addBlocks := func(blocks []jsontree.Value, origin string) {
		if len(blocks) == 0 {
			return
		}
		payload := content
		if len(blocks) < len(content.List()) {
			payload = jsontree.NewArray(blocks...)
		}
		c.addItem(Item{Kind: event.UserMessage, Origin: origin, Payload: payload})
	}
	if c.awaitsModel || len(c.Items) > previousCount {
		addBlocks(texts, originSystem)
	} else {
		addBlocks(texts, "")
	}
	addBlocks(notes, originSystem)
}

// getBlockText returns the text of a text block, or block if it is a string.
func getBlockText(block jsontree.Value) jsontree.Value {
	if block.IsString() {
		return block
	}
	return block.Get("text", "content", "refusal")
}

// isHostNote reports whether a text block is empty or has one of hostNotePrefixes.
func isHostNote(block jsontree.Value) bool {
	const maxPrefixBytes = 64
	text := strings.TrimSpace(getBlockText(block).Text())
	start := strings.ToLower(text[:min(len(text), maxPrefixBytes)])
	return text == "" || slices.ContainsFunc(hostNotePrefixes, func(prefix string) bool { return strings.HasPrefix(start, prefix) })
}

// addAssistantMessage adds the model's text and calls, and the results and
// citations that the provider has put among them.
func (c *Conversation) addAssistantMessage(message, content jsontree.Value) {
	for _, block := range slices.Concat(content.List(), message.Get("refusal").List()) {
		switch blockType := getType(block); {
		case isCallType(blockType):
			c.addCall(block)
		case isReasoningType(blockType):
		case block.IsString() || isTextType(blockType) || blockType == "refusal":
			text := getBlockText(block)
			if len(text.Raw) > len(`""`) {
				c.addItem(Item{Kind: event.AssistantMessage, Payload: text})
			}
			c.addRemainder(block, text.Name())
		default:
			c.addResult(block)
		}
	}
	c.addRemainder(message, append([]string{content.Name(), "refusal", "tool_calls", "function_call"}, reasoningNames...)...)
	for _, call := range slices.Concat(message.Get("tool_calls").List(), message.Get("function_call").List()) {
		c.addCall(call)
	}
}

// selectMembers returns the members of object other than metadata, nulls, empty
// arrays and excludedNames.
func selectMembers(object jsontree.Value, excludedNames ...string) (members []jsontree.Value) {
	for _, member := range object.Children() {
		isEmptyArray := member.IsArray() && len(member.Children()) == 0
		if member.Exists() && !isEmptyArray && !member.HasName(excludedNames...) && !member.HasName(metadataNames...) {
			members = append(members, member)
		}
	}
	return members
}

// addRemainder adds one result for the members of object that hold text and are
// not among readNames, such as citations.
func (c *Conversation) addRemainder(object jsontree.Value, readNames ...string) {
	members := slices.DeleteFunc(selectMembers(object, readNames...), func(member jsontree.Value) bool { return !holdsText(member) })
	if len(members) > 0 {
		c.addItem(Item{Kind: event.ToolResult, Payload: jsontree.NewObject(members...)})
	}
}

// holdsText reports whether v contains a string other than a short identifier or
// timestamp, which logs add to messages in great variety.
func holdsText(v jsontree.Value) bool {
	const maxIdentifierBytes = 64
	if !v.IsString() {
		return slices.ContainsFunc(v.Children(), func(child jsontree.Value) bool {
			return holdsText(child) || strings.Contains(child.Name(), " ")
		})
	}
	return len(v.Raw) > maxIdentifierBytes || bytes.ContainsFunc(v.Raw, func(r rune) bool { return r == ' ' || r == '\\' || r > '~' })
}
