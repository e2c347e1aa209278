package event

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
)

// contentHashBytes is the length of a content hash before it is encoded in hex.
const contentHashBytes = 16

// layoutSpace holds the characters around a line that [HashContent] ignores.
const layoutSpace = " \t\r\n"

// HashContent returns the hash by which decisions and exceptions identify a text.
// It ignores what differs between the tools that read one file: a byte-order mark,
// blank lines, whitespace around each line, and line numbers that count from 1.
// The hash is part of the stored format of an [Exception].
func HashContent(text []byte) string {
	normalized := make([]byte, 0, len(text)+1)
	// A file that has line numbers of its own gets a second column from a tool.
	for range 2 {
		if unnumbered, ok := removeLineNumbers(text); ok {
			text = unnumbered
		}
	}
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\uFEFF"))) {
		if line = bytes.Trim(line, layoutSpace); len(line) > 0 {
			normalized = append(append(normalized, line...), '\n')
		}
	}
	sum := sha256.Sum256(normalized)
	return hex.EncodeToString(sum[:contentHashBytes])
}

// removeLineNumbers returns text without its line numbers, if every line that is
// not blank starts with the next one. So no other digits are ever removed.
func removeLineNumbers(text []byte) (unnumbered []byte, ok bool) {
	number := 0
	for line := range bytes.Lines(text) {
		if line = bytes.Trim(line, layoutSpace); len(line) == 0 {
			continue
		}
		number++
		rest, hasNumber := bytes.CutPrefix(line, []byte(strconv.Itoa(number)))
		rest, hasSeparator := cutNumberSeparator(rest)
		if !hasNumber || !hasSeparator {
			return nil, false
		}
		unnumbered = append(append(unnumbered, rest...), '\n')
	}
	return unnumbered, true
}

// cutNumberSeparator removes the character that follows a line number. A blank
// line may have none.
func cutNumberSeparator(line []byte) (rest []byte, found bool) {
	for _, separator := range [...]string{"\t", "→", ":", "|"} {
		if rest, found = bytes.CutPrefix(line, []byte(separator)); found {
			return rest, true
		}
	}
	return line, len(line) == 0
}
