package input

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"slices"

	"sluice/event"
	"sluice/internal/input/chat"
	"sluice/internal/input/jsontree"
)

// responseLink is the namespace of the link keys that are ids of responses.
const responseLink = "response"

var sessionNames = []string{"session", "session_id", "sessionId", "conversation_id", "thread_id"}

// selectObject returns the member name of root if it is an object, or else root.
func selectObject(root jsontree.Value, name string) jsontree.Value {
	if member := root.Get(name); member.IsObject() {
		return member
	}
	return root
}

// findEnvelope returns the fields that a record of a model call has outside its messages.
func findEnvelope(root jsontree.Value) rawFields {
	envelope := rawFields{"agent": root.Get("agent"), "session": findSession(root)}
	if timestamp := root.Get("time", "timestamp"); timestamp.Exists() && json.Unmarshal(timestamp.Raw, new(event.Time)) == nil {
		envelope["time"] = timestamp
	}
	return envelope
}

// findSession returns the first session's name that is not empty.
func findSession(root jsontree.Value) jsontree.Value {
	request := selectObject(root, "request")
	for _, object := range []jsontree.Value{root, root.Get("metadata"), request, request.Get("metadata")} {
		for _, name := range sessionNames {
			if session := object.Get(name); session.Exists() && string(session.Raw) != `""` {
				return session
			}
		}
	}
	return findStoredConversation(root)
}

// findStoredConversation returns the id of a conversation of the Responses API.
func findStoredConversation(root jsontree.Value) jsontree.Value {
	for _, name := range []string{"request", "response"} {
		conversation := selectObject(root, name).Get("conversation")
		if conversation.IsObject() {
			conversation = conversation.Get("id")
		}
		if conversation.Text() != "" {
			return conversation
		}
	}
	return jsontree.Value{}
}

// addModelCall adds a record that is a request, a response, both, or one message.
func addModelCall(ctx context.Context, root jsontree.Value, file string, c *chat.Conversation, batch *chat.Batch) {
	request, response := selectObject(root, "request"), selectObject(root, "response")
	c.CheckKeys(request)
	c.CheckKeys(response)
	if root.Get("role", "call_id").Exists() {
		c.AddRequest(root)
	} else {
		readExchange(c, root, request, response)
	}

	// The provider stores the history of these requests, which have only new items.
	previousID := cmp.Or(request.GetText("previous_response_id"), response.GetText("previous_response_id"))
	responseID := ""
	if response.Get("output").Exists() {
		responseID = response.GetText("id")
	}
	if previousID != "" || findStoredConversation(root).Exists() {
		c.PredecessorID = cmp.Or(previousID, responseID)
		c.IsHistory = c.IsHistory || c.PredecessorID != ""
	}
	if c.Common.Session == "" && previousID != "" {
		c.Common.Session = cmp.Or(batch.FindLink(ctx, responseLink, previousID), chat.DeriveSession(previousID))
	}
	if c.Common.Session == "" && responseID != "" && !c.IsHistory && request.Get("input").Exists() {
		c.Common.Session, c.IsHistory = chat.DeriveSession(responseID), true
	}
	useFileAsSession(c, file)
	// A conversation that continues from a provisional session gets one of its own.
	if isProvisional := batch.Add(c); responseID != "" && len(c.Common.Session) <= event.MaxNameLength {
		if isProvisional || c.Common.Session == "" {
			c.Common.Session = chat.DeriveSession(responseID)
		}
		batch.Links.Set(c.Common.Session, responseLink, responseID)
	}
}

// readExchange adds what a record sent to a model, and what the model answered.
func readExchange(c *chat.Conversation, root, request, response jsontree.Value) {
	messages := root.Get("messages", "input", "message")
	if !messages.Exists() {
		messages = request.Get("messages", "input")
	}
	variables := request.Get("prompt").Get("variables")
	outputs := slices.Clone(response.Get("output").List())
	for _, choice := range response.Get("choices").List() {
		outputs = append(outputs, choice.Get("message"))
	}
	if response.Get("role").Exists() {
		outputs = append(outputs, response)
	}
	switch {
	case messages.IsString() && messages.HasName("input"): // the Responses API's short form
		c.AddRequest(jsontree.NewObject(jsontree.NewString("user").WithName("role"), messages.WithName("content")))
	case messages.Exists():
		addMessageList(c, messages)
	case len(outputs) == 0 && !variables.Exists():
		c.SetError(errors.New(`the record is not a message or a response, and has no "messages" or "input"`))
	}
	for _, output := range outputs {
		c.AddResponse(output)
	}
	c.AddToolDefinitions(request.Get("tools"))
	c.AddToolDefinitions(request.Get("functions"))
	c.AddContext("prompt_variables", variables)
}

// addMessageList adds a list of messages or one message, either of which may be
// JSON text in a string.
func addMessageList(c *chat.Conversation, messages jsontree.Value) {
	messages = messages.ParseEmbedded()
	if !messages.IsArray() && !messages.IsObject() {
		c.SetError(errors.New(`"messages" must be a list of messages, or one message`))
	}
	c.IsHistory = messages.IsArray()
	c.AddRequest(messages)
}

// useFileAsSession names the session of a record that has no other means to find it.
func useFileAsSession(c *chat.Conversation, file string) {
	if c.Common.Session == "" && !c.IsHistory && file != "" {
		c.Common.Session = "file:" + file
	}
}
