package automata

import (
	"io"
	"iter"
	"math"
	"unicode/utf8"

	"sluice/automata/internal/dfa"
)

// A Stream matches a text that arrives in chunks. It is not safe for concurrent
// use, but any number of streams may share a [Set].
//
// A stream reports the matches of regexp's FindAllIndex on the whole text, with
// offsets from its start, wherever the chunks are cut. There is one exception,
// which bounds memory. Divide the text into blocks of [Stream.Window] bytes: a
// match is considered only if its End is in the same block as its Start, or in the
// next. Among those the choice is regexp's, leftmost-first and non-overlapping. So
// the results for a pattern are exact if none of its matches is longer than the
// window, which always holds for a pattern without *, + or {n,}. A longer match may
// be reported in pieces, as a+ is, or not at all, as <[^>]*> is.
//
// Each pattern's matches are reported in ascending order, once no further input
// can change them. For a plain string that is at its last byte; other patterns need
// at least one more character. The order among patterns is unspecified.
type Stream struct {
	plan     *streamPlan
	input    dfa.Input // the part of buffer that has been scanned
	buffer   []byte
	offsets  latin1Index // of buffer, with AsBytes
	searches searchTable
}

// maxSegmentBytes limits the text of one prefilter pass, and so its candidates.
const maxSegmentBytes = 16 << 10

// NewStream returns a stream at offset 0. Its buffer grows to about four times
// [Stream.Window]. DFA states are shared with the set's other streams.
func (s *Set) NewStream() *Stream {
	stream := &Stream{plan: s.getStreamPlan()}
	stream.Reset()
	return stream
}

// Window returns the length in bytes up to which no match is split or omitted. See
// [WithStreamWindow].
func (s *Stream) Window() int { return s.input.Window }

// Reset discards the text and its undecided matches, and returns s to offset 0.
func (s *Stream) Reset() {
	s.input, s.buffer = dfa.Input{Window: s.plan.window}, s.buffer[:0]
	s.offsets.reset(0)
	s.searches.reset(s.plan.set.unfiltered)
}

// Scan adds chunk to the text, and appends to dst the matches that it decides.
// chunk may have any length, may end inside a character, and is not retained.
func (s *Stream) Scan(dst []Match, chunk []byte) []Match {
	s.scanChunk(chunk, func(m Match) bool {
		dst = append(dst, m)
		return true
	})
	return dst
}

// Finish ends the text, appends the remaining matches to dst, and resets s.
func (s *Stream) Finish(dst []Match) []Match {
	s.scanBuffer(true, func(m Match) bool {
		dst = append(dst, m)
		return true
	})
	s.Reset()
	return dst
}

// MatchReader yields the matches that a [Stream] reports for the bytes of r, and
// reads no further once the loop stops. A read error other than io.EOF is yielded
// last, with a zero Match; matches that were still undecided are then omitted.
func (s *Set) MatchReader(r io.Reader) iter.Seq2[Match, error] {
	return func(yield func(Match, error) bool) {
		stream, chunk := s.NewStream(), make([]byte, 2*maxSegmentBytes)
		yieldMatch := func(m Match) bool { return yield(m, nil) }
		for {
			n, err := r.Read(chunk)
			switch {
			case !stream.scanChunk(chunk[:n], yieldMatch):
			case err == nil:
				continue
			case err == io.EOF: // an error that wraps io.EOF is a failure
				stream.scanBuffer(true, yieldMatch)
			default:
				yield(Match{}, err)
			}
			return
		}
	}
}

// Matches yields every match in text, of any length: those of [Scanner.FindAll],
// in the order of a [Stream]. It scans only as far as the loop runs, and its memory
// does not grow with the match count.
func (s *Set) Matches(text []byte) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		stream := s.NewStream()
		stream.input.Window = math.MaxInt / 4
		for start := 0; start < len(text); start += maxSegmentBytes {
			end := min(start+maxSegmentBytes, len(text))
			if s.config.isBytes {
				stream.buffer = appendLatin1(stream.buffer, text[start:end])
			} else {
				stream.buffer = text[:end]
			}
			if !stream.scanBuffer(false, yield) {
				return
			}
		}
		stream.scanBuffer(true, yield)
	}
}

// scanChunk buffers and scans chunk. It returns false if yield did.
func (s *Stream) scanChunk(chunk []byte, yield func(Match) bool) bool {
	for len(chunk) > 0 {
		segment := chunk[:min(len(chunk), maxSegmentBytes)]
		chunk = chunk[len(segment):]
		s.compactBuffer()
		if s.plan.set.config.isBytes {
			s.buffer = appendLatin1(s.buffer, segment)
		} else {
			s.buffer = append(s.buffer, segment...)
		}
		if !s.scanBuffer(false, yield) {
			return false
		}
	}
	return true
}

// compactBuffer discards the text that no remaining match can include. It waits
// until that is half of the buffer, so it moves each byte at most once.
func (s *Stream) compactBuffer() {
	const contextBytes = 64
	keptBytes := 2*s.input.Window + contextBytes
	n := len(s.input.Text) - keptBytes
	if n < keptBytes {
		return
	}
	if s.plan.set.config.isBytes {
		s.offsets.reset(s.offsets.toByteOffset(s.buffer, n))
	}
	s.buffer = append(s.buffer[:0], s.buffer[n:]...)
	s.input.Text, s.input.Base = s.buffer[:keptBytes], s.input.Base+n
	s.searches.discardPrefix(n)
}

// scanBuffer extends the input to the end of the buffer, and yields the matches
// that this decides. It returns false if yield did.
func (s *Stream) scanBuffer(isFinal bool, yield func(Match) bool) bool {
	scanned := len(s.input.Text)
	s.input.Text, s.input.IsFinal = s.buffer, isFinal
	if !isFinal {
		s.input.Text = trimPartialRune(s.buffer)
	}
	set := s.plan.set
	scanner := set.acquireScanner()
	defer set.releaseScanner(scanner)
	candidates := scanner.findStreamCandidates(&s.input, scanned)
	return s.searches.advanceSearches(scanner, &s.input, candidates, func(pattern, start, end int) bool {
		return yield(Match{Pattern: pattern, Start: s.toStreamOffset(start), End: s.toStreamOffset(end)})
	})
}

// toStreamOffset converts an index of the buffer to an offset in the caller's text.
func (s *Stream) toStreamOffset(i int) int {
	if s.plan.set.config.isBytes {
		return s.offsets.toByteOffset(s.buffer, i)
	}
	return s.input.Base + i
}

// trimPartialRune removes a suffix of text that further bytes could complete to a
// rune.
func trimPartialRune(text []byte) []byte {
	for i := max(len(text)-utf8.UTFMax+1, 0); i < len(text); i++ {
		if !utf8.FullRune(text[i:]) {
			return text[:i]
		}
	}
	return text
}
