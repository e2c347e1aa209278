package transcript

import (
	"sluice/event"
	"sluice/internal/input/chat"
	"sluice/internal/input/jsontree"
)

// isProviderMessage reports whether e is a message as a model's API takes it, and
// not in a host's own format.
func (e *entry) isProviderMessage(host string) bool {
	return host == "" && e.messagePath == nil && (e.role == roleUser || e.role == roleAssistant)
}

// buildProviderEvents returns the events of a provider's message, which continues
// conversation. It reads and extends toolNames, which maps call IDs to tool names.
func (e *entry) buildProviderEvents(common event.Fields, conversation *chat.Conversation, toolNames map[string]string) []event.Fields {
	message, err := jsontree.Parse(compactJSON(e.message.raw))
	conversation.Items, conversation.Err = conversation.Items[:0], err
	conversation.AddRequest(message)
	if conversation.Err != nil {
		return []event.Fields{newEvent(common, event.Unscanned)}
	}
	events := make([]event.Fields, len(conversation.Items))
	for i, item := range conversation.Items {
		switch {
		case item.Kind == event.ToolCall:
			toolNames[item.CallID] = item.Tool
		case item.Kind == event.ToolResult && item.CallID != "":
			item.Tool = toolNames[item.CallID]
		case item.Kind == event.UserMessage && item.Origin == "":
			item.Origin = e.getOrigin()
		}
		events[i] = item.ApplyTo(common)
	}
	return events
}
