package pipeline

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"sluice/event"
)

func TestBudgetFollowsTheLimitAndAdmitsSmallerEvents(t *testing.T) {
	for limitBytes, expectedCount := range map[int64]int32{128 << 20: 1, 1 << 30: 2, 2 << 30: 4, 1 << 40: 8} {
		synctest.Test(t, func(t *testing.T) {
			const eventCount, cpuCount = 16, 8
			budget, finish := newMemoryBudget(limitBytes, cpuCount), make(chan struct{})
			var admittedCount atomic.Int32
			for range eventCount {
				go func() {
					defer budget.reserveMemory(event.MaxSize).releaseMemory()
					admittedCount.Add(1)
					<-finish
				}()
			}
			synctest.Wait()
			if actual := admittedCount.Load(); actual != expectedCount {
				t.Errorf("limit %d: admitted %d events, expected %d", limitBytes, actual, expectedCount)
			}
			budget.reserveMemory(maxMediumEventBytes).releaseMemory() // deadlocks if it waits for the large events
			close(finish)
			synctest.Wait()
			if actual := admittedCount.Load(); actual != eventCount {
				t.Errorf("limit %d: admitted %d events in the end, expected %d", limitBytes, actual, eventCount)
			}
		})
	}
}
