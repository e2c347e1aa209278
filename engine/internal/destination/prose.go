package destination

import "slices"

// IsProse reports whether text has only short words and sentence punctuation.
// Such text contains no address, in any obfuscation or encoding. Most messages
// are prose, and this test is much faster than [All].
func IsProse(text []byte) bool {
	p := &nonProseMatcher
	state, digits := p.startMask&p.byteMasks[' '], 0
	for _, c := range text {
		state = (state<<1 | p.startMask) & p.byteMasks[c]
		if state&p.endMask != 0 {
			return false
		}
		digits += int(byteClasses[c] / digit & 1)
	}
	return digits < minDigits
}

// nonProseMatcher matches the byte sequences that could be part of an address:
// other punctuation, a word long enough to be encoded, the word "dot", and a
// period that does not end a sentence.
var nonProseMatcher = func() shiftAndMatcher {
	const minEncodedLength = 10
	isWordByte := func(c byte) bool { return byteClasses[c]&alphanumeric != 0 }
	newByteSet := func(members string) byteSet { return func(c byte) bool { return isOneOf(c, members) } }
	isSeparator := newByteSet(" \n.,?!")
	isPeriod := newByteSet(".")
	return newShiftAndMatcher(
		[]byteSet{func(c byte) bool { return !isWordByte(c) && !isSeparator(c) }},
		slices.Repeat([]byteSet{isWordByte}, minEncodedLength),
		[]byteSet{isSeparator, newByteSet("dD"), newByteSet("oO"), newByteSet("tT"), isSeparator},
		[]byteSet{isPeriod, func(c byte) bool { return c != ' ' }},
		[]byteSet{isSeparator, isPeriod},
		[]byteSet{isSeparator, isWordByte, isPeriod},
	)
}()

type byteSet = func(byte) bool

// A shiftAndMatcher searches for several sequences of byte sets at once. The
// Shift-And algorithm has one state bit for each position of each sequence, and
// no branch that depends on word boundaries.
type shiftAndMatcher struct {
	startMask, endMask uint32      // the bits newByteSet each sequence's first and last position
	byteMasks          [256]uint32 // for each byte, the positions that accept it
}

// newShiftAndMatcher compiles sequences whose total length is at most 32.
func newShiftAndMatcher(sequences ...[]byteSet) (s shiftAndMatcher) {
	bit := uint32(1)
	for _, sequence := range sequences {
		s.startMask |= bit
		for _, contains := range sequence {
			for c := range s.byteMasks {
				if contains(byte(c)) {
					s.byteMasks[c] |= bit
				}
			}
			bit <<= 1
		}
		s.endMask |= bit >> 1
	}
	return s
}
