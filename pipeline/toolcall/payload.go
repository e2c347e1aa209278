package toolcall

import (
	"encoding/base32"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file finds data in a URL. A word is a run of ASCII letters and digits,
// and is opaque if it does not resemble a natural word or an identifier in code.
// Opaque words are limited by their total length, so cutting a payload into
// short words hides nothing.

// opaqueLimits holds the most opaque characters that a part of a URL may have.
// The two kinds share one budget: using half of each exhausts it.
type opaqueLimits struct {
	hexadecimal int // in words of hexadecimal digits
	other       int
}

var (
	// A path may have a Git commit and a few numbers, or the ID of a video.
	pathLimits = opaqueLimits{hexadecimal: 56, other: 28}
	// A host may have the generated name of a deployment.
	hostLimits = opaqueLimits{hexadecimal: 20, other: 16}
)

// containsEncodedData reports whether text has more opaque characters than
// limits allows, or consecutive words that decode to text.
func containsEncodedData(text string, limits opaqueLimits) bool {
	joined := make([]byte, 0, maxURLPathBytes) // the words, without separators
	starts := make([]int, 0, 32)               // the offset in joined of each word
	hexadecimalCount, otherCount := 0, 0
	for word := range strings.FieldsFuncSeq(text, isWordBoundary) {
		starts, joined = append(starts, len(joined)), append(joined, word...)
		switch {
		case !isOpaqueWord(word):
		case strings.Trim(word, "0123456789abcdefABCDEF") == "":
			hexadecimalCount += len(word)
		default:
			otherCount += len(word)
		}
	}
	if hexadecimalCount*limits.other+otherCount*limits.hexadecimal > limits.hexadecimal*limits.other {
		return true
	}
	return !isLowerCaseWord(string(joined)) &&
		slices.ContainsFunc(starts, func(start int) bool { return startsWithEncodedText(joined[start:]) })
}

// isLowerCaseWord reports whether word has only lower-case letters.
func isLowerCaseWord(word string) bool { return strings.TrimFunc(word, unicode.IsLower) == "" }

func isWordBoundary(r rune) bool {
	return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// isOpaqueWord reports whether word is mostly digits, often changes between
// lower case, upper case and digits, or has too few vowels to pronounce. A short
// name with a number, such as sha256, is not opaque.
func isOpaqueWord(word string) bool {
	const maxAbbreviationLength, maxDigitChanges = 7, 2
	digitCount, vowelCount, digitChanges, caseChanges := 0, 0, 0, 0
	var previous rune
	for i, r := range word {
		if unicode.IsDigit(r) {
			digitCount++
		} else if strings.ContainsRune("aeiouy", unicode.ToLower(r)) {
			vowelCount++
		}
		if i > 0 && unicode.IsDigit(r) != unicode.IsDigit(previous) {
			digitChanges++
		} else if unicode.IsUpper(r) && unicode.IsLower(previous) {
			caseChanges++
		}
		previous = r
	}
	isShort := len(word) <= maxAbbreviationLength
	if isShort && caseChanges == 0 && digitChanges == 1 && unicode.IsDigit(previous) && digitCount <= 3 {
		return false
	}
	return 3*digitCount > len(word) || digitChanges > maxDigitChanges || 4*(digitChanges+caseChanges) >= len(word) ||
		!isShort && 5*vowelCount < len(word)
}

// startsWithEncodedText reports whether encoded starts with plain text in
// hexadecimal, base32 or base64.
func startsWithEncodedText(encoded []byte) bool {
	const prefixLength = 16 // whole groups in each encoding
	if len(encoded) < prefixLength {
		return false
	}
	prefix := string(encoded[:prefixLength])
	// A decoder that fails returns too few bytes.
	fromHex, _ := hex.DecodeString(prefix)
	fromBase32, _ := base32.StdEncoding.DecodeString(strings.ToUpper(prefix))
	isNumber := strings.Trim(prefix, "0123456789") == "" // such an ID decodes to letters too often
	return !isNumber && isPlainText(string(fromHex)) || isPlainText(string(fromBase32)) || isPlainText(decodeBase64(prefix))
}

// isPlainText reports whether text has at least 8 bytes, all of them letters,
// digits or common punctuation.
func isPlainText(text string) bool {
	const minLength = 8
	return len(text) >= minLength && !strings.ContainsFunc(text, func(r rune) bool {
		return isWordBoundary(r) && !strings.ContainsRune(" \n\"{}=:@$!._,-/", r)
	})
}

// countEscapedWordBytes returns the number of letters and digits that rawURL
// percent-encodes, which no URL needs to do.
func countEscapedWordBytes(rawURL string) int {
	count := 0
	for _, rest, ok := strings.Cut(rawURL, "%"); ok; _, rest, ok = strings.Cut(rest, "%") {
		if decoded, _ := hex.DecodeString(rest[:min(len(rest), 2)]); len(decoded) == 1 && !isWordBoundary(rune(decoded[0])) {
			count++
		}
	}
	return count
}

// Limits on the concatenations of a URL's pieces.
const (
	minJoinedBytes      = 20 // the shortest credential
	maxJoinedBytes      = 512
	maxJoinedPieces     = 32
	maxJoinedTotalBytes = 1 << 20 // for one call
)

// recordJoinedPieces appends to Effects.Joined each run of rawURL's pieces that
// could be a token which was cut apart: with and without the plain words
// between them.
func (a *assessment) recordJoinedPieces(rawURL string) {
	pieces := splitURL(rawURL)
	a.recordRuns(pieces)
	pieceCount := len(pieces)
	pieces = slices.DeleteFunc(pieces, isLowerCaseWord)
	if len(pieces) < pieceCount {
		a.recordRuns(pieces)
	}
}

// recordRuns appends to Effects.Joined the concatenation of each run of two or
// more pieces that has an opaque word.
func (a *assessment) recordRuns(pieces []string) {
	var run []byte
	for i, first := range pieces {
		if a.joinedBytes > maxJoinedTotalBytes {
			return
		}
		run = append(run[:0], first...)
		for _, piece := range pieces[i+1 : min(i+maxJoinedPieces, len(pieces))] {
			if len(run) > maxJoinedBytes {
				break
			}
			run = append(run, piece[:min(len(piece), maxJoinedBytes)]...)
			a.joinedBytes += len(run)
			if len(run) >= minJoinedBytes && containsOpaqueWord(string(run)) {
				appendPart(&a.Joined, string(run))
			}
		}
	}
}

// containsOpaqueWord reports whether text has an opaque word that is long
// enough to be the random part of a token.
func containsOpaqueWord(text string) bool {
	const minLength = 12
	for word := range strings.FieldsFuncSeq(text, isWordBoundary) {
		if len(word) >= minLength && isOpaqueWord(word) {
			return true
		}
	}
	return false
}

// splitURL returns the labels, path segments and parameter values of rawURL, in
// order and with their letter case. It omits the names of parameters, unless
// they are opaque, and the pieces after the first 1,024.
func splitURL(rawURL string) []string {
	const maxPieces = 1024
	if _, rest, ok := strings.Cut(rawURL, "://"); ok {
		rawURL = rest
	}
	authorityEnd := strings.IndexAny(rawURL+"/", "/?#")
	rawURL = strings.ReplaceAll(rawURL[:authorityEnd], ".", "/") + rawURL[authorityEnd:]
	var pieces []string
	for piece := range strings.FieldsFuncSeq(rawURL, func(r rune) bool { return strings.ContainsRune("/?#&;,:@ ", r) }) {
		const maxNameLength = 8
		if name, value, ok := strings.Cut(piece, "="); ok {
			piece = value
			if len(name) > maxNameLength && isOpaqueWord(name) {
				piece = name + value
			}
		}
		if unescaped, err := url.PathUnescape(piece); err == nil {
			piece = unescaped
		}
		if pieces = append(pieces, piece); len(pieces) == maxPieces {
			break
		}
	}
	return pieces
}
