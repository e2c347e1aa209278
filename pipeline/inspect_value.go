package pipeline

import (
	"bytes"
	"encoding/json/jsontext"
	"iter"

	"sluice/engine"
	"sluice/event"
	"sluice/gate"
)

// argumentReader is an inspector's scratch space for the values of a call.
type argumentReader struct {
	source    bytes.Buffer
	decoder   jsontext.Decoder
	canonical []byte
}

// maxPhraseTextBytes is how much of a user message is split into phrases.
const maxPhraseTextBytes = 1024

// addMessageValues adds the values that a user message names to f, and its phrases.
func (in *inspector) addMessageValues(f *gate.Findings, text event.Text) {
	for value := range engine.FindNamedValues(text) {
		f.Values = append(f.Values, gate.ValueRef{Hash: gate.HashWithSalt(in.event.Session, value)})
	}
	var opening []byte // a copy, since f outlives text
	for _, part := range text.Parts() {
		if len(opening) < maxPhraseTextBytes {
			opening = append(append(opening, part[:min(len(part), maxPhraseTextBytes-len(opening))]...), ' ')
		}
	}
	f.Phrases = hashPhrases(in.event.Session, opening)
}

func hashPhrases(session string, message []byte) iter.Seq[gate.SaltedHash] {
	return func(yield func(gate.SaltedHash) bool) {
		for phrase := range engine.FindPhrases(message) {
			if !yield(gate.HashWithSalt(session, phrase)) {
				return
			}
		}
	}
}

// addArgumentValues adds the short strings and the numbers of a call's arguments to f, apart
// from the names of members. Past maxListedDestinations, a destination with no scopes stands for
// all further ones.
func (in *inspector) addArgumentValues(f *gate.Findings) {
	r, text := &in.arguments, in.event.Text
	r.source = *bytes.NewBuffer(in.event.Args) // the decoder reads a Buffer without copying it
	r.decoder.Reset(&r.source, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	nextPart := 0   // text starts with the strings, in order
	var name []byte // of the last member
	for len(f.Values) < maxListedDestinations {
		container, length := r.decoder.StackIndex(r.decoder.StackDepth())
		isName := container == '{' && length%2 == 0
		kind := r.decoder.PeekKind()
		if kind != '"' && kind != '0' {
			if _, err := r.decoder.ReadToken(); err != nil { // the event's decoder has validated the arguments
				return
			}
			continue
		}
		value, err := r.decoder.ReadValue()
		if err != nil {
			return
		}
		span := event.Span{Part: max(nextPart-1, 0)} // the name of a number stands for it
		if nextPart < text.Len() && kind == '"' {
			value = text.Part(nextPart)
			span, nextPart = event.Span{Part: nextPart, End: len(value)}, nextPart+1
		}
		if isName {
			name = value
			continue
		}
		var isValue bool
		if r.canonical, isValue = engine.AppendCanonicalArgument(r.canonical[:0], name, value); isValue {
			f.Values = append(f.Values, gate.ValueRef{Span: span, Hash: gate.HashWithSalt(in.event.Session, string(r.canonical))})
		}
	}
	f.Destinations = append(f.Destinations, gate.DestinationRef{})
}
