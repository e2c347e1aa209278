package dfa

import (
	"slices"
	"sync"
	"sync/atomic"
)

// A stateStore holds the states of one DFA, which all goroutines share.
//
// Scans take no lock. A state never changes once it is added, and a transition is written
// once, atomically. When the table must grow or be reset, the store publishes a new
// [lazyDFA]; a scan goes on with the old one until it needs a transition that is not there.
type stateStore struct {
	latest    *atomic.Pointer[lazyDFA] // in the Pattern, where scans read it
	sizeBytes atomic.Int64             // what the cache can reclaim

	mutex        sync.Mutex
	index        []stateID // open addressing
	stateCount   int
	rowsEnd      int // rows fill the table from its start
	recordsWords int // and thread records from its end
}

// The words of a thread record, before its threads.
const (
	threadCountWord = iota
	failedCountWord
	recordHeaderWords
)

// noTransition is an index of the table that no scan reads.
const noTransition = 0

// addState finds or adds a state, and stores it in d's table at transitionIndex. It returns
// the state with the DFA in which its ID is valid.
func (d *lazyDFA) addState(h header, threads []uint32, transitionIndex stateID) (*lazyDFA, stateID) {
	store := d.store
	store.mutex.Lock()
	s := store.internState(h, threads)
	latest := store.latest.Load()
	if latest.resetCount == d.resetCount { // otherwise transitionIndex means nothing in its table
		atomic.StoreUint32(&latest.table[transitionIndex], uint32(s))
	}
	store.mutex.Unlock()
	d.cache.enforceLimit()
	return latest, s
}

// internState returns the ID of a state in the latest DFA, which it may replace.
func (t *stateStore) internState(h header, threads []uint32) stateID {
	hash := hashState(h, threads)
	if t.index != nil {
		if s := *t.findSlot(hash, h, threads); s != 0 {
			return s
		}
	}
	recordWords := recordHeaderWords + len(threads)
	d := t.reserveState(recordWords)
	s := stateID(t.rowsEnd) | d.computeFlags(h, threads)
	t.stateCount, t.rowsEnd, t.recordsWords = t.stateCount+1, t.rowsEnd+int(d.getRowWidth()), t.recordsWords+recordWords
	d.table[t.rowsEnd-headerColumn], d.table[t.rowsEnd-recordColumn] = h.pack(), uint32(t.recordsWords)
	record := d.table[len(d.table)-t.recordsWords:]
	record[threadCountWord], record[failedCountWord] = uint32(len(threads)), h.failedThreads
	copy(record[recordHeaderWords:], threads)
	*t.findSlot(hash, h, threads) = s
	return s
}

func hashState(h header, threads []uint32) uint64 {
	hash := uint64(h.pack()) + 1
	for _, thread := range threads {
		hash = (hash ^ hash>>29 + uint64(thread) + 1) * 0x9E3779B97F4A7C15
	}
	return hash
}

// findSlot returns the slot of the index that holds the state, or the empty slot for it.
func (t *stateStore) findSlot(hash uint64, h header, threads []uint32) *stateID {
	d := t.latest.Load()
	for i := int(hash >> 33); ; i++ {
		slot := &t.index[i&(len(t.index)-1)]
		if *slot == 0 {
			return slot
		}
		if other := d.getState(*slot); other.header == h && slices.Equal(other.threads, threads) {
			return slot
		}
	}
}

// reserveState makes room for one more state in the table and the index, and returns the
// latest DFA. It resets a DFA that would exceed its share of the cache.
func (t *stateStore) reserveState(recordWords int) *lazyDFA {
	const minStateCount, wordBytes = 8, 4
	d := t.latest.Load()
	stateWords := int(d.getRowWidth()) + recordWords
	if requiredWords := t.rowsEnd + t.recordsWords + stateWords; requiredWords > len(d.table) {
		if t.stateCount > 0 && int64(requiredWords)*wordBytes > d.cache.limitBytes/4 {
			t.reset()
			return t.reserveState(recordWords)
		}
		grown := *d
		grown.table = slices.Grow([]uint32(nil), requiredWords+max(requiredWords/3, minStateCount*int(d.getRowWidth())))
		grown.table = grown.table[:cap(grown.table)]
		copy(grown.table, d.table[:t.rowsEnd])
		copy(grown.table[len(grown.table)-t.recordsWords:], d.table[len(d.table)-t.recordsWords:])
		t.addSize(wordBytes * int64(len(grown.table)-len(d.table)))
		d = &grown
		t.latest.Store(d)
	}
	if 2*t.stateCount >= len(t.index) {
		previous := t.index
		t.index = make([]stateID, max(2*len(previous), 4*minStateCount))
		t.addSize(wordBytes * int64(len(t.index)-len(previous)))
		for _, s := range previous {
			if s != 0 {
				state := d.getState(s)
				*t.findSlot(hashState(state.header, state.threads), state.header, state.threads) = s
			}
		}
	}
	return d
}

func (t *stateStore) addSize(byteCount int64) {
	t.sizeBytes.Add(byteCount)
	t.latest.Load().cache.sizeBytes.Add(byteCount)
}

// reset drops all states.
func (t *stateStore) reset() {
	t.addSize(-t.sizeBytes.Load())
	t.publishEmpty(*t.latest.Load())
}

// publishEmpty makes d, without any states, the latest DFA.
func (t *stateStore) publishEmpty(d lazyDFA) {
	t.index, t.stateCount, t.rowsEnd, t.recordsWords = nil, 0, getStartIndex(len(d.anchors), 0), 0
	d.table, d.resetCount = make([]uint32, t.rowsEnd), d.resetCount+1
	t.latest.Store(&d)
}
