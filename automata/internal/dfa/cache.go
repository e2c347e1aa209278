package dfa

import (
	"slices"
	"sync"
	"sync/atomic"
)

// A Cache limits the memory of the states of any number of patterns. It is safe for
// concurrent use.
type Cache struct {
	limitBytes int64
	sizeBytes  atomic.Int64

	mutex  sync.Mutex
	stores []*stateStore
}

// NewCache returns a cache for about limitBytes of states, of which one DFA may take a
// quarter.
func NewCache(limitBytes int) *Cache {
	return &Cache{limitBytes: min(int64(limitBytes), maxLimitBytes)}
}

// maxLimitBytes keeps the offset of every row of a table within rowMask.
const maxLimitBytes = 8 * int64(rowMask)

func (c *Cache) addStore(store *stateStore) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.stores = append(c.stores, store)
}

// enforceLimit, if the cache is over its limit, resets the largest DFAs until an eighth of
// the limit is free. Those are the ones whose states are least often reused. The caller
// must not hold the mutex of a store.
func (c *Cache) enforceLimit() {
	if c.sizeBytes.Load() <= c.limitBytes || !c.mutex.TryLock() {
		return
	}
	defer c.mutex.Unlock()
	type sizedStore struct {
		*stateStore
		sizeBytes int64
	}
	var stores []sizedStore
	for _, store := range c.stores {
		if sizeBytes := store.sizeBytes.Load(); sizeBytes > 0 {
			stores = append(stores, sizedStore{store, sizeBytes})
		}
	}
	slices.SortFunc(stores, func(a, b sizedStore) int { return int(b.sizeBytes - a.sizeBytes) })
	for _, store := range stores {
		if c.sizeBytes.Load() <= c.limitBytes-c.limitBytes/8 {
			return
		}
		store.mutex.Lock()
		store.reset()
		store.mutex.Unlock()
	}
}
