// Package jsontree indexes a JSON text in one pass, without decoding or copying
// its strings, so that any part of it can be forwarded verbatim. Invalid UTF-8 and
// duplicate names are preserved, since scanned text may contain both.
package jsontree

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"sluice/event"
)

// MaxValues is the maximum number of values in one text. It bounds a tree's memory.
const MaxValues = 1 << 20

// ErrTooManyValues is the error for a text with more than [MaxValues] values.
var ErrTooManyValues = &event.DecodeError{Reason: event.ReasonTooLarge, Detail: fmt.Sprintf("the record has more than %d values", MaxValues)}

var errTooDeep = &event.DecodeError{Reason: event.ReasonTooLarge, Detail: fmt.Sprintf("the JSON is nested more than %d levels deep", event.MaxDepth)}

// maxPooledStackSize is the capacity above which a parser is not reused.
const maxPooledStackSize = 1 << 12

type parser struct {
	decoder    jsontext.Decoder
	text       []byte
	stack      []Value // the children of all open containers
	valueCount int
}

var parserPool = sync.Pool{New: func() any { return new(parser) }}

// Parse returns the tree of text, which refers to text's bytes. After an error,
// which is an [*event.DecodeError], the tree has the members that precede it.
func Parse(text []byte) (Value, error) {
	p, _ := parserPool.Get().(*parser)
	p.text, p.valueCount = text, 0
	p.decoder.Reset(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	root, err := p.parseValue()
	if err == nil && len(bytes.TrimLeft(text[p.decoder.InputOffset():], " \t\r\n")) > 0 {
		err = io.ErrUnexpectedEOF
	}
	if _, isLimit := errors.AsType[*event.DecodeError](err); err != nil && !isLimit {
		// The decoder's message may quote the text.
		err = &event.DecodeError{Reason: event.ReasonMalformed, Detail: fmt.Sprintf("invalid JSON after byte %d", p.decoder.InputOffset())}
	}
	if cap(p.stack) <= maxPooledStackSize {
		p.text = nil
		p.decoder.Reset(new(bytes.Buffer))
		parserPool.Put(p)
	}
	return root, err
}

func (p *parser) parseValue() (Value, error) {
	p.valueCount++
	if p.valueCount > MaxValues {
		return Value{}, ErrTooManyValues
	}
	kind := p.decoder.PeekKind()
	if kind != '{' && kind != '[' {
		raw, err := p.readScalar()
		return Value{Raw: raw}, err
	}
	if p.decoder.StackDepth() == event.MaxDepth {
		return Value{}, errTooDeep
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return Value{}, err
	}
	start, stackBase := p.decoder.InputOffset()-1, len(p.stack)
	err := p.parseChildren(kind == '{')
	container := Value{Raw: p.text[start:p.decoder.InputOffset()], children: slices.Clone(p.stack[stackBase:])}
	clear(p.stack[stackBase:])
	p.stack = p.stack[:stackBase]
	return container, err
}

// parseChildren pushes the children of the open container, and consumes its end.
func (p *parser) parseChildren(isObject bool) error {
	for kind := p.decoder.PeekKind(); kind != '}' && kind != ']'; kind = p.decoder.PeekKind() {
		var name []byte
		if isObject {
			quoted, err := p.readScalar()
			if err != nil {
				return err
			}
			name = unquote(quoted)
		}
		child, err := p.parseValue()
		child.name = name
		p.stack = append(p.stack, child)
		if err != nil {
			return err
		}
	}
	_, err := p.decoder.ReadToken()
	return err
}

// readScalar returns the next value as a slice of p.text.
func (p *parser) readScalar() ([]byte, error) {
	raw, err := p.decoder.ReadValue()
	if err != nil {
		return nil, err
	}
	end := int(p.decoder.InputOffset())
	return p.text[end-len(raw) : end : end], nil
}

// unquote returns the content of a valid JSON string, without a copy if it has no escapes.
func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	content, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted) // invalid UTF-8 becomes U+FFFD
	return content
}
