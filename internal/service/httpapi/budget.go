package httpapi

import (
	"errors"
	"sync"
	"time"
)

const (
	// A client is stalled once one read or write has blocked for maxIdleTime, or
	// all of them together for maxTransferTime.
	maxIdleTime     = 3 * time.Second
	maxTransferTime = 20 * time.Second
	// evictionInterval is how often a waiting request looks for a stalled client.
	evictionInterval = 100 * time.Millisecond
)

var errBudgetTimeout = errors.New("too many large requests: no memory became available within request_timeout")

// A memoryBudget bounds the bytes that requests hold in buffers. A request
// reserves only what it has received or produced, so an idle one costs little.
//
// One request at a time may exceed the budget. That one can always finish, so
// partly buffered requests cannot deadlock. While a request waits, stalled
// clients are evicted, the largest reservation first.
type memoryBudget struct {
	mu           sync.Mutex
	available    int64
	overLimit    *reservation // the one that may exceed the budget, or nil
	reservations map[*reservation]struct{}
	released     chan struct{} // closed and replaced at each release
}

func newMemoryBudget(size int64) *memoryBudget {
	return &memoryBudget{available: size, reservations: map[*reservation]struct{}{}, released: make(chan struct{})}
}

// A reservation is one request's part of a budget.
type reservation struct {
	budget  *memoryBudget
	monitor *transferMonitor
	size    int64 // written under budget.mu, by the request's goroutine only
	charged int64 // the part of size that was taken from budget.available
}

// growTo blocks until r has at least size bytes, or timeout has passed.
func (r *reservation) growTo(size int64, timeout time.Duration) error {
	for deadline := time.Now().Add(timeout); size > r.size; {
		released := r.tryGrowTo(size)
		if released == nil {
			break
		}
		if time.Now().After(deadline) {
			return errBudgetTimeout
		}
		select {
		case <-released:
		case <-time.After(evictionInterval):
		}
	}
	return nil
}

// tryGrowTo returns nil if r has grown to size. Otherwise it evicts a stalled
// client, and returns a channel that the next release closes.
func (r *reservation) tryGrowTo(size int64) <-chan struct{} {
	b := r.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	switch needed := size - r.charged; {
	case b.overLimit == r:
	case needed <= b.available:
		b.available -= needed
		r.charged = size
	case b.overLimit == nil:
		b.overLimit = r
	default:
		b.evictLargestStalled()
		return b.released
	}
	r.size = size
	b.reservations[r] = struct{}{}
	return nil
}

// evictLargestStalled interrupts one client. The caller holds b.mu.
func (b *memoryBudget) evictLargestStalled() {
	var largest *reservation
	for r := range b.reservations {
		if (largest == nil || r.size > largest.size) && r.monitor.isStalled() {
			largest = r
		}
	}
	if largest != nil {
		largest.monitor.interruptTransfer()
	}
}

func (r *reservation) isOverLimit() bool { return r.size > r.charged }

// release returns r's bytes to the budget. It is idempotent.
func (r *reservation) release() {
	if r.size == 0 {
		return
	}
	b := r.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.available += r.charged
	r.size, r.charged = 0, 0
	if b.overLimit == r {
		b.overLimit = nil
	}
	delete(b.reservations, r)
	close(b.released)
	b.released = make(chan struct{})
}

// A transferMonitor measures how long a request is blocked on its client, and
// lets another goroutine interrupt it.
type transferMonitor struct {
	mu            sync.Mutex
	setDeadline   func(time.Time) error // of the transfer in progress, or nil
	startTime     time.Time             // of that transfer
	totalDuration time.Duration         // of the earlier transfers
	isInterrupted bool
}

// runTransfer returns transfer(p), which is a read or write whose deadline
// setDeadline sets. isInterrupted is true if the client was evicted.
func (m *transferMonitor) runTransfer(transfer func([]byte) (int, error), p []byte, setDeadline func(time.Time) error) (n int, isInterrupted bool, err error) {
	m.mu.Lock()
	m.setDeadline, m.startTime = setDeadline, time.Now()
	m.mu.Unlock()
	n, err = transfer(p)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.setDeadline = nil
	m.totalDuration += time.Since(m.startTime)
	return n, m.isInterrupted, err
}

func (m *transferMonitor) isStalled() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	idleTime := time.Since(m.startTime)
	return m.setDeadline != nil && (idleTime > maxIdleTime || m.totalDuration+idleTime > maxTransferTime)
}

// interruptTransfer makes the transfer in progress, if any, fail.
func (m *transferMonitor) interruptTransfer() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.setDeadline != nil {
		m.isInterrupted = m.setDeadline(time.Now()) == nil
	}
}
