// Package corpora generates traffic and adversarial stress text for benchmarks and
// tests, and parses the labels of evaluation sets.
//
// Text comes from templates and word lists or, for corpora that depend on
// patterns, from random walks over their syntax trees. All randomness comes from
// one seeded PCG generator, so the same seed and options give the same bytes. The
// order of random draws is therefore part of the output. Events are generated
// lazily, so memory does not grow with the size of a corpus.
package corpora
