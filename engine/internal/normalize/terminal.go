package normalize

import (
	"bytes"
	"strings"
)

// decodeTerminalSequences removes the series of control sequences at start.
func (d *decoder) decodeTerminalSequences(start int) {
	end := start
	for byteAt(d.text, end) == escapeCharacter {
		end = findSequenceEnd(d.text, end+1)
	}
	d.addGap(start, end, Markup)
}

// findSequenceEnd returns the end of the control sequence whose escape character
// ends at offset. It leaves out the text that a sequence may carry.
func findSequenceEnd(text []byte, offset int) int {
	end := offset + 1
	switch c := byteAt(text, offset); {
	case c == '[':
		end = skip(text, end, func(c byte) bool { return ' ' <= c && c <= '?' })
		if c := byteAt(text, end); '@' <= c && c <= '~' {
			end++
		}
	case c == ']':
		end = skip(text, end, func(c byte) bool { return isDigit(c) || c == ';' })
	case c == '(' && isAlnum(byteAt(text, end)):
		end++
	case strings.IndexByte(`\78=>^_`, c) < 0:
		end--
	}
	return end
}

// isErasedSymbol reports whether the character at offset, which a backspace follows, has a
// symbol and is not merely struck twice. A terminal drops it, but a model may read it.
func isErasedSymbol(text []byte, offset int) bool {
	c := byteAt(text, offset)
	return (isAlnum(c) || strings.IndexByte(keptPunctuation, c) >= 0) && c != byteAt(text, offset+len("x\b"))
}

// eraseCharacter removes the character at offset and the backspace after it. The separated
// reading keeps an erased symbol.
func (d *decoder) eraseCharacter(offset int) {
	var separated extent
	if isErasedSymbol(d.text, offset) {
		separated = d.storeString(string([]byte{d.text[offset], softGap}))
	}
	d.addAmbiguousChange(offset, offset+len("x\b"), extent{}, separated, Markup)
}

// removeErasedSymbols is the stage that removes each erased symbol with its backspace.
func (d *decoder) removeErasedSymbols() {
	for offset := d.start + 1; offset < len(d.text); offset++ {
		distance := bytes.IndexByte(d.text[offset:], '\b')
		if distance < 0 {
			return
		}
		if offset += distance; isErasedSymbol(d.text, offset-1) {
			d.addChange(offset-1, offset+1, extent{}, Markup)
		}
	}
}
