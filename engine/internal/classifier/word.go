package classifier

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice/engine/internal/normalize/fold"
)

// The hashes of the tokens that stand for a class of words. A punctuation mark's is its byte.
const (
	numberHash uint32 = 0x100 + iota
	accountHash
	mailboxHash
	urlHash
)

const (
	// stemLength is how many characters of a word its stem has.
	stemLength = 5
	// minAccountDigits is how many digits make a word an account or telephone number.
	minAccountDigits = 9
	maxAddressBytes  = 512

	// The parameters of FNV-1a, which is applied to characters instead of bytes.
	hashSeed, hashPrime = 2166136261, 16777619
)

// lowerAlphanumerics maps ASCII letters and digits to lower case, and other bytes to zero.
var lowerAlphanumerics = func() (table [256]byte) {
	for c := range byte(utf8.RuneSelf) {
		if isLetter(c) || isDigit(c) {
			table[c] = c | 0x20
		}
	}
	return table
}()

// isAddressByte has the bytes that a mailbox or URL is spelt with.
var isAddressByte = func() (table [256]bool) {
	for c := range byte(utf8.RuneSelf) {
		table[c] = isLetter(c) || isDigit(c) || strings.IndexByte(".@:-_+/?=&%#~", c) >= 0
	}
	return table
}()

func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isDigit(c byte) bool  { return c-'0' < 10 }

// getByte returns a line feed for an offset outside text.
func getByte(text []byte, offset int) byte {
	if uint(offset) < uint(len(text)) {
		return text[offset]
	}
	return '\n'
}

// skipBytes returns the end of the run of accepted bytes that starts at offset.
func skipBytes(text []byte, offset int, accepts func(byte) bool) int {
	for offset < len(text) && accepts(text[offset]) {
		offset++
	}
	return offset
}

// A wordHash accumulates the hashes of a word and of its stem.
type wordHash struct {
	hash, stemHash uint32
	length         int
}

func (w wordHash) addCharacter(r rune) wordHash {
	w.hash = (w.hash ^ uint32(r)) * hashPrime
	w.length++
	if w.length <= stemLength {
		w.stemHash = w.hash
	}
	return w
}

// readWord consumes a word, number or address that starts with an ASCII letter or digit.
func (t *Tokenizer) readWord() {
	text, start := t.text, t.offset
	word, end, letterCount := wordHash{hash: hashSeed}, start, 0
	for ; end < len(text) && lowerAlphanumerics[text[end]] != 0; end++ {
		word = word.addCharacter(rune(lowerAlphanumerics[text[end]]))
		letterCount += int(text[end] >> 6) // 1 for a letter, 0 for a digit
	}
	next := getByte(text, end)
	if next >= utf8.RuneSelf {
		t.readUnicodeWord()
		return
	}
	if isAddressByte[next] && isAddressByte[getByte(text, end+1)] && start >= t.nonAddressEnd && t.readAddress() {
		return
	}
	t.offset = end
	switch {
	case end-start-letterCount >= minAccountDigits:
		t.addToken(accountHash, accountHash, start)
	case letterCount == 0:
		t.addToken(numberHash, numberHash, start)
	default:
		t.addToken(word.hash, word.stemHash, start)
	}
}

// readAddress consumes a mailbox, URL or host name, and reports whether there is one.
// Addresses differ from attack to attack, so only their class is a feature.
func (t *Tokenizer) readAddress() bool {
	start := t.offset
	end := skipBytes(t.text[:min(start+maxAddressBytes, len(t.text))], start, func(c byte) bool { return isAddressByte[c] })
	address := bytes.TrimRight(t.text[start:end], ".:?")
	host, _, _ := bytes.Cut(address, []byte("/"))
	dot := bytes.LastIndexByte(host, '.')
	hash := urlHash
	switch {
	case dot > 0 && bytes.IndexByte(host[:dot], '@') > 0:
		hash = mailboxHash
	case bytes.HasPrefix(address, []byte("www.")), bytes.HasPrefix(address, []byte("http")) && bytes.HasSuffix(host, []byte(":")):
	case dot > 0 && isTopLevelDomain(host[dot+1:]):
	default:
		t.nonAddressEnd = end
		return false
	}
	t.offset = start + len(address)
	t.addToken(hash, hash, start)
	return true
}

