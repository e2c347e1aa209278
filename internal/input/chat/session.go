package chat

import (
	"slices"

	"sluice/event"
)

// minUniqueCallIDLength is the length from which a call's id is taken to be random.
// A shorter one may be a counter, which is equal in different conversations.
const minUniqueCallIDLength = 16

// DeriveSession returns the name of a session that has none, from values that identify it.
func DeriveSession(values ...string) string {
	return "conversation:" + digest{}.combine(values...).String()
}

// deriveSession returns the session of an unnamed conversation: a hash of its
// items up to its first call. Every process derives the same one, and the call's
// id separates conversations that begin alike.
//
// Until it has a call, a conversation has a provisional session, which it shares
// with those that have the same first item. That decides no call, since the first
// call takes the whole history to the final session.
func (t *Tracker) deriveSession(c *Conversation) (session string, isProvisional bool) {
	anchorIndex := slices.IndexFunc(c.Items, func(it Item) bool { return it.Kind == event.ToolCall || it.CallID != "" })
	var chain digest
	for i := range min(max(anchorIndex+1, 1), len(c.Items)) {
		chain = chain.combine(c.Items[i].hashIdentity().String())
	}
	session = DeriveSession(c.Scope, chain.String())
	if anchorIndex < 0 {
		return session, true
	}
	if len(c.Items[anchorIndex].CallID) >= minUniqueCallIDLength {
		return session, false
	}
	// If the id is not unique, a different first result marks a different conversation.
	following := c.Items[anchorIndex:]
	if i := slices.IndexFunc(following, func(it Item) bool { return it.Kind == event.ToolResult }); i >= 0 {
		result := following[i].hashContent()
		if first, isKnown, _ := t.firstResults.PeekOrAdd(session, result); isKnown && first != result {
			return DeriveSession(session, result.String()), false
		}
	}
	return session, false
}
