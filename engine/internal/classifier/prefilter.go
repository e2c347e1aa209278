package classifier

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"
	"strings"
	"sync"

	"sluice/automata/byteclass"
	"sluice/engine/internal/normalize"
	"sluice/event"
)

const (
	blockSize = byteclass.BlockSize
	keyBytes  = 8 // one load

	// A block is prose if it and one of its neighbours have this many single spaces between
	// words together, in a short text and in a long one. English has about 18.
	minShortProseGaps, minLongProseGaps = 4, 12
	// minObfuscationCount is how many escapes or unusual characters make a block obfuscated.
	minObfuscationCount = 4
	// maxSkippedBlocks is how many blocks without prose, such as a URL, a sum may span.
	maxSkippedBlocks = 2
)

// The planes of the class table. Each costs time, so it holds one class of ASCII bytes
// and an unrelated class of other bytes.
const (
	letterPlane  = iota // letters; all non-ASCII bytes
	spacePlane          // space, line feed and the normalizer's soft gap; all non-ASCII bytes
	escapePlane         // \ % &; the lead bytes of Thai, Indic and CJK scripts, and of styled letters
	operandPlane        // what follows those three in a numeric escape; the lead bytes of obfuscating characters
)

var loadClassTable = sync.OnceValue(func() *byteclass.Table {
	const (
		styledLeads      = "\xEF\xF0"                         // full-width and mathematical letters
		obfuscatingLeads = "\xC2\xCC\xCD\xCE\xCF\xD0\xD1\xE2" // invisible characters, combining marks, Greek and Cyrillic
	)
	isOneOf := func(c byte, members string) bool { return strings.IndexByte(members, c) >= 0 }
	return byteclass.New(
		func(c byte) bool { return c >= 0x80 || isLetter(c) },
		func(c byte) bool { return c >= 0x80 || isOneOf(c, " \n\f") },
		func(c byte) bool { return isOneOf(c, `\%&`+styledLeads) || c == 0xE0 || 0xE3 <= c && c <= 0xE9 },
		func(c byte) bool { return isDigit(c) || isOneOf(c, "#uxCDE"+styledLeads+obfuscatingLeads) },
	)
})

// A Prefilter is one goroutine's scratch space for the first stage. The zero Prefilter
// is ready to use.
type Prefilter struct {
	// Candidates and Obfuscated are the results of the last scan, in the order of the text.
	Candidates, Obfuscated []normalize.Range
	// Size is that of the text of the last scan.
	Size SizeClass

	classes []byteclass.Block
	// blocks has an empty element at each end, so that every block has two neighbours.
	blocks []block
}

// A block locates the keys in 64 bytes of text.
type block struct {
	wordStarts uint64
	// ideographs marks the characters of scripts that are keyed by pairs of characters.
	ideographs uint64
	gapCount   int // an ideograph counts as a gap between words
}

// Scan finds the candidates of c and the obfuscated ranges within r, a range of text.
func (p *Prefilter) Scan(c *Classifier, text event.Text, r normalize.Range) {
	p.Candidates = p.Candidates[:0]
	data := text.Bytes[r.Start:r.End]
	p.locateKeys(data, r.Start)
	for _, end := range text.Ends[sort.SearchInts(text.Ends, r.Start):] { // parts have no separator
		if end >= r.End {
			break
		}
		p.blocks[1+(end-r.Start)/blockSize].wordStarts |= 1 << ((end - r.Start) % blockSize)
	}

	var padded [blockSize + keyBytes]byte
	threshold := p.Size.Interpolate(c.ShortPrefilterThreshold, c.LongPrefilterThreshold)
	minProseGaps := int(p.Size.Interpolate(minShortProseGaps, minLongProseGaps))
	var run runState
	lastStart := 0
	for blocks, start := p.blocks, 0; len(blocks) >= 3; blocks, start = blocks[1:], start+blockSize {
		b := &blocks[1]
		if b.gapCount == 0 || b.gapCount+max(blocks[0].gapCount, blocks[2].gapCount) < minProseGaps {
			continue
		}
		if start-lastStart > (maxSkippedBlocks+1)*blockSize {
			run = runState{}
		}
		lastStart = start
		if run.addWeights(c.PrefilterWeights, b, sliceWindow(data[start:], &padded)) >= threshold {
			p.Candidates = appendBlock(p.Candidates, r.Start+start, r.End)
			run.sum = min(run.sum, threshold/2)
		}
	}
}

// A runState is carried from one block of prose to the next.
type runState struct {
	sum          int32
	previousHash uint64 // of the last word
}

// addWeights adds the weights of the keys of b to the sum, and returns its highest value. The
// sum never falls below zero: that is Kadane's maximum-subarray algorithm.
func (r *runState) addWeights(weights *[PrefilterSlots]byte, b *block, window *[blockSize + keyBytes]byte) (peak int32) {
	_, _ = weights[0], window[0] // one nil check each, outside the loops
	sum, previousHash := r.sum, r.previousHash
	for mask := b.wordStarts; mask != 0; mask &= mask - 1 {
		hash := hashWordKey(loadFirstKey(window, mask))
		sum = max(sum+int32(int8(weights[selectSlot(hash)]))+int32(int8(weights[selectPairSlot(previousHash, hash)])), 0)
		peak, previousHash = max(peak, sum), hash
	}
	for mask := b.ideographs; mask != 0; mask &= mask - 1 {
		sum = max(sum+int32(int8(weights[selectSlot(hashIdeographKey(loadFirstKey(window, mask)))])), 0)
		peak = max(peak, sum)
	}
	r.sum, r.previousHash = sum, previousHash
	return peak
}

