package mcp

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// The headers of Streamable HTTP.
const (
	HeaderSessionID       = "Mcp-Session-Id"
	HeaderProtocolVersion = "Mcp-Protocol-Version"
)

// SetRoutingHeaders sets the headers in which 2026-07-28 repeats parts of m.
// definition is that of the tool that m calls, or nil.
func (m *Message) SetRoutingHeaders(header http.Header, definition jsontext.Value) {
	header.Set("Mcp-Method", m.Method)
	switch m.Method {
	case MethodCallTool, methodGetPrompt:
		header.Set("Mcp-Name", encodeHeaderValue(m.params.getString("name")))
	case MethodReadResource:
		header.Set("Mcp-Name", encodeHeaderValue(m.params.getString("uri")))
	}
	if definition != nil {
		setParameterHeaders(header, gjson.GetBytes(definition, "inputSchema"), gjson.ParseBytes(m.params.get("arguments")))
	}
}

// setParameterHeaders sets a header for each scalar in arguments whose property
// in schema has an x-mcp-header annotation.
func setParameterHeaders(header http.Header, schema, arguments gjson.Result) {
	values := arguments.Map()
	for name, property := range schema.Get("properties").ForEach {
		value := values[name.Str]
		if value.IsObject() {
			setParameterHeaders(header, property, value)
		} else if suffix := property.Get("x-mcp-header").Str; suffix != "" && value.Type != gjson.Null && !value.IsArray() {
			header.Set("Mcp-Param-"+suffix, encodeHeaderValue(value.String()))
		}
	}
}

// encodeHeaderValue returns value, in the protocol's base64 form if HTTP would
// not preserve it.
func encodeHeaderValue(value string) string {
	const prefix, suffix = "=?base64?", "?="
	isPrintable := !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
	looksEncoded := strings.HasPrefix(value, prefix) && strings.HasSuffix(value, suffix)
	if isPrintable && !looksEncoded && value == strings.TrimSpace(value) {
		return value
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(value)) + suffix
}
