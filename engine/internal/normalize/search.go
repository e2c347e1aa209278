package normalize

import (
	"iter"
	"slices"
	"sort"

	"sluice/automata"
	"sluice/event"
)

const (
	// chunkBytes is how much text is searched at a time. A chunk grows past it only while
	// it has fewer than maxChunkSymbols, so that padding cannot split a phrase.
	chunkBytes      = 128 << 10
	maxChunkSymbols = 256 << 10
	// chunkMarginSymbols is the context that a chunk has on each side of its own range.
	chunkMarginSymbols = 2048
)

// A Match is an occurrence of a pattern in some segment. The same words may be reported
// in several segments.
type Match struct {
	Pattern int
	Span    Span
}

// A Chunk is the result of searching some of a text.
type Chunk struct {
	// Matches are in no particular order. They stay valid until the next search.
	Matches []Match
	// Range is what the chunk is responsible for: the ranges of all chunks partition the
	// text. Matches that start outside it are context, and come again in a neighbour.
	Range  Range
	IsLast bool
}

// searchState is the scratch space of a search.
type searchState struct {
	index    *Index
	scanners map[*Index]indexScanners
	indexScanners

	skeleton skeleton
	bounds   Range // of the chunk, margins included
	matches  []Match
	hits     []automata.Match
	partEnds []int

	// These are stacks, since searches nest.
	candidates []candidate
	regions    []Range
	strings    []jsonString

	// fields has the segment of each part and JSON string of this chunk.
	fields map[fieldKey]int
	// partStrings caches the strings of stringsPart, which may span many chunks.
	stringsPart int
	partStrings []jsonString
}

type indexScanners struct{ prefilterScanner, directScanner *automata.Scanner }

// A candidate is a place where a pattern may match, in some form of the text.
type candidate struct {
	pattern int32
	// isRotated is set if the text is in ROT13, and isTagless if its tags must be removed.
	isRotated, isTagless bool
	// core is where the skeleton matched. Every match through it lies within extent, and
	// only a change within reach can make one.
	core, reach, extent Range
}

// Search yields the matches of index in text, a chunk at a time.
func (n *Normalizer) Search(text event.Text, index *Index) iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) { n.yieldChunks(text, index, yield) }
}

func (n *Normalizer) yieldChunks(text event.Text, index *Index, yield func(Chunk) bool) {
	n.text.Bytes, n.text.Ends = text.Bytes, text.Ends
	n.stringsPart = -1
	var firstMatches []automata.Match
	for start, owned := 0, (Range{}); ; owned.Start = owned.End {
		n.selectIndex(index)
		n.resetSegments()
		if len(n.fields) > 0 {
			clear(n.fields)
		}
		start, owned.End = n.buildChunk(start)
		isLast := n.bounds.End == len(text.Bytes)
		n.matches = n.matches[:0]
		n.searchOriginal(n.bounds)
		if index.direct != nil && owned.Start == 0 && !isLast { // they may be longer than any chunk
			firstMatches = n.directScanner.Find(nil, text.Bytes, text.Ends)
		}
		for _, m := range firstMatches {
			if offset := n.findPartBounds(m.Part).Start + m.Start; owned.Start <= offset && offset < owned.End {
				n.matches = append(n.matches, Match{index.directPatterns[m.Pattern], Span{n.lookupPart(m.Part), m.Start, m.End}})
			}
		}
		if !yield(Chunk{n.matches, owned, isLast}) || isLast {
			return
		}
	}
}

// buildChunk builds the skeleton of the chunk at start, and sets n.bounds. It returns
// where the next chunk starts, and where that takes over.
func (n *Normalizer) buildChunk(start int) (next, boundary int) {
	for size := chunkBytes; ; size *= 2 {
		n.bounds = Range{start, start + size}
		if start+size+size/4 >= len(n.text.Bytes) {
			n.bounds.End = len(n.text.Bytes)
		}
		n.buildSkeleton(Span{rootSegment, start, n.bounds.End})
		if n.bounds.End == len(n.text.Bytes) {
			return n.bounds.End, n.bounds.End + 1
		}
		if next, boundary, ok := n.skeleton.findOverlap(chunkMarginSymbols); ok {
			return start + next, start + boundary
		}
	}
}

