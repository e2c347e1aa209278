//go:build unix

package byteclass

import (
	"bytes"
	"math/bits"
	"testing"

	"sluice/automata/internal/guardpage"
	"sluice/automata/internal/kernel"
)

func TestTextNextToUnmappedPages(t *testing.T) {
	text := bytes.Repeat([]byte("x"), 3*BlockSize+1)
	pages, table := guardpage.New(t, len(text)), New(func(b byte) bool { return b == 'x' })
	for _, table.kernel = range kernel.ListAvailableKinds() {
		for _, copyToPages := range []func([]byte) []byte{pages.CopyToStart, pages.CopyToEnd} {
			for n := range len(text) + 1 {
				members := 0
				for _, block := range table.Append(nil, copyToPages(text[:n])) {
					members += bits.OnesCount64(block[0])
				}
				if members != n {
					t.Fatalf("%v: %d members among %d bytes", table.kernel, members, n)
				}
			}
		}
	}
}
