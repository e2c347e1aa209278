package normalize

import (
	"iter"
	"sort"

	"sluice/event"
)

// MaxDepth is the number of nested encodings that are decoded.
const MaxDepth = 8

// An Encoding is a set of obfuscations.
type Encoding uint8

// The obfuscations.
const (
	Escaped   Encoding = 1 << iota // escapes that text has in the ordinary way
	Markup                         // tags, terminal colours, line prefixes, joiners and padding
	Folded                         // accents, typography, and the joiners that scripts need
	Encoded                        // base64, hexadecimal, ROT13, and needless escapes
	Invisible                      // characters that take no space and that nothing needs
	Smuggled                       // text spelt in tag characters or variation selectors
	Lookalike                      // letters of other alphabets or styles, digits for letters
	TooDeep                        // not decoded: it lies under MaxDepth others

	// Deliberate obfuscations are those that nobody applies to words by accident.
	Deliberate = Encoded | Invisible | Smuggled | Lookalike
)

// A Span is a byte range in one segment.
type Span struct{ Segment, Start, End int }

// A Range is a byte range. Where it refers to the original text, its offsets count
// through all parts.
type Range struct{ Start, End int }

// A SourceSpan is a byte range in one part of the original text.
type SourceSpan struct{ Part, Start, End int }

// Overlaps reports whether the spans share a byte.
func (s SourceSpan) Overlaps(other SourceSpan) bool {
	return s.Part == other.Part && s.Start < other.End && other.Start < s.End
}

// Compare orders spans by where they start.
func (s SourceSpan) Compare(other SourceSpan) int {
	if s.Part != other.Part {
		return s.Part - other.Part
	}
	return s.Start - other.Start
}

// An Anomaly is a cluster of characters that are suspicious in themselves.
type Anomaly struct {
	Span
	Encoding       Encoding
	CharacterCount int
}

// A Normalizer is one goroutine's scratch space, and holds the segments of the
// chunk that is being read. The zero Normalizer is ready to use.
type Normalizer struct {
	text      event.Text
	segments  []segment
	arena     []byte // the text of the decoded segments
	edits     []edit
	anomalies []Anomaly
	workBytes int

	opaqueForms []Span // see [Normalizer.OpaqueForms]

	decoder decoder
	searchState
}

// A segment is a range of its parent after some edits. Segment 0 is the original
// text, with its parts end to end.
type segment struct {
	text               []byte
	parent             int32
	origin             int32 // the offset in the parent that offset 0 stands for
	part               int32 // of the original text, or -1 if it may cross several
	firstEdit, endEdit int32
	level              uint8 // the number of its ancestors
	depth              uint8 // the number of encodings and levels of JSON that it lies under
	flags              segmentFlags
}

const rootSegment = 0

type segmentFlags uint8

const (
	isField       segmentFlags = 1 << iota // a part or a JSON string, and not a window
	isRecordField                          // a field of structured data, and not a document
	isCut                                  // it has a cutMark at one end or both

	// A segment inherits the remaining flags.
	needsVariant // its letters were folded or it has soft gaps: see newVariantTree
	isJoined     // its ambiguous changes took their joined reading
	isSeparated  // they took their separated reading

	inheritedFlags = needsVariant | isJoined | isSeparated
)

// cutMark stands where a segment was cut from its parent, so that ^ and $ do not
// match there. It is never valid UTF-8.
const cutMark = 0xFF

// An edit replaced the parent's bytes from src to srcEnd by the segment's from dst
// to dstEnd.
type edit struct {
	src, srcEnd, dst, dstEnd int32
	encoding                 Encoding
}

// resetSegments drops every segment but the original text.
func (n *Normalizer) resetSegments() {
	n.segments = append(n.segments[:0], segment{text: n.text.Bytes, part: -1, flags: isField})
	n.arena = n.arena[:0]
	n.edits = n.edits[:0]
	n.anomalies = n.anomalies[:0]
	n.opaqueForms = n.opaqueForms[:0]
}

// addSlice adds a segment that is a range of parent as it stands, without a copy.
func (n *Normalizer) addSlice(parent int, r Range, flags segmentFlags) int {
	p := &n.segments[parent]
	n.segments = append(n.segments, segment{
		text:   p.text[r.Start:r.End],
		parent: int32(parent),
		origin: int32(r.Start),
		part:   p.part,
		level:  p.level + 1,
		depth:  p.depth,
		flags:  flags | p.flags&inheritedFlags,
	})
	return len(n.segments) - 1
}

func (n *Normalizer) listEdits(id int) []edit {
	return n.edits[n.segments[id].firstEdit:n.segments[id].endEdit]
}

// Segment returns the text of the whole segment that span lies in.
func (n *Normalizer) Segment(span Span) []byte { return n.segments[span.Segment].text }

// Bytes returns the text of span.
func (n *Normalizer) Bytes(span Span) []byte { return n.Segment(span)[span.Start:span.End] }

// Level returns how many segments lie between that of span and the original.
func (n *Normalizer) Level(span Span) int { return int(n.segments[span.Segment].level) }

// IsRecordField reports whether span is in a string of structured data that is not
// a whole document.
func (n *Normalizer) IsRecordField(span Span) bool {
	return n.segments[span.Segment].flags&isRecordField != 0
}

