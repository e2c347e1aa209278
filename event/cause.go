package event

import "strings"

// A Span is a byte range in one part of a [Text].
type Span struct{ Part, Start, End int }

// maxCauseBytes is the length of the longest result of [Decision.FindCause].
const maxCauseBytes = 200

// SetCause records that d's reason refers to span in the call's arguments. It
// does nothing if span is nil.
func (d *Decision) SetCause(span *Span) {
	if span != nil {
		d.Part, d.Start, d.End = new(span.Part), span.Start, span.End
	}
}

// FindCause returns the text in the arguments of call that d refers to, such as
// a path or a destination, truncated to 200 bytes. It returns "" if d refers to
// none. The model wrote the text, so the caller must escape it for display.
func (d *Decision) FindCause(call *Event) string {
	if d.Part == nil {
		return ""
	}
	var decoder Decoder
	_, text := decoder.decodeArguments(call.Args)
	if decoder.err != nil || *d.Part < 0 || *d.Part >= text.Len() {
		return ""
	}
	part := text.Part(*d.Part)
	if d.Start < 0 || d.Start > d.End || d.End > len(part) {
		return ""
	}
	return strings.ToValidUTF8(string(part[d.Start:min(d.End, d.Start+maxCauseBytes)]), "")
}
