package transcript

import (
	"encoding/json/jsontext"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// A jsonValue is the source text of a valid JSON value. Members are found by
// scanning it, because a parsed tree takes many times the memory of its text.
// The zero value represents a missing member.
type jsonValue struct {
	raw    string // without surrounding whitespace
	offset int    // the index of raw in the parsed text, so that a repair can replace it
}

// parseJSON validates text as a single JSON value. It accepts duplicate names
// and invalid UTF-8.
func parseJSON(text string) (jsonValue, error) {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err := decoder.SkipValue(); err != nil {
		return jsonValue{}, err
	}
	end := int(decoder.InputOffset())
	if strings.TrimLeft(text[end:], whitespace) != "" {
		return jsonValue{}, fmt.Errorf("unexpected data after the JSON value that ends at offset %d", end)
	}
	raw := strings.TrimLeft(text[:end], whitespace)
	return jsonValue{raw: raw, offset: end - len(raw)}, nil
}

// iterateChildren yields the members of an object with their names, or the
// elements of an array with empty names.
func (v jsonValue) iterateChildren(yield func(string, jsonValue) bool) {
	if v.isObject() || v.isArray() {
		gjson.Result{Type: gjson.JSON, Raw: v.raw}.ForEach(func(name, child gjson.Result) bool {
			return yield(name.Str, jsonValue{raw: child.Raw, offset: v.offset + child.Index})
		})
	}
}

// countChildren returns the number of members or elements.
func (v jsonValue) countChildren() (count int) {
	for range v.iterateChildren {
		count++
	}
	return count
}

func (v jsonValue) exists() bool   { return v.raw != "" }
func (v jsonValue) isObject() bool { return strings.HasPrefix(v.raw, "{") }
func (v jsonValue) isArray() bool  { return strings.HasPrefix(v.raw, "[") }
func (v jsonValue) isTrue() bool   { return v.raw == "true" }

// getMember follows a path of member names, and returns the zero value if one is missing.
func (v jsonValue) getMember(path ...string) jsonValue {
	if len(path) == 0 {
		return v
	}
	for name, child := range v.iterateChildren {
		if name == path[0] {
			return child.getMember(path[1:]...)
		}
	}
	return jsonValue{}
}

// getString returns the string at path, or "" if there is none.
func (v jsonValue) getString(path ...string) string { return v.getMember(path...).unquote() }

// unquote returns the content of a JSON string, or "" for any other value.
func (v jsonValue) unquote() string {
	if !strings.HasPrefix(v.raw, `"`) {
		return ""
	}
	if !strings.Contains(v.raw, `\`) {
		return v.raw[1 : len(v.raw)-1]
	}
	unquoted, _ := jsontext.AppendUnquote(nil, v.raw) // invalid UTF-8 becomes U+FFFD
	return string(unquoted)
}

// hasDuplicateName reports whether an object repeats a name, among the values
// down to depth levels below v.
func (v jsonValue) hasDuplicateName(depth int) bool {
	if depth == 0 {
		return false
	}
	seen := map[string]bool{}
	for name, child := range v.iterateChildren {
		if v.isObject() && seen[name] || child.hasDuplicateName(depth-1) {
			return true
		}
		seen[name] = true
	}
	return false
}

// quoteJSON returns s as a JSON string.
func quoteJSON(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s) // invalid UTF-8 becomes U+FFFD
	return string(quoted)
}

// compactJSON returns the valid JSON text raw on one line, or nil if raw is empty.
func compactJSON(raw string) jsontext.Value {
	if raw == "" {
		return nil
	}
	value := jsontext.Value(raw)
	_ = value.Compact() // parseJSON has validated it
	return value
}

// setMember sets the member called name, in the object at parentPath within
// text, to the JSON text rawValue. A missing member is appended to the object.
// All other bytes of text are preserved.
func setMember(text string, parentPath []string, name, rawValue string) (string, error) {
	root, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	parent := root.getMember(parentPath...)
	if !parent.isObject() {
		return "", fmt.Errorf("set member %q: the value at path %q is not an object", name, parentPath)
	}
	if member := parent.getMember(name); member.exists() {
		return text[:member.offset] + rawValue + text[member.offset+len(member.raw):], nil
	}
	added := quoteJSON(name) + ":" + rawValue
	if parent.countChildren() > 0 {
		added = "," + added
	}
	closingBrace := parent.offset + len(parent.raw) - 1
	return text[:closingBrace] + added + text[closingBrace:], nil
}
