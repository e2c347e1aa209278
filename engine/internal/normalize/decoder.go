package normalize

import (
	"bytes"
	"sort"
	"unicode/utf8"

	"sluice/automata/byteclass"
)

// softGap stands where a reader may see either nothing or a space, such as an
// invisible character between two letters. It is whitespace to every pattern, and
// a pattern's variant also skips it inside a word.
const softGap = '\f'

// A decoder finds the changes of one stage in a range of a text. Each stage is a
// method that calls addChange in the order of the text.
type decoder struct {
	text  []byte // ends where the range does
	start int
	// decodedEnd is where the last change or inspected sequence ended.
	decodedEnd int

	changes   []change
	scratch   []byte // the replacements
	overflow  []byte // the replacement of the last change, past maxChanges
	anomalies []Anomaly
	classes   []byteclass.Block // for findOffsets

	// For runs of base64 and hexadecimal: the end of the last that was inspected, and
	// of the last that was gathered in each radix. A line of base64 may have been tried as
	// hexadecimal, and must still be gathered with its neighbours.
	inspectedRunEnd int
	gatheredRunEnds [radixCount]int
	run             radixRun
}

// A change is an edit that a stage proposes. An ambiguous one has two readings.
type change struct {
	start, end        int32
	joined, separated extent
	encoding          Encoding
}

// An extent is a range of decoder.scratch.
type extent struct{ start, end int32 }

// maxChanges bounds the memory of a stage. Further changes are merged into one,
// which makes offsets within it approximate.
const maxChanges = chunkBytes

func (d *decoder) reset(text []byte, r Range) {
	d.text = text[:r.End]
	d.start, d.decodedEnd = r.Start, r.Start
	d.inspectedRunEnd, d.gatheredRunEnds = 0, [radixCount]int{}
	d.startRunsAt(r.Start)
	d.changes = d.changes[:0]
	d.scratch = d.scratch[:0]
	d.overflow = d.overflow[:0]
	d.anomalies = d.anomalies[:0]
}

// storeString copies a replacement to the scratch space.
func (d *decoder) storeString(replacement string) extent {
	d.scratch = append(d.scratch, replacement...)
	return d.extentSince(len(d.scratch) - len(replacement))
}

// extentSince returns what has been appended to the scratch space from start on.
func (d *decoder) extentSince(start int) extent { return extent{int32(start), int32(len(d.scratch))} }

// addChange records a change with one reading.
func (d *decoder) addChange(start, end int, replacement extent, encoding Encoding) {
	d.addAmbiguousChange(start, end, replacement, replacement, encoding)
}

// addGap records the removal of a range that may or may not separate the text on
// its two sides.
func (d *decoder) addGap(start, end int, encoding Encoding) {
	var separated extent
	if !isWhitespace(byteAt(d.text, start-1)) && !isWhitespace(byteAt(d.text, end)) {
		separated = d.storeString(string(softGap))
	}
	d.addAmbiguousChange(start, end, extent{}, separated, encoding)
}

// addAmbiguousChange records a change, in place of those that it overlaps.
func (d *decoder) addAmbiguousChange(start, end int, joined, separated extent, encoding Encoding) {
	d.decodedEnd = max(d.decodedEnd, end)
	if len(d.changes) > maxChanges {
		last := &d.changes[maxChanges]
		if start >= int(last.end) {
			d.overflow = append(d.overflow, d.text[last.end:start]...)
			d.overflow = append(d.overflow, d.scratch[separated.start:separated.end]...)
			last.end = int32(end)
			last.encoding |= encoding
		}
		return
	}
	for len(d.changes) > 0 && int(d.changes[len(d.changes)-1].end) > start {
		d.changes = d.changes[:len(d.changes)-1]
	}
	d.changes = append(d.changes, change{int32(start), int32(end), joined, separated, encoding})
}

// addAnomaly records suspicious characters, as one cluster with those just before.
func (d *decoder) addAnomaly(start, end int, encoding Encoding, count int) {
	const maxClusterGap = 8
	if n := len(d.anomalies); n > 0 {
		if last := &d.anomalies[n-1]; last.Encoding == encoding && start-last.End <= maxClusterGap {
			last.End = end
			last.CharacterCount += count
			return
		}
	}
	if len(d.anomalies) < maxChanges {
		d.anomalies = append(d.anomalies, Anomaly{Span{0, start, end}, encoding, count})
	}
}

