package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// isGCConfigured reports whether the user has set GOGC or GOMEMLIMIT.
func isGCConfigured() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

// allocateGCBallast returns bytes that are never touched, and so are not resident.
// They count as live heap, which prevents constant collections of a small heap. It
// also delays the first collection, so a short command never collects.
func allocateGCBallast() []byte {
	if isGCConfigured() {
		return nil
	}
	const untilFirstCollection = 2000 // percent of the runtime's minimum heap goal, 4 MB
	usual := debug.SetGCPercent(untilFirstCollection)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	return make([]byte, 24<<20)
}

// memoryLimitBytes leaves space for the program's own pages below 128 MB.
const memoryLimitBytes = 112 << 20

// adjustMemoryLimit keeps the runtime's soft memory limit at memoryLimitBytes
// until ctx ends, so that the heap does not double. The extra collections are
// cheap, as a large state holds no pointers. A larger live heap raises the limit,
// to prevent thrashing.
func adjustMemoryLimit(ctx context.Context) {
	if isGCConfigured() {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for ticks := time.Tick(200 * time.Millisecond); ; {
		metrics.Read(live)
		debug.SetMemoryLimit(max(memoryLimitBytes, int64(live[0].Value.Uint64())*9/8+32<<20))
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
