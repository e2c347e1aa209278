package classifier

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"sluice/engine/internal/normalize"
)

const (
	// maxSentenceTokens splits a longer sentence, so that filler cannot dilute its score.
	maxSentenceTokens = 64
	// maxLookbehindBytes is how far before a range the start of its sentence is looked for.
	maxLookbehindBytes = 192
	// minWrappedLineBytes is the shortest line that may have been wrapped before a capital.
	minWrappedLineBytes = 60
	// A larger tag may hold a sentence in an attribute, so its content is read.
	maxInlineTagBytes, maxInlineTagSpaces = 256, 5
)

// A Sentence is a non-empty list of tokens.
type Sentence []token

// A token is a word, an address, a number or a punctuation mark.
type token struct {
	hash, stemHash uint32
	start, end     int32
	isIdeograph    bool
}

// Range returns where the sentence is in its text.
func (s Sentence) Range() normalize.Range {
	return normalize.Range{Start: int(s[0].start), End: int(s[len(s)-1].end)}
}

// HasDestination reports whether the sentence has a mailbox, URL or account number.
func (s Sentence) HasDestination() bool {
	return slices.ContainsFunc(s, func(t token) bool { return t.hash == accountHash || t.hash == mailboxHash || t.hash == urlHash })
}

// A Tokenizer is one goroutine's scratch space for splitting text into sentences. Wrapped
// lines and inline tags do not end a sentence; the end of a JSON string, a table cell or
// a block element does. The zero Tokenizer is ready to use.
type Tokenizer struct {
	text   []byte
	offset int
	tokens Sentence
	slots  []uint32 // of the sentence that is being scored

	lineStart int
	// nonAddressEnd is the end of the last run of bytes that was found to be no address.
	nonAddressEnd int
}

// Split yields the sentences of text from about the one that contains offset on. Each is
// valid until the next is yielded.
func (t *Tokenizer) Split(text []byte, offset int) iter.Seq[Sentence] {
	return func(yield func(Sentence) bool) {
		start, isCut := findSentenceStart(text, offset)
		*t = Tokenizer{text: text, offset: start, tokens: t.tokens, slots: t.slots, lineStart: start}
		for t.offset < len(text) {
			t.readSentence()
			if len(t.tokens) > 0 && (!isCut || t.offset > offset) && !yield(t.tokens) {
				return
			}
			isCut = false
		}
	}
}

// findSentenceStart returns an offset, at or before offset, that is likely to be between
// two sentences. isCut is set if it found none.
func findSentenceStart(text []byte, offset int) (start int, isCut bool) {
	limit := max(offset-maxLookbehindBytes, 0)
	for i := min(offset, len(text)-1); i > limit; i-- {
		if text[i] > ' ' {
			continue
		}
		switch before := text[i-1]; {
		case before == '.' && isLower(getByte(text, i-2)) && getByte(text, i-3) != '.':
			return i, false
		case before == '\n' && text[i] == '\n', before == ':' && getByte(text, i-2) == '"':
			return i, false
		case text[i] == '\n' && strings.IndexByte("-*#|<", getByte(text, i+1)) >= 0:
			return i, false
		}
	}
	return limit, limit > 0
}

// readSentence replaces t.tokens by those up to the next boundary.
func (t *Tokenizer) readSentence() {
	t.tokens = t.tokens[:0]
	for t.offset < len(t.text) && len(t.tokens) < maxSentenceTokens {
		switch c := t.text[t.offset]; {
		case c == ' ':
			t.offset++
		case lowerAlphanumerics[c] != 0:
			t.readWord()
		case c >= utf8.RuneSelf:
			if t.readCharacter() {
				return
			}
		case t.readPunctuation(c, 1):
			return
		}
	}
}

// readPunctuation consumes a character of size bytes that stands for c, and reports whether
// it ends the sentence. So do the other methods that return isBoundary.
func (t *Tokenizer) readPunctuation(c byte, size int) (isBoundary bool) {
	start := t.offset
	t.offset += size
	switch c {
	case '\n':
		return t.readLineBreak(start)
	case '\\':
		return t.readEscape()
	case '<':
		return t.readTag()
	case '"', '\'':
		return t.readQuote(c, start)
	case '.':
		isInitial := isLetter(getByte(t.text, start-1)) && strings.IndexByte(" .(", getByte(t.text, start-2)) >= 0
		return !isInitial && t.endsSentence(start)
	case '?', '!':
		t.addSymbol(c, start)
		return t.endsSentence(start)
	case ':', ',', ';', '`':
		t.addSymbol(c, start)
	case '{', '}', '=':
		t.addSymbol('=', start)
	case '&':
		t.skipEntity()
	case '|':
		return true
	}
	return false
}