// isAmbiguous reports whether the two readings of the changes differ.
func (d *decoder) isAmbiguous() bool {
	for i := range d.changes {
		if d.changes[i].joined != d.changes[i].separated {
			return true
		}
	}
	return false
}

// touchesRange reports whether a change overlaps r or is adjacent to it.
func (d *decoder) touchesRange(r Range) bool {
	i := sort.Search(len(d.changes), func(i int) bool { return int(d.changes[i].end) >= r.Start })
	return i < len(d.changes) && int(d.changes[i].start) <= r.End
}

// runStage leaves in n.decoder the changes that stage finds in span, and reports
// whether there are any.
func (n *Normalizer) runStage(span Span, stage func(*decoder)) bool {
	n.workBytes += span.End - span.Start
	n.decoder.reset(n.Segment(span), Range{span.Start, span.End})
	stage(&n.decoder)
	return len(n.decoder.changes) > 0
}

// writeChanges adds a segment that is span with the decoder's changes, and returns
// all of it. It takes their joined reading if flags or the parent has isJoined.
func (n *Normalizer) writeChanges(span Span, flags segmentFlags) Span {
	parent := &n.segments[span.Segment]
	return n.writeSegment(span, span.Start > 0, span.End < len(parent.text), flags)
}

// writeSegment is writeChanges with explicit cut marks.
func (n *Normalizer) writeSegment(span Span, isStartCut, isEndCut bool, flags segmentFlags) Span {
	d, parent := &n.decoder, &n.segments[span.Segment]
	s := segment{
		parent:    int32(span.Segment),
		origin:    int32(span.Start),
		firstEdit: int32(len(n.edits)),
		part:      parent.part,
		level:     parent.level + 1,
		depth:     parent.depth,
		flags:     flags | parent.flags&inheritedFlags,
	}
	base, out := len(n.arena), n.arena
	if isStartCut {
		out = append(out, cutMark)
		s.origin--
	}
	copied := span.Start
	for i := range d.changes {
		c := &d.changes[i]
		reading := c.separated
		if s.flags&isJoined != 0 {
			reading = c.joined
		}
		out = append(out, parent.text[copied:c.start]...)
		dst := len(out) - base
		out = append(out, d.scratch[reading.start:reading.end]...)
		if i == maxChanges {
			out = append(out, d.overflow...)
		}
		if c.encoding&(Folded|Lookalike|Invisible) != 0 || reading != c.joined {
			s.flags |= needsVariant
		}
		n.edits = append(n.edits, edit{c.start, c.end, int32(dst), int32(len(out) - base), c.encoding})
		copied = int(c.end)
	}
	out = append(out, parent.text[copied:span.End]...)
	if isEndCut {
		out = append(out, cutMark)
	}
	if isStartCut || isEndCut {
		s.flags |= isCut
	}
	n.arena = out
	s.text, s.endEdit = out[base:len(out):len(out)], int32(len(n.edits))
	n.segments = append(n.segments, s)
	return Span{len(n.segments) - 1, 0, len(s.text)}
}

// AppendReadable appends the text of span as a person would write it, resolving
// what matching leaves open: soft gaps, and whether a 1 stands for i or for l.
func (n *Normalizer) AppendReadable(dst []byte, span Span) []byte {
	text := n.Bytes(span)
	if n.segments[span.Segment].flags&needsVariant == 0 {
		return append(dst, text...)
	}
	hasSpaces := bytes.IndexByte(text, ' ') >= 0
	isRespelt := n.LookupEncodings(span)&Lookalike != 0
	for i, c := range text {
		before, after := byteAt(text, i-1), byteAt(text, i+1)
		switch {
		case c == softGap && (hasSpaces || before >= utf8.RuneSelf):
		case c == softGap:
			dst = append(dst, ' ')
		case c == '1' && isRespelt && (before == '1' || after == '1'):
			dst = append(dst, 'l')
		case c == '1' && isRespelt && (isLetter(before) || isLetter(after)):
			dst = append(dst, 'i')
		default:
			dst = append(dst, c)
		}
	}
	return dst
}
