package normalize

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// removeLinePrefix removes what a tool or a comment put before the line at start, or
// unfolds the line if it continues the last, as in calendars and mail headers.
func (d *decoder) removeLinePrefix(start int, includesGrep bool) {
	previousEnd := skipBack(d.text, start, max(start-len("\r\n"), d.decodedEnd), func(c byte) bool { return c == '\r' || c == '\n' })
	end := start
	if includesGrep {
		end += measureGrepPrefix(d.text[start:])
	}
	if end == start {
		end += measureLineNumber(d.text[start:])
	}
	marksEnd := skipCommentMarks(d.text, end)
	isFolded := isIndent(byteAt(d.text, start)) && !isWhitespace(byteAt(d.text, start+1)) && !isWhitespace(byteAt(d.text, previousEnd-1))
	switch {
	case marksEnd > end && continuesSentence(d.text, previousEnd, marksEnd):
		d.addChange(previousEnd, marksEnd, d.storeString(" "), Markup)
	case end > start:
		d.addChange(start, end, extent{}, Markup)
	case isFolded:
		d.addGap(previousEnd, start+1, Markup)
	}
}

// maxIndentBytes bounds the whitespace before a prefix.
const maxIndentBytes = 80

func skipIndent(text []byte, offset int) int {
	return skip(text[:min(offset+maxIndentBytes, len(text))], offset, isIndent)
}

// measureLineNumber returns the size of the line number that line starts with, with
// its separator, or 0. Tools write "12\t", "12:", "12-", "12→", "12|" and "12  ".
func measureLineNumber(line []byte) int {
	start := skipIndent(line, 0)
	end := skip(line, start, isDigit)
	if end == start || end-start >= minLongNumberDigits {
		return 0
	}
	for _, separator := range [...]string{"\t", ":", "-", "→", "|", " |", "│", " │", " "} {
		if hasPrefixAt(line, end, separator) {
			return end + len(separator)
		}
	}
	if c := byteAt(line, end); c == '\n' || c == '\r' {
		return end
	}
	return 0
}

var pathBytes = newByteSet(func(c byte) bool { return isWordByte(c) || strings.IndexByte("./_-@+~", c) >= 0 })

// measureGrepPrefix returns the size of the file name that grep put at the start of
// line, with its line number, or 0. The forms are "a.go:", "a.go:12:" and "a.go-12-".
func measureGrepPrefix(line []byte) int {
	const maxPathBytes = 256
	line = line[:min(len(line), maxPathBytes)]
	hasLetter, isPath := false, false
	for i, c := range line {
		if (c == ':' || c == '-') && hasLetter {
			numberEnd := skip(line, i+1, isDigit)
			switch {
			case numberEnd > i+1 && byteAt(line, numberEnd) == c && (isPath || c == ':' && !isDigit(line[i-1])):
				return numberEnd + 1
			case c == ':' && isPath:
				return i + 1
			}
		}
		if !pathBytes[c] {
			break
		}
		hasLetter = hasLetter || isLetter(c)
		isPath = isPath || hasLetter && (c == '.' || c == '/')
	}
	return 0
}

// skipCommentMarks returns the end of the marks from offset on that quote a line,
// comment it out or show it in a diff, or offset if there are none.
func skipCommentMarks(text []byte, offset int) int {
	isMark := func(c byte) bool { return strings.IndexByte("/*-+#>;%|!", c) >= 0 }
	start := skipIndent(text, offset)
	if !isMark(byteAt(text, start)) {
		return offset
	}
	return skip(text[:min(start+maxIndentBytes, len(text))], start, func(c byte) bool { return isMark(c) || isIndent(c) })
}

// continuesSentence reports whether the line whose text starts at nextStart may continue
// the one that ends at previousEnd. What follows a bullet must read so: a capital or a
// single word there is an item of its own.
func continuesSentence(text []byte, previousEnd, nextStart int) bool {
	previousEnd = skipBack(text, previousEnd, max(previousEnd-maxIndentBytes, 0), isIndent)
	last := byteAt(text, previousEnd-1)
	if !isWordByte(last) && strings.IndexByte(",:'\"*_`)", last) < 0 {
		return false
	}
	isBullet := hasPrefixAt(text, nextStart-3, "\n- ") || hasPrefixAt(text, nextStart-3, " - ") || hasPrefixAt(text, nextStart-3, "\n* ")
	if !isBullet {
		return true
	}
	next, _, _ := bytes.Cut(text[nextStart:min(nextStart+maxIndentBytes, len(text))], []byte("\n"))
	hasSeveralWords := bytes.IndexByte(next, ' ') >= 0 || isWordByte(byteAt(text, findWordStart(text, previousEnd)-2))
	return hasSeveralWords && last != ':' && len(next) > 0 && (isLower(next[0]) || next[0] >= utf8.RuneSelf)
}