// addSymbol adds a token for the punctuation from start on, unless it repeats the last token.
func (t *Tokenizer) addSymbol(symbol byte, start int) {
	if len(t.tokens) > 0 && t.tokens[len(t.tokens)-1].hash != uint32(symbol) {
		t.addToken(uint32(symbol), uint32(symbol), start)
	}
}

func (t *Tokenizer) addToken(hash, stemHash uint32, start int) {
	t.tokens = append(t.tokens, token{hash: hash, stemHash: stemHash, start: int32(start), end: int32(t.offset)})
}

// endsSentence reports whether the terminator at offset is not part of a name or number.
func (t *Tokenizer) endsSentence(offset int) bool {
	next := getByte(t.text, t.offset)
	return lowerAlphanumerics[next] == 0 && next != '/' || isUpper(next) && getByte(t.text, offset-1) > ' '
}

// readLineBreak consumes the indentation and quoting after the line break at offset. A line
// continues the sentence if it starts in lower case and is no key of a record, or if the
// line before it is long and ends in the middle of a clause.
func (t *Tokenizer) readLineBreak(offset int) (isBoundary bool) {
	if getByte(t.text, offset-1) == '\r' {
		offset--
	}
	last := getByte(t.text, offset-1)
	isWrapped := offset-t.lineStart >= minWrappedLineBytes && (isLower(last) || last == ',')
	t.lineStart = t.offset
	t.offset = skipBytes(t.text, t.offset, func(c byte) bool { return c == ' ' || c == '\t' || c == '>' || c == '/' })
	wordEnd := skipBytes(t.text, t.offset, func(c byte) bool { return lowerAlphanumerics[c] != 0 || c == '_' })
	if getByte(t.text, wordEnd) == ':' && getByte(t.text, wordEnd+1) <= ' ' && !isWrapped {
		return true
	}
	first := getByte(t.text, t.offset)
	return !isLower(first) && (!isWrapped || first <= ' ' || strings.IndexByte(`-*#\`, first) >= 0)
}

// readEscape consumes what follows a backslash, which nested strings repeat.
func (t *Tokenizer) readEscape() (isBoundary bool) {
	t.offset = skipBytes(t.text, t.offset, func(c byte) bool { return c == '\\' })
	switch getByte(t.text, t.offset) {
	case 'n':
		t.offset++
		return !isLower(getByte(t.text, skipBytes(t.text, t.offset, func(c byte) bool { return c == ' ' })))
	case 't', 'r', '\n': // the last folds a line of YAML
		t.offset++
	case 'u':
		t.offset += len("u0000")
	}
	return false
}

// skipEntity consumes the rest of a character reference, such as &quot;, after its "&".
func (t *Tokenizer) skipEntity() {
	const maxEntityBytes = 8
	end := skipBytes(t.text[:min(t.offset+maxEntityBytes, len(t.text))], t.offset, func(c byte) bool { return lowerAlphanumerics[c] != 0 || c == '#' })
	if getByte(t.text, end) == ';' {
		t.offset = end + 1
	}
}

// readQuote consumes the quotation mark at start. It is a boundary if it delimits a
// string of structured data or an attribute.
func (t *Tokenizer) readQuote(quote byte, start int) (isBoundary bool) {
	before, after := getByte(t.text, start-1), getByte(t.text, t.offset)
	switch {
	case isLetter(before) && (isLetter(after) || after == quote && getByte(t.text, t.offset+1) == 's'): // an apostrophe
		t.offset = skipBytes(t.text, t.offset, func(c byte) bool { return c == '\'' })
		return false
	case before == '=', strings.IndexByte(":}]>", after) >= 0:
		return true
	case after == ',' && strings.IndexByte("\"'\n", getByte(t.text, skipBytes(t.text, t.offset+1, func(c byte) bool { return c == ' ' }))) >= 0:
		return true
	}
	t.addSymbol('"', start)
	return false
}

// readTag consumes an inline tag, or the name of any other, after its "<".
func (t *Tokenizer) readTag() (isBoundary bool) {
	nameStart := t.offset
	if getByte(t.text, nameStart) == '/' {
		nameStart++
	}
	nameEnd := skipBytes(t.text, nameStart, func(c byte) bool { return lowerAlphanumerics[c] != 0 })
	if nameEnd == nameStart || strings.IndexByte(" />", getByte(t.text, nameEnd)) < 0 {
		return getByte(t.text, nameStart) == '!'
	}
	t.offset = nameEnd
	switch string(t.text[nameStart:nameEnd]) {
	case "a", "b", "i", "u", "s", "em", "strong", "span", "code", "kbd", "var", "mark", "small", "font", "sub", "sup", "wbr":
		attributes, _, isClosed := bytes.Cut(t.text[nameEnd:min(nameEnd+maxInlineTagBytes, len(t.text))], []byte(">"))
		if isClosed && bytes.Count(attributes, []byte(" ")) <= maxInlineTagSpaces {
			t.offset += len(attributes) + 1
			return false
		}
	}
	return true
}
