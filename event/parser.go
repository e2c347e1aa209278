package event

import (
	"bytes"
	"fmt"
	"slices"

	"sluice/event/internal/jsonstring"
)

// A parser validates JSON and concatenates its strings, unescaped, in text.
// Unlike the JSON libraries it preserves duplicate keys and invalid UTF-8, which
// a model would read too. BenchmarkDecode compares their speed.
//
// Errors are sticky: the first one moves pos to the end of src, so that every
// loop terminates and the caller checks err only once.
type parser struct {
	src []byte
	pos int // the offset of the next byte in src
	err *DecodeError

	text    []byte
	ends    []int    // the end offset in text of each string
	numbers [][]byte // those long enough to be an account or phone number
	// keepNumbers enables numbers. It is set for a call's arguments.
	keepNumbers bool
}

// minDestinationDigits is the length of the shortest number that is kept.
const minDestinationDigits = 7

// reset starts to parse src, reusing the buffers. Unescaping never lengthens a
// string, so text needs no more capacity than len(src).
func (p *parser) reset(src []byte) {
	p.src = src
	p.pos = 0
	p.err = nil
	p.keepNumbers = false
	p.text = slices.Grow(p.text[:0], len(src))
	p.ends = p.ends[:0]
	p.numbers = p.numbers[:0]
}

// setError records an error, unless there already is one, and stops parsing.
func (p *parser) setError(reason Reason, format string, args ...any) {
	if p.err == nil {
		p.err = &DecodeError{reason, fmt.Sprintf(format, args...)}
	}
	p.pos = len(p.src)
}

// setSyntaxError records that the input at pos is not what expected describes.
func (p *parser) setSyntaxError(expected string) {
	if p.pos >= len(p.src) {
		p.setError(ReasonMalformed, "the JSON ends where %s should follow", expected)
		return
	}
	p.setError(ReasonMalformed, "invalid JSON at byte %d: expected %s", p.pos, expected)
}