// SearchRange returns the matches of index in a range of the current chunk's text. The
// chunk's segments stay valid, and its matches do not.
func (n *Normalizer) SearchRange(index *Index, r Range) []Match {
	n.selectIndex(index)
	n.matches = n.matches[:0]
	r = Range{findWordStart(n.text.Bytes, r.Start), findWordEnd(n.text.Bytes, r.End)}.clipTo(n.bounds)
	anomalyCount := len(n.anomalies)
	n.buildSkeleton(Span{rootSegment, r.Start, r.End})
	n.searchOriginal(r)
	n.anomalies = n.anomalies[:anomalyCount]
	return n.matches
}

func (n *Normalizer) selectIndex(index *Index) {
	if n.index == index {
		return
	}
	scanners, ok := n.scanners[index]
	if !ok {
		scanners.prefilterScanner = index.prefilter.NewScanner()
		if index.direct != nil {
			scanners.directScanner = index.direct.NewScanner()
		}
		if n.scanners == nil {
			n.scanners = map[*Index]indexScanners{}
		}
		n.scanners[index] = scanners
	}
	n.index, n.indexScanners = index, scanners
}

// ReleaseBuffers frees the memory that grows with the text.
func (n *Normalizer) ReleaseBuffers() {
	*n = Normalizer{scanners: n.scanners}
}

func (n *Normalizer) buildSkeleton(span Span) {
	k := &n.skeleton
	k.base, k.partEnds = span.Start, nil
	if span.Segment == rootSegment {
		k.partEnds = n.text.Ends
	}
	n.workBytes += span.End - span.Start
	k.build(n.Bytes(span))
}

// searchOriginal searches a range of the original text, whose skeleton has been built.
func (n *Normalizer) searchOriginal(r Range) {
	if n.index.direct != nil {
		n.matchDirectInParts(r)
	}
	stacks := n.markStacks()
	if found := n.findCandidates(); !found.isEmpty() {
		n.resolveParts(found)
	}
	n.popStacks(stacks)
	if n.text.Len() > 1 {
		n.searchPartJunctions(r)
	}
}

// searchSegment searches span, which is the whole of a decoded segment.
func (n *Normalizer) searchSegment(span Span) {
	if n.index.direct != nil {
		n.matchDirect(span)
	}
	n.buildSkeleton(span)
	stacks := n.markStacks()
	n.resolveSegment(span.Segment, n.findCandidates())
	n.popStacks(stacks)
}

// A workList is what a search found in a segment, in the order of the text.
type workList struct {
	candidates []candidate
	opaque     []Range
}

func (w workList) isEmpty() bool { return len(w.candidates)+len(w.opaque) == 0 }

type stackMarks struct{ candidates, regions, strings int }

func (n *Normalizer) markStacks() stackMarks {
	return stackMarks{len(n.candidates), len(n.regions), len(n.strings)}
}

func (n *Normalizer) popStacks(marks stackMarks) {
	n.candidates = n.candidates[:marks.candidates]
	n.regions = n.regions[:marks.regions]
	n.strings = n.strings[:marks.strings]
}

// listSince returns what has been pushed since marks.
func (n *Normalizer) listSince(marks stackMarks) workList {
	return workList{slices.Clip(n.candidates[marks.candidates:]), slices.Clip(n.regions[marks.regions:])}
}