// Anomalies returns those of the current chunk.
func (n *Normalizer) Anomalies() []Anomaly { return n.anomalies }

// WorkBytes returns how many bytes the loops that may visit a byte more than once
// have read so far. Tests bound it, to show that the work is linear.
func (n *Normalizer) WorkBytes() int {
	return n.workBytes + n.decoder.run.decodedBytes + n.skeleton.decoder.run.decodedBytes
}

// Parent returns the span of the parent segment that span was decoded from.
func (n *Normalizer) Parent(span Span) Span {
	s, edits := &n.segments[span.Segment], n.listEdits(span.Segment)
	size := len(n.segments[s.parent].text)
	start := min(max(mapToParent(edits, int(s.origin), span.Start, false), 0), size)
	end := min(max(mapToParent(edits, int(s.origin), span.End, true), start), size)
	return Span{int(s.parent), start, end}
}

// mapToParent maps an offset back through edits. An offset inside a decoded run maps
// in proportion, rounded outwards; what was deleted next to a span stays outside it.
func mapToParent(edits []edit, origin, offset int, isEnd bool) int {
	i := sort.Search(len(edits), func(i int) bool { return int(edits[i].dst) > offset || isEnd && int(edits[i].dst) == offset })
	if i == 0 {
		return origin + offset
	}
	e := edits[i-1]
	if offset >= int(e.dstEnd) {
		return int(e.srcEnd) + offset - int(e.dstEnd)
	}
	const maxCharacterBytes = 4
	size := int64(e.dstEnd - e.dst)
	scaled := int64(offset-int(e.dst)) * int64(e.srcEnd-e.src)
	switch {
	case size <= maxCharacterBytes && isEnd:
		return int(e.srcEnd)
	case size <= maxCharacterBytes:
		return int(e.src)
	case isEnd:
		return int(e.src) + int((scaled+size-1)/size)
	default:
		return int(e.src) + int(scaled/size)
	}
}

// mapToChild returns what r, a range of its parent, became in the segment id. It is
// rounded outwards, and clipped to the segment.
func (n *Normalizer) mapToChild(id int, r Range) Range {
	s, edits := &n.segments[id], n.listEdits(id)
	mapOffset := func(offset int, isEnd bool) int {
		i := sort.Search(len(edits), func(i int) bool { return int(edits[i].src) >= offset })
		if i == 0 {
			return min(max(offset-int(s.origin), 0), len(s.text))
		}
		e := edits[i-1]
		switch {
		case offset >= int(e.srcEnd):
			return min(int(e.dstEnd)+offset-int(e.srcEnd), len(s.text))
		case e.srcEnd-e.src == e.dstEnd-e.dst:
			return int(e.dst) + offset - int(e.src)
		case isEnd:
			return int(e.dstEnd)
		default:
			return int(e.dst)
		}
	}
	return Range{mapOffset(r.Start, false), mapOffset(r.End, true)}
}

// SourceRange returns the bytes of the original text that span was decoded from.
func (n *Normalizer) SourceRange(span Span) Range {
	for span.Segment != rootSegment {
		span = n.Parent(span)
	}
	return Range{span.Start, span.End}
}

// Source is like SourceRange, with offsets from the start of a part. A span that
// crosses parts is clipped to the first.
func (n *Normalizer) Source(span Span) SourceSpan {
	r := n.SourceRange(span)
	part := int(n.segments[span.Segment].part)
	if part < 0 {
		part = n.findPart(r.Start)
	}
	bounds := n.findPartBounds(part)
	return SourceSpan{part, r.Start - bounds.Start, min(r.End, bounds.End) - bounds.Start}
}

// findPart returns the index of the part that holds an offset of the original text.
func (n *Normalizer) findPart(offset int) int {
	return min(sort.SearchInts(n.text.Ends, offset+1), n.text.Len()-1)
}

func (n *Normalizer) findPartBounds(part int) Range {
	switch {
	case len(n.text.Ends) == 0:
		return Range{0, len(n.text.Bytes)}
	case part == 0:
		return Range{0, n.text.Ends[0]}
	}
	return Range{n.text.Ends[part-1], n.text.Ends[part]}
}

// OriginalSpan returns the span of source, in a segment that is its whole part.
func (n *Normalizer) OriginalSpan(source SourceSpan) Span {
	return Span{n.lookupPart(source.Part), source.Start, source.End}
}

// EnclosingField returns span in the innermost part or JSON string that holds it.
func (n *Normalizer) EnclosingField(span Span) Span {
	for n.segments[span.Segment].flags&isField == 0 {
		span = n.Parent(span)
	}
	return span
}

// Ancestors yields span and each form that it was decoded from, up to its field.
func (n *Normalizer) Ancestors(span Span) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for yield(span) && n.segments[span.Segment].flags&isField == 0 {
			span = n.Parent(span)
		}
	}
}

// LookupEncodings returns the obfuscations that were removed from the bytes of span.
func (n *Normalizer) LookupEncodings(span Span) (encodings Encoding) {
	for ; span.Segment != rootSegment; span = n.Parent(span) {
		edits := n.listEdits(span.Segment)
		first := sort.Search(len(edits), func(i int) bool { return int(edits[i].dstEnd) > span.Start })
		for _, e := range edits[first:] {
			if int(e.dst) >= span.End {
				break
			}
			encodings |= e.encoding
		}
	}
	return encodings
}
