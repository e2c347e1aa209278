package prefilter

import (
	"bytes"
	"unsafe"

	"sluice/automata/internal/kernel"
)

const (
	blockSize = kernel.BlockSize
	// A window is small enough that all passes over it stay in the L1 cache.
	windowBlocks = kernel.MaxProbedBlocks
	windowSize   = windowBlocks * blockSize
	// Windows overlap by a block, which exceeds literalReach. Each reports the literals
	// that start in its first windowStep bytes, after one that a key may begin with.
	windowStep = windowSize - blockSize
	// Kernels read up to a block past the bytes that they test.
	windowCapacity = windowSize + blockSize
	maxHits        = windowSize / 2

	separator = '\n'
)

// A Candidate states that the anchor of PatternRef may be at any offset in [From,
// To) of the part with index Part.
type Candidate struct {
	PatternRef
	Part, From, To int
}

// A Scanner is one goroutine's state for scanning a text, one window at a time.
//
// It treats the text as a stream with a separator before each part and unlimited
// separators after the last. A window that is not entirely inside one part is
// copied, so no kernel reads outside the text.
type Scanner struct {
	filter      *Filter
	text        []byte
	ends        []int
	position    int // the stream position of window[1]
	part        int // the last result of locatePart
	candidates  []Candidate
	sink        func([]Candidate) bool
	anyAccepted bool // sink returned true during this window

	window *[windowCapacity]byte // a range of text, or windowCopy
	*windowBuffers
	originalIndexes []uint16 // by index of the window, if it has substitutes
	pendingCount    uint
}

// windowBuffers has no pointers, so the allocator aligns it to a cache line.
type windowBuffers struct {
	windowCopy, symbols [windowCapacity]byte
	tags                [blockSize + windowCapacity]byte // a block of padding, and then those of window
	hits                [maxHits]uint16
	slots               [hitBatchSize]uint32 // by hit
	masks               [windowBlocks]uint64
	classes             [windowBlocks]kernel.Masks
	entryHits           [hitBatchSize + entryGroupSize]entryHit
	pending             [hitBatchSize]sequenceHit
}

// batchSize limits the buffered candidates, however many literals share an
// offset.
const batchSize = 256

// NewScanner returns a scanner that passes candidates to sink in batches, in
// approximately ascending order. A batch is valid until sink returns. sink
// returns false if it needs no more candidates for those patterns in those parts;
// the scanner may then skip windows that would repeat them.
func (f *Filter) NewScanner(sink func([]Candidate) (anyAccepted bool)) *Scanner {
	return &Scanner{filter: f, sink: sink, windowBuffers: new(windowBuffers), candidates: make([]Candidate, 0, batchSize)}
}

// Scan reports the candidates in text, whose part i ends at ends[i]. ends must
// not be empty.
func (s *Scanner) Scan(text []byte, ends []int) {
	s.text, s.ends, s.part = text, ends, 0
	length, uniformWindows := ends[len(ends)-1]+len(ends), 0
	for s.position = 0; s.position < length; s.position += windowStep {
		s.anyAccepted = false
		s.scanWindow(length - s.position)
		s.flushCandidates()
		uniformWindows++
		if length-s.position < windowSize || !isUniform(s.window[:windowSize]) {
			uniformWindows = 0
		} else if uniformWindows > 1 && !s.anyAccepted {
			s.skipUniform()
		}
	}
	s.text, s.ends, s.window = nil, nil, nil
}

// scanWindow reports the literals of the window at s.position, where remaining bytes of
// the stream are left.
func (s *Scanner) scanWindow(remaining int) {
	f := s.filter
	runBlockCount := (min(remaining, windowStep) + blockSize - 1) / blockSize
	s.loadWindow(1 + (runBlockCount+1)*blockSize)
	for i := range f.runs {
		s.findClassRuns(&f.runs[i], s.window[1:], runBlockCount)
	}
	// A sequence may end in the separator after the stream.
	blockCount := min((1+remaining+1+blockSize-1)/blockSize, windowBlocks)
	text := s.window[:blockCount*blockSize]
	s.originalIndexes = s.originalIndexes[:0]
	if isASCII := f.kernel.FoldBlocks(s.symbols[:], s.tags[blockSize:], text); !isASCII && f.hasSubstitutes && s.substituteFoldedRunes(len(text)) {
		f.kernel.FoldBlocks(s.symbols[:], s.tags[blockSize:], s.window[:len(text)])
	}
	for _, t := range f.hashTables {
		s.findHashedSequences(t, blockCount)
	}
	for _, t := range f.teddyTables {
		s.findTeddySequences(t, blockCount)
	}
	s.confirmSequences()
}

