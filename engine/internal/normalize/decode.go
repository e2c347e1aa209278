package normalize

import (
	"iter"

	"sluice/event"
)

// The stages of [Normalizer.Decode]. Layout goes last, since it may hold an encoding.
var (
	encodingStages = []func(*decoder){(*decoder).decodeCharacters, (*decoder).decodeEncodedRuns}
	layoutStages   = []func(*decoder){(*decoder).removeAllLayout, (*decoder).closeSpacedLetters}
)

// decodeOverlapBytes is the longest text that is sure to be decoded in one piece.
const decodeOverlapBytes = 4096

// Decode yields a range of text as it stands, part by part, and then every piece of it
// that decoding changes. It reads no digits or look-alikes as letters, and splits no
// joined words. It is for what has no literal to search for, such as addresses, and
// is several times slower than [Normalizer.Search]. It replaces the last search, and
// each span is valid until the next is yielded.
func (n *Normalizer) Decode(text event.Text, r Range) iter.Seq[Span] {
	return func(yield func(Span) bool) { n.yieldDecoded(text, r, yield) }
}

func (n *Normalizer) yieldDecoded(text event.Text, r Range, yield func(Span) bool) {
	n.text.Bytes, n.text.Ends = text.Bytes, text.Ends
	for part := n.findPart(r.Start); part < text.Len(); part++ {
		bounds := n.findPartBounds(part)
		if bounds.Start >= r.End {
			return
		}
		bounds = bounds.clipTo(r)
		n.resetSegments()
		if !yield(Span{rootSegment, bounds.Start, bounds.End}) {
			return
		}
		for start := bounds.Start; start < bounds.End; {
			end := min(SkipForward(text.Bytes[:bounds.End], start, chunkBytes), bounds.End)
			n.resetSegments()
			if !n.yieldForms(Span{n.addSlice(rootSegment, Range{start, end}, 0), 0, end - start}, 0, yield) {
				return
			}
			start = end
			if end < bounds.End {
				start = SkipBackward(text.Bytes, end, decodeOverlapBytes)
			}
		}
	}
}

// yieldForms yields what changes in each form of span, which lies under depth encodings.
// It returns false if yield does.
func (n *Normalizer) yieldForms(span Span, depth int, yield func(Span) bool) bool {
	var forms []Span
	var buffer [2]Span
	if depth < MaxDepth {
		forms = n.applyStages(buffer[:0], span, encodingStages, false)
	}
	isEncoded := len(forms) > 0
	if !isEncoded {
		forms = n.applyStages(buffer[:0], span, layoutStages, false)
	}
	for _, form := range forms {
		if !n.yieldEdited(form.Segment, span.Segment, yield) || isEncoded && !n.yieldForms(form, depth+1, yield) {
			return false
		}
	}
	return true
}

// yieldEdited yields the windows around the edits of each segment on the way from the
// segment ancestor to the segment id. It returns false if yield does.
func (n *Normalizer) yieldEdited(id, ancestor int, yield func(Span) bool) bool {
	if id == ancestor {
		return true
	}
	if !n.yieldEdited(int(n.segments[id].parent), ancestor, yield) {
		return false
	}
	text, edits := n.segments[id].text, n.listEdits(id)
	for i := 0; i < len(edits); {
		var window Range
		window, i = n.growWindow(text, Range{0, len(text)}, i, len(edits), func(i int) Range { return Range{int(edits[i].dst), int(edits[i].dstEnd)} })
		if !yield(Span{id, window.Start, window.End}) {
			return false
		}
	}
	return true
}
