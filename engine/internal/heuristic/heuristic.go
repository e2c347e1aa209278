// Package heuristic holds the built-in signals that no regular expression can
// express. Each [Detector] runs after the pattern rules, and works from their
// matches and from the anomalies that normalization recorded, so on ordinary text
// almost none of them has anything to read.
package heuristic

import (
	"iter"

	"sluice/engine/internal/normalize"
	"sluice/engine/rules"
	"sluice/event"
)

// A Span is a byte range in one part of the original text.
type Span = normalize.SourceSpan

// A Detector raises one signal.
type Detector struct {
	// Rule describes the signal. Its Confidence is the highest that Detect
	// returns, and its Patterns are matched only through [Input.FindPattern].
	Rule rules.Rule
	// Detect returns where the signal is, or a confidence of 0 for none.
	Detect func(Input) (span Span, confidence float64)
	// RunsWithoutMatch runs Detect on text with no match and no anomaly too.
	RunsWithoutMatch bool
}

// ListDetectors returns every detector, in the order in which they are listed and run.
func ListDetectors() []Detector {
	return []Detector{
		instructionDensity, jailbreakWording, wordFlood, offTopicTask,
		zeroWidthChars, nestedEncoding, disguisedInstruction, smuggledText, hiddenText,
	}
}

// Input is what a scan has learnt of a text before the detectors run.
type Input interface {
	// Text returns the original text.
	Text() event.Text
	// Signals returns the signals of the pattern rules.
	Signals() []event.Signal
	// Matches yields every match of a pattern rule, in the order of the text.
	Matches() iter.Seq[Match]
	// IsStrong reports whether a match has a confidence of 0.8 or more. It may
	// have to read the match's context, so test it last.
	IsStrong(Match) bool
	// IsHidden reports whether a person would not see a match. It is as costly
	// as IsStrong.
	IsHidden(Match) bool
	// IsListEntry reports whether a match fills a string literal of a list.
	IsListEntry(Match) bool
	// Anomalies yields the clusters of characters that are suspicious in themselves.
	Anomalies() iter.Seq[Anomaly]
	// ContextWindow returns the paragraph around span, up to 1 KiB on each side.
	ContextWindow(span Span) Span
	// FindPattern yields the matches within span of the running detector's pattern
	// with that index.
	FindPattern(index int, span Span) iter.Seq[Span]
}

// A Match is one occurrence of a pattern rule.
type Match struct {
	Span
	Rule *rules.Rule
	// IsDecoded is set if the match appears only under a deliberate encoding.
	IsDecoded bool
	// Index identifies the match to its Input.
	Index int
}

// An Anomaly is a cluster of invisible or smuggled characters, or text that is
// encoded too deeply to decode.
type Anomaly struct {
	Span
	Encoding       normalize.Encoding
	CharacterCount int
}

// GetSignalSpan returns where a signal is.
func GetSignalSpan(signal event.Signal) Span {
	return Span{Part: signal.Part, Start: signal.Start, End: signal.End}
}

// sliceText returns the bytes of span.
func sliceText(input Input, span Span) []byte {
	return input.Text().Part(span.Part)[span.Start:span.End]
}

// containsPattern reports whether the detector's pattern with that index matches within span.
func containsPattern(input Input, index int, span Span) bool {
	for range input.FindPattern(index, span) {
		return true
	}
	return false
}
