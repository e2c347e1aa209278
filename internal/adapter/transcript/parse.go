package transcript

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// An entry is one line of a file, row of a store or element of a list.
type entry struct {
	before, json, after string // the JSON text, and the whitespace around it
	line                int    // in a store, the row's sequence number

	kind           string // the envelope's type
	id, parent     string
	broken         bool
	hasParentField bool // it has a parentId member, which may be null

	root        jsonValue // json as first parsed; a repair does not update it
	message     jsonValue
	messagePath []string // the path from root to message; nil for a bare message
	role        string
	blocks      []jsonValue
	calls       []toolUse
	results     []toolUse
}

// A toolUse is a call or a result.
type toolUse struct {
	id    string
	block int // index in the message's content, or wholeEntry
}

// envelopeMessagePath is the messagePath of every entry that has an envelope.
var envelopeMessagePath = []string{"message"}

// wholeEntry is the block index that refers to the entry itself.
const wholeEntry = -1

// Roles, and the types of block that carry calls and results.
const (
	roleUser      = "user"
	roleAssistant = "assistant"
	roleResult    = "toolResult"

	openClawCall    = "toolCall"
	anthropicCall   = "tool_use"
	anthropicResult = "tool_result"
)

const whitespace = " \t\r\n"

// parseTranscript splits text, which is JSON Lines or one JSON document with a
// message list, into entries.
func parseTranscript(path, text string) (*Transcript, error) {
	t := &Transcript{Path: path}
	first, _, _ := strings.Cut(strings.TrimLeft(text, whitespace), "\n")
	first = strings.TrimSpace(first)
	if list, ok := findMessageList(text); ok {
		t.splitList(text, list)
	} else if first == "{" || strings.HasPrefix(first, "[") || isListStart(first) {
		// Read line by line, a damaged document would be "repaired" to nothing.
		_, syntaxErr := parseJSON(text)
		return nil, errors.Join(errNotTranscript, syntaxErr)
	} else {
		t.splitLines(text)
	}

	recognised := len(t.entries) == 0
	for i := range t.entries {
		e := &t.entries[i]
		if e.role == "tool" || e.message.getMember("tool_calls").exists() {
			return nil, errors.New("messages in OpenAI's format are not supported")
		}
		if e.kind == "session" {
			t.Session = cmp.Or(t.Session, e.id)
		}
		isMessage := e.role != "" && (e.messagePath != nil || e.message.getMember("content").exists())
		recognised = recognised || e.kind == "session" || isMessage
	}
	if !recognised {
		return nil, errNotTranscript
	}
	return t, nil
}

// isListStart reports whether line is the start of a request whose messages follow.
func isListStart(line string) bool {
	return strings.HasSuffix(line, "[") || strings.HasSuffix(line, ",")
}

// findMessageList returns the message array of a document that is either that
// array or a request with a "messages" member.
func findMessageList(text string) (jsonValue, bool) {
	root, err := parseJSON(text)
	if err != nil {
		return jsonValue{}, false
	}
	if root.isArray() {
		return root, true
	}
	list := root.getMember("messages")
	return list, list.isArray()
}

// splitList makes an entry of each element of list, and keeps the text between them.
func (t *Transcript) splitList(text string, list jsonValue) {
	offset := list.offset + len("[")
	t.prefix, t.separator = text[:offset], ","
	line := 1 + strings.Count(t.prefix, "\n")
	t.entries = make([]entry, 0, list.countChildren())
	for _, element := range list.iterateChildren {
		start := element.offset
		gap := text[offset:start]
		line += strings.Count(gap, "\n")
		e := newEntry(element.raw, line)
		e.before = gap
		if after, before, found := strings.Cut(gap, ","); found {
			t.entries[len(t.entries)-1].after, e.before = after, before
		}
		t.entries = append(t.entries, e)
		line += strings.Count(element.raw, "\n")
		offset = start + len(element.raw)
	}
	t.suffix = text[offset:]
}

