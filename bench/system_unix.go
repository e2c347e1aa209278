//go:build unix

package bench

import (
	"syscall"
	"time"
)

// readCPUTime returns the user and system CPU time of this process.
func readCPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for wrong arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
