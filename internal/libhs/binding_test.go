//go:build hyperscan && cgo

package libhs

import (
	"slices"
	"testing"
)

func mustCompile(t *testing.T, mode Mode, patterns ...string) (*Scratch, []int) {
	t.Helper()
	lib, err := Open("")
	if err != nil {
		t.Fatal(err)
	}
	db, rejections, err := lib.Compile(patterns, mode)
	if err != nil {
		t.Fatal(err)
	}
	s, err := db.NewScratch()
	if err != nil {
		t.Fatal(err)
	}
	var rejected []int
	for _, r := range rejections {
		rejected = append(rejected, r.Index)
	}
	return s, rejected
}

func TestRejectedPatternsDoNotShiftIndexes(t *testing.T) {
	s, rejected := mustCompile(t, Bare, `(`, `b+`, `a*`, "", `a`, `(a)\1`)
	if expected := []int{0, 2, 3, 5}; !slices.Equal(rejected, expected) {
		t.Errorf("rejected %v, expected %v", rejected, expected)
	}
	if got, err := s.Matching(nil, []byte("aabb")); err != nil || !slices.Equal(got, []int{1, 4}) {
		t.Errorf("Matching = %v, %v", got, err)
	}
}

func TestCountKeepsRecordsApart(t *testing.T) {
	s, _ := mustCompile(t, Literal, "a.", "b")
	if n, err := s.Count([]byte("a.a.bba."), []int{5, 5, 7, 8}); n != 3 || err != nil {
		t.Errorf("Count = %d, %v, expected 3", n, err)
	}
	if _, err := s.Count([]byte("a"), []int{2}); err == nil {
		t.Error("a record past the end of the text was scanned")
	}
}

func TestOpenMissingLibrary(t *testing.T) {
	if _, err := Open(t.TempDir() + "/libhs.so"); err == nil {
		t.Error("no error")
	}
}

func TestStreamsMatchAcrossChunks(t *testing.T) {
	s, _ := mustCompile(t, Stream, `abc+d`, `x`, `c`, `d\z`)
	for range 2 {
		if got, err := s.MatchingInChunks(nil, []byte("abccccd"), 2); err != nil || !slices.Equal(got, []int{0, 2, 3}) {
			t.Errorf("MatchingInChunks = %v, %v, expected patterns 0, 2 and 3", got, err)
		}
	}
}
