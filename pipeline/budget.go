package pipeline

import (
	"context"
	"math"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sync/semaphore"

	"sluice/event"
)

const (
	// memoryPerEventByte bounds the memory that an inspection needs, as a multiple
	// of its event's size.
	memoryPerEventByte = 8
	// maxSmallEventBytes is the size up to which an event needs no reservation,
	// since the pool's concurrency limit bounds its memory.
	maxSmallEventBytes = 128 << 10
	// maxMediumEventBytes separates the two size classes of a memoryBudget.
	maxMediumEventBytes = 2 << 20
	// defaultMemoryLimitBytes applies if neither GOMEMLIMIT nor a cgroup sets one.
	defaultMemoryLimitBytes = 1 << 30
)

// initialSoftLimitBytes is GOMEMLIMIT, or math.MaxInt64. It is read before main,
// since a program may adjust the limit to tune the garbage collector.
var initialSoftLimitBytes = debug.SetMemoryLimit(-1)

// getProcessBudget returns the budget that all pipelines share, so that neither a
// reload nor a second configuration doubles it.
var getProcessBudget = sync.OnceValue(func() *memoryBudget {
	limitBytes := initialSoftLimitBytes
	if cgroupBytes, err := memlimit.FromCgroup(); err == nil && cgroupBytes > 0 {
		limitBytes = int64(min(uint64(limitBytes), cgroupBytes))
	}
	if limitBytes == math.MaxInt64 {
		limitBytes = defaultMemoryLimitBytes
	}
	return newMemoryBudget(limitBytes, runtime.GOMAXPROCS(0))
})

// A memoryBudget admits inspections by the memory that they may need. Each size
// class has a FIFO queue of its own, so that no event starves and none waits
// behind events of a larger class.
type memoryBudget struct{ medium, large sizeClass }

// A sizeClass is one weighted semaphore, whose unit is the byte.
type sizeClass struct {
	semaphore     *semaphore.Weighted
	capacityBytes int64
	// minCostBytes limits the concurrent reservations to the number of CPUs.
	minCostBytes int64
}

// newMemoryBudget gives large events a quarter of limitBytes, and medium ones a
// sixteenth. The rest is left for the events' own bytes, the state and garbage.
func newMemoryBudget(limitBytes int64, cpuCount int) *memoryBudget {
	newClass := func(capacityBytes int64) sizeClass {
		return sizeClass{semaphore: semaphore.NewWeighted(capacityBytes), capacityBytes: capacityBytes}
	}
	b := &memoryBudget{medium: newClass(limitBytes / 16), large: newClass(limitBytes / 4)}
	b.large.minCostBytes = b.large.capacityBytes / int64(cpuCount)
	return b
}

// A reservation is memory taken from a budget. The zero value holds none.
type reservation struct {
	semaphore *semaphore.Weighted
	costBytes int64
	isLarge   bool
}

// reserveMemory waits until an event of eventBytes may be inspected. An event that
// needs more than its class's capacity runs alone in that class.
func (b *memoryBudget) reserveMemory(eventBytes int) reservation {
	class, isLarge := &b.medium, eventBytes > maxMediumEventBytes
	if isLarge {
		class = &b.large
	}
	costBytes := int64(min(eventBytes, event.MaxSize)) * memoryPerEventByte
	costBytes = min(max(costBytes, class.minCostBytes), class.capacityBytes)
	_ = class.semaphore.Acquire(context.Background(), costBytes) // fails only if the context ends
	return reservation{class.semaphore, costBytes, isLarge}
}

// releaseMemory returns the reserved memory to its budget.
func (r reservation) releaseMemory() {
	if r.semaphore != nil {
		r.semaphore.Release(r.costBytes)
	}
}
