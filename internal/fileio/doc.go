// Package fileio reads text files and writes small files atomically.
//
// The readers return UTF-8. They accept what editors and shells save: UTF-8
// with or without a byte-order mark, and UTF-16 with one.
//
// The writers sync a temporary file in the target's directory and then rename
// or link it, so that a concurrent reader, or a restart after a crash, sees the
// old content or the new, never a part of either.
package fileio
