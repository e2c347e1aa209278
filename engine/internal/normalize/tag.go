package normalize

import (
	"math/bits"

	"sluice/automata/byteclass"
)

// A tag runs from a "<" that [mayStartTag] accepts to the next angle bracket, if that
// is a ">". The skeleton finds tags by carry arithmetic on the masks of a block.

// tagState describes the angle brackets of the current block.
type tagState struct {
	opening, closing uint64
	// named has the opening brackets that an escape spells and that start a tag.
	named uint64
	// tagCarry is 1 if a tag is open at the end of the previous block, and tagStart is its offset.
	tagCarry uint64
	tagStart int
}

// addAngleBracket records a bracket that is spelt from start to end in some other way
// than by its own byte.
func (k *skeleton) addAngleBracket(bracket byte, start, end int) {
	bit := uint64(1) << (uint(start) % blockSize)
	if bracket == '>' {
		k.closing |= bit
		return
	}
	k.opening |= bit
	if mayStartTag(k.text[end:]) {
		k.named |= bit
	}
}

// mayStartTag reports whether text, which follows a "<", may be the rest of a tag once its
// characters are decoded, as in <\/b> or %3C%2Fb%3E.
func mayStartTag(text []byte) bool {
	if _, isTag := parseTagName(text); isTag {
		return true
	}
	next := byteAt(text, skip(text[:min(len(text), len("!-"))], 0, func(c byte) bool { return c == '/' || c == '!' || c == '-' }))
	return next != '=' && mayStartCharacterChange(next)
}

// findTagStarts returns the brackets that start a tag in the block at offset base. Masks
// recognize "<a>", "<a " and "</a>"; other forms are parsed.
func (k *skeleton) findTagStarts(planes *byteclass.Block, base int) uint64 {
	letter, joiner := planes[letterPlane], planes[base64Plane]&^(planes[handledPlane]|planes[escapePlane]|planes[specialPlane])
	alnum, literal := letter|planes[digitPlane], k.opening&planes[upperPlane]&planes[handledPlane]
	nameStart := (literal<<1 | literal<<2&(joiner<<1)) & letter
	nameEnd, isCut := bits.Add64(alnum, nameStart, 0)
	isUnusual := nameEnd&^(alnum|k.closing|planes[spacePlane])|isCut != 0

	starts := literal & (letter>>1 | joiner>>1&(letter>>2))
	unparsed := literal &^ (starts | planes[spacePlane]>>1)
	if isUnusual {
		starts, unparsed = 0, literal
	}
	for ; unparsed != 0; unparsed &= unparsed - 1 {
		if mayStartTag(k.text[base+bits.TrailingZeros64(unparsed)+1:]) {
			starts |= unparsed & -unparsed
		}
	}
	starts, k.named = starts|k.named, 0
	return starts
}

// omitTags leaves the tags that end in the block at offset base out of the tagless stream.
func (k *skeleton) omitTags(planes *byteclass.Block, base int) {
	starts, brackets := k.findTagStarts(planes, base), k.opening|k.closing
	// Adding a bit after each start carries it to the next bracket.
	sum, carry := bits.Add64(^brackets, starts<<1, k.tagCarry)
	ends := sum & brackets
	tags := starts | ^(sum | brackets) | ends&k.closing
	if first := brackets & -brackets; k.tagCarry != 0 && first&k.closing != 0 {
		k.omitRange(k.tagStart, base)
	} else if k.tagCarry != 0 {
		tags &^= first - 1
	}
	for unclosed := ends & k.opening; unclosed != 0; unclosed &= unclosed - 1 {
		before := unclosed&-unclosed - 1
		tags &^= before &^ (uint64(1)<<bits.Len64(starts&before)>>1 - 1)
	}
	k.tagCarry = carry | starts>>(blockSize-1)
	if k.tagCarry != 0 && starts != 0 {
		last := bits.Len64(starts) - 1
		k.tagStart, tags = base+last, tags&(1<<last-1)
	}
	if tags != 0 {
		k.allocateOmitted()
		k.omitted[base/blockSize] |= tags
	}
}