// findCandidates runs the prefilter on the skeleton, and pushes what it finds.
func (n *Normalizer) findCandidates() workList {
	k, marks := &n.skeleton, n.markStacks()
	for _, r := range k.opaque {
		n.regions = append(n.regions, k.extendOverPadding(r).shiftBy(k.base))
	}
	n.hits = n.prefilterScanner.FindApproximate(n.hits[:0], k.symbols, k.streamEnds, n.countApplicableEntries())
	for _, hit := range n.hits {
		entry := &n.index.prefilterEntries[hit.Pattern]
		hit.Start = min(hit.Start+1, hit.End-1)
		if entry.isRotated && hit.End-hit.Start < minRotatedSymbols || entry.isLineAnchored && !k.mayStartLine(hit, entry) {
			continue
		}
		switch c := k.locateHit(hit, entry); {
		case c.isTagless && !k.hasOmission(c.reach), !entry.punctuation.mayOccurIn(k.text[c.extent.Start:c.extent.End]):
		case c.pattern != contentBlockPattern:
			c.core, c.reach, c.extent = c.core.shiftBy(k.base), c.reach.shiftBy(k.base), c.extent.shiftBy(k.base)
			n.candidates = append(n.candidates, c)
		case hasNeighbouringBlock(k.text, c.core):
			n.regions = append(n.regions, c.core.shiftBy(k.base))
		}
	}
	if n.index.isExhaustive {
		whole := Range{k.base, k.base + len(k.text)}
		n.candidates = append(n.candidates, candidate{pattern: allDirectPatterns, isTagless: true, core: whole, reach: whole, extent: whole})
	}
	if len(n.candidates) == marks.candidates && len(n.regions) == marks.regions {
		return workList{}
	}
	n.regions = n.regions[:marks.regions+len(MergeRanges(n.regions[marks.regions:]))]
	found := n.listSince(marks)
	slices.SortFunc(found.candidates, func(a, b candidate) int { return a.core.Start - b.core.Start })
	return found
}

// countApplicableEntries returns how many of the prefilter's entries apply to the text. It leaves
// out those whose maxPartBytes the text exceeds, if that is one part.
func (n *Normalizer) countApplicableEntries() int {
	entries := n.index.prefilterEntries
	count := len(entries)
	for n.text.Len() == 1 && len(n.text.Bytes) > entries[count-1].maxPartBytes {
		count--
	}
	return count
}

// matchDirectInParts matches the direct patterns against a range of the original text.
func (n *Normalizer) matchDirectInParts(r Range) {
	firstPart := 0
	if r.Start > 0 {
		firstPart = n.findPart(r.Start)
	}
	n.partEnds = n.partEnds[:0]
	for part := firstPart; part < n.text.Len(); part++ {
		end := n.findPartBounds(part).End
		n.partEnds = append(n.partEnds, min(end, r.End)-r.Start)
		if end > r.End {
			break
		}
	}
	n.hits = n.directScanner.FindAll(n.hits[:0], n.text.Bytes[r.Start:r.End], n.partEnds)
	for _, hit := range n.hits {
		part := n.findPartBounds(firstPart + hit.Part)
		searched := part.clipTo(r)
		match := Range{hit.Start, hit.End}.shiftBy(searched.Start)
		// A match at a cut may owe itself to ^, $ or \b.
		if match.Start == searched.Start && searched.Start > part.Start || match.End == searched.End && searched.End < part.End {
			continue
		}
		match = match.shiftBy(-part.Start)
		n.matches = append(n.matches, Match{n.index.directPatterns[hit.Pattern], Span{n.lookupPart(firstPart + hit.Part), match.Start, match.End}})
	}
}

// matchDirect matches the direct patterns against the whole of a decoded segment.
func (n *Normalizer) matchDirect(span Span) {
	n.hits = n.directScanner.FindAll(n.hits[:0], n.Segment(span), nil)
	for _, hit := range n.hits {
		n.matches = append(n.matches, Match{n.index.directPatterns[hit.Pattern], Span{span.Segment, hit.Start, hit.End}})
	}
}

// resolveSegment finds the matches behind the work in one segment.
func (n *Normalizer) resolveSegment(id int, work workList) {
	if work.isEmpty() {
		return
	}
	matches := n.matchCandidates(id, work.candidates)
	marks := n.markStacks()
	if n.segments[id].flags&isField != 0 {
		work = n.resolveJSONStrings(id, work)
	}
	n.decodeWindows(id, n.removeMatchedCandidates(n.decodeOpaque(id, work), matches))
	n.popStacks(marks)
}