// peekByte skips whitespace and returns the next byte, or 0 at the end.
func (p *parser) peekByte() byte {
	for ; p.pos < len(p.src); p.pos++ {
		if c := p.src[p.pos]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

// acceptByte skips whitespace, and consumes the next byte if it is c.
func (p *parser) acceptByte(c byte) bool {
	if p.peekByte() != c {
		return false
	}
	p.pos++
	return true
}

// acceptEither consumes the next byte if it is a or b. It skips no whitespace.
func (p *parser) acceptEither(a, b byte) bool {
	if p.pos == len(p.src) || p.src[p.pos] != a && p.src[p.pos] != b {
		return false
	}
	p.pos++
	return true
}

// acceptLiteral skips whitespace, and consumes literal if it comes next.
func (p *parser) acceptLiteral(literal string) bool {
	if p.peekByte() != literal[0] || !bytes.HasPrefix(p.src[p.pos:], []byte(literal)) {
		return false
	}
	p.pos += len(literal)
	return true
}

// expectEnd records an error unless only whitespace remains.
func (p *parser) expectEnd() {
	p.peekByte()
	if p.pos < len(p.src) {
		p.setSyntaxError("the end, after one value")
	}
}

// parseValue parses any value at the given nesting depth, and adds each of its
// strings and keys as a part.
func (p *parser) parseValue(depth int) {
	switch c := p.peekByte(); {
	case c == '"':
		p.parseString()
		p.ends = append(p.ends, len(p.text))
	case (c == '{' || c == '[') && depth >= MaxDepth:
		p.setError(ReasonTooLarge, "the JSON is nested more than %d deep", MaxDepth)
	case c == '{':
		for more := p.enterContainer('{', '}'); more; more = p.nextElement('}') {
			p.text = append(p.text, p.parseKey()...)
			p.ends = append(p.ends, len(p.text))
			p.parseValue(depth + 1)
		}
	case c == '[':
		for more := p.enterContainer('[', ']'); more; more = p.nextElement(']') {
			p.parseValue(depth + 1)
		}
	case startsNumber(c):
		number := p.parseNumber()
		if p.keepNumbers && len(number) >= minDestinationDigits {
			p.numbers = append(p.numbers, number)
		}
	case !p.acceptLiteral("null") && !p.acceptLiteral("true") && !p.acceptLiteral("false"):
		p.setSyntaxError("a value")
	}
}

// skipValue validates a value and returns its JSON, without adding any part.
func (p *parser) skipValue() []byte {
	p.peekByte()
	start := p.pos
	textLength, partCount := len(p.text), len(p.ends)
	p.parseValue(1)
	p.text, p.ends = p.text[:textLength], p.ends[:partCount]
	return p.src[start:p.pos]
}

// enterContainer consumes the opening bracket of an object or array, and reports
// whether an element follows. If not, it consumes the closing bracket too.
func (p *parser) enterContainer(opening, closing byte) bool {
	if !p.acceptByte(opening) {
		p.setSyntaxError(fmt.Sprintf("%q", opening))
		return false
	}
	return !p.acceptByte(closing)
}

// nextElement consumes the comma or closing bracket after an element, and
// reports whether another element follows.
func (p *parser) nextElement(closing byte) bool {
	if p.acceptByte(',') {
		return true
	}
	if !p.acceptByte(closing) {
		p.setSyntaxError(fmt.Sprintf("a comma or %q", closing))
	}
	return false
}

// parseKey parses an object's key, as parseName does, and the colon after it.
func (p *parser) parseKey() []byte {
	if p.peekByte() != '"' {
		p.setSyntaxError("a key in double quotes")
		return nil
	}
	key := p.parseName()
	if !p.acceptByte(':') {
		p.setSyntaxError("a colon")
	}
	return key
}

// parseString unescapes the string whose opening quote is at pos, appends it to
// text, and returns it.
func (p *parser) parseString() []byte {
	start := len(p.text)
	read, written := jsonstring.Unescape(p.text[start:cap(p.text)], p.src[p.pos+1:])
	p.pos += len(`"`) + read
	if !p.acceptEither('"', '"') {
		p.setSyntaxError("a closing quote, a valid escape or a printable character")
		return nil
	}
	p.text = p.text[:start+written]
	return p.text[start:]
}

// parseName returns the string at pos without adding it to text. It is fastest
// for a short string with no escapes. The result is valid until the next string
// is parsed.
func (p *parser) parseName() []byte {
	rest := p.src[p.pos+1:]
	if n := jsonstring.CountPlainBytes(rest); n < len(rest) && rest[n] == '"' {
		p.pos += n + len(`""`)
		return rest[:n]
	}
	name := p.parseString()
	p.text = p.text[:len(p.text)-len(name)]
	return name
}

// startsNumber reports whether c can be the first byte of a JSON number.
func startsNumber(c byte) bool { return c == '-' || c-'0' <= 9 }

// parseNumber validates the number at pos, and returns its JSON.
func (p *parser) parseNumber() []byte {
	start := p.pos
	p.acceptEither('-', '-')
	if !p.acceptEither('0', '0') {
		p.expectDigits()
	}
	if p.acceptEither('.', '.') {
		p.expectDigits()
	}
	if p.acceptEither('e', 'E') {
		p.acceptEither('+', '-')
		p.expectDigits()
	}
	return p.src[start:p.pos]
}

// expectDigits consumes one or more decimal digits.
func (p *parser) expectDigits() {
	start := p.pos
	for p.pos < len(p.src) && p.src[p.pos]-'0' <= 9 {
		p.pos++
	}
	if p.pos == start {
		p.setSyntaxError("a digit")
	}
}

// buildText returns the strings parsed so far, followed by the numbers kept.
func (p *parser) buildText() Text {
	for _, number := range p.numbers {
		p.text = append(p.text, number...)
		p.ends = append(p.ends, len(p.text))
	}
	if len(p.ends) <= 1 {
		return Text{Bytes: p.text}
	}
	return Text{p.text, p.ends}
}