// isUniform reports whether all bytes of text are equal.
func isUniform(text []byte) bool { return bytes.Equal(text[1:], text[:len(text)-1]) }

// skipUniform skips further windows of one repeated byte, which would produce the
// same candidates as the two before.
func (s *Scanner) skipUniform() {
	_, offset, text := s.locatePart(s.position)
	if offset < 0 {
		return
	}
	windows := 0
	for rest := text[offset:]; len(rest) > windowCapacity && isUniform(rest[:windowCapacity]); rest = rest[windowStep:] {
		windows++
	}
	s.position += max(windows-2, 0) * windowStep
}

func (s *Scanner) addCandidate(patternRef PatternRef, part, from, to int) {
	s.candidates = s.candidates[:len(s.candidates)+1]
	candidate := &s.candidates[len(s.candidates)-1]
	candidate.PatternRef = patternRef
	candidate.Part = part
	candidate.From, candidate.To = from, to
	if len(s.candidates) == batchSize {
		s.flushCandidates()
	}
}

func (s *Scanner) flushCandidates() {
	if len(s.candidates) > 0 {
		s.anyAccepted = s.sink(s.candidates) || s.anyAccepted
		s.candidates = s.candidates[:0]
	}
}

var separators = [2*blockSize + 1]byte(bytes.Repeat([]byte{separator}, 2*blockSize+1))

// loadWindow makes s.window hold n bytes of the stream, starting at s.position-1.
func (s *Scanner) loadWindow(n int) {
	part, offset, text := s.locatePart(s.position - 1)
	if offset >= 0 && offset+windowCapacity <= len(text) {
		s.window = (*[windowCapacity]byte)(text[offset:])
		return
	}
	s.window = &s.windowCopy
	dst := s.windowCopy[:n]
	if offset < 0 {
		dst[0], dst[1] = separator, separator
		dst, offset = dst[-offset:], 0
	}
	dst = dst[copy(dst, text[offset:]):]
	for ; len(dst) > 0 && part+1 < len(s.ends); part++ {
		dst[0] = separator
		dst = dst[1+copy(dst[1:], s.text[s.ends[part]:s.ends[part+1]]):]
	}
	copy(dst, separators[:])
}

// getPrefetchAddress returns the address two windows ahead. It may be past the
// text, where the next record often is.
func (s *Scanner) getPrefetchAddress() uintptr {
	return uintptr(unsafe.Pointer(unsafe.SliceData(s.text))) + uintptr(s.position+2*windowSize)
}

// locatePart converts a stream position to a part index, an offset and the part's
// text. The offset of a separator is outside that text.
func (s *Scanner) locatePart(position int) (part, offset int, text []byte) {
	part = s.part
	for part > 0 && position <= s.ends[part-1]+part {
		part--
	}
	for part+1 < len(s.ends) && position > s.ends[part]+part+1 {
		part++
	}
	s.part = part
	start := 0
	if part > 0 {
		start = s.ends[part-1]
	}
	return part, position - part - 1 - start, s.text[start:s.ends[part]]
}

// addCandidateRange reports n stream positions from position on, except
// separators.
func (s *Scanner) addCandidateRange(patternRef PatternRef, position, n int) {
	for n > 0 {
		part, offset, text := s.locatePart(position)
		taken := 1
		if uint(offset) < uint(len(text)) {
			taken = min(n, len(text)-offset)
			s.addCandidate(patternRef, part, offset, offset+taken)
		}
		position, n = position+taken, n-taken
	}
}
