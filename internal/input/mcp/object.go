package mcp

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice/event"
)

// maxMembers limits the members of an object that is split. Arguments, schemas
// and structured content are never split.
const maxMembers = 256

// Errors of parseObject. None quotes the input.
var (
	errSyntax       = errors.New("not valid JSON")
	errNotObject    = errors.New("not a JSON object")
	errRepeatedName = errors.New("a member name is repeated, ignoring case")
	errMemberCount  = fmt.Errorf("an object has more than %d members", maxMembers)
)

// lenientJSON accepts what the service scans: it checks every repeated member
// of a nested object, and takes invalid UTF-8 as ordinary input.
var lenientJSON = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

// An object is the ordered members of a JSON object, with their values
// unparsed. Names are compared ignoring case, as some peers' decoders do.
type object []member

type member struct {
	name  string
	value jsontext.Value
}

// parseObject validates data and splits it into members, whose values refer to
// data. It rejects a repeated name, since a peer might read the other value.
func parseObject(data []byte) (object, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), lenientJSON...)
	if token, err := decoder.ReadToken(); err != nil {
		return nil, errSyntax
	} else if token.Kind() != '{' {
		return nil, errNotObject
	}
	members := make(object, 0, 4)
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, errSyntax
		}
		name := token.String()
		value, err := decoder.ReadValue()
		switch {
		case err != nil:
			return nil, errSyntax
		case members.get(name) != nil:
			return nil, errRepeatedName
		case len(members) == maxMembers:
			return nil, errMemberCount
		}
		end := int(decoder.InputOffset())
		members = append(members, member{name, data[end-len(value) : end : end]})
	}
	if _, err := decoder.ReadToken(); err != nil || len(bytes.Trim(data[decoder.InputOffset():], " \t\r\n")) > 0 {
		return nil, errSyntax
	}
	return members, nil
}

func (o object) findIndex(name string) int {
	return slices.IndexFunc(o, func(m member) bool { return strings.EqualFold(m.name, name) })
}

// get returns the value of the member name, or nil if there is none.
func (o object) get(name string) jsontext.Value {
	if i := o.findIndex(name); i >= 0 {
		return o[i].value
	}
	return nil
}

// getString returns the member name, or "" if it is not a string.
func (o object) getString(name string) string {
	value := o.get(name)
	if value.Kind() != '"' {
		return ""
	}
	text, _ := jsontext.AppendUnquote(nil, value) // the error is for invalid UTF-8, which is replaced
	return string(text)
}

// getObject returns the member name, or nil if it is not a valid object.
func (o object) getObject(name string) object {
	members, _ := parseObject(o.get(name))
	return members
}

// with returns a copy of o in which the member name has value.
func (o object) with(name string, value []byte) object {
	members := slices.Clone(o)
	if i := o.findIndex(name); i >= 0 {
		members[i].value = value
		return members
	}
	return append(members, member{name, value})
}

// without returns a copy of o that lacks the named members.
func (o object) without(names ...string) object {
	return slices.DeleteFunc(slices.Clone(o), func(m member) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(m.name, name) })
	})
}

// encode returns o as JSON, with each value copied verbatim.
func (o object) encode() []byte {
	data := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			data = append(data, ',')
		}
		data = append(append(append(data, event.JSONString(m.name)...), ':'), m.value...)
	}
	return append(data, '}')
}
