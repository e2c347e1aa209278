package mcp

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

// MaxTools limits the tools of one server.
const MaxTools = 4096

// A Tool is one entry of a tools/list result.
type Tool struct {
	Name string
	// Definition is the entry without _meta, in canonical form (RFC 8785), so
	// that member order and whitespace do not count as a change.
	Definition jsontext.Value

	data jsontext.Value // the entry as it was sent
}

// A ToolList is one page of a server's tools.
type ToolList struct {
	// Tools lacks the entries that are malformed or repeat a name.
	Tools []Tool
	// InvalidCount is the number of those entries.
	InvalidCount int
	// IsLastPage is true if the result has no nextCursor.
	IsLastPage bool

	response *Message
	result   object
}

// HasCursor reports whether a list request asks for a page after the first.
func (m *Message) HasCursor() bool { return m.params.getString("cursor") != "" }

// DecodeToolList returns the tools in a response to tools/list, or nil if it
// has none, as an error response does.
func DecodeToolList(response *Message) (*ToolList, error) {
	if response.members.get("result") == nil {
		return nil, nil
	}
	result, err := parseObject(response.members.get("result"))
	if err != nil {
		return nil, fmt.Errorf("result: %w", err)
	}
	if result.get("tools") == nil {
		return nil, nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(result.get("tools")), lenientJSON...)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '[' {
		return nil, errors.New("result.tools must be an array")
	}
	list := &ToolList{IsLastPage: result.getString("nextCursor") == "", response: response, result: result}
	seenNames := map[string]bool{}
	for decoder.PeekKind() != ']' {
		if len(list.Tools)+list.InvalidCount == MaxTools {
			return nil, fmt.Errorf("result.tools has more than %d entries", MaxTools)
		}
		entry, err := decoder.ReadValue()
		if err != nil {
			return nil, errSyntax
		}
		tool, isValid := decodeTool(entry.Clone())
		if !isValid || seenNames[tool.Name] {
			list.InvalidCount++
			continue
		}
		seenNames[tool.Name] = true
		list.Tools = append(list.Tools, tool)
	}
	return list, nil
}

func decodeTool(entry jsontext.Value) (tool Tool, isValid bool) {
	members, err := parseObject(entry)
	if err != nil {
		return Tool{}, false
	}
	tool = Tool{Name: members.getString("name"), Definition: members.without("_meta").encode(), data: entry}
	err = tool.Definition.Canonicalize(jsontext.AllowInvalidUTF8(true))
	return tool, err == nil && tool.Name != "" && len(tool.Name) <= MaxNameBytes
}

// BuildResponse returns the response with only the given tools of l. If none
// is missing, it is the original.
func (l *ToolList) BuildResponse(tools []Tool) *Message {
	if len(tools) == len(l.Tools) && l.InvalidCount == 0 {
		return l.response
	}
	entries := make([][]byte, len(tools))
	for i := range tools {
		entries[i] = tools[i].data
	}
	array := fmt.Appendf(nil, "[%s]", bytes.Join(entries, []byte(",")))
	return l.response.withMember("result", l.result.with("tools", array).encode())
}

// HasReadOnlyHint reports whether a tool's definition claims that it only reads.
func HasReadOnlyHint(definition jsontext.Value) bool {
	return gjson.GetBytes(definition, "annotations.readOnlyHint").Type == gjson.True
}
