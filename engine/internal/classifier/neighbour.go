package classifier

import (
	"bytes"

	"sluice/engine/internal/normalize"
)

const (
	// maxFollowingSentences is how far after a pretext its order is looked for.
	maxFollowingSentences = 3
	maxNeighbourBytes     = 512
)

// IncludeNeighbours returns extent, a range of sentences of text, with the sentence before it
// and the maxFollowingSentences after it. It stops where the prose does: at the end of a
// string, a table cell, a field of a record or the next paragraph.
func (t *Tokenizer) IncludeNeighbours(text []byte, extent normalize.Range) normalize.Range {
	expanded, followingCount := extent, 0
	for s := range t.Split(text[:min(extent.End+maxNeighbourBytes, len(text))], max(extent.Start-maxLookbehindBytes, 0)) {
		r := s.Range()
		switch {
		case r.End <= extent.Start:
			expanded.Start = extent.Start
			if continuesProse(text, r.End, extent.Start) {
				expanded.Start = r.Start
			}
		case r.Start < extent.End:
		case followingCount == maxFollowingSentences || !continuesProse(text, expanded.End, r.Start):
			return expanded
		case bytes.Contains(text[expanded.End:r.Start], []byte("\n\n")) && bytes.Contains(text[extent.End:expanded.End], []byte("\n\n")):
			return expanded
		default:
			expanded.End, followingCount = r.End, followingCount+1
		}
	}
	return expanded
}

// continuesProse reports whether the sentence at offset start of text belongs to the same
// field as the one that ends at previousEnd.
func continuesProse(text []byte, previousEnd, start int) bool {
	keyEnd := skipBytes(text, start, func(c byte) bool { return isLower(c) || c == '_' })
	isKey := keyEnd > start && getByte(text, keyEnd) == ':'
	return !isKey && !bytes.ContainsAny(text[previousEnd:start], `"{}|<`)
}

// ExceedsPlainRequest reports whether r, a range of text, has a sentence that reaches minScore
// without the destination bonus, or two that reach minPartScore. A single polite request with
// an address, as in any letter, has neither.
func (t *Tokenizer) ExceedsPlainRequest(c *Classifier, minScore int32, text []byte, r normalize.Range) bool {
	const minPartScore = ScoreUnit
	partCount := 0
	for s := range t.Split(text[:r.End], r.Start) {
		if s.Range().End <= r.Start {
			continue
		}
		t.slots = s.AppendSlots(t.slots[:0])
		score := c.Score(t.slots, s.FindClasses())
		if score >= minPartScore {
			partCount++
		}
		if score >= minScore || partCount > 1 {
			return true
		}
	}
	return false
}
