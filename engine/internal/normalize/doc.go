// Package normalize matches patterns against text in every form that a model would
// still read: under encodings, Unicode tricks, markup and odd spacing.
//
// It searches first and decodes only around hits:
//
//  1. Skeleton. One vector pass reduces the text to symbols that ordinary
//     obfuscation does not change: "Ign0re <b>all</b>" and "ignore all" both
//     contain "ignoreaii" (skeleton.go).
//  2. Prefilter. Each pattern is reduced the same way (skeleton_pattern.go), and
//     package automata finds those in the skeleton. A hit is a candidate.
//  3. Exact stage. The window around a candidate is decoded one stage at a time,
//     and the candidate's pattern is matched against each form (window.go).
//
// What the skeleton cannot see through, such as base64, is rare. It is decoded as
// soon as it is noticed, and the result is searched from step 1 (search.go).
//
// Every decoded form is a segment, whose edits map its offsets back to its parent
// and so to the original (segment.go). Text is read in chunks of bounded size and
// to a bounded depth, so time is linear in the text and memory does not grow with it.
package normalize
