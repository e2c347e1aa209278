package prefilter

import (
	"bytes"
	"math/bits"
	"slices"

	"sluice/automata/internal/kernel"
)

// A teddyWindow is the part of a sequence that Teddy tests.
type teddyWindow struct {
	sequence uint32
	offset   int32 // in the sequence
	members  [kernel.TeddyWidth][]byte
}

// A teddyTable distributes windows over the eight Teddy buckets.
type teddyTable struct {
	nibbles kernel.TeddyTable
	windows []teddyWindow
	// allowed has one bit per window for each offset and byte. It removes the false
	// positives that bucket sharing causes.
	allowed [kernel.TeddyWidth][256]uint16
}

// sequencesPerTable is the size at which another pass costs less than fuller
// buckets.
const sequencesPerTable = 16

func newTeddyTables(sources []sequenceSource) (tables []*teddyTable) {
	if len(sources) == 0 {
		return nil
	}
	var frequencies [256]float32
	for b := range frequencies {
		frequencies[b] = sources[0].extractor.GetModel().EstimateByteFrequency(byte(b))
	}
	var windows []teddyWindow
	width := chooseTeddyWidth(sources)
	for _, source := range sources {
		offset, _ := source.extractor.ChooseTeddyWindow(source.Literal, width)
		w := teddyWindow{sequence: source.index, offset: int32(offset)}
		for i := range kernel.TeddyWidth {
			w.members[i] = source.getClass(offset + i).Members
		}
		windows = w.appendSplit(windows)
	}
	// Sorting groups similar windows, which share a bucket with few false positives.
	slices.SortFunc(windows, func(a, b teddyWindow) int { return slices.CompareFunc(a.members[:], b.members[:], bytes.Compare) })
	for windows := range slices.Chunk(windows, sequencesPerTable) {
		tables = append(tables, newTeddyTable(windows, width, &frequencies))
	}
	return tables
}

// chooseTeddyWidth returns the narrow width if its extra hits cost less than the wider pass.
func chooseTeddyWidth(sources []sequenceSource) int {
	const savedCost = 0.15 // in cycles per byte
	if len(sources) > kernel.TeddyBuckets {
		return kernel.TeddyWidth
	}
	var extraCost float32
	for _, source := range sources {
		_, narrowCost := source.extractor.ChooseTeddyWindow(source.Literal, kernel.NarrowTeddyWidth)
		_, wideCost := source.extractor.ChooseTeddyWindow(source.Literal, kernel.TeddyWidth)
		extraCost += narrowCost - wideCost
	}
	if extraCost < savedCost/2 { // the estimates for short windows are rough
		return kernel.NarrowTeddyWidth
	}
	return kernel.TeddyWidth
}

// appendSplit appends w to windows. If w tests only one byte, of a small class, it appends
// a window for each high nibble: one bucket for # and @ would accept C too.
func (w teddyWindow) appendSplit(windows []teddyWindow) []teddyWindow {
	const maxSplitMembers = 4
	members := w.members[0]
	if len(members) > maxSplitMembers || len(w.members[1]) < 256 {
		return append(windows, w)
	}
	for len(members) > 0 {
		n := 1
		for n < len(members) && members[n]>>4 == members[0]>>4 {
			n++
		}
		w.members[0], members = members[:n], members[n:]
		windows = append(windows, w)
	}
	return windows
}

func newTeddyTable(windows []teddyWindow, width int, frequencies *[256]float32) *teddyTable {
	t := &teddyTable{nibbles: kernel.NewTeddyTable(width), windows: windows}
	// A bucket accepts any combination of its windows' nibbles, so each window
	// goes to the bucket whose hit rate it raises least.
	var buckets [kernel.TeddyBuckets]bucketNibbleMask
	var rates [kernel.TeddyBuckets]float32
	for i := range windows {
		best, minIncrease := 0, float32(2)
		for j, bucket := range buckets {
			if added := bucket.addWindow(&windows[i]).estimateHitRate(frequencies) - rates[j]; added < minIncrease {
				best, minIncrease = j, added
			}
		}
		buckets[best] = buckets[best].addWindow(&windows[i])
		rates[best] += minIncrease
		for offset, members := range windows[i].members {
			for _, b := range members {
				t.nibbles.AddByte(best, offset, b)
				t.allowed[offset][b] |= 1 << i
			}
		}
	}
	return t
}

// A bucketNibbleMask is the set of nibbles that a bucket accepts at each offset.
type bucketNibbleMask [kernel.TeddyWidth]struct{ low, high uint16 }

func (u bucketNibbleMask) addWindow(w *teddyWindow) bucketNibbleMask {
	for i, members := range w.members {
		for _, b := range members {
			u[i].low |= 1 << (b & 15)
			u[i].high |= 1 << (b >> 4)
		}
	}
	return u
}

// estimateHitRate returns the fraction of offsets that u accepts, given byte
// frequencies.
func (u bucketNibbleMask) estimateHitRate(frequencies *[256]float32) float32 {
	rate := float32(1)
	for _, nibbles := range u {
		var frequency float32
		for high := nibbles.high; high != 0; high &= high - 1 {
			for low := nibbles.low; low != 0; low &= low - 1 {
				frequency += frequencies[bits.TrailingZeros16(high)<<4|bits.TrailingZeros16(low)]
			}
		}
		rate *= min(frequency, 1)
	}
	return rate
}

// findTeddySequences reports the sequences of t whose tested part starts in the first
// blockCount blocks of the window.
func (s *Scanner) findTeddySequences(t *teddyTable, blockCount int) {
	masks := s.masks[:blockCount]
	s.filter.kernel.FindTeddyMatches(masks, s.window[:], &t.nibbles)
	for block, mask := range masks {
		for ; mask != 0; mask &= mask - 1 {
			index := block*blockSize + bits.TrailingZeros64(mask)
			b := (*[kernel.TeddyWidth]byte)(s.window[index:])
			for set := t.allowed[0][b[0]] & t.allowed[1][b[1]] & t.allowed[2][b[2]] & t.allowed[3][b[3]]; set != 0; set &= set - 1 {
				w := &t.windows[bits.TrailingZeros16(set)]
				s.addSequenceHit(sequenceHit{w.sequence, int32(index) - w.offset})
			}
		}
	}
}