// AppendSlots appends the indexes in PrefilterWeights of the keys of text, in the order in
// which [Prefilter.Scan] adds them up. The first word is in no pair.
func (p *Prefilter) AppendSlots(slots []uint16, text []byte) []uint16 {
	p.locateKeys(text, 0)
	var padded [blockSize + keyBytes]byte
	var previousHash uint64
	for i, b := range p.blocks[1 : len(p.blocks)-1] {
		window := sliceWindow(text[i*blockSize:], &padded)
		for mask := b.wordStarts; mask != 0; mask &= mask - 1 {
			hash := hashWordKey(loadFirstKey(window, mask))
			if previousHash != 0 {
				slots = append(slots, selectPairSlot(previousHash, hash))
			}
			slots, previousHash = append(slots, selectSlot(hash)), hash
		}
		for mask := b.ideographs; mask != 0; mask &= mask - 1 {
			slots = append(slots, selectSlot(hashIdeographKey(loadFirstKey(window, mask))))
		}
	}
	return slots
}

// locateKeys fills p.blocks, p.Obfuscated and p.Size for data, which is at offset base of the text.
func (p *Prefilter) locateKeys(data []byte, base int) {
	const bytesPerPass = 64 * blockSize // the classes stay in the L1 cache
	count := (len(data)+blockSize-1)/blockSize + 2
	p.blocks = slices.Grow(p.blocks[:0], count)[:count]
	p.blocks[count-1] = block{}
	p.Obfuscated = p.Obfuscated[:0]
	table := loadClassTable()
	var letterCarry, escapeCarry uint64
	var detector normalize.BinaryDetector
	wordCount := 0
	for start := 0; start < len(data); start += bytesPerPass {
		p.classes = table.Append(p.classes[:0], data[start:min(start+bytesPerPass, len(data))])
		classes := p.classes
		blocks := p.blocks[1+start/blockSize:][:len(classes)]
		for i := range classes {
			letter, space := classes[i][letterPlane], classes[i][spacePlane]
			escape, operand := classes[i][escapePlane], classes[i][operandPlane]
			nonASCII := letter & space
			introducer := escape &^ nonASCII
			obfuscation := introducer & (operand >> 1)

			letter &^= introducer<<1 | escapeCarry // the n of \n starts no word
			afterLetter := letter<<1 | letterCarry
			letterCarry, escapeCarry = letter>>63, introducer>>63
			gaps, ideographs := space&^nonASCII&afterLetter&(letter>>1), uint64(0)
			if nonASCII != 0 {
				ideographs = nonASCII & escape &^ operand
				obfuscation |= nonASCII & operand & (escape | (letter&^nonASCII)<<1)
			}
			blocks[i] = block{letter &^ (afterLetter | ideographs), ideographs, bits.OnesCount64(gaps | ideographs)}
			wordCount += blocks[i].gapCount
			if obfuscation != 0 && bits.OnesCount64(obfuscation) >= minObfuscationCount && !detector.IsBinary(data, start+i*blockSize) {
				p.Obfuscated = appendBlock(p.Obfuscated, base+start+i*blockSize, base+len(data))
			}
		}
	}
	p.Size = classifySize(wordCount)
}

// MeasureSize returns the size class that [Prefilter.Scan] finds for text.
func (p *Prefilter) MeasureSize(text []byte) SizeClass {
	p.locateKeys(text, 0)
	return p.Size
}

// appendBlock appends the range of the block at start, or extends the last range if that
// is close. No range extends past limit.
func appendBlock(ranges []normalize.Range, start, limit int) []normalize.Range {
	end := min(start+blockSize, limit)
	if last := len(ranges) - 1; last >= 0 && start-ranges[last].End <= maxSkippedBlocks*blockSize {
		ranges[last].End = end
		return ranges
	}
	return append(ranges, normalize.Range{Start: start, End: end})
}

// sliceWindow returns the first block of text and the key that may start at its last byte.
// It copies a shorter text to padded.
func sliceWindow(text []byte, padded *[blockSize + keyBytes]byte) *[blockSize + keyBytes]byte {
	if len(text) >= len(padded) {
		return (*[blockSize + keyBytes]byte)(text)
	}
	clear(padded[copy(padded[:], text):])
	return padded
}

// loadFirstKey returns the bytes of window at the lowest set bit of mask.
func loadFirstKey(window *[blockSize + keyBytes]byte, mask uint64) uint64 {
	offset := bits.TrailingZeros64(mask) % blockSize
	return binary.LittleEndian.Uint64(window[offset : offset+keyBytes])
}

// hashWordKey hashes the word that key starts with, in either letter case.
// The word ends before the first byte under 0x40, or after seven bytes.
func hashWordKey(key uint64) uint64 {
	const terminatorBits, caselessBits = 0x4040404040404040, 0x00DFDFDFDFDFDFDF
	terminators := ^(key | key>>1) & terminatorBits
	wordBits := ((terminators - 1) ^ terminators) >> 7
	return key & wordBits & caselessBits * hashMultiplier
}

// hashIdeographKey hashes the two three-byte characters that key starts with.
func hashIdeographKey(key uint64) uint64 { return key << 16 * hashMultiplier }

func selectSlot(hash uint64) uint16 { return uint16(hash >> (64 - prefilterBits)) }

func selectPairSlot(firstHash, secondHash uint64) uint16 { return selectSlot(2*firstHash + secondHash) }
