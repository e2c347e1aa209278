package kernel

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"
)

func TestNGramFilterHasNoFalseNegativesAndFewFalsePositives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	generateKey := func() (symbols []byte) {
		for range ProbeMargin {
			symbols = append(symbols, FoldByte(byte('a'+random.IntN(26))))
		}
		return symbols
	}
	for _, c := range []struct {
		shape    KeyShape
		keyCount int
	}{{KeyShape{2, 2, 4}, 1}, {KeyShape{2, 2, 4}, 2500}, {KeyShape{2, 4, 4}, 12_000}, {KeyShape{2, 4, 8}, 100_000}} {
		filter := NewNGramFilter(c.shape, c.keyCount)
		containsKey := func(symbols []byte) bool { return probeGeneric(make([]uint16, 1), symbols, filter) == 1 }
		for range c.keyCount {
			symbols := generateKey()
			var tailBits [NGramSize]byte
			for i := range tailBits {
				tailBits[i] = ComputeBloomBit(symbols[c.shape.TailOffset+i])
			}
			filter.AddKey(c.shape.HashKey(binary.LittleEndian.Uint64(symbols)), binary.LittleEndian.Uint32(tailBits[:]))
			if !containsKey(symbols) {
				t.Fatalf("%+v: %q is a false negative", c, symbols)
			}
		}
		const sampleCount = 10_000
		falsePositives := 0
		for range sampleCount {
			if containsKey(generateKey()) {
				falsePositives++
			}
		}
		if falsePositives > sampleCount/50 {
			t.Errorf("%+v: %d of %d keys are false positives", c, falsePositives, sampleCount)
		}
	}
}
