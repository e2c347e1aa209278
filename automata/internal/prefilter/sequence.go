package prefilter

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"sluice/automata/internal/literal"
)

// A sequence is the prefilter's form of a sequence literal, shared by all the patterns
// that have it. It fills one cache line.
type sequence struct {
	sequenceKey
	firstRef PatternRef
	// otherRefs is the range of Filter.patternRefs that has the sequence's other patterns.
	otherRefs struct{ start, end uint32 }
	_         [4]byte
}

// A sequenceKey decides exactly whether a text starts with a sequence.
type sequenceKey struct {
	// Each byte of the text, ANDed with its byte of masks, must equal that of values.
	masks, values [2]uint64
	// inexactOffsets has a bit for each offset at which that accepts too much. The
	// classes of those are in Filter.classes, from index firstClass on.
	inexactOffsets uint16
	contextLength  uint16 // bytes before the anchor
	firstClass     uint32
}

// matchesMasks reports whether text passes the bitwise test of s.
func (s *sequenceKey) matchesMasks(text *[literal.MaxLength]byte) bool {
	le := binary.LittleEndian
	return (le.Uint64(text[:])&s.masks[0]^s.values[0])|(le.Uint64(text[8:])&s.masks[1]^s.values[1]) == 0
}

// matchesClasses reports whether text is in classes at the inexact offsets of s.
func (s *sequenceKey) matchesClasses(text *[literal.MaxLength]byte, classes []literal.ByteSet) bool {
	i := s.firstClass
	for offsets := s.inexactOffsets; offsets != 0; offsets &= offsets - 1 {
		if !classes[i].Contains(text[bits.TrailingZeros16(offsets)%literal.MaxLength]) {
			return false
		}
		i++
	}
	return true
}

// A sequenceSource is a distinct sequence as it was extracted.
type sequenceSource struct {
	*literal.Literal
	extractor *literal.Extractor
	index     uint32 // in Filter.sequences
}

func (s sequenceSource) getClass(offset int) *literal.Class {
	return s.extractor.GetClass(s.Literal, offset)
}

// mergeSequences deduplicates the sequences of builders into f, and returns their sources.
func (f *Filter) mergeSequences(builders []*Builder) []sequenceSource {
	useCount := 0
	for _, b := range builders {
		useCount += len(b.uses)
	}
	f.sequences = make([]sequence, 0, useCount)
	sources := make([]sequenceSource, 0, useCount)
	type duplicate struct {
		sequence uint32
		PatternRef
	}
	var duplicates []duplicate
	indexes, classLists := make(map[sequenceKey]uint32, useCount), map[string]uint32{}
	for _, b := range builders {
		for i := range b.uses {
			source := sequenceSource{&b.uses[i].Literal, b.extractor, uint32(len(sources))}
			key := f.buildSequenceKey(source, classLists)
			patternRef := newPatternRef(b.uses[i].pattern, &b.uses[i].Literal)
			if index, ok := indexes[key]; ok {
				duplicates = append(duplicates, duplicate{index, patternRef})
				continue
			}
			indexes[key] = source.index
			f.sequences, sources = append(f.sequences, sequence{sequenceKey: key, firstRef: patternRef}), append(sources, source)
		}
	}
	slices.SortFunc(duplicates, func(a, b duplicate) int { return cmp.Compare(a.sequence, b.sequence) })
	for i, d := range duplicates {
		refs := &f.sequences[d.sequence].otherRefs
		if refs.end == 0 {
			refs.start = uint32(i)
		}
		refs.end, f.patternRefs = uint32(i+1), append(f.patternRefs, d.PatternRef)
	}
	return sources
}

// buildSequenceKey returns the key of source. It appends the inexact classes to
// f.classes, unless classLists has the index of an equal list.
func (f *Filter) buildSequenceKey(source sequenceSource, classLists map[string]uint32) sequenceKey {
	key := sequenceKey{contextLength: uint16(source.ContextLength)}
	firstClass, listKey := len(f.classes), make([]byte, 0, 32*literal.MaxLength)
	for i := range int(source.Length) {
		class := source.getClass(i)
		key.masks[i/8] |= uint64(class.Mask) << (i % 8 * 8)
		key.values[i/8] |= uint64(class.Bits) << (i % 8 * 8)
		f.hasSubstitutes = f.hasSubstitutes || class.HasSubstitute()
		if !class.IsMaskExact {
			key.inexactOffsets |= 1 << i
			f.classes = append(f.classes, class.ByteSet)
			for _, word := range class.ByteSet {
				listKey = binary.LittleEndian.AppendUint64(listKey, word)
			}
		}
	}
	if key.inexactOffsets == 0 {
		return key
	}
	if index, ok := classLists[string(listKey)]; ok {
		key.firstClass, f.classes = index, f.classes[:firstClass]
	} else {
		key.firstClass, classLists[string(listKey)] = uint32(firstClass), uint32(firstClass)
	}
	return key
}

// A sequenceHit says that a sequence may start at an index of the window.
type sequenceHit struct {
	sequence uint32
	start    int32
}

// addSequenceHit defers the comparison of hit until a batch is full.
func (s *Scanner) addSequenceHit(hit sequenceHit) {
	s.pending[s.pendingCount%hitBatchSize] = hit
	s.pendingCount++
	if s.pendingCount == hitBatchSize {
		s.confirmSequences()
	}
}

// confirmSequences reports the patterns of each pending hit whose sequence occurs. The
// first loop has no branch that depends on the text, so its cache misses overlap.
func (s *Scanner) confirmSequences() {
	f, hits, accepted := s.filter, s.pending[:s.pendingCount], uint64(0)
	s.pendingCount = 0
	for _, hit := range slices.Backward(hits) {
		accepted = accepted<<1 | toBit(f.sequences[hit.sequence].matchesMasks(s.getSequenceText(hit.start)))
	}
	for ; accepted != 0; accepted &= accepted - 1 {
		hit := hits[bits.TrailingZeros64(accepted)]
		q := &f.sequences[hit.sequence]
		if !q.matchesClasses(s.getSequenceText(hit.start), f.classes) || uint(s.toWindowIndex(int(hit.start))-1) >= windowStep {
			continue
		}
		part, offset, text := s.locatePart(s.position - 1 + s.toWindowIndex(int(hit.start)+int(q.contextLength)))
		if uint(offset) < uint(len(text)) {
			s.addCandidate(q.firstRef, part, offset, offset+1)
			for _, patternRef := range f.patternRefs[q.otherRefs.start:q.otherRefs.end] {
				s.addCandidate(patternRef, part, offset, offset+1)
			}
		}
	}
}

// getSequenceText returns the bytes of the window from start on. They are arbitrary if
// start is outside it.
func (s *Scanner) getSequenceText(start int32) *[literal.MaxLength]byte {
	return (*[literal.MaxLength]byte)(s.window[uint32(start)%windowSize:])
}
