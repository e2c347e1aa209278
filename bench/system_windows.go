package bench

import (
	"time"

	"golang.org/x/sys/windows"
)

// readCPUTime returns the user and system CPU time of this process.
func readCPUTime() time.Duration {
	var created, ended, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &ended, &kernel, &user) // cannot fail for the current process
	ticks := func(t windows.Filetime) time.Duration {
		return time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)
	}
	return (ticks(kernel) + ticks(user)) * 100
}
