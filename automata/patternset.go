package automata

import "math/bits"

// A patternSet is a bit set of pattern indexes. A second level, with a bit for each word that is
// not zero, lists a few members of a large set without sorting or a scan of all words.
type patternSet struct{ words, summary []uint64 }

func newPatternSet(patternCount int) patternSet {
	return patternSet{make([]uint64, patternCount/64+1), make([]uint64, patternCount/(64*64)+1)}
}

func (s *patternSet) addPattern(pattern int32) {
	word := uint32(pattern) / 64
	s.words[word] |= 1 << (uint32(pattern) % 64)
	s.summary[word/64] |= 1 << (word % 64)
}

func (s *patternSet) contains(pattern int32) bool {
	return s.words[uint32(pattern)/64]>>(uint32(pattern)%64)&1 != 0
}

// moveTo appends the members of s to ids in ascending order, and empties s.
func (s *patternSet) moveTo(ids []int) []int {
	for i := range s.summary {
		for ; s.summary[i] != 0; s.summary[i] &= s.summary[i] - 1 {
			word := 64*i + bits.TrailingZeros64(s.summary[i])
			for members := s.words[word]; members != 0; members &= members - 1 {
				ids = append(ids, 64*word+bits.TrailingZeros64(members))
			}
			s.words[word] = 0
		}
	}
	return ids
}
