package event

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"
)

// decodePayload decodes the payload field that e's kind requires.
func (d *Decoder) decodePayload(e *Event) {
	switch payloadFields[e.Kind] {
	case fieldText:
		e.Text = d.buildText()
		if d.rawValue != nil {
			e.Text = Text{Bytes: d.rawValue}
		}
	case fieldArgs:
		e.Args, e.Text = d.decodeArguments(*d.getRawJSONSlot(fieldArgs))
		e.Links = decodeLinks(*d.getRawJSONSlot(fieldLinks))
		e.ReadOnly = string(*d.getRawJSONSlot(fieldReadOnly)) == "true"
	case fieldGene:
		e.Gene = d.decodeGene(*d.getRawJSONSlot(fieldGene))
	case fieldGenome:
		d.reset(*d.getRawJSONSlot(fieldGenome))
		if d.peekByte() != '{' {
			d.setError(ReasonMalformed, `"genome" must be an object`)
		}
		e.Genome = d.src
	}
}

// Complete validates an event that was constructed in Go. For a tool call it
// also sets e.Text to the strings of e.Args, which are valid until the
// Decoder's next use.
func (d *Decoder) Complete(e *Event) *DecodeError {
	d.reset(nil)
	if err := e.checkNames(); err != nil {
		d.setError(ReasonMalformed, "%v", err)
	} else if max(len(e.Text.Bytes), len(e.Args), len(e.Gene.Text), len(e.Genome)) > MaxSize {
		d.err = ErrTooLarge
	} else if err := validateSignals(e.Signals); err != nil {
		d.err = err
	} else if e.Kind == ToolCall {
		e.Args, e.Text = d.decodeArguments(e.Args)
	}
	return d.err
}

var emptyArguments = []byte("{}")

// decodeArguments returns a call's arguments as a JSON object, and their
// strings and long numbers. args is an object, a string that contains one, null
// or empty.
func (d *Decoder) decodeArguments(args []byte) ([]byte, Text) {
	d.reset(args)
	if d.peekByte() == '"' {
		d.args = append(d.args[:0], d.parseString()...)
		d.expectEnd()
		if d.err != nil {
			return nil, Text{}
		}
		d.reset(d.args)
	}
	object := bytes.TrimSpace(d.src)
	if len(object) == 0 || string(object) == "null" {
		return emptyArguments, Text{}
	}
	if object[0] != '{' {
		d.setError(ReasonMalformed, `"args" must be an object, or a string that holds one`)
	}
	d.keepNumbers = true
	d.parseValue(1)
	d.expectEnd()
	return object, d.buildText()
}

// decodeLinks returns the members of object whose values are non-empty strings.
// Any other value is the sender's own use of the key "links", and is ignored
// like an unknown field.
func decodeLinks(object []byte) map[string]string {
	if object == nil {
		return nil
	}
	var members map[string]jsontext.Value
	if err := json.Unmarshal(object, &members, lenientJSON); err != nil {
		return nil
	}
	targets := make(map[string]string, len(members))
	for path, value := range members {
		var target string
		if err := json.Unmarshal(value, &target, lenientJSON); err == nil && target != "" {
			targets[path] = target
		}
	}
	return targets
}

// lenientJSON accepts the same input as the parser does. Invalid UTF-8 becomes
// U+FFFD, and the last of duplicate keys wins.
var lenientJSON = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// The indices of geneKeys.
const (
	geneID = iota + 1
	geneStratum
	geneText
	geneOverrides
	geneRemoved
)

var geneKeys = [...]string{
	geneID: "id", geneStratum: "stratum", geneText: "text", geneOverrides: "overrides", geneRemoved: "removed",
}

// decodeGene parses and validates a gene. It rejects a duplicate key, since the
// platform that stores the gene might keep the value that was not checked.
func (d *Decoder) decodeGene(object []byte) (g Gene) {
	d.reset(object)
	if d.peekByte() != '{' {
		d.setError(ReasonMalformed, `"gene" must be an object`)
	}
	var seen [len(geneKeys)]bool
	for more := d.enterContainer('{', '}'); more; more = d.nextElement('}') {
		key := geneKeyIndex.lookup(d.parseKey())
		switch {
		case key == 0:
			d.skipValue()
		case seen[key]:
			d.setError(ReasonMalformed, "the gene's key %q is repeated", geneKeys[key])
		case d.acceptLiteral("null"):
		case key == geneID:
			g.ID = d.decodeGeneString(key)
		case key == geneStratum:
			g.Stratum = strings.ToLower(d.decodeGeneString(key))
		case key == geneText:
			g.Text = d.decodeGeneString(key)
		case key == geneOverrides:
			for more := d.enterContainer('[', ']'); more; more = d.nextElement(']') {
				g.Overrides = append(g.Overrides, d.decodeGeneString(key))
			}
		default:
			g.Removed = d.acceptLiteral("true")
			if !g.Removed && !d.acceptLiteral("false") {
				d.setError(ReasonMalformed, `the gene's "removed" must be true or false`)
			}
		}
		seen[key] = true
	}
	d.expectEnd()
	switch {
	case g.ID == "" || g.Stratum == "" || !seen[geneText] && !g.Removed:
		d.setError(ReasonMalformed, `a gene needs "id", "stratum" and, unless it is removed, "text"`)
	case len(g.ID) > MaxNameLength:
		d.setError(ReasonTooLarge, `the gene's "id" is longer than %d bytes`, MaxNameLength)
	}
	return g
}

// decodeGeneString parses a value of geneKeys[key], which must be a string.
func (d *Decoder) decodeGeneString(key int) string {
	if d.peekByte() != '"' {
		d.setError(ReasonMalformed, "the gene's %q must be text", geneKeys[key])
		return ""
	}
	return string(d.parseString())
}
