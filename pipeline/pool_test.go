package pipeline

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func newCountingPool() (p *inspectorPool, built *int) {
	built = new(0)
	return newInspectorPool(func() *inspector { *built++; return new(inspector) }), built
}

func TestPoolBuildsOneInspectorForEachCore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, built := newCountingPool()
		var workers sync.WaitGroup
		for range 50 * cap(p.semaphore) {
			workers.Go(func() {
				defer p.releaseInspector(p.acquireInspector(true))
				time.Sleep(inspectionTimeout / 2)
			})
		}
		workers.Wait()
		if *built != cap(p.semaphore) {
			t.Errorf("built %d inspectors for %d cores", *built, cap(p.semaphore))
		}
	})
}

func TestSlowInspectionsDoNotBlockOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newCountingPool()
		start := time.Now()
		var leases []*lease
		for range cap(p.semaphore) + 1 {
			leases = append(leases, p.acquireInspector(true))
		}
		if waited := time.Since(start); waited != inspectionTimeout {
			t.Errorf("waited %v, expected %v", waited, inspectionTimeout)
		}
		for _, l := range leases {
			p.releaseInspector(l)
		}
		synctest.Wait()
		if len(p.semaphore) != 0 || len(p.idle) != cap(p.semaphore) {
			t.Errorf("semaphore tokens held = %d, idle inspectors = %d", len(p.semaphore), len(p.idle))
		}

		time.Sleep(2 * idleTimeout)
		for range leases {
			p.releaseInspector(p.acquireInspector(true))
		}
		if len(p.idle) != 1 || p.idle[0] != leases[len(leases)-1] {
			t.Errorf("idle inspectors = %d, expected only the most recently used", len(p.idle))
		}
	})
}
