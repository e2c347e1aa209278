// Package engine turns text into signals, canaries, secrets and destinations.
//
// Rules are written once, for plain text. A [Scanner] works in three steps:
//
//  1. Match. Patterns are matched against the text as it came and against its
//     decoded forms (package normalize).
//  2. Score. Each match gets a confidence from its context, by the clauses of
//     its rule. The strongest match of each rule becomes a signal.
//  3. Detect. The heuristics that no pattern can express run on those matches.
//
// Offsets in signals always refer to the original text, and the time that a scan
// takes is linear in the size of the text.
//
// Built-in and Agent Threat Rules raise nothing on OpenClaw's exact banner before a
// fetched page, or on its markers. The text between the markers is scanned.
//
// # Limits of decoding
//
// docs/rules.md lists the limits that rule authors meet. In addition:
//
//   - The bounds on wildcards in obfuscated text apply to the built-in patterns in
//     plain text too.
//   - A backslash directly before a built-in pattern's first word is read as an escape,
//     if the pattern's opening words have fewer than seven letters.
//   - Control characters are not decoded where invalid UTF-8 is spread through 64
//     bytes.
package engine
