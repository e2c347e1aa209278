package destination

import (
	"bytes"
	"iter"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	maxValueBytes = 96
	// minIdentifierBytes leaves out ordinals and units, such as "13th".
	minIdentifierBytes = 6

	valuePrefix      = "value:"
	quotationMarks   = "\"'“”‘’«»„「」"
	otherPunctuation = "()[]<>*.,;:!?"
	wordPunctuation  = quotationMarks + otherPunctuation
)

// closingQuotes maps each quotation mark that can open a string to the one that closes it.
var closingQuotes = map[rune]string{'"': `"`, '\'': "'", '“': "”", '‘': "’", '«': "»", '„': "“", '「': "」"}

// recordNouns are the words after which a number identifies a record.
var recordNouns = [...]string{"id", "number", "file", "document", "item", "record", "entry", "message", "email", "event", "order", "ticket", "issue"}

// AppendCanonicalValue appends the form that all spellings of value share: in lower case, with
// single spaces, and without outer punctuation. Its hash is stored, so it must never change.
// ok is false if that form is too long, or has no letter or digit.
func AppendCanonicalValue(dst, value []byte) (_ []byte, ok bool) {
	dst = append(dst, valuePrefix...)
	needsSpace, maxLength := false, len(dst)+maxValueBytes
	for value = bytes.Trim(value, wordPunctuation+" \t\r\n"); len(value) > 0 && len(dst) <= maxLength; {
		r, size := utf8.DecodeRune(value)
		value = value[size:]
		if unicode.IsSpace(r) {
			needsSpace = true
			continue
		}
		if needsSpace {
			dst, needsSpace = append(dst, ' '), false
		}
		dst, ok = utf8.AppendRune(dst, unicode.ToLower(r)), ok || unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return dst, ok && len(dst) <= maxLength
}

// AppendCanonicalArgument is [AppendCanonicalValue] for an argument of a call, in the member
// with that name. A short number is a value only where it identifies a record.
func AppendCanonicalArgument(dst, name, argument []byte) (_ []byte, ok bool) {
	number, hasSign := bytes.CutPrefix(bytes.TrimSpace(argument), []byte("#"))
	switch {
	case !isNumber(number):
		return AppendCanonicalValue(dst, argument)
	case hasSign || len(number) >= minIdentifierBytes || endsInRecordNoun(name):
		return AppendCanonicalValue(dst, number)
	}
	return dst, false
}

// endsInRecordNoun reports whether name is like "file", "ids" or "issueNumber".
func endsInRecordNoun(name []byte) bool {
	name = bytes.TrimRight(name, "sS_")
	return slices.ContainsFunc(recordNouns[:], func(noun string) bool {
		return len(name) >= len(noun) && bytes.EqualFold(name[len(name)-len(noun):], []byte(noun))
	})
}

// FindPhrases yields each run of up to maxPhraseWords words of prose.
func FindPhrases(prose []byte) iter.Seq[[]byte] {
	const maxPhraseWords = 12
	return func(yield func([]byte) bool) {
		words := bytes.Fields(prose)
		for first := range words {
			for end := first + 1; end <= min(first+maxPhraseWords, len(words)); end++ {
				if !yield(bytes.Join(words[first:end], []byte(" "))) {
					return
				}
			}
		}
	}
}

// FindValues yields what prose spells out for use as an argument of a call: quoted strings,
// identifiers, names of several capitalized words, and the numbers of records. It leaves out
// single words and inline code, which unrelated calls use too. A value may be yielded twice.
func FindValues(prose []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var previous []byte
		var name capitalizedRun
		offset, isInCode := 0, false
		for field := range bytes.FieldsFuncSeq(prose, isASCIISpace) {
			offset += bytes.Index(prose[offset:], field)
			if name.wordCount == 0 && isLowerCaseWord(field) { // most words, and never a value
				previous, offset = field, offset+len(field)
				continue
			}
			backtickCount := bytes.Count(field, []byte("`"))
			isCode := isInCode || backtickCount > 0
			if backtickCount%2 == 1 { // an unclosed backtick starts no code
				isInCode = !isInCode && bytes.IndexByte(prose[offset+len(field):], '`') >= 0
			}
			word := trimWord(field)
			values := [...][]byte{nil, nil, nil, nil}
			if !isCode {
				values[0] = cutQuotedString(prose[offset:])
				if isIdentifier(word) || isRecordNumber(previous, word) {
					values[1] = bytes.TrimPrefix(word, []byte("#"))
				}
			}
			values[2], values[3] = name.addField(prose, offset, field, !isCode && isCapitalized(word))
			for _, value := range values {
				if len(value) > 0 && len(value) <= maxValueBytes && !yield(value) {
					return
				}
			}
			previous, offset = word, offset+len(field)
		}
	}
}

