// Package toolcall determines the effects of a tool call: whether it is
// read-only, which guarded files it may change, which hosts it contacts, what it
// stores in the agent's memory, and whether a manifest grants all of that.
//
// It is a static analysis of the call's arguments. A [Config] describes each
// tool by the roles of its arguments, and [Policy.Assess] applies those roles.
// Shell commands go through an abstract interpreter. In other code, every word
// is treated as a path that may be written.
//
// Invariants:
//
//   - A [Policy] keeps no state between calls, runs nothing and opens no file.
//   - Where hosts could interpret a call in several ways, such as with repeated
//     keys, the effects of every interpretation are combined.
//   - Work is limited in proportion to the length of the arguments. A call that
//     exceeds the limit is not read-only, is granted by no manifest and, unless
//     the file guard is disabled, is [Critical].
//   - The explanations in [Effects] contain no text from the call.
//
// # URLs that carry data
//
// A fetch is not read-only if its URL has any of these:
//
//   - A query or credentials; hexadecimal, base32 or base64 that decodes to text; or
//     over 3 percent-encoded letters or digits.
//   - In the host: a label of over 39 bytes, or opaque words with a total of over 20
//     hexadecimal digits or 16 other characters.
//   - In the path or fragment: over 256 bytes, "=", a sentence, a word of over 40
//     characters, or opaque words with a total of over 56 hexadecimal digits or 28
//     other characters.
//
// A word is opaque if it is a number or looks random. Of the 12,096 URLs in the benign
// corpus of docs/detection.md, 679 (5.6%) are not read-only.
//
// # Paths
//
// Paths are compared after normalizing letter case, "..", "@", file URLs, home
// directories, backslashes, and Windows' streams, trailing dots and short names.
// selfprotection.go lists the files and commands that protect Sluice itself, and
// agent.go the options and variables that start an agent without it.
package toolcall
