package mcpproxy

import (
	"fmt"
	"os"
	"strconv"

	"github.com/prometheus/procfs"
)

// identifyClientProcess returns the id of the client, and a string that tells it
// from other processes that had this id. The client is the nearest ancestor
// that does not share this process's input pipe, as wrapper scripts do.
func identifyClientProcess() (processID int, instance string) {
	input, isPipe := statInputPipe()
	bootID, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // it only makes the name more distinct
	for processID = os.Getppid(); ; {
		status, err := readProcessStatus(processID)
		if err != nil {
			return processID, string(bootID)
		}
		ancestorInput, err := os.Stat("/proc/" + strconv.Itoa(processID) + "/fd/0")
		if !isPipe || err != nil || !os.SameFile(input, ancestorInput) {
			return processID, fmt.Sprint(string(bootID), status.Starttime)
		}
		processID = status.PPID
	}
}

func readProcessStatus(processID int) (procfs.ProcStat, error) {
	process, err := procfs.NewProc(processID)
	if err != nil {
		return procfs.ProcStat{}, err
	}
	return process.Stat()
}
