package literal

import (
	"math/bits"
	"regexp/syntax"
	"slices"

	"sluice/automata/internal/kernel"
)

// A ByteSet is a bit set of bytes.
type ByteSet [4]uint64

func (s *ByteSet) addByte(b byte) { s[b>>6] |= 1 << (b & 63) }

// Contains reports whether b is in the set.
func (s *ByteSet) Contains(b byte) bool { return s[b>>6]>>(b&63)&1 != 0 }

func (s *ByteSet) intersects(t *ByteSet) bool { return s[0]&t[0]|s[1]&t[1]|s[2]&t[2]|s[3]&t[3] != 0 }

func (s *ByteSet) iterateMembers(yield func(byte) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(byte(64*i + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// A Class is the set of bytes accepted at one position of a [Literal].
type Class struct {
	ByteSet
	Members []byte
	Symbols []byte // of the members, without duplicates
	// The OR of the members' tags, and of the symbols' Bloom bits.
	Tags, BloomBits byte
	// Every member b has b&Mask == Bits. IsMaskExact is set if no other byte has.
	Mask, Bits  byte
	IsMaskExact bool

	negLogProb     negLogProb // of any member, without context
	representative byte       // the model symbol that all members share, or 0
	// isVariant is set if the class lacks the most frequent byte of its representative,
	// as a capital letter or a newline does.
	isVariant bool
	nonASCII  bool // no member is ASCII
}

// A ClassID identifies a class within one [Extractor].
type ClassID uint32

// A classTable interns classes and caches characters.
type classTable struct {
	model     Model
	list      []Class
	ids       map[ByteSet]ClassID
	bytes     [256]ClassID // the class of one byte, or zero until it is needed
	any       ClassID
	lineBreak ClassID // the class of the position past the end of a line or text
	nonword   ClassID
	nonASCII  ClassID

	ascii   [2][128]*character // by folding and rune
	runes   map[runeKey]*character
	classes map[string]*character
	key     []byte
	recent  [8]struct { // the last class of each size, to avoid a map look-up
		ranges []rune
		*character
	}
}

func (u *classTable) initTables() {
	u.ids, u.runes, u.classes = map[ByteSet]ClassID{}, map[runeKey]*character{}, map[string]*character{}
	const all = ^uint64(0)
	u.any = u.internClass(ByteSet{all, all, all, all})
	u.nonASCII = u.internClass(ByteSet{0, 0, all, all})
	u.lineBreak = u.getByteClass('\n')
	var nonword ByteSet
	for b := range 256 {
		if !syntax.IsWordChar(rune(b)) {
			nonword.addByte(byte(b))
		}
	}
	u.nonword = u.internClass(nonword)
	u.list[u.nonword].representative = ' ' // the most frequent member
}

// getByteClass returns the class whose only member is b.
func (u *classTable) getByteClass(b byte) ClassID {
	if u.bytes[b] == 0 {
		var set ByteSet
		set.addByte(b)
		u.bytes[b] = u.internClass(set)
	}
	return u.bytes[b]
}

// internClass returns the ID of the class with the members set, adding it if new.
func (u *classTable) internClass(set ByteSet) ClassID {
	id, ok := u.ids[set]
	if !ok {
		id = ClassID(len(u.list))
		u.list, u.ids[set] = append(u.list, newClass(set, u.model)), id
	}
	return id
}

func newClass(set ByteSet, model Model) Class {
	class := Class{ByteSet: set, Members: slices.Collect(set.iterateMembers), nonASCII: set[0]|set[1] == 0}
	var symbols ByteSet
	var differingBits byte
	for _, b := range class.Members {
		symbols.addByte(kernel.FoldByte(b))
		class.Tags |= kernel.ComputeTag(b)
		class.BloomBits |= kernel.ComputeBloomBit(kernel.FoldByte(b))
		differingBits |= b ^ class.Members[0]
	}
	class.Symbols = slices.Collect(symbols.iterateMembers)
	class.Mask, class.Bits = ^differingBits, class.Members[0]&^differingBits
	class.IsMaskExact = len(class.Members) == 1<<bits.OnesCount8(differingBits)

	if !class.nonASCII {
		set = set.withoutSubstitutes()
		class.representative = toModelSymbol(class.Members[0])
	}
	var frequency float32
	for b := range set.iterateMembers {
		frequency += model.EstimateByteFrequency(b)
		if toModelSymbol(b) != class.representative {
			class.representative = 0
		}
	}
	class.negLogProb = computeNegLogProb(frequency)
	switch r := class.representative; {
	case r == ' ' && !set.Contains(' ') && !set.Contains('\n') && !set.Contains('\t'):
		class.representative = 0 // the model does not describe control characters
	case r == ' ' || r-'a' < 26:
		class.isVariant = !set.Contains(r)
	}
	return class
}

// GetClass returns the class at offset in n, which e must have extracted. Outside
// n it returns the class of all bytes.
func (e *Extractor) GetClass(n *Literal, offset int) *Class {
	if uint(offset) >= uint(n.Length) {
		return &e.list[e.any]
	}
	return &e.list[n.Classes[offset]]
}
