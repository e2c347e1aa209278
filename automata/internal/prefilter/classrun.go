package prefilter

import (
	"math/bits"
	"slices"

	"sluice/automata/internal/kernel"
	"sluice/automata/internal/literal"
)

// A classRun matches length consecutive bytes of set.
type classRun struct {
	patternRef PatternRef
	set        literal.ByteSet
	length     int
}

// A runTable holds the runs of as many classes as one pass can test.
type runTable struct {
	classes []kernel.Class
	runs    [][]classRun // by class, shortest first
}

// newRunTables groups runs by class, with at most kernel.MaxClasses classes per
// table.
func newRunTables(runs []classRun) []runTable {
	slices.SortStableFunc(runs, func(a, b classRun) int { return a.length - b.length })
	var groups [][]classRun
	indexes := map[literal.ByteSet]int{}
	for _, r := range runs {
		if _, ok := indexes[r.set]; !ok {
			indexes[r.set], groups = len(groups), append(groups, nil)
		}
		groups[indexes[r.set]] = append(groups[indexes[r.set]], r)
	}
	var tables []runTable
	for groups := range slices.Chunk(groups, kernel.MaxClasses) {
		t := runTable{make([]kernel.Class, len(groups)), groups}
		for i, group := range groups {
			for b := range 256 {
				if group[0].set.Contains(byte(b)) {
					kernel.AddToClass(&t.classes[i], byte(b))
				}
			}
		}
		tables = append(tables, t)
	}
	return tables
}

// findClassRuns reports the runs of t that start in the first blocks blocks of
// src, which must hold one block more.
func (s *Scanner) findClassRuns(t *runTable, src []byte, blocks int) {
	masks := s.classes[:blocks+1]
	s.filter.kernel.ClassifyBlocks(masks, src, t.classes)
	for class, runs := range t.runs {
		candidateBlocks := findCandidateBlocks(masks, class, runs[0].length)
		for ; candidateBlocks != 0; candidateBlocks &= candidateBlocks - 1 {
			block := bits.TrailingZeros64(candidateBlocks)
			for i := range runs {
				starts := findRunStarts(masks[block][class], masks[block+1][class], min(runs[i].length, blockSize))
				if runs[i].length > blockSize {
					starts &= findLongRunStarts(masks[block+1:], class, runs[i].length)
				}
				if starts == 0 {
					break
				}
				for starts != 0 {
					first := bits.TrailingZeros64(starts)
					s.addCandidateRange(runs[i].patternRef, s.position+block*blockSize+first, bits.TrailingZeros64(^(starts >> first)))
					starts &= starts + 1<<first
				}
			}
		}
	}
}

// findCandidateBlocks returns a bit for each block, except the last, in which a
// run of length bytes may start. Such a run must fill aligned lanes of the block,
// or the first lanes of the next.
func findCandidateBlocks(masks []kernel.Masks, class, length int) (candidateBlocks uint64) {
	all := uint64(1)<<(len(masks)-1) - 1
	low, high, second := uint64(0x0101010101010101), uint64(0x8080808080808080), 0
	switch {
	case length < 15:
		return all
	case length >= 47:
		low, high, second = 0x0001000100010001, 0x8000800080008000, 16
	case length >= 31:
		low, high = 0x0001000100010001, 0x8000800080008000
	case length >= 23:
		second = 8
	}
	for block := range masks {
		nonMembers := ^masks[block][uint(class)%kernel.MaxClasses]
		nonMembers |= nonMembers >> (second & 63) // lanes beyond the end of a block count as full
		if full := (nonMembers - low) &^ nonMembers & high; full != 0 {
			candidateBlocks |= 1 << block
			if full&0xFFFF != 0 && block > 0 {
				candidateBlocks |= 1 << (block - 1)
			}
		}
	}
	return candidateBlocks & all
}

// findLongRunStarts returns the offsets of a block that are at least length bytes
// before the end of the run with which following begins.
func findLongRunStarts(following []kernel.Masks, class, length int) uint64 {
	reach := blockSize
	for i := 0; i < len(following) && reach < length+blockSize; i++ {
		ones := bits.TrailingZeros64(^following[i][class])
		reach += ones
		if ones < blockSize {
			return 1<<max(reach-length+1, 0) - 1
		}
	}
	return ^uint64(0)
}

// findRunStarts returns the bits of current at which length consecutive set bits
// begin, continuing into next.
func findRunStarts(current, next uint64, length int) uint64 {
	for covered := 1; covered < length; {
		step := uint(min(covered, length-covered)) & 63
		current &= current>>step | next<<(-step&63)
		next &= next >> step
		covered += int(step)
	}
	return current
}
