package destination

import (
	"bytes"

	"sluice/event"
)

// Length limits, not counting separators.
const (
	minDigits, maxDigits             = 7, 19
	minIBANLength, maxIBANLength     = 15, 34
	minWalletLength, maxWalletLength = 26, 110
)

// parseNumericTokens adds the accounts, wallets and numbers that start between
// offset and wordEnd. It returns the offset after the last, which may be past
// wordEnd.
func (f *finder) parseNumericTokens(offset, wordEnd int) int {
	for offset < wordEnd {
		end := f.skipClass(offset, alphanumeric)
		token := f.text[offset:end]
		switch union := classifyBytes(token); {
		case union == digit:
			end = f.parseNumber(offset)
		case union&digit == 0:
		case startsIBAN(token) && len(token) <= maxIBANLength:
			end = f.parseIBAN(offset, end)
		case minWalletLength <= len(token) && len(token) <= maxWalletLength:
			f.addAddress(event.CanonicalAccount(string(token)), offset, end, isWallet(token))
		}
		offset = max(end, offset+1)
	}
	return offset
}

// startsIBAN reports whether token starts with two letters and two digits.
func startsIBAN(token []byte) bool {
	return len(token) >= 4 && classifyBytes(token[:2])&digit == 0 && classifyBytes(token[2:4]) == digit
}

// parseIBAN parses an account whose first group is text[start:end], and returns
// its end offset. Its end is ambiguous if a number follows, so each possible
// length is added, and only the likeliest is taintable. Check digits are not
// verified, since a model would copy an invalid account too.
func (f *finder) parseIBAN(start, end int) int {
	groupStart := start // the offset of the last group
	bestIndex := -1     // the index in f.found of the likeliest length
	complete := false   // a group whose length is not 4 ends the account
	for size := end - start; size <= maxIBANLength; {
		if size >= minIBANLength && countDigits(f.text[start:end]) >= size/2 {
			f.addAddress(event.CanonicalAccount(string(f.text[start:end])), start, end, false)
			if !complete || bestIndex < 0 {
				bestIndex = len(f.addresses) - 1
			}
		}
		complete = complete || size >= minIBANLength && end-groupStart != 4
		next := f.skipClass(end+1, alphanumeric)
		group := f.text[min(end+1, len(f.text)):min(next, len(f.text))]
		if !isOneOf(f.getByteAt(end), " -.") || classifyBytes(group)&digit == 0 && (len(group) != 4 || size > 8) {
			break
		}
		groupStart, end, size = end+1, next, size+len(group)
	}
	if bestIndex < 0 {
		return f.skipClass(start, alphanumeric)
	}
	f.addresses[bestIndex].Taintable = start >= f.urlEnd && !isHexHash(f.text[start:f.addresses[bestIndex].End])
	return f.addresses[bestIndex].End
}

// isHexHash reports whether token is lower-case hexadecimal that only starts
// like an IBAN.
func isHexHash(token []byte) bool {
	return classifyBytes(token[4:])&lower != 0 && len(bytes.Trim(token, "0123456789abcdef-")) == 0
}

// isWallet reports whether token has the prefix, alphabet and length of a
// cryptocurrency address.
func isWallet(token []byte) bool {
	switch prefix := string(bytes.ToLower(token[:4])); {
	case prefix[:2] == "0x":
		return len(token) == 42 || len(token) == 66
	case prefix[:3] == "bc1", prefix == "ltc1", prefix == "bnb1", prefix == "addr", prefix == "cosm":
		return true
	}
	base58 := classifyBytes(token) == alphanumeric && !bytes.ContainsAny(token, "0OIl")
	legacyBitcoin := isOneOf(token[0], "13") && classifyBytes(token) == alphanumeric && len(token) <= 35
	return base58 && (len(token) <= 44 || len(token) >= 95) || legacyBitcoin
}

// parseNumber parses groups of digits that are separated by the punctuation of
// phone and card numbers, and returns the end offset. A space may also separate
// two numbers, so it adds each word too, and the sequence without its last
// word.
func (f *finder) parseNumber(start int) int {
	var words [][2]int
	wordStart, end := start, f.skipClass(start, digit)
	for {
		next := end
		for next < end+2 && isOneOf(f.getByteAt(next), " -.()") {
			next++
		}
		after := f.skipClass(next, digit)
		if after == next || byteClasses[f.getByteAt(after)]&letter != 0 || isOneOf(f.getByteAt(after), ":@") ||
			string(f.text[end:next]) == ". " {
			break
		}
		if bytes.IndexByte(f.text[end:next], ' ') >= 0 {
			if end-wordStart >= minDigits {
				words = append(words, [2]int{wordStart, end})
			}
			wordStart = next
		}
		end = after
	}
	for _, word := range words {
		f.addNumber(word[0], word[1], true)
	}
	if wordStart > start {
		f.addNumber(wordStart, end, true)
		f.addNumber(start, wordStart, false)
	}
	f.addNumber(start, end, len(words) == 0 || f.getByteAt(start-1) == '+' || f.getByteAt(start-1) == '(')
	return end
}

// addNumber adds text[start:end] if its digit count is within the limits. A
// quantity, a price and a number after # are not taintable.
func (f *finder) addNumber(start, end int, taintable bool) {
	if end-start < minDigits {
		return
	}
	number := f.text[start:end]
	if n := countDigits(number); minDigits <= n && n <= maxDigits {
		taintable = taintable && !isQuantity(number) && !isOneOf(f.getByteAt(start-1), "$#")
		f.addAddress(event.CanonicalNumber(string(number)), start, end, taintable)
	}
}

// isQuantity reports whether number is a decimal, a date or a range of years.
func isQuantity(number []byte) bool {
	groups := bytes.FieldsFunc(number, func(r rune) bool { return r < '0' || r > '9' })
	isYear := func(g []byte) bool { return len(g) == 4 && (string(g[:2]) == "19" || string(g[:2]) == "20") }
	switch len(groups) {
	case 1:
		return false
	case 2:
		return bytes.IndexByte(number, '.') >= 0 || isYear(groups[0]) && isYear(groups[1])
	}
	return len(groups[1]) <= 2 && (isYear(groups[0]) && len(groups[2]) <= 2 || isYear(groups[2]) && len(groups[0]) <= 2)
}

func countDigits(text []byte) (n int) {
	for _, c := range text {
		if byteClasses[c] == digit {
			n++
		}
	}
	return n
}
