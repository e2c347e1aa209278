//go:build !linux

package mcpproxy

import "os"

// identifyClientProcess returns the id of the parent process.
func identifyClientProcess() (processID int, instance string) { return os.Getppid(), "" }
