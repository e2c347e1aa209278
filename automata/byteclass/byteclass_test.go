package byteclass_test

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"testing"

	"sluice/automata/byteclass"
)

func Example() {
	table := byteclass.New(
		func(b byte) bool { return 'a' <= b && b <= 'z' },
		func(b byte) bool { return '0' <= b && b <= '9' },
	)
	block := table.Append(nil, []byte("page 12: ign0re this"))[0]
	letters, digits := block[0], block[1]
	fmt.Println("a digit inside a word at", bits.TrailingZeros64(digits&(letters<<1)&(letters>>1)))
	// Output: a digit inside a word at 12
}

func TestEveryBitAtEveryLength(t *testing.T) {
	classes := []func(byte) bool{
		func(b byte) bool { return b == 0 },
		func(b byte) bool { return b >= 0x80 },
		func(b byte) bool { return b%7 < 3 },
	}
	table := byteclass.New(classes...)
	text := make([]byte, 70_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text)
	lengths := []int{len(text)}
	for n := range 260 {
		lengths = append(lengths, n)
	}
	for _, n := range lengths {
		blocks := table.Append(make([]byteclass.Block, 1), text[:n])[1:]
		if len(blocks) != (n+63)/64 {
			t.Fatalf("%d blocks for %d bytes", len(blocks), n)
		}
		for i := range 64 * len(blocks) {
			for c, accepts := range classes {
				if got, expected := blocks[i/64][c]>>(i%64)&1 == 1, i < n && accepts(text[i]); got != expected {
					t.Fatalf("length %d, byte %d, class %d: got %v", n, i, c, got)
				}
			}
		}
	}
}