// splitLines makes an entry of each non-blank line, and keeps the text between them.
func (t *Transcript) splitLines(text string) {
	entryCount := 0
	for line := range strings.Lines(text) {
		if strings.Trim(line, whitespace) != "" {
			entryCount++
		}
	}
	t.entries = make([]entry, 0, entryCount)

	number, end, offset := 0, 0, 0
	for line := range strings.Lines(text) {
		number++
		if body := strings.Trim(line, whitespace); body != "" {
			start := offset + strings.Index(line, body)
			e := newEntry(body, number)
			e.before, e.after = text[end:start], text[start+len(body):offset+len(line)]
			t.entries = append(t.entries, e)
			end = offset + len(line)
		}
		offset += len(line)
	}
	t.suffix = text[end:]
}

// entryDepth is the depth of a block's members: message, content, block, member.
const entryDepth = 4

// newEntry parses raw. The entry is marked broken if raw is not a JSON object,
// or repeats a name: no host writes a name twice, but two spliced lines do, and
// readers disagree on which value applies.
func newEntry(raw string, line int) entry {
	root, err := parseJSON(raw)
	if err != nil || !root.isObject() || root.hasDuplicateName(entryDepth) {
		return entry{json: raw, line: line, broken: true}
	}
	e := entry{json: raw, line: line, root: root}
	e.kind = root.getString("type")
	e.id = normalizeID(root.getString("id"))
	e.parent = normalizeID(root.getString("parentId"))
	e.hasParentField = root.getMember("parentId").exists()
	e.message = root
	if message := root.getMember("message"); message.isObject() {
		e.message = message
		e.messagePath = envelopeMessagePath
	} else if root.getMember("role").exists() {
		e.id = "" // a bare message's ID is the provider's, and not part of the tree
	}
	e.role = e.message.getString("role")
	if content := e.message.getMember("content"); content.isArray() {
		e.blocks = make([]jsonValue, 0, content.countChildren())
		for _, block := range content.iterateChildren {
			e.blocks = append(e.blocks, block)
		}
	}
	if e.role == roleResult {
		e.results = []toolUse{{cmp.Or(e.message.getString("toolCallId"), e.message.getString("toolUseId")), wholeEntry}}
		return e
	}
	for i, block := range e.blocks {
		switch block.getString("type") {
		case openClawCall, anthropicCall, "toolUse", "functionCall":
			e.calls = append(e.calls, toolUse{block.getString("id"), i})
		case anthropicResult:
			e.results = append(e.results, toolUse{block.getString("tool_use_id"), i})
		}
	}
	return e
}

// normalizeID returns id as it will be read after a repair has encoded it again.
func normalizeID(id string) string { return strings.ToValidUTF8(id, "\ufffd") }

// isSentToModel reports whether the host sends e to the model as a turn.
func (e *entry) isSentToModel() bool {
	switch e.role {
	case roleUser, roleResult:
		return true
	case roleAssistant:
		// OpenClaw records what it delivered to a chat, and never replays that.
		return e.message.getString("provider") != "openclaw" || len(e.calls) > 0
	}
	return false
}

// isEmptyTurn reports whether e is a turn with no content.
func (e *entry) isEmptyTurn() bool {
	if !e.isSentToModel() || e.role == roleResult {
		return false
	}
	// OpenClaw keeps the attachments of a message beside its content.
	for _, mediaPath := range [][]string{{"__openclaw", "media"}, {"MediaPath"}, {"MediaPaths"}} {
		if e.role == roleUser && e.message.getMember(mediaPath...).exists() {
			return false
		}
	}
	if len(e.blocks) > 0 {
		return !slices.ContainsFunc(e.blocks, func(b jsonValue) bool { return !isBlankText(b) })
	}
	content := e.message.getMember("content")
	return !content.isObject() && strings.TrimSpace(content.unquote()) == ""
}

func isBlankText(block jsonValue) bool {
	return block.getString("type") == "text" && strings.TrimSpace(block.getString("text")) == ""
}
