// Package parallel runs independent jobs on all CPUs, with an error that does
// not depend on scheduling.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Run calls job for each index below jobCount, waits for all, and returns the
// error with the lowest index. Each goroutine runs many jobs, so that recursive
// ones do not each grow a new stack.
func Run(jobCount int, job func(index int) error) error {
	errs := make([]error, jobCount)
	var startedCount atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), jobCount) {
		workers.Go(func() {
			for index := int(startedCount.Add(1)) - 1; index < jobCount; index = int(startedCount.Add(1)) - 1 {
				errs[index] = job(index)
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}
