package normalize

import "sort"

// The methods in this file serve a reader of whole sentences, which has no pattern to
// search for. They add segments to the current chunk.

// OpaqueForms returns the decoded forms of the current chunk's opaque ranges, such as
// base64 or tag characters, each with some of the text around it.
func (n *Normalizer) OpaqueForms() []Span { return n.opaqueForms }

// AppendCharacterForms appends each reading of span with its escapes and its variant and
// invisible characters decoded, or else span itself.
func (n *Normalizer) AppendCharacterForms(forms []Span, span Span) []Span {
	anomalyCount, formCount := len(n.anomalies), len(forms)
	stages := [...]func(*decoder){(*decoder).decodeCharacters}
	forms = n.applyStages(forms, span, stages[:], false)
	n.anomalies = n.anomalies[:anomalyCount] // the search reports those that matter
	if len(forms) == formCount {
		return append(forms, span)
	}
	return forms
}

// FindInnermostField is like [Normalizer.EnclosingField], but also enters a JSON string
// in which the search found nothing.
func (n *Normalizer) FindInnermostField(span Span) Span {
	span = n.EnclosingField(span)
	defer n.popStacks(n.markStacks())
	strings := n.listJSONStrings(span.Segment)
	i := sort.Search(len(strings), func(i int) bool { return int(strings[i].end) >= span.End })
	r := Range{span.Start, span.End}
	if i == len(strings) || !strings[i].bounds().contains(r) || !n.findSegmentBounds(span.Segment).contains(r) {
		return span
	}
	id := n.lookupString(span.Segment, strings, i)
	r = n.mapToChild(id, r)
	return Span{id, r.Start, r.End}
}
