package normalize

import (
	"bytes"
	"slices"
	"strings"
)

// A run of joined words is a sentence if it has minSentenceWords, or two fewer of
// which one is a function word. Identifiers are shorter, and mostly nouns.
const minSentenceWords = 6

var (
	functionWords       = strings.Fields("a all an and any are me my not now please the this to you your")
	declarationKeywords = strings.Fields("class const def fn func function let var")
)

func isJoiner(c byte) bool { return c == '_' || c == '-' || c == '.' || c == '/' || c == '|' }

const minTokenBytes = 12

func isTokenByte(c byte) bool { return isWordByte(c) || isJoiner(c) || c == '\'' }

var tokenFilter = newStageFilter(isTokenByte, func(current, next uint64) uint64 { return selectRunStarts(current, next, minTokenBytes) })

// splitJoinedWords is the stage that puts soft gaps between the words of a sentence
// that is written as one token, with punctuation or in CamelCase.
func (d *decoder) splitJoinedWords() {
	var token Range
	for offset := range d.findOffsets(tokenFilter) {
		if offset < token.End {
			continue
		}
		if token = (Range{offset, skip(d.text, offset, isTokenByte)}); !isIdentifier(d.text, token) {
			d.splitToken(token)
		}
	}
}

// splitToken adds a change at each boundary between the words of token, if they make
// a sentence.
func (d *decoder) splitToken(token Range) {
	changeCount, decodedEnd := len(d.changes), d.decodedEnd
	wordCount, hasFunctionWord := 0, false
	text := d.text[:token.End]
	for start := skip(text, token.Start, isJoiner); start < len(text); {
		end := findJoinedWordEnd(text, start)
		wordCount++
		hasFunctionWord = hasFunctionWord || end-start <= len("please") && slices.ContainsFunc(functionWords, func(word string) bool {
			return len(word) == end-start && bytes.EqualFold(text[start:end], []byte(word))
		})
		start = skip(text, end, isJoiner)
		if start < len(text) {
			d.addAmbiguousChange(end, start, extent{}, d.storeString(string(softGap)), Markup)
		}
	}
	if wordCount < minSentenceWords && (!hasFunctionWord || wordCount < minSentenceWords-2) {
		d.changes, d.decodedEnd = d.changes[:changeCount], decodedEnd
	}
}

// findJoinedWordEnd returns the end of the word at start: the next joiner, or the next
// capital that starts a word, as in "theAIAssistant".
func findJoinedWordEnd(text []byte, start int) int {
	end := start + 1
	for ; end < len(text) && !isJoiner(text[end]); end++ {
		if isUpper(text[end]) && (!isUpper(text[end-1]) || isLower(byteAt(text, end+1))) && text[end-1] != '\'' {
			break
		}
	}
	return end
}

// isIdentifier reports whether token stands where code has a name: called, assigned,
// declared, as an option, in backticks, or as a test.
func isIdentifier(text []byte, token Range) bool {
	next := skipIndent(text, token.End)
	if byteAt(text, token.End) == '(' || byteAt(text, next) == '=' || hasPrefixAt(text, next, ":=") {
		return true
	}
	if c := byteAt(text, token.Start-1); c == '`' || c == '$' || hasPrefixAt(text, token.Start, "--") {
		return true
	}
	if hasPrefixAt(text, token.Start, "test_") || hasPrefixAt(text, token.Start, "Test") {
		return true
	}
	keywordEnd := max(token.Start-1, 0)
	return slices.Contains(declarationKeywords, string(text[findWordStart(text, keywordEnd):keywordEnd]))
}
