package normalize

import "sort"

// A field is a part of the original text or a string of JSON: an input of its own for
// ^ and $, and the context of the matches in it. A field gets a segment only if a search
// finds something in it.

// A fieldKey identifies a field by its parent segment and its index or offset there.
type fieldKey struct{ parent, position int32 }

// lookupField returns the segment for key, which it adds by calling create if needed.
func (n *Normalizer) lookupField(key fieldKey, create func() int) int {
	id, ok := n.fields[key]
	if !ok {
		id = create()
		if n.fields == nil {
			n.fields = map[fieldKey]int{}
		}
		n.fields[key] = id
	}
	return id
}

// lookupPart returns the segment of a part of the original text.
func (n *Normalizer) lookupPart(part int) int {
	return n.lookupField(fieldKey{rootSegment, int32(part)}, func() int {
		flags := isField
		if n.text.Len() > 1 && (part == 0 || string(n.text.Part(part-1)) != documentKey) {
			flags |= isRecordField
		}
		id := n.addSlice(rootSegment, n.findPartBounds(part), flags)
		n.segments[id].part = int32(part)
		return id
	})
}

// lookupString returns the segment of strings[i], a string in the segment parent. It
// holds only what lies within the current chunk.
func (n *Normalizer) lookupString(parent int, strings []jsonString, i int) int {
	return n.lookupField(fieldKey{int32(parent), strings[i].start}, func() int {
		flags := isField
		if i == 0 || string(n.segments[parent].text[strings[i-1].start:strings[i-1].end]) != documentKey {
			flags |= isRecordField
		}
		whole := strings[i].bounds()
		r := whole.clipTo(n.findSegmentBounds(parent))
		span := Span{parent, r.Start, r.End}
		var id int
		if n.runStage(span, (*decoder).decodeBackslashes) || r != whole {
			id = n.writeSegment(span, r.Start > whole.Start, r.End < whole.End, flags).Segment
		} else {
			id = n.addSlice(parent, r, flags)
		}
		n.segments[id].depth++
		return id
	})
}

// findSegmentBounds returns the range of a segment that lies within the current chunk.
// Only the parts of the original text extend beyond it.
func (n *Normalizer) findSegmentBounds(id int) Range {
	s := &n.segments[id]
	whole := Range{0, len(s.text)}
	if s.parent == rootSegment && s.flags&isField != 0 {
		return n.bounds.shiftBy(-int(s.origin)).clipTo(whole)
	}
	return whole
}

// A fieldList is the fields of one segment, in order.
type fieldList struct {
	count   int
	bounds  func(i int) Range
	resolve func(i int, work workList) // work is at offsets of the parent
}

// distributeWork passes each field the share of work that overlaps it.
func (n *Normalizer) distributeWork(work workList, fields fieldList) {
	var active []candidate // those that started before the current field's end
	activeStart := len(n.candidates)
	for field := 0; len(active) > 0 || !work.isEmpty(); field++ {
		if len(active) == 0 { // skip to the next field that has work
			next := int(^uint(0) >> 1)
			if len(work.candidates) > 0 {
				next = work.candidates[0].core.Start
			}
			if len(work.opaque) > 0 {
				next = min(next, work.opaque[0].Start)
			}
			field += sort.Search(fields.count-field, func(i int) bool { return fields.bounds(field+i).End > next })
		}
		if field >= fields.count {
			break
		}
		bounds := fields.bounds(field)
		for ; len(work.candidates) > 0 && work.candidates[0].core.Start < bounds.End; work.candidates = work.candidates[1:] {
			n.candidates = append(n.candidates, work.candidates[0])
		}
		active = n.candidates[activeStart:]

		marks := n.markStacks()
		for _, c := range active {
			if c.core.overlaps(bounds) {
				c.core, c.reach, c.extent = c.core.clipTo(bounds), c.reach.clipTo(bounds), c.extent.clipTo(bounds)
				n.candidates = append(n.candidates, c)
			}
		}
		for len(work.opaque) > 0 && work.opaque[0].Start < bounds.End {
			if r := work.opaque[0]; r.overlaps(bounds) {
				n.regions = append(n.regions, r.clipTo(bounds))
			}
			if work.opaque[0].End > bounds.End {
				break
			}
			work.opaque = work.opaque[1:]
		}
		if share := n.listSince(marks); !share.isEmpty() {
			fields.resolve(field, share)
		}
		n.popStacks(marks)

		n.candidates = n.candidates[:activeStart]
		for _, c := range active {
			if c.core.End > bounds.End {
				n.candidates = append(n.candidates, c)
			}
		}
		active = n.candidates[activeStart:]
	}
	n.candidates = n.candidates[:activeStart]
}

// resolveParts resolves the work in the original text, part by part.
func (n *Normalizer) resolveParts(work workList) {
	n.distributeWork(work, fieldList{n.text.Len(), n.findPartBounds, func(part int, share workList) {
		id := n.lookupPart(part)
		n.mapWorkToChild(id, share)
		n.resolveSegment(id, share)
	}})
}

// mapWorkToChild maps work, in place, to the offsets of the segment id.
func (n *Normalizer) mapWorkToChild(id int, work workList) {
	for i := range work.candidates {
		n.mapCandidateToChild(id, &work.candidates[i])
	}
	for i, r := range work.opaque {
		work.opaque[i] = n.mapToChild(id, r)
	}
}

func (n *Normalizer) mapCandidateToChild(id int, c *candidate) {
	c.core, c.reach, c.extent = n.mapToChild(id, c.core), n.mapToChild(id, c.reach), n.mapToChild(id, c.extent)
}

// resolveJSONStrings resolves the work in each string of the field id, if that is JSON.
// It returns the work that does not lie within one string.
func (n *Normalizer) resolveJSONStrings(id int, work workList) workList {
	strings := n.listJSONStrings(id)
	if len(strings) == 0 {
		return work
	}
	getBounds := func(i int) Range { return strings[i].bounds() }
	n.distributeWork(work, fieldList{len(strings), getBounds, func(i int, share workList) {
		field := n.lookupString(id, strings, i)
		if len(share.opaque) > 0 { // decoding the string may have made some of it searchable
			n.searchSegment(Span{field, 0, len(n.segments[field].text)})
			return
		}
		n.mapWorkToChild(field, share)
		n.resolveSegment(field, share)
	}})

	isInOneString := func(r Range) bool {
		i := sort.Search(len(strings), func(i int) bool { return int(strings[i].end) > r.Start })
		return i < len(strings) && strings[i].bounds().contains(r)
	}
	marks := n.markStacks()
	for _, c := range work.candidates {
		if !isInOneString(c.core) {
			n.candidates = append(n.candidates, c)
		}
	}
	for _, r := range work.opaque {
		if !isInOneString(r) {
			n.regions = append(n.regions, r)
		}
	}
	return n.listSince(marks)
}

// listJSONStrings returns the strings of the field id, or none if it is not JSON.
func (n *Normalizer) listJSONStrings(id int) []jsonString {
	s := &n.segments[id]
	if s.flags&isCut != 0 || s.depth >= MaxDepth {
		return nil
	}
	if s.parent != rootSegment {
		start := len(n.strings)
		n.strings = appendJSONStrings(n.strings, s.text)
		return n.strings[start:]
	}
	if part := int(s.part); part != n.stringsPart {
		n.stringsPart, n.partStrings = part, appendJSONStrings(n.partStrings[:0], s.text)
	}
	return n.partStrings
}
