//go:build hyperscan && cgo

package libhs

/*
#cgo linux LDFLAGS: -ldl
#include <stdlib.h>
#include "binding.h"
*/
import "C"

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// Built reports whether this build can load libhs.
const Built = true

// A Library is a loaded copy of libhs. It stays loaded until the process ends.
type Library struct{ c *C.library }

// Open loads the shared library at path, or the system's if path is empty.
func Open(path string) (*Library, error) {
	system := "libhs.so.5"
	if runtime.GOOS == "darwin" {
		system = "libhs.dylib"
	}
	name := C.CString(cmp.Or(path, system))
	defer C.free(unsafe.Pointer(name))
	lib := &Library{new(C.library)}
	if message := C.lib_open(lib.c, name); message != nil {
		defer C.free(unsafe.Pointer(message))
		return nil, fmt.Errorf("cannot load libhs (install libhyperscan5 or libvectorscan5): %s", C.GoString(message))
	}
	return lib, nil
}

// Version returns the library's version and build date.
func (l *Library) Version() string { return C.GoString(C.lib_version(l.c)) }

// A Database is a compiled list of patterns. It is safe for concurrent use.
type Database struct {
	lib  *C.library
	c    *C.hs_database_t // nil if no pattern compiled
	size int
}

// Compile compiles the patterns that libhs accepts, and returns the rejected ones
// in index order. Patterns keep their indexes. Finding rejected patterns takes
// extra time: to time the compiler, compile the accepted ones again.
func (l *Library) Compile(patterns []string, mode Mode) (*Database, []RejectedPattern, error) {
	flag, scanMode := C.uint(C.HS_FLAG_SINGLEMATCH), C.uint(C.HS_MODE_BLOCK)
	if mode&Stream != 0 {
		flag, scanMode = 0, C.HS_MODE_STREAM
	}
	isLiteral := mode&Literal != 0
	var rejected []RejectedPattern
	var ids []C.uint
	sources := make([]*C.char, len(patterns))
	for i, p := range patterns {
		sources[i] = C.CString(p)
		defer C.free(unsafe.Pointer(sources[i]))
		switch {
		case p == "":
			rejected = append(rejected, RejectedPattern{i, "Pattern is empty."})
		case !isLiteral && strings.Contains(p, "\x00"):
			rejected = append(rejected, RejectedPattern{i, "Pattern holds a NUL byte."})
		default:
			ids = append(ids, C.uint(i))
		}
	}

	db := &Database{lib: l.c, size: len(patterns)}
	for checked := isLiteral; len(ids) > 0; checked = true {
		var list []*C.char
		var lengths []C.size_t
		for _, id := range ids {
			list = append(list, sources[id])
			if isLiteral {
				lengths = append(lengths, C.size_t(len(patterns[id])))
			}
		}
		flags := slices.Repeat([]C.uint{flag}, len(ids))
		var compiled *C.hs_database_t
		failure := C.lib_compile(l.c, &list[0], unsafe.SliceData(lengths), &flags[0], &ids[0], C.uint(len(ids)), scanMode, &compiled)
		if failure == nil {
			db.adoptHandle(compiled)
			break
		}
		index, reason := l.consumeError(failure)
		if index < 0 {
			return nil, nil, fmt.Errorf("libhs: %s", reason)
		}
		rejected = append(rejected, RejectedPattern{int(ids[index]), reason})
		ids = slices.Delete(ids, index, index+1)
		if checked {
			continue
		}
		// libhs reports one error per compile, so remove all syntax errors in one pass.
		ids = slices.DeleteFunc(ids, func(id C.uint) bool {
			failure := C.lib_check(l.c, sources[id], flag)
			if failure != nil {
				_, reason := l.consumeError(failure)
				rejected = append(rejected, RejectedPattern{int(id), reason})
			}
			return failure != nil
		})
	}
	slices.SortFunc(rejected, func(a, b RejectedPattern) int { return a.Index - b.Index })
	return db, rejected, nil
}

// adoptHandle makes d the owner of handle, which the collector then frees.
func (d *Database) adoptHandle(handle *C.hs_database_t) {
	lib := d.lib
	d.c = handle
	runtime.AddCleanup(d, func(c *C.hs_database_t) { C.lib_free_database(lib, c) }, handle)
}

// Serialize returns d in the form that [Library.Deserialize] reads. It is empty if
// no pattern compiled.
func (d *Database) Serialize() ([]byte, error) {
	if d.c == nil {
		return nil, nil
	}
	var data *C.char
	var length C.size_t
	code := C.lib_serialize(d.lib, d.c, &data, &length)
	runtime.KeepAlive(d)
	if code != C.HS_SUCCESS {
		return nil, fmt.Errorf("libhs: cannot serialize the database: error %d", code)
	}
	defer C.free(unsafe.Pointer(data))
	return C.GoBytes(unsafe.Pointer(data), C.int(length)), nil
}

