package literal

import (
	"bytes"
	_ "embed" // for the model
	"iter"
	"math"

	"sluice/automata/internal/kernel"
)

// A negLogProb is a negative log probability, in quarter bits.
type negLogProb int32

const oneBit negLogProb = 4

// A Model maps the hash of each common sequence of up to four symbols to its
// negLogProb; collisions keep the minimum. It has ModelSize bytes.
type Model string

// ModelSize is the length of a Model.
const ModelSize = 1 << 16

// DefaultModel describes English, code and Markdown. `make automata-model`
// rebuilds it.
//
//go:embed model.bin
var DefaultModel Model

// TrainModel counts the sequences in groups of texts. Each group has equal weight.
func TrainModel(groups ...iter.Seq[[]byte]) Model {
	const minFrequency = 5e-7
	frequencies := map[uint32]float64{}
	for _, texts := range groups {
		counts, total := countNGrams(texts)
		for ngram, count := range counts {
			for mask := ^uint32(0); mask != 0; mask <<= 8 {
				frequencies[ngram&mask] += float64(count) / float64(total*len(groups))
			}
		}
	}
	table := bytes.Repeat([]byte{byte(computeNegLogProb(minFrequency))}, ModelSize)
	for ngram, frequency := range frequencies {
		slot := &table[computeModelIndex(ngram)]
		*slot = min(*slot, byte(computeNegLogProb(float32(frequency))))
	}
	return Model(table)
}

// toModelSymbol folds the case of b, and maps whitespace and control characters to a
// space.
func toModelSymbol(b byte) byte { return max(b, ' ') | 0x20 }

// countNGrams counts the n-grams of model symbols in texts. A run of whitespace is one
// symbol.
func countNGrams(texts iter.Seq[[]byte]) (counts map[uint32]int, total int) {
	counts = map[uint32]int{}
	for text := range texts {
		var recent uint32
		for i := 1; i < len(text); i++ {
			if max(text[i-1], text[i]) > ' ' {
				recent = recent>>8 | uint32(toModelSymbol(text[i]))<<24
				counts[recent]++
				total++
			}
		}
	}
	return counts, total
}

func computeModelIndex(ngram uint32) uint32 { return kernel.HashNGram(ngram) >> 16 }

// lookupNegLogProb returns the model's value for up to four symbols. The last
// symbol is in the highest byte of ngram, and unused low bytes are zero.
func (m Model) lookupNegLogProb(ngram uint32) negLogProb {
	return negLogProb(m[computeModelIndex(ngram)])
}

func computeNegLogProb(frequency float32) negLogProb {
	return negLogProb(max(0, -float64(oneBit)*math.Log2(float64(frequency))))
}

// toProbability returns 2^(-s/4), built from the float's exponent bits.
func (s negLogProb) toProbability() float32 {
	s = min(s, 100*oneBit)
	quarters := [oneBit]float32{1, 0.841, 0.707, 0.595}
	return quarters[s&3] * math.Float32frombits(uint32(127-s>>2)<<23)
}

// The model was trained on English and code. Other scripts are assumed to be a
// tenth of the traffic, and to occur in contiguous spans.
const (
	nonASCIIFrequency    = 0.1
	nonASCIIContinuation = 14 // the negLogProb of a given continuation byte inside such a span
)

// EstimateByteFrequency returns the estimated fraction of text bytes that equal b.
func (m Model) EstimateByteFrequency(b byte) float32 {
	frequency := m.lookupNegLogProb(uint32(toModelSymbol(b)) << 24).toProbability()
	switch {
	case b >= 0x80:
		return nonASCIIFrequency / 48
	case b == '\n' || b == '\t' || b == '\r' || 'A' <= b && b <= 'Z':
		return frequency / 10
	case b < ' ':
		return 1e-6
	}
	return frequency
}
