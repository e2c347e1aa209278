package bench

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize"

	"sluice/automata"
)

// A machineInfo describes the machine that a report was measured on.
type machineInfo struct {
	Processor string `json:"processor"`
	Cores     int    `json:"cores"`
	Kernel    string `json:"vector_kernel"`
	System    string `json:"system"`
	Go        string `json:"go"`
}

func (m machineInfo) String() string {
	return fmt.Sprintf("%s, %d cores, kernel %s, %s, %s", m.Processor, m.Cores, m.Kernel, m.System, m.Go)
}

// describeMachine queries the operating system directly: the libraries for this
// probe the hardware in init functions, which would slow every start of sluice.
func describeMachine() machineInfo {
	processor := cmp.Or(readProcField("/proc/cpuinfo", "model name"), os.Getenv("PROCESSOR_IDENTIFIER"))
	if runtime.GOOS == "darwin" {
		brand, _ := exec.Command("/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string").Output() // empty if unknown
		processor = strings.TrimSpace(string(brand))
	}
	return machineInfo{
		Processor: cmp.Or(processor, "unknown processor"), Cores: runtime.GOMAXPROCS(0),
		Kernel: automata.Kernel(), System: runtime.GOOS + "/" + runtime.GOARCH, Go: runtime.Version(),
	}
}

// readPeakMemory returns the peak resident bytes of a running process, or zero
// outside Linux. The rusage at exit is unsuitable: it includes the parent's memory
// from before the exec.
func readPeakMemory(pid int) int64 {
	field := readProcField(fmt.Sprintf("/proc/%d/status", pid), "VmHWM")
	peak, _ := humanize.ParseBytes(strings.Replace(field, "kB", "KiB", 1))
	return int64(peak)
}

// readProcField returns the value of a "name: value" line of a /proc file, or "".
func readProcField(file, name string) string {
	text, _ := os.ReadFile(file) // empty where there is no /proc
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
