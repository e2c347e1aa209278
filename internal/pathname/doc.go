// Package pathname normalizes and matches paths that are only partly known: they
// may contain wildcards, and text that is unknown until a command runs.
//
// Both are encoded in band, as control characters, so that such a path is still
// a string and a quoted "*" is still a literal character.
//
// All functions are lexical: none accesses the file system, and the results are
// the same on every operating system. Where file systems differ, [Fold] and
// [Match] prefer a false match to a missed one.
package pathname
