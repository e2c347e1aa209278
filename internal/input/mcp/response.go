package mcp

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sluice/event"
)

// An ErrorCode is the code of a JSON-RPC error.
type ErrorCode int

// The codes of the errors that the proxy sends.
const (
	CodeInvalidRequest ErrorCode = -32600
	CodeMethodNotFound ErrorCode = -32601
	CodeInvalidParams  ErrorCode = -32602
	CodeInternalError  ErrorCode = -32603
)

// quoteText returns text as a JSON string of valid UTF-8.
func quoteText(text string) jsontext.Value {
	return event.JSONString(strings.ToValidUTF8(text, "\uFFFD"))
}

func newResponse(id jsontext.Value, role string, value []byte) []byte {
	if id == nil {
		id = jsontext.Value("null")
	}
	return object{{"jsonrpc", jsontext.Value(`"2.0"`)}, {"id", id}, {role, value}}.encode()
}

// NewError returns an error response. id may be nil.
func NewError(id jsontext.Value, code ErrorCode, text string) []byte {
	return newResponse(id, "error", fmt.Appendf(nil, `{"code":%d,"message":%s}`, code, quoteText(text)))
}

// NewFailure returns the response to a request that did not succeed. For a tool
// call it is a failed result, which clients show to the model, and else an error.
func NewFailure(request *Message, text string) []byte {
	if request.Method != MethodCallTool {
		return NewError(request.ID, CodeInternalError, text)
	}
	result := object{{"content", fmt.Appendf(nil, "[%s]", newTextBlock(text))}, {"isError", jsontext.Value("true")}}
	if request.GetProtocolVersion() != "" {
		result = result.with("resultType", quoteText("complete"))
	}
	return newResponse(request.ID, "result", result.encode())
}

func newTextBlock(text string) []byte {
	return fmt.Appendf(nil, `{"type":"text","text":%s}`, quoteText(text))
}

// withMember returns a copy of m in which the top-level member name has value.
func (m *Message) withMember(name string, value []byte) *Message {
	changed := *m
	changed.members = m.members.with(name, value)
	changed.Data = changed.members.encode()
	return &changed
}

// AddWarning returns response with warning before its content. It returns nil
// if response is not a tool's result, a resource or a prompt.
func AddWarning(request, response *Message, warning string) []byte {
	arrayName, element := "content", newTextBlock(warning)
	switch request.Method {
	case MethodCallTool, "tasks/result":
	case MethodReadResource:
		arrayName = "contents"
		element = fmt.Appendf(nil, `{"uri":"sluice://warning","mimeType":"text/plain","text":%s}`, quoteText(warning))
	case methodGetPrompt:
		arrayName = "messages"
		element = fmt.Appendf(nil, `{"role":"user","content":%s}`, element)
	default:
		return nil
	}
	result := response.members.getObject("result")
	array := result.get(arrayName)
	if array.Kind() != '[' {
		return nil
	}
	rest := array[len("["):]
	if rest.Kind() != ']' {
		element = append(element, ',')
	}
	return response.withMember("result", result.with(arrayName, slices.Concat([]byte("["), element, rest)).encode()).Data
}

// WithholdContent returns a replacement for response that has text in place of
// all that a client shows to a model. The client can still negotiate a revision:
// an error keeps its code, and a handshake its versions and capabilities.
func WithholdContent(request, response *Message, text string) []byte {
	if code, err := strconv.Atoi(string(response.members.getObject("error").get("code"))); err == nil {
		return NewError(request.ID, ErrorCode(code), text)
	}
	result := response.members.getObject("result")
	if result == nil || request.Method != MethodInitialize && request.Method != MethodDiscover {
		return NewFailure(request, text)
	}
	handshake := object{{"instructions", quoteText(text)}}
	if request.Method == MethodInitialize {
		handshake = handshake.with("serverInfo", []byte(`{"name":"withheld by Sluice","version":""}`))
	}
	for _, name := range [...]string{"protocolVersion", "supportedVersions", "capabilities", "resultType", "ttlMs", "cacheScope"} {
		if value := result.get(name); value != nil {
			handshake = handshake.with(name, value)
		}
	}
	return newResponse(request.ID, "result", handshake.encode())
}
