package automata

import (
	"fmt"
	"iter"

	"sluice/automata/internal/dfa"
)

// A Match is a match of one pattern in one part of a text.
type Match struct {
	Pattern, Part int
	Start, End    int // byte offsets from the start of the part
}

// A Scanner is one goroutine's scratch space for a set. It is not safe for concurrent
// use.
type Scanner struct {
	set            *Set
	findCandidates func()
	patternState   []patternState // by pattern
	latin1         latin1Buffer   // with AsBytes
	streamFilter   *streamFilter  // created on first use

	// The scan under way.
	text             []byte
	ends             []int
	allEnds          []int // the caller's ends, plus the end of the text if they omit it
	mode             matchMode
	serial           int // the sequence number of its first part, among all parts scanned
	candidates       []candidate
	matches          []Match
	matched          patternSet // in modeAny
	approximateCount int        // how many patterns modeApproximate searches for
}

// A matchMode selects which matches of each pattern a scan must find.
type matchMode uint8

const (
	modeAny matchMode = iota // no span
	modeFirst
	modeAll
	modeApproximate // a superset of modeAll
)

// NewScanner returns a scanner for s.
func (s *Set) NewScanner() *Scanner {
	scanner := &Scanner{
		set:          s,
		patternState: make([]patternState, len(s.patterns)),
		matched:      newPatternSet(len(s.patterns)),
		serial:       1,
	}
	scanner.findCandidates = s.backend.newCandidateFinder(scanner)
	return scanner
}

// Matching appends to ids the indexes of the patterns that match text, ascending.
func (s *Scanner) Matching(ids []int, text []byte) []int {
	s.matches = s.scanParts(s.matches[:0], text, nil, modeAny)
	for _, m := range s.matches {
		s.matched.addPattern(int32(m.Pattern))
	}
	return s.matched.moveTo(ids)
}

// Find appends to dst the first match of each pattern in each part of text,
// ordered by part and then by pattern. Part i ends at ends[i], and is matched
// as an input of its own. With no ends, text is one part. Bytes after the last end
// are one more part. Find panics if an end is negative, is less than the one before
// it, or exceeds len(text).
func (s *Scanner) Find(dst []Match, text []byte, ends []int) []Match {
	return s.scanParts(dst, text, ends, modeFirst)
}

// FindAll is like [Scanner.Find], but appends every match, as regexp's
// FindAllIndex finds them, ordered by part, pattern and position.
func (s *Scanner) FindAll(dst []Match, text []byte, ends []int) []Match {
	return s.scanParts(dst, text, ends, modeAll)
}

// Spans yields the start and end of every match of one pattern in text, as
// regexp's FindAllIndex finds them. It reads lazily but bypasses the prefilter,
// so it suits short texts.
func (s *Scanner) Spans(pattern int, text []byte) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		s.mode = modeAll
		candidates := []candidate{{earliest: dfa.UnknownStart, isUnanchored: true}}
		if !s.set.config.isBytes {
			s.yieldSpans(pattern, text, candidates, yield)
			return
		}
		var offsets latin1Index // not s.latin1, which the loop's body may use
		transcoded := appendLatin1(nil, text)
		s.yieldSpans(pattern, transcoded, candidates, func(start, end int) bool {
			return yield(offsets.toByteOffset(transcoded, start), offsets.toByteOffset(transcoded, end))
		})
	}
}

// scanParts finds candidates in the parts of text, and appends to dst the matches
// that mode selects.
func (s *Scanner) scanParts(dst []Match, text []byte, ends []int, mode matchMode) []Match {
	ends = s.completeEnds(ends, len(text))
	if s.set.config.isBytes {
		text, ends = s.latin1.transcodeParts(text, ends)
	}
	s.text, s.ends = text, ends
	s.mode = mode
	s.candidates = s.candidates[:0]
	s.findCandidates()
	for _, pattern := range s.set.unfiltered {
		for part := range ends {
			s.addWholePartCandidate(pattern, part)
		}
	}
	if len(s.candidates) > 0 {
		previousCount := len(dst)
		dst = s.resolveCandidates(dst)
		if s.set.config.isBytes {
			s.latin1.restoreOffsets(dst[previousCount:])
		}
	}
	s.text, s.ends = nil, nil
	s.serial += len(ends)
	return dst
}

// completeEnds validates ends, and returns them with textLength as the last.
func (s *Scanner) completeEnds(ends []int, textLength int) []int {
	previous := 0
	for i, end := range ends {
		if end < previous || end > textLength {
			panic(fmt.Sprintf("automata: ends[%d] is %d, expected %d to %d: ends must ascend within the text", i, end, previous, textLength))
		}
		previous = end
	}
	if len(ends) > 0 && previous == textLength {
		return ends
	}
	s.allEnds = append(append(s.allEnds[:0], ends...), textLength)
	return s.allEnds
}

func (s *Scanner) getPartStart(i int) int {
	if i == 0 {
		return 0
	}
	return s.ends[i-1]
}

func (s *Scanner) getPart(i int) []byte { return s.text[s.getPartStart(i):s.ends[i]] }
