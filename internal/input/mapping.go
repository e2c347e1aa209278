package input

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sluice/event"
	"sluice/internal/fileio"
	"sluice/internal/fileio/yamlfile"
	"sluice/internal/input/chat"
	"sluice/internal/input/jsontree"
)

// A mapping says where a record keeps the fields of an event.
type mapping struct {
	// Fields gives a JSON Pointer for each field. One for "messages" leads to
	// OpenAI or Anthropic messages, which then make the events.
	Fields map[string]string `yaml:"fields"`
	// Values gives the default of a field whose pointer is unset or matches nothing.
	Values map[string]string `yaml:"values"`
	// Kinds and Origins translate the record's values of kind and origin.
	Kinds   map[string]event.Kind `yaml:"kinds"`
	Origins map[string]string     `yaml:"origins"`

	paths map[string][]string
}

func loadMapping(file string) (*mapping, error) {
	data, err := fileio.ReadTextFile(file)
	if err != nil {
		return nil, err
	}
	m := &mapping{paths: map[string][]string{}}
	if err := yamlfile.Unmarshal(data, m); err != nil {
		return nil, err
	}
	known := append(slices.Clip(fieldNames), "messages")
	for _, named := range []map[string]string{m.Fields, m.Values} {
		for name := range named {
			if !slices.Contains(known, name) {
				return nil, fmt.Errorf("events have no field %q; did you mean %q?", name, yamlfile.FindNearestName(name, known))
			}
		}
	}
	for name, pointer := range m.Fields {
		if !strings.HasPrefix(pointer, "/") {
			return nil, fmt.Errorf("fields.%s: %q is not a JSON Pointer, which begins with a slash", name, pointer)
		}
		m.paths[name] = splitPointer(pointer)
	}
	if m.Fields["kind"] == "" && m.Values["kind"] == "" && m.Fields["messages"] == "" {
		return nil, errors.New("the mapping needs fields.kind, values.kind or fields.messages")
	}
	return m, nil
}

// splitPointer returns the reference tokens of a JSON Pointer (RFC 6901).
func splitPointer(pointer string) []string {
	tokens, unescape := strings.Split(pointer, "/")[1:], strings.NewReplacer("~1", "/", "~0", "~")
	for i, token := range tokens {
		tokens[i] = unescape.Replace(token)
	}
	return tokens
}

// resolvePointer returns the value that tokens lead to, which may be null or absent.
func resolvePointer(value jsontree.Value, tokens []string) jsontree.Value {
	for _, token := range tokens {
		children := value.Children()
		index, err := strconv.Atoi(token)
		if value.IsObject() {
			index, err = slices.IndexFunc(children, func(child jsontree.Value) bool { return child.HasName(token) }), nil
		}
		if err != nil || index < 0 || index >= len(children) {
			return jsontree.Value{}
		}
		value = children[index]
	}
	return value
}

// extractFields returns the fields of the record root, with m.Kinds and m.Origins applied.
func (m *mapping) extractFields(root jsontree.Value) rawFields {
	d := rawFields{}
	for name, value := range m.Values {
		d[name] = jsontree.NewString(value)
	}
	for name, tokens := range m.paths {
		if value := resolvePointer(root, tokens); len(value.Raw) > 0 {
			d[name] = value
		}
	}
	if translated, ok := m.Origins[formatScalar(d["origin"])]; ok {
		d["origin"] = jsontree.NewString(translated)
	}
	kind, isKnown := m.Kinds[formatScalar(d["kind"])]
	if !isKnown && kind.UnmarshalText([]byte(d["kind"].Text())) != nil && m.Fields["messages"] == "" {
		return d // the decoder reports the invalid kind
	}
	if kind == event.UserMessage && slices.ContainsFunc(d["text"].List(), chat.IsResult) {
		kind = event.ToolResult
	}
	d["kind"] = jsontree.NewString(kind.String())
	// An event with no origin would be the user's.
	isOriginMissing := string(d["origin"].Raw) == `""` || len(d["origin"].Raw) == 0 && m.paths["origin"] != nil
	if isOriginMissing && (kind == event.UserMessage || m.Fields["messages"] != "") {
		d["origin"] = jsontree.NewString(event.OriginUnknown)
	}
	return d
}

// formatScalar returns the content of a string, "" for null, or else v's JSON.
func formatScalar(v jsontree.Value) string {
	if v.IsString() || !v.Exists() {
		return v.Text()
	}
	return string(v.Raw)
}
