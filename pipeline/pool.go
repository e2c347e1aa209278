package pipeline

import (
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// inspectionTimeout is how long one lease counts against the concurrency
	// limit, so that a few slow events cannot block all others. The inspection
	// itself is not cancelled.
	inspectionTimeout = 250 * time.Millisecond
	// idleTimeout is how long a surplus inspector stays in the pool.
	idleTimeout = time.Minute
)

// An inspectorPool leases as few inspectors as keep the CPUs busy, because each
// retains its own buffers. A sync.Pool would create another inspector whenever a
// goroutine that holds one is preempted.
type inspectorPool struct {
	newInspector func() *inspector
	semaphore    chan struct{} // holds a token for each lease that has not timed out

	mu   sync.Mutex
	idle []*lease // the most recently used last
}

// A lease is a pooled inspector with its timer.
type lease struct {
	*inspector
	timer       *time.Timer // releases the semaphore after inspectionTimeout
	releaseTime time.Time
	reservation reservation
}

func newInspectorPool(newInspector func() *inspector) *inspectorPool {
	return &inspectorPool{newInspector: newInspector, semaphore: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

// acquireInspector waits for the semaphore if needsToken is true, and returns an
// inspector. The caller must pass it to releaseInspector.
func (p *inspectorPool) acquireInspector(needsToken bool) *lease {
	if !needsToken {
		return p.takeIdleInspector()
	}
	p.semaphore <- struct{}{}
	l := p.takeIdleInspector()
	if l.timer == nil {
		l.timer = time.AfterFunc(inspectionTimeout, func() { <-p.semaphore })
	} else {
		l.timer.Reset(inspectionTimeout)
	}
	return l
}

// takeIdleInspector returns the most recently used idle inspector, or a new one.
func (p *inspectorPool) takeIdleInspector() *lease {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return &lease{inspector: p.newInspector()}
	}
	l := p.idle[last]
	p.idle = slices.Delete(p.idle, last, last+1)
	return l
}

// releaseInspector returns l to the pool. It evicts the least recently used
// inspector if there are more than CPUs, or if that one exceeded idleTimeout.
func (p *inspectorPool) releaseInspector(l *lease) {
	holdsToken := l.timer != nil && l.timer.Stop()
	l.releaseTime = time.Now()
	p.mu.Lock()
	p.idle = append(p.idle, l)
	if len(p.idle) > cap(p.semaphore) || l.releaseTime.Sub(p.idle[0].releaseTime) > idleTimeout {
		p.idle = slices.Delete(p.idle, 0, 1)
	}
	p.mu.Unlock()
	if holdsToken {
		<-p.semaphore
	}
}
