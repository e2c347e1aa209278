// Package console formats untrusted text and decisions for a terminal. Every
// string that it returns has control characters, invisible characters and
// invalid UTF-8 escaped, so the input can neither send commands to the terminal
// nor hide from the reader.
package console

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// EscapeLine returns s with every control, format and invalid character, line
// breaks and tabs too, written as a Go escape sequence.
func EscapeLine(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteString(s[:size])
		} else {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		}
		s = s[size:]
	}
	return b.String()
}

// EscapeLines is like [EscapeLine], but keeps line feeds.
func EscapeLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = EscapeLine(line)
	}
	return strings.Join(lines, "\n")
}

// EscapeJSON returns the valid JSON text with the control and format characters
// that JSON permits in strings written as \u escapes. Its value is unchanged.
func EscapeJSON(text []byte) []byte {
	escaped := make([]byte, 0, len(text)+1)
	for _, r := range string(text) {
		if r < ' ' || unicode.IsGraphic(r) { // valid JSON has the former only as whitespace
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}