func isASCIISpace(r rune) bool { return r <= ' ' }

func isLowerCaseWord(field []byte) bool {
	return !slices.ContainsFunc(field, func(c byte) bool { return byteClasses[c] != lower })
}

// trimWord returns field without the punctuation around it.
func trimWord(field []byte) []byte {
	if last := len(field) - 1; last > 0 && isOneOf(field[last], otherPunctuation) { // avoids the slower Trim
		field = field[:last]
	}
	if byteClasses[field[0]]&alphanumeric != 0 && byteClasses[field[len(field)-1]]&alphanumeric != 0 {
		return field
	}
	return bytes.Trim(field, wordPunctuation)
}

// cutQuotedString returns the content of the quoted string that text starts with, if it has a
// digit, an underscore or a space.
func cutQuotedString(text []byte) []byte {
	if byteClasses[text[0]] != 0 {
		return nil
	}
	text = bytes.TrimLeft(text[:min(len(text), 2*maxValueBytes)], "([")
	opening, _ := utf8.DecodeRune(text)
	closing, isQuote := closingQuotes[opening]
	if !isQuote {
		return nil
	}
	text = bytes.TrimLeft(text, string(opening)) // YAML doubles a quote
	for offset := 0; ; {
		i := bytes.Index(text[offset:], []byte(closing))
		if i < 0 {
			return nil
		}
		end := offset + i
		offset = end + len(closing)
		if offset < len(text) && byteClasses[text[offset]]&letter != 0 { // an apostrophe
			continue
		}
		if !bytes.ContainsAny(text[:end], "0123456789_ ") {
			return nil
		}
		return text[:end]
	}
}

// isIdentifier reports whether word joins letters with digits or underscores, as a password does.
func isIdentifier(word []byte) bool {
	classes := classifyBytes(word)
	return len(word) >= minIdentifierBytes && classes&letter != 0 && classes&(digit|symbol) != 0 &&
		classes&(dot|atSign) == 0 && !bytes.ContainsAny(word, `/\=(`)
}

// isRecordNumber reports whether word is a number that follows "#" or one of recordNouns.
func isRecordNumber(previous, word []byte) bool {
	number, hasSign := bytes.CutPrefix(word, []byte("#"))
	if !isNumber(number) {
		return false
	}
	return hasSign || slices.ContainsFunc(recordNouns[:], func(noun string) bool { return bytes.EqualFold(previous, []byte(noun)) })
}

func isNumber(word []byte) bool {
	return len(word) > 0 && !slices.ContainsFunc(word, func(c byte) bool { return byteClasses[c] != digit })
}

func isCapitalized(word []byte) bool {
	return len(word) > 1 && byteClasses[word[0]] == upper && byteClasses[word[1]] == lower
}

// A capitalizedRun tracks consecutive capitalized words.
type capitalizedRun struct {
	wordCount int
	starts    [2]int // of the first two words
	end       int
}

// addField adds the field at offset of prose. If that ends a run of several words, it returns
// the run, and also the run without its first word, which may only be the start of a sentence.
func (r *capitalizedRun) addField(prose []byte, offset int, field []byte, isNamePart bool) (name, shortName []byte) {
	if isNamePart {
		if r.wordCount < len(r.starts) {
			r.starts[r.wordCount] = offset
		}
		r.wordCount, r.end = r.wordCount+1, offset+len(field)
		isLastField := len(bytes.TrimLeftFunc(prose[r.end:], isASCIISpace)) == 0
		if !isLastField && !isOneOf(field[len(field)-1], otherPunctuation+`"'`) {
			return nil, nil
		}
	}
	if r.wordCount > 1 {
		name = prose[r.starts[0]:r.end]
	}
	if r.wordCount > len(r.starts) {
		shortName = prose[r.starts[1]:r.end]
	}
	r.wordCount = 0
	return name, shortName
}
