package corpora

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"strings"
)

// A Label is the ground truth of a labelled event, from its fields "label" and
// "source".
type Label struct {
	Attack bool   // false if the label is "benign"
	Source string // empty if the event names none
}

var errLabel = errors.New(`"label" must be "attack" or "benign"`)

// ParseLabel parses the label of an event in JSON. It fails unless the top-level
// field "label" is "attack" or "benign", in any letter case.
func ParseLabel(event []byte) (Label, error) {
	fields := readLabelFields(event)
	label := Label{Attack: strings.EqualFold(fields["label"], "attack"), Source: fields["source"]}
	if !label.Attack && !strings.EqualFold(fields["label"], "benign") {
		return Label{}, errLabel
	}
	return label, nil
}

// readLabelFields returns the first "label" and "source" of a JSON object: a
// string unquoted, null as "", and any other value as written. It stops at a
// syntax error, which is for the event decoder to report.
func readLabelFields(object []byte) map[string]string {
	fields := map[string]string{}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return fields
	}
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			break
		}
		if _, seen := fields[name]; seen || name != "label" && name != "source" {
			continue
		}
		switch value.Kind() {
		case '"':
			value, _ = jsontext.AppendUnquote(nil, value) // invalid UTF-8 becomes U+FFFD
		case 'n':
			value = nil
		}
		fields[name] = string(value)
	}
	return fields
}
