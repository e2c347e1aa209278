package claudecode

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"slices"

	"sluice/event"
)

// lenientJSON accepts what JavaScript's JSON.parse does: lone surrogates and duplicate names.
var lenientJSON = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// A jsonObject holds an object's members in order, with their values undecoded,
// so that editing one member preserves the others. Of duplicates, the last counts.
type jsonObject []jsonMember

type jsonMember struct {
	name  string
	value jsontext.Value
}

// parseObject splits data into members. Null is an empty object. On a syntax
// error it also returns the members that precede the error.
func parseObject(data []byte) (jsonObject, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), lenientJSON)
	token, err := decoder.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return nil, err
	}
	if token.Kind() != '{' {
		return nil, errors.New("expected a JSON object")
	}
	var object jsonObject
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return object, err
		}
		if token.Kind() == '}' {
			break
		}
		name := token.String() // the next read invalidates token
		value, err := decoder.ReadValue()
		if err != nil {
			return object, err
		}
		object = append(object, jsonMember{name, value.Clone()})
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return object, errors.New("unexpected data after the JSON object")
	}
	return object, nil
}

// findIndex returns the index of the last member called name, or -1.
func (o jsonObject) findIndex(name string) int {
	for i, member := range slices.Backward(o) {
		if member.name == name {
			return i
		}
	}
	return -1
}

// getValue returns the value of the member called name, or nil.
func (o jsonObject) getValue(name string) jsontext.Value {
	if i := o.findIndex(name); i >= 0 {
		return o[i].value
	}
	return nil
}

// getString returns the member called name, or "" if it is absent or not a string.
func (o jsonObject) getString(name string) string {
	var text string
	_ = json.Unmarshal(o.getValue(name), &text, lenientJSON)
	return text
}

// getArray returns the elements of the member called name, or nil if it is absent or not an array.
func (o jsonObject) getArray(name string) []jsontext.Value {
	var elements []jsontext.Value
	_ = json.Unmarshal(o.getValue(name), &elements, lenientJSON)
	return elements
}

// setValue replaces the member called name in place, or appends it.
func (o *jsonObject) setValue(name string, value jsontext.Value) {
	if i := o.findIndex(name); i >= 0 {
		(*o)[i].value = value
		return
	}
	*o = append(*o, jsonMember{name, value})
}

func (o *jsonObject) deleteMember(name string) {
	*o = slices.DeleteFunc(*o, func(member jsonMember) bool { return member.name == name })
}

func (o jsonObject) encodeJSON() jsontext.Value {
	members := make([][]byte, len(o))
	for i, member := range o {
		members[i] = slices.Concat(event.JSONString(member.name), []byte(":"), member.value)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}

// encodeArray joins elements into a JSON array, without re-encoding them.
func encodeArray(elements []jsontext.Value) jsontext.Value {
	array := jsontext.Value("[")
	for i, element := range elements {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, element...)
	}
	return append(array, ']')
}
