package dfa

import (
	"regexp/syntax"
	"sync/atomic"
)

// A stateID is the offset of a state's row in the transition table, plus flag
// bits. Zero marks a transition that has not been computed.
type stateID uint32

const (
	matched    stateID = 1 << (31 - iota) // a match ended before the last rune
	dead                                  // no thread is left
	enteredGap                            // a gap was entered before the last rune
	idle                                  // only the origin thread is left; prioritized DFAs only

	rowMask = idle - 1
)

// isUnflagged reports, in one comparison, whether r is computed and has no flags.
func (r stateID) isUnflagged() bool { return r-1 < rowMask }

// A runeContext is the category of an adjacent rune, as assertions test it.
type runeContext uint8

const (
	otherContext runeContext = iota
	wordContext
	newlineContext
	boundaryContext
	contextCount
)

var contextRunes = [contextCount]rune{' ', 'a', '\n', -1}

func classifyRune(r rune) runeContext {
	switch {
	case syntax.IsWordChar(r):
		return wordContext
	case r == '\n':
		return newlineContext
	}
	return otherContext
}

// A header is the part of a state's identity other than its threads.
type header struct {
	last          runeContext
	matched       bool
	gap           gap    // the merged bounds of the gaps just entered
	failedThreads uint32 // the count of leading threads that are known not to match
}

// pack returns all of h but failedThreads in one word.
func (h header) pack() uint32 {
	word := h.gap.packBounds()<<gapShift | uint32(h.last)
	if h.matched {
		word |= matchedBit
	}
	return word
}

const matchedBit, gapShift = uint32(contextCount), 8

type state struct {
	header
	threads []uint32
}

// A lazyDFA builds its states by subset construction when the input first needs
// them. A [stateID] is valid only in the lazyDFA that it came with: see [stateStore].
type lazyDFA struct {
	// The fields that every scan reads come first, some copied from the program: most
	// scans are short and dominated by cache misses.
	//
	// The table has the start states, a row for each state, free space, and a record of
	// each state's threads. A row has a transition for each class, for the text boundary,
	// for the end of a gap and for the end of the origin thread, and then two more columns.
	table         []uint32
	reversed      bool
	isPrioritized bool // threads are ordered by priority, and a match drops lower ones
	hasAssertions bool
	alphabet

	*program
	graph      *graph
	store      *stateStore
	cache      *Cache
	resetCount int
}

// The last columns of a row, counted from its end.
const (
	recordColumn = 1 // the distance of the state's thread record from the end of the table
	headerColumn = 2
)

// getGapEndClass returns the pseudo-class whose transition drops the threads
// inside gaps.
func (d *lazyDFA) getGapEndClass() uint32 { return d.getBoundaryClass() + 1 }

// getOriginEndClass returns the pseudo-class whose transition drops the origin thread,
// so that no further match starts.
func (d *lazyDFA) getOriginEndClass() uint32 { return d.getBoundaryClass() + 2 }

func (d *lazyDFA) getRowWidth() uint32 { return d.getOriginEndClass() + 1 + headerColumn }

func (d *lazyDFA) getColumn(s stateID, column uint32) uint32 {
	return d.table[uint32(s&rowMask)+d.getRowWidth()-column]
}

func (d *lazyDFA) getGap(s stateID) gap { return unpackGap(d.getColumn(s, headerColumn) >> gapShift) }

func (d *lazyDFA) getState(s stateID) state {
	word, record := d.getColumn(s, headerColumn), d.table[len(d.table)-int(d.getColumn(s, recordColumn)):]
	return state{
		header{runeContext(word) % contextCount, word&matchedBit != 0, unpackGap(word >> gapShift), record[failedCountWord]},
		record[recordHeaderWords:][:record[threadCountWord]:record[threadCountWord]],
	}
}

// computeFlags returns the flag bits of the ID of a state.
func (d *lazyDFA) computeFlags(h header, threads []uint32) (flags stateID) {
	if h.matched {
		flags |= matched
	}
	if h.gap != (gap{}) {
		flags |= enteredGap
	}
	if len(threads) == int(h.failedThreads) {
		flags |= dead
	}
	if d.isPrioritized && len(threads) == 1 && threads[0] == d.origin {
		flags |= idle
	}
	return flags
}

// loadTransition returns the transition at an index of table, or zero.
func loadTransition(table []uint32, index stateID) stateID {
	return stateID(atomic.LoadUint32(&table[index]))
}

// The entry points of a scan. Values from zero up are anchor indexes.
const (
	fromOrigin        = -1
	fromAnchoredStart = -2 // forward, for a match that starts at the scan's offset
	fromAllThreads    = -3 // every thread at once
)

// getStartIndex returns the index in a table of the start state for entry, after last.
func getStartIndex(entry int, last runeContext) int {
	return noTransition + 1 + (entry-fromAllThreads)*int(contextCount) + int(last)
}

// getStartState returns the initial state for a scan from entry at text[i].
func (d *lazyDFA) getStartState(entry int, text []byte, i int) (*lazyDFA, stateID) {
	last := boundaryContext
	if !d.reversed {
		i--
	}
	if uint(i) < uint(len(text)) {
		last = classifyRune(rune(text[i]))
	}
	if !d.hasAssertions {
		last = otherContext
	}
	index := stateID(getStartIndex(entry, last))
	if s := loadTransition(d.table, index); s != 0 {
		return d, s
	}
	return d.addState(header{last: last}, d.listStartThreads(entry), index)
}

func (d *lazyDFA) listStartThreads(entry int) (threads []uint32) {
	switch entry {
	case fromOrigin:
		return []uint32{d.origin}
	case fromAnchoredStart:
		return []uint32{d.origin + 1}
	case fromAllThreads:
		for n := range d.origin + 1 {
			threads = append(threads, n)
		}
		return threads
	}
	return d.anchors[entry]
}

// getNextState returns the successor of s on class.
func (d *lazyDFA) getNextState(s stateID, class uint32) (*lazyDFA, stateID) {
	if t := loadTransition(d.table, s&rowMask+stateID(class)); t != 0 {
		return d, t
	}
	return d.computeTransition(s, class)
}

// computeTransition builds the successor of s on class and caches it in the
// table.
func (d *lazyDFA) computeTransition(s stateID, class uint32) (*lazyDFA, stateID) {
	scratch := acquireScratch()
	defer scratchPool.Put(scratch)
	h, threads := d.stepThreads(scratch, d.getState(s), class)
	return d.addState(h, threads, s&rowMask+stateID(class))
}
