package dfa

import (
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A runeSet is a sorted list of inclusive ranges: low, high, low, high.
type runeSet []rune

func (s runeSet) containsRune(r rune) bool {
	if len(s) > 16 {
		i, found := slices.BinarySearch(s, r)
		return found || i%2 == 1
	}
	for i := 1; i < len(s); i += 2 {
		if r <= s[i] {
			return r >= s[i-1]
		}
	}
	return false
}

// runeSets interns the distinct rune sets of a program.
type runeSets struct {
	list    []runeSet
	indexes map[string]uint32
	key     []byte
	// byASCII has the index plus one of the set of each ASCII rune, without and with folding.
	byASCII [2][utf8.RuneSelf]uint32
}

// internSet returns the index of the set for an instruction's runes: ranges, or
// one rune, with its case variants if fold is set.
func (s *runeSets) internSet(runes []rune, fold bool) uint32 {
	if len(runes) != 1 || runes[0] >= utf8.RuneSelf {
		return s.internByKey(runes, fold)
	}
	cached := &s.byASCII[0][runes[0]]
	if fold {
		cached = &s.byASCII[1][runes[0]]
	}
	if *cached == 0 {
		*cached = s.internByKey(runes, fold) + 1
	}
	return *cached - 1
}

func (s *runeSets) internByKey(runes []rune, fold bool) uint32 {
	s.key = s.key[:0]
	if fold {
		s.key = append(s.key, 0)
	}
	for _, r := range runes {
		s.key = binary.LittleEndian.AppendUint32(s.key, uint32(r))
	}
	if n, ok := s.indexes[string(s.key)]; ok {
		return n
	}
	if len(runes) == 1 {
		first := runes[0]
		runes = []rune{first, first}
		for r := unicode.SimpleFold(first); fold && r != first; r = unicode.SimpleFold(r) {
			runes = append(runes, r, r)
		}
		slices.Sort(runes)
	}
	if s.indexes == nil {
		s.indexes = map[string]uint32{}
	}
	n := uint32(len(s.list))
	s.list, s.indexes[string(s.key)] = append(s.list, runes), n
	return n
}

// An alphabet partitions runes into the equivalence classes of a program.
type alphabet struct {
	ascii           [utf8.RuneSelf]uint8 // ASCII's classes are numbered first
	representatives []rune               // one rune of each class
	// members has a bit for each class in each set, wordsPerSet words to a set.
	members     []uint64
	wordsPerSet int
	starts      []rune   // the first rune of each range
	classes     []uint32 // the class of each range
}

var assertionSets = []runeSet{{'\n', '\n'}, {'0', '9', 'A', 'Z', '_', '_', 'a', 'z'}}

// newAlphabet computes the equivalence classes of sets by partition refinement.
// hasAssertions also separates newlines and word characters.
func newAlphabet(sets []runeSet, hasAssertions bool) alphabet {
	a := alphabet{starts: []rune{0, utf8.RuneSelf}}
	programSets := sets
	if hasAssertions {
		sets = slices.Concat(sets, assertionSets)
	}
	for _, set := range sets {
		for i := 0; i < len(set); i += 2 {
			a.starts = append(a.starts, set[i], set[i+1]+1)
		}
	}
	slices.Sort(a.starts)
	a.starts = slices.Compact(a.starts)

	// Each set splits the groups that it touches.
	a.classes = make([]uint32, len(a.starts))
	renamed := []uint32{0} // new ID by group; IDs below first are stale
	for _, set := range sets {
		first := uint32(len(renamed))
		for i := 0; i < len(set); i += 2 {
			for j := a.findRange(set[i]); a.starts[j] <= set[i+1]; j++ {
				if renamed[a.classes[j]] < first {
					renamed[a.classes[j]] = uint32(len(renamed))
					renamed = append(renamed, 0)
				}
				a.classes[j] = renamed[a.classes[j]]
			}
		}
	}
	clear(renamed)
	for i, group := range a.classes {
		if renamed[group] == 0 {
			a.representatives = append(a.representatives, a.starts[i])
			renamed[group] = uint32(len(a.representatives))
		}
		a.classes[i] = renamed[group] - 1
		for r := a.starts[i]; r < utf8.RuneSelf && r < a.starts[i+1]; r++ {
			a.ascii[r] = uint8(a.classes[i])
		}
	}
	a.recordMembers(programSets)
	a.dropASCIIRanges()
	return a
}

// recordMembers fills in a.members.
func (a *alphabet) recordMembers(sets []runeSet) {
	a.wordsPerSet = len(a.representatives)/64 + 1 // with room for the boundary class
	a.members = make([]uint64, len(sets)*a.wordsPerSet)
	for index, set := range sets {
		for i := 0; i < len(set); i += 2 {
			for j := a.findRange(set[i]); a.starts[j] <= set[i+1]; j++ {
				a.members[index*a.wordsPerSet+int(a.classes[j]/64)] |= 1 << (a.classes[j] % 64)
			}
		}
	}
}

// containsClass reports whether the runes of class are in the set with that index.
func (a *alphabet) containsClass(set, class uint32) bool {
	return a.members[int(set)*a.wordsPerSet+int(class/64)]>>(class%64)&1 != 0
}

// dropASCIIRanges removes the ranges that a.ascii covers, to shorten findRange.
func (a *alphabet) dropASCIIRanges() {
	i := a.findRange(utf8.RuneSelf)
	a.starts, a.classes = a.starts[i:], a.classes[i:]
}

// findRange returns the index of the range that contains r.
func (a *alphabet) findRange(r rune) int {
	i, found := slices.BinarySearch(a.starts, r)
	if !found {
		i--
	}
	return i
}

// getBoundaryClass returns the pseudo-class for the start or end of the text.
func (a *alphabet) getBoundaryClass() uint32 { return uint32(len(a.representatives)) }

// decodeNextClass returns the class and width of the rune that starts at text[i].
// As in package regexp, an invalid byte is one U+FFFD.
func (a *alphabet) decodeNextClass(text []byte, i int) (class uint32, width int) {
	if i == len(text) {
		return a.getBoundaryClass(), 0
	}
	if b := text[i]; b < utf8.RuneSelf {
		return uint32(a.ascii[b]), 1
	}
	r, width := utf8.DecodeRune(text[i:])
	return a.classes[a.findRange(r)], width
}

// decodePreviousClass is like decodeNextClass for the rune that ends before
// text[i].
func (a *alphabet) decodePreviousClass(text []byte, i int) (class uint32, width int) {
	if i == 0 {
		return a.getBoundaryClass(), 0
	}
	if b := text[i-1]; b < utf8.RuneSelf {
		return uint32(a.ascii[b]), 1
	}
	r, width := utf8.DecodeLastRune(text[:i])
	return a.classes[a.findRange(r)], width
}
