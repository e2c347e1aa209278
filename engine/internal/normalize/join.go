package normalize

import "bytes"

// Neighbouring strings read as one text if they are the lines of a notebook's cell or
// consecutive content blocks. Other lists hold separate labels.

// documentKey is the key of the text in a content block. Hosts also wrap whole
// documents under it.
const documentKey = "text"

// joinStringLines removes the punctuation between two strings of a list, from the
// closing quote at offset on, if whitespace at the junction shows that they are one text.
func (d *decoder) joinStringLines(offset int) {
	if byteAt(d.text, offset+1) != ',' {
		return
	}
	opening := skip(d.text, offset+2, isWhitespace)
	isContinued := offset > 0 && isWhitespace(d.text[offset-1]) || opening+1 < len(d.text) && isWhitespace(d.text[opening+1])
	if byteAt(d.text, opening) == d.text[offset] && isContinued {
		d.addChange(offset, opening+1, extent{}, Markup)
	}
}

// joinContentBlocks is the stage that removes the JSON between the texts of
// consecutive content blocks.
func (d *decoder) joinContentBlocks() {
	for offset := d.start; ; offset = max(offset+1, d.decodedEnd) {
		distance := bytes.IndexByte(d.text[offset:], '"')
		if distance < 0 {
			return
		}
		offset += distance
		if end := findBlockSeparatorEnd(d.text, offset+1); end > 0 {
			d.addGap(offset, end, Markup)
		}
	}
}

// findBlockSeparatorEnd returns where the text of the next content block starts, if
// that of a block ends before offset, or else 0.
func findBlockSeparatorEnd(text []byte, offset int) int {
	consume := func(tokens ...string) bool {
		end := offset
		for _, token := range tokens {
			end = skip(text, end, isWhitespace)
			if !hasPrefixAt(text, end, token) {
				return false
			}
			end += len(token)
		}
		offset = end
		return true
	}
	hasType := consume(",", `"type"`, ":", `"text"`)
	if !consume("}", ",", "{") {
		return 0
	}
	hasType = consume(`"type"`, ":", `"text"`, ",") || hasType
	if !hasType || !consume(`"text"`, ":", `"`) {
		return 0
	}
	return offset
}

// hasNeighbouringBlock reports whether another object may start or end right beside
// member, which identifies a content block.
func hasNeighbouringBlock(text []byte, member Range) bool {
	const radius = 48
	around := text[max(member.Start-radius, 0):min(member.End+radius, len(text))]
	return bytes.Contains(around, []byte("},"))
}

// searchPartJunctions searches the text around each point in bounds where a part of
// the original text continues an earlier one.
func (n *Normalizer) searchPartJunctions(bounds Range) {
	const maxPartsBetweenBlocks = 8
	n.decoder.reset(n.text.Bytes, bounds)
	var window Range
	previousBlock := -maxPartsBetweenBlocks
	for part := max(n.findPart(bounds.Start), 1); part < n.text.Len() && n.text.Ends[part-1] < bounds.End; part++ {
		previous, continued := n.text.Part(part-1), -1
		switch current := n.text.Part(part); {
		case len(current) == 0 || len(previous) == 0:
		case string(previous) == documentKey && string(current) != documentKey && string(current) != "type":
			if part-previousBlock <= maxPartsBetweenBlocks && n.hasBlockType(previousBlock, part) {
				continued = previousBlock
			}
			previousBlock = part
		case isWhitespace(previous[len(previous)-1]) || isWhitespace(current[0]):
			continued = part - 1
		}
		if continued < 0 || n.text.Ends[continued] <= bounds.Start {
			continue
		}
		left, right := n.findPartBounds(continued).clipTo(bounds), n.findPartBounds(part).clipTo(bounds)
		if window.End != left.End {
			n.searchJoinedWindow(window, bounds)
			window.Start = n.padRange(n.text.Bytes, Range{left.End, left.End}, left).Start
		}
		window.End = n.padRange(n.text.Bytes, Range{right.Start, right.Start}, right).End
		if left.End < right.Start {
			n.decoder.addAmbiguousChange(left.End, right.Start, extent{}, n.decoder.storeString(string(softGap)), Markup)
		}
	}
	n.searchJoinedWindow(window, bounds)
}

// hasBlockType reports whether the parts between first and last hold "type": "text".
func (n *Normalizer) hasBlockType(first, last int) bool {
	for part := max(first, 0) + 1; part+1 < last; part++ {
		if string(n.text.Part(part)) == "type" && bytes.HasSuffix(n.text.Part(part+1), []byte(documentKey)) {
			return true
		}
	}
	return false
}

// searchJoinedWindow searches window with the decoder's changes, unless it is empty,
// and leaves the decoder ready for the next.
func (n *Normalizer) searchJoinedWindow(window, bounds Range) {
	if window.End > window.Start {
		n.searchSegment(n.writeSegment(Span{rootSegment, window.Start, window.End}, true, true, isSeparated))
	}
	n.decoder.reset(n.text.Bytes, bounds)
}
