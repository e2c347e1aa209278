//go:build unix

package guardpage

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// Pages is memory with an inaccessible page on each side.
type Pages []byte

// New maps at least size bytes, until the test ends.
func New(t testing.TB, size int) Pages {
	t.Helper()
	page := os.Getpagesize()
	size = (size/page + 1) * page
	all, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := unix.Munmap(all); err != nil {
			t.Error(err)
		}
	})
	inner := all[page : page+size : page+size]
	if err := unix.Mprotect(inner, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return inner
}

// CopyToStart returns a copy of b that begins right after the leading guard page.
// It overwrites any earlier copy.
func (p Pages) CopyToStart(b []byte) []byte { return append(p[:0:len(b)], b...) }

// CopyToEnd returns a copy of b that ends right before the trailing guard page.
func (p Pages) CopyToEnd(b []byte) []byte { return p[len(p)-len(b):].CopyToStart(b) }