// Deserialize loads a database that the same version of libhs compiled from
// patternCount patterns, including the rejected ones.
func (l *Library) Deserialize(data []byte, patternCount int) (*Database, error) {
	db := &Database{lib: l.c, size: patternCount}
	if len(data) == 0 {
		return db, nil
	}
	var handle *C.hs_database_t
	code := C.lib_deserialize(l.c, (*C.char)(unsafe.Pointer(&data[0])), C.size_t(len(data)), &handle)
	if code != C.HS_SUCCESS {
		return nil, fmt.Errorf("libhs: cannot deserialize the database: error %d", code)
	}
	db.adoptHandle(handle)
	return db, nil
}

// consumeError returns the pattern index and message of failure, and frees it.
func (l *Library) consumeError(failure *C.hs_compile_error_t) (index int, reason string) {
	defer C.lib_free_error(l.c, failure)
	return int(failure.expression), C.GoString(failure.message)
}

// A Scratch is one goroutine's working memory for a database.
type Scratch struct {
	db      *Database
	c       *C.hs_scratch_t
	scanner *C.scanner
	hits    []Hit
	seen    []C.uchar // by pattern, for streams
	padded  []byte
}

// NewScratch allocates working memory, which the collector frees.
func (d *Database) NewScratch() (*Scratch, error) {
	s := &Scratch{db: d, hits: make([]Hit, d.size), seen: make([]C.uchar, d.size)}
	if d.c == nil {
		return s, nil
	}
	lib := d.lib
	var scratch *C.hs_scratch_t
	if code := C.lib_alloc_scratch(lib, d.c, &scratch); code != C.HS_SUCCESS {
		return nil, fmt.Errorf("libhs: cannot allocate scratch space: error %d", code)
	}
	s.c = scratch
	s.scanner = &C.scanner{
		scan: C.uintptr_t(uintptr(unsafe.Pointer(lib.scan))), db: C.uintptr_t(uintptr(unsafe.Pointer(d.c))),
		scratch: C.uintptr_t(uintptr(unsafe.Pointer(scratch))),
	}
	runtime.AddCleanup(s, func(c *C.hs_scratch_t) { C.lib_free_scratch(lib, c) }, scratch)
	return s, nil
}

// Matching appends to ids the indexes of the patterns that match text, ascending.
func (s *Scratch) Matching(ids []int, text []byte) ([]int, error) {
	var margin [Margin]byte
	s.padded = append(append(append(s.padded[:0], margin[:]...), text...), margin[:]...)
	hits, err := s.Scan(s.padded[Margin:][:len(text)])
	return appendPatterns(ids, hits), err
}

// appendPatterns appends the pattern indexes of hits to ids, ascending.
func appendPatterns(ids []int, hits []Hit) []int {
	for _, hit := range hits {
		ids = append(ids, hit.Pattern)
	}
	slices.Sort(ids[len(ids)-len(hits):])
	return ids
}

// Scan returns the first hit of each pattern that matches text. The result is valid
// until the next call. [Margin] bytes on each side of text must be readable.
func (s *Scratch) Scan(text []byte) ([]Hit, error) {
	n, err := s.Count(text, nil)
	return s.hits[:n], err
}

// MatchingInChunks is like [Scratch.Matching] for a database compiled with [Stream].
// It scans text in place as one stream, in one C call. chunkSize must be positive.
func (s *Scratch) MatchingInChunks(ids []int, text []byte, chunkSize int) ([]int, error) {
	if s.c == nil {
		return ids, nil
	}
	n := C.lib_scan_stream(s.db.lib, s.db.c, s.c, (*C.char)(unsafe.Pointer(unsafe.SliceData(text))), C.ptrdiff_t(len(text)),
		C.uint(chunkSize), (*C.hit)(unsafe.Pointer(&s.hits[0])), &s.seen[0])
	runtime.KeepAlive(s)
	if n < 0 {
		return ids, fmt.Errorf("libhs: stream scan failed: error %d", n)
	}
	return appendPatterns(ids, s.hits[:n]), nil
}

// Count scans records that are laid end to end, in one C call, and returns the
// number of record-pattern matches. Record i ends at ends[i]; with no ends,
// text is one record. It is scanned in place, so libhs may read a little past it.
func (s *Scratch) Count(text []byte, ends []int) (int, error) {
	if s.c == nil {
		return 0, nil
	}
	n := C.lib_scan(s.scanner,
		(*C.char)(unsafe.Pointer(unsafe.SliceData(text))), C.ptrdiff_t(len(text)),
		(*C.ptrdiff_t)(unsafe.Pointer(unsafe.SliceData(ends))), C.ptrdiff_t(len(ends)), (*C.hit)(unsafe.Pointer(&s.hits[0])))
	runtime.KeepAlive(s)
	if n < 0 {
		return 0, fmt.Errorf("libhs: scan failed: error %d", n)
	}
	return int(n), nil
}