// decodeOpaque decodes and searches the opaque ranges of work. It returns the candidates
// that those searches do not cover.
func (n *Normalizer) decodeOpaque(id int, work workList) []candidate {
	if len(work.opaque) == 0 {
		return work.candidates
	}
	text, bounds := n.segments[id].text, n.findSegmentBounds(id)
	marks := n.markStacks()
	for i := 0; i < len(work.opaque); {
		var window Range
		window, i = n.growWindow(text, bounds, i, len(work.opaque), func(i int) Range { return work.opaque[i] })
		if n.decodeAndSearch(Span{id, window.Start, window.End}) {
			n.regions = append(n.regions, window)
		}
	}
	decoded := n.listSince(marks).opaque
	return slices.DeleteFunc(work.candidates, func(c candidate) bool {
		i := sort.Search(len(decoded), func(i int) bool { return decoded[i].End > c.core.Start })
		return i < len(decoded) && decoded[i].contains(Range{max(c.reach.Start, bounds.Start), min(c.extent.End, bounds.End)})
	})
}

// opaqueStages remove one level of whatever the skeleton marks as opaque.
var opaqueStages = []func(*decoder){
	(*decoder).decodeCharacters, (*decoder).joinContentBlocks, (*decoder).decodeEncodedRuns, (*decoder).closeSpacedLetters,
}

// decodeAndSearch searches each reading of span after the opaqueStages, and reports
// whether they changed it.
func (n *Normalizer) decodeAndSearch(span Span) bool {
	var buffer [3]Span
	depth := n.segments[span.Segment].depth
	forms := n.applyStages(buffer[:0], span, opaqueStages, false)
	// The separated reading keeps what backspaces erase, so it is also needed without that.
	if len(forms) > 1 && n.runStage(span, (*decoder).removeErasedSymbols) {
		forms = n.applyStages(forms, n.writeChanges(span, isSeparated), opaqueStages, true)
	}
	for _, form := range forms {
		if depth < MaxDepth {
			n.segments[form.Segment].depth = depth + 1
			n.opaqueForms = append(n.opaqueForms, form)
			n.searchSegment(form)
		} else if n.hasEncodedEdit(form.Segment, span.Segment) {
			n.anomalies = append(n.anomalies, Anomaly{span, TooDeep, 1})
		}
	}
	return len(forms) > 0
}

// hasEncodedEdit reports whether an escape or a deliberate encoding was removed on the
// way from the segment ancestor to the segment id.
func (n *Normalizer) hasEncodedEdit(id, ancestor int) bool {
	for ; id != ancestor; id = int(n.segments[id].parent) {
		if slices.ContainsFunc(n.listEdits(id), func(e edit) bool { return e.encoding&(Deliberate|Escaped) != 0 }) {
			return true
		}
	}
	return false
}

// applyStages applies stages to span in turn, and appends the result to forms unless
// nothing changed. At the first ambiguous change in a line of descent it follows both
// readings, so there are at most two.
func (n *Normalizer) applyStages(forms []Span, span Span, stages []func(*decoder), isChanged bool) []Span {
	for i, stage := range stages {
		hasChanges := n.runStage(span, stage)
		for _, anomaly := range n.decoder.anomalies {
			anomaly.Segment = span.Segment
			n.anomalies = append(n.anomalies, anomaly)
		}
		if !hasChanges {
			continue
		}
		isChanged = true
		if n.segments[span.Segment].flags&(isJoined|isSeparated) != 0 || !n.decoder.isAmbiguous() {
			span = n.writeChanges(span, 0)
			continue
		}
		joined := n.writeChanges(span, isJoined)
		span = n.writeChanges(span, isSeparated)
		forms = n.applyStages(forms, joined, stages[i+1:], true)
	}
	if isChanged {
		forms = append(forms, span)
	}
	return forms
}
