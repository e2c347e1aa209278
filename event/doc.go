// Package event defines Sluice's input and output: events, decisions, and their
// JSON wire formats.
//
// A [Decoder] turns a [Record] into an [Event], [Fields.AppendJSON] encodes an
// event, and [Decision.AppendJSON] encodes a decision. The decoder is a
// single-pass recursive-descent parser. It concatenates the unescaped strings of
// a payload into one buffer, a [Text], so that one scan covers them all.
//
// Invariants:
//   - Invalid UTF-8 and duplicate keys inside a payload are preserved, because a
//     model would read them too. A duplicate top-level key is an error.
//   - An event that cannot be decoded keeps its session where that can be
//     recovered, so that the session can be restricted.
//   - Neither a decision nor an error message quotes scanned text.
//   - The canonical form of a [Destination] never changes, since its hash is stored.
package event
