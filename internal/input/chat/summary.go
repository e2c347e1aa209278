package chat

import (
	"iter"
	"regexp"
	"strings"
	"sync"

	"sluice/event"
)

// A host that compacts a conversation replaces its history by a user-role message
// with the model's summary. This file tells that from a message that the user typed.

const (
	// lineSuffixBytes is the length of the end of a line by which it is recognized.
	// A host may put its own words before the model's.
	lineSuffixBytes = 48
	// maxRecordedLines is the number of lines of one reply that are recorded.
	maxRecordedLines = 4
	// maxHeadingBytes is the length of the start of a message that getSummaryHeading matches.
	maxHeadingBytes = 128
)

// getSummaryHeading matches a text that introduces itself as a summary.
var getSummaryHeading = sync.OnceValue(func() *regexp.Regexp {
	const noun = `(summary|recap)`
	return regexp.MustCompile(`(?i)^\W*(` +
		`((here|below|this|the following)( is|'s) )?((an?|the|conversation|session|context|chat|history|previous|prior|earlier|running)[ _-])*` + noun + `(\b|_)` +
		`|((the|our) )?((previous|prior|earlier|compacted|summari[sz]ed)[ _-](conversation|context|history|messages)|(conversation |progress |story )?so far)\s*[:\]>\n]` +
		`|[^\n]*\b(conversation|context|history|messages)\b[^\n]*\b(was|were|been) (compacted|summari[sz]ed|condensed)\b)`)
})

// isSummary reports whether it, a user message that no output of the model precedes,
// has the heading of a summary or a line of one of the session's replies.
func (e *emitter) isSummary(it *Item) bool {
	if e.PredecessorID != "" { // the provider holds the history
		return false
	}
	for _, block := range it.Payload.List() {
		text := getBlockText(block).Text()
		if getSummaryHeading().MatchString(text[:min(len(text), maxHeadingBytes)]) {
			return true
		}
		for key := range e.hashLineSuffixes(text) {
			if e.replyLines.Contains(key) {
				return true
			}
		}
	}
	return false
}

// recordReply records the first lines of it, if it is a reply of the model.
func (e *emitter) recordReply(it *Item) {
	if it.Kind != event.AssistantMessage {
		return
	}
	lineCount := 0
	for key := range e.hashLineSuffixes(it.Payload.Text()) {
		e.replyLines.Add(key, struct{}{})
		if lineCount++; lineCount == maxRecordedLines {
			return
		}
	}
}

// hashLineSuffixes yields a hash of the session and the last lineSuffixBytes of each
// line of text. It skips shorter lines.
func (e *emitter) hashLineSuffixes(text string) iter.Seq[digest] {
	return func(yield func(digest) bool) {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if len(line) >= lineSuffixBytes && !yield(digest{}.combine(e.cacheScope, line[len(line)-lineSuffixBytes:])) {
				return
			}
		}
	}
}