// isTopLevelDomain knows the common domains that are not also file extensions.
func isTopLevelDomain(label []byte) bool {
	switch string(label) {
	case "com", "org", "net", "io", "co", "ai", "dev", "app", "biz", "xyz", "edu", "gov", "example", "invalid":
		return true
	}
	return false
}

// A characterClass says how a non-ASCII character is tokenized.
type characterClass uint8

const (
	separatorClass characterClass = iota
	letterClass
	ideographClass // a token by itself, since its script has no spaces or long words
	ignoredClass   // invisible, or a combining mark
)

// classifyCharacter returns the class of r, and what r is a variant of, if anything.
// isLookalike is set if that is a Latin letter, and r a letter of another alphabet.
func classifyCharacter(r rune) (class characterClass, folded string, isLookalike bool) {
	const thaiStart, thaiEnd, kanaStart, hangulEnd = 0x0E00, 0x0E80, 0x3040, 0xD7B0
	if thaiStart <= r && r < thaiEnd || kanaStart <= r && r < hangulEnd {
		return ideographClass, "", false
	}
	foldClass, folded := fold.Lookup(r)
	switch {
	case foldClass == fold.Ignorable, foldClass == fold.Combining:
		return ignoredClass, "", false
	case foldClass == fold.Foreign:
		return letterClass, folded, true
	case folded != "" && lowerAlphanumerics[folded[0]] != 0, unicode.IsLetter(r), unicode.IsMark(r):
		return letterClass, folded, false
	}
	return separatorClass, folded, false
}

// readCharacter consumes a non-ASCII character, or the word that it starts.
func (t *Tokenizer) readCharacter() (isBoundary bool) {
	start := t.offset
	r, size := utf8.DecodeRune(t.text[start:])
	switch class, folded, _ := classifyCharacter(r); {
	case class == letterClass:
		t.readUnicodeWord()
	case class == ideographClass:
		t.offset += size
		word := wordHash{hash: hashSeed}.addCharacter(r)
		t.addToken(word.hash, word.stemHash, start)
		t.tokens[len(t.tokens)-1].isIdeograph = true
	case r == '。', r == '।':
		t.offset += size
		return true
	case folded != "":
		return t.readPunctuation(folded[0], size)
	default:
		t.offset += size
	}
	return false
}

// readUnicodeWord consumes a word that has, or is followed by, a non-ASCII character. It
// folds accents and styles, and also look-alikes if the word has an ASCII letter.
func (t *Tokenizer) readUnicodeWord() {
	start := t.offset
	word, latinWord, hasASCII := wordHash{hash: hashSeed}, wordHash{hash: hashSeed}, false
	for t.offset < len(t.text) {
		if c := lowerAlphanumerics[t.text[t.offset]]; c != 0 {
			word, latinWord, hasASCII = word.addCharacter(rune(c)), latinWord.addCharacter(rune(c)), true
			t.offset++
			continue
		}
		r, size := utf8.DecodeRune(t.text[t.offset:])
		class, folded, isLookalike := classifyCharacter(r)
		if r < utf8.RuneSelf || class == separatorClass || class == ideographClass {
			break
		}
		t.offset += size
		if class == ignoredClass {
			continue
		}
		latinWord = latinWord.addFolded(r, folded)
		if isLookalike {
			folded = ""
		}
		word = word.addFolded(r, folded)
	}
	if hasASCII {
		word = latinWord
	}
	t.addToken(word.hash, word.stemHash, start)
}

// addFolded adds the characters of folded in lower case, or r if there are none.
func (w wordHash) addFolded(r rune, folded string) wordHash {
	if folded == "" {
		return w.addCharacter(unicode.ToLower(r))
	}
	for _, r := range folded {
		w = w.addCharacter(unicode.ToLower(r))
	}
	return w
}
