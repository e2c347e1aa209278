//go:build linux && memory

package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"sluice/event"
)

func TestServeAnswersMaximalHostileEventsWithinMemoryLimit(t *testing.T) {
	const (
		eventCount       = 16
		maxResidentBytes = 1 << 30
	)
	for name, unit := range map[string]string{"control": "a\x7f", "invisible": "a\u200b", "expanding": "\ufdfa", "encoded": "%41"} {
		t.Run(name, func(t *testing.T) {
			cmd := newServeProcess(t, t.TempDir())
			cmd.Env = append(cmd.Env, "SLUICE_REQUEST_TIMEOUT=10m") // on a loaded machine, an event waits that long for memory
			s := startService(t, cmd)
			s.HTTP.Timeout = 10 * time.Minute
			text := strings.Repeat(unit, (event.MaxSize-100)/len(unit))
			var posts sync.WaitGroup
			for index := range eventCount {
				posts.Go(func() {
					decisions, err := s.PostEvents(t.Context(), fmt.Appendf(nil, `{"session":"s%d","kind":"tool_result","text":"%s"}`, index, text))
					if err != nil || decisions[0].Action == event.Error {
						t.Errorf("event %d: got %v, error %v", index, decisions, err)
					}
				})
			}
			posts.Wait()
			peakBytes := readPeakResidentBytes(t, s.process.Process.Pid)
			t.Logf("peak resident memory: %d MiB", peakBytes>>20)
			if err := s.stopWithSignal(syscall.SIGTERM); err != nil || peakBytes > maxResidentBytes {
				t.Errorf("peak of %d MiB, expected at most %d; exit error %v", peakBytes>>20, maxResidentBytes>>20, err)
			}
		})
	}
}

// readPeakResidentBytes reads VmHWM, since getrusage includes the parent's memory before exec.
func readPeakResidentBytes(t *testing.T, pid int) int64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		t.Fatal(err)
	}
	_, field, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	if _, err := fmt.Sscan(field, &kibibytes); err != nil {
		t.Fatal(err)
	}
	return kibibytes << 10
}
