// Package classifier scores sentences with a linear model on hashed words and word
// pairs. All arithmetic is on integers, so a score is the same on every processor.
//
// It is a cascade of two stages, each with its own weights:
//
//  1. The prefilter reads all of the text (prefilter.go). It skips what is not prose by
//     mask arithmetic, and adds up the weights of the remaining words and pairs. A range
//     in which that sum reaches a threshold is a candidate.
//  2. The sentences around a candidate are tokenized (sentence.go, word.go) and scored
//     on all of their features (score.go) and on the pairs of their word classes (lexicon.go).
//
// The prefilter cannot read obfuscated words, so it reports their ranges, for the caller
// to decode and pass to the second stage. Package training builds the weights.
package classifier
