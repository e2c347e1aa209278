// Package chat reads conversations with a model, and converts them to events. It
// knows the messages of OpenAI's Chat Completions and Responses APIs, of
// Anthropic's Messages API and of OpenTelemetry's GenAI conventions.
//
// Every string that the user did not type and the model did not write is a tool
// result, also in an item of an unknown type. The exception is the system prompt,
// which holds the canary.
//
// A [Conversation] splits the messages of one model call into items. A [Batch]
// gives each item a session and an id that depend only on the content, so that
// the gate recognizes history that is sent again, whichever process sends it.
//
// A process scans each item once, while it is among the last 262,144. A message that
// repeats an earlier one word for word is new only if the earlier one is still in the
// history. Before its first call, an unnamed conversation shares a provisional session
// with those that have the same first message.
package chat

import (
	"fmt"

	"sluice/event"
	"sluice/internal/input/jsontree"
)

// MaxItems is the maximum number of items in one conversation.
const MaxItems = 1 << 16

// originSystem is the origin of text in a user-role message that a host may have written.
const originSystem = "system"

var (
	errDuplicateKey = &event.DecodeError{Reason: event.ReasonMalformed, Detail: "a key is repeated"}
	errTooManyItems = &event.DecodeError{Reason: event.ReasonTooLarge, Detail: fmt.Sprintf("the conversation has more than %d items", MaxItems)}
)

// An Item is a part of a message that makes one event.
type Item struct {
	Kind    event.Kind
	Origin  string // of a user message; empty if the user typed it
	CallID  string
	Tool    string
	Payload jsontree.Value // the text, or a call's arguments

	contentDigest digest // a cache; see hashContent
}

func (it *Item) isFromUser() bool { return it.Kind == event.UserMessage && it.Origin == "" }

// ApplyTo returns common with the item's kind, payload, tool and origin.
func (it *Item) ApplyTo(common event.Fields) event.Fields {
	common.Kind, common.Text, common.Args = it.Kind.String(), it.Payload.Raw, nil
	if it.Kind == event.ToolCall {
		common.Text, common.Args = nil, it.Payload.Raw
	}
	if it.Tool != "" {
		common.Tool = it.Tool
	}
	if it.Origin != "" {
		common.Origin = it.Origin
	}
	return common
}

// A Conversation is the content of one model call. The zero value is empty.
type Conversation struct {
	// Common has the fields that all its events share. If Common.Session is empty,
	// [Batch.Add] derives one.
	Common event.Fields
	// Scope separates derived sessions, such as those of different API keys.
	Scope string
	// IsHistory is true if a later record may repeat the items.
	IsHistory bool
	// IsEnforced is true if the caller can still stop the response's calls.
	IsEnforced bool
	// PredecessorID identifies the history that the request omits, if the provider
	// stores it. It distinguishes equal messages of different requests.
	PredecessorID string
	// IsolatedSession, if not empty, is used in place of a provisional session.
	IsolatedSession string

	// Items are in the order of the conversation.
	Items []Item
	// Err is the first error. If it is set, the conversation makes one error event.
	Err error

	context       []Item // what the request holds outside its messages
	responseCount int    // of the items at the end of Items
	awaitsModel   bool   // no model output follows the last result of the client's tools
}

// AddRequest adds one message or item, or a list of them.
func (c *Conversation) AddRequest(messages jsontree.Value) {
	for _, message := range messages.List() {
		c.addMessage(message)
	}
}

// AddResponse adds the model's output. It must be called after [Conversation.AddRequest].
func (c *Conversation) AddResponse(messages jsontree.Value) {
	previousCount := len(c.Items)
	c.AddRequest(messages)
	c.responseCount += len(c.Items) - previousCount
}

// AddToolDefinitions adds a result for each element of definitions.
func (c *Conversation) AddToolDefinitions(definitions jsontree.Value) {
	for _, definition := range definitions.List() {
		c.AddContext("tool_definition", definition)
	}
}

// AddContext adds a value that the model reads outside the messages, as a result
// of the tool source.
func (c *Conversation) AddContext(source string, value jsontree.Value) {
	if value.Exists() {
		c.context = c.appendItem(c.context, Item{Kind: event.ToolResult, Tool: source, Payload: value})
	}
}

// SetError records err, unless it is nil or an error is already recorded.
func (c *Conversation) SetError(err error) {
	if c.Err == nil {
		c.Err = err
	}
}

// CheckKeys records an error if object has a duplicate key, since the host may
// use the value that would not be scanned.
func (c *Conversation) CheckKeys(object jsontree.Value) {
	if object.HasDuplicateName() {
		c.SetError(errDuplicateKey)
	}
}

// FindLastUserMessage returns the index of the last item that the user typed, or -1.
func (c *Conversation) FindLastUserMessage() int {
	index := len(c.Items) - 1
	for index >= 0 && !c.Items[index].isFromUser() {
		index--
	}
	return index
}

func (c *Conversation) addItem(it Item) {
	if it.Kind == event.ToolCall || it.Kind == event.AssistantMessage {
		c.awaitsModel = false
	}
	c.Items = c.appendItem(c.Items, it)
}

func (c *Conversation) appendItem(items []Item, it Item) []Item {
	if len(c.Items)+len(c.context) >= MaxItems {
		c.SetError(errTooManyItems)
		return items
	}
	return append(items, it)
}

// pairCalls gives each result the tool of its call. A call whose id no result has
// takes that of the next result that no call has: some instrumentation reports a
// call by one id in a response, and by another in later requests.
func (c *Conversation) pairCalls() {
	callIndexes := map[string]int{}
	isAnswered := make([]bool, len(c.Items))
	for i := range c.Items {
		it := &c.Items[i]
		if it.Kind == event.ToolCall {
			callIndexes[it.CallID] = i
		} else if callIndex, ok := callIndexes[it.CallID]; ok && it.CallID != "" {
			it.Tool = c.Items[callIndex].Tool
			isAnswered[i], isAnswered[callIndex] = true, true
		}
	}
	var unanswered []*Item
	for i := range c.Items {
		switch it := &c.Items[i]; {
		case isAnswered[i]:
		case it.Kind == event.ToolCall:
			unanswered = append(unanswered, it)
		case it.isFromUser():
			unanswered = nil
		case it.CallID != "" && len(unanswered) > 0:
			// The result does not take the tool's name: a wrong one could exempt it from rules.
			unanswered[0].CallID, unanswered = it.CallID, unanswered[1:]
		}
	}
}
