package jsontree

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
)

// A Value is a node of a tree. The zero Value is an absent one, on which every
// method is valid.
type Value struct {
	Raw      jsontext.Value
	name     []byte // if the value is a member of an object
	children []Value
}

// NewString returns s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func NewString(s string) Value {
	raw, _ := jsontext.AppendQuote(make([]byte, 0, len(s)+len(s)/8+2), s) // the error reports that replacement
	return Value{Raw: raw}
}

// NewArray returns an array of the elements that are not absent.
func NewArray(elements ...Value) Value { return newContainer('[', ']', elements) }

// NewObject returns an object of the members that are not absent. See [Value.WithName].
func NewObject(members ...Value) Value { return newContainer('{', '}', members) }

func newContainer(opener, closer byte, children []Value) Value {
	children = slices.DeleteFunc(slices.Clone(children), func(child Value) bool { return len(child.Raw) == 0 })
	size := 2
	for _, child := range children {
		size += len(child.name) + len(child.Raw) + len(`"":,`)
	}
	raw := append(make([]byte, 0, size), opener)
	for i, child := range children {
		if i > 0 {
			raw = append(raw, ',')
		}
		if opener == '{' {
			raw, _ = jsontext.AppendQuote(raw, child.name) // as in NewString
			raw = append(raw, ':')
		}
		raw = append(raw, child.Raw...)
	}
	return Value{Raw: append(raw, closer), children: children}
}

// WithName returns v as the member name of an object.
func (v Value) WithName(name string) Value {
	v.name = []byte(name)
	return v
}

// Name returns the name of a member.
func (v Value) Name() string { return string(v.name) }

// HasName reports whether v is a member with one of names.
func (v Value) HasName(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return string(v.name) == name })
}

// Exists reports whether v is neither absent nor null.
func (v Value) Exists() bool { return len(v.Raw) > 0 && v.Raw[0] != 'n' }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return len(v.Raw) > 0 && v.Raw[0] == '"' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return len(v.Raw) > 0 && v.Raw[0] == '[' }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return len(v.Raw) > 0 && v.Raw[0] == '{' }

// Children returns the elements of an array or the members of an object. The
// caller must not modify them.
func (v Value) Children() []Value { return v.children }

// List returns the elements of an array, or else v alone if it exists.
func (v Value) List() []Value {
	if v.IsArray() || !v.Exists() {
		return v.children
	}
	return []Value{v}
}

// Get returns the member with the first of names that exists.
func (v Value) Get(names ...string) Value {
	if !v.IsObject() {
		return Value{}
	}
	for _, name := range names {
		for i := range v.children {
			if child := &v.children[i]; string(child.name) == name && child.Exists() {
				return *child
			}
		}
	}
	return Value{}
}

// GetText returns the first non-empty [Value.Text] of the members with those names.
func (v Value) GetText(names ...string) string {
	for _, name := range names {
		if text := v.Get(name).Text(); text != "" {
			return text
		}
	}
	return ""
}

// Text returns the content of a string or the digits of a number, and otherwise "".
func (v Value) Text() string {
	switch v.Raw.Kind() {
	case '"':
		return string(unquote(v.Raw))
	case '0':
		return string(v.Raw)
	default:
		return ""
	}
}

// ParseEmbedded returns the object or array that the string v holds as JSON
// text. It returns any other value unchanged.
func (v Value) ParseEmbedded() Value {
	if !v.IsString() || v.Raw[1] != '{' && v.Raw[1] != '[' {
		return v
	}
	embedded, err := Parse(unquote(v.Raw))
	if err != nil {
		return v
	}
	return embedded
}

// SortMembers returns the members of the object v, sorted by name.
func (v Value) SortMembers() []Value {
	members := slices.Clone(v.children)
	slices.SortStableFunc(members, func(a, b Value) int { return bytes.Compare(a.name, b.name) })
	return members
}

// HasDuplicateName reports whether v is an object with two members of one name.
func (v Value) HasDuplicateName() bool {
	if !v.IsObject() {
		return false
	}
	names := make([][]byte, 0, 16)
	for i := range v.children {
		names = append(names, v.children[i].name)
	}
	slices.SortFunc(names, bytes.Compare)
	return len(slices.CompactFunc(names, bytes.Equal)) < len(v.children)
}
