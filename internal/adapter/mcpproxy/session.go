package mcpproxy

import (
	"crypto/sha256"
	"fmt"
	"os"
)

// DeriveSessionName returns a session name that is the same in all proxies that
// one client process starts, and differs between clients.
func DeriveSessionName() string {
	processID, instance := identifyClientProcess()
	hostName, _ := os.Hostname() // without one, the process still identifies the client
	return fmt.Sprintf("mcp/%d-%.4x", processID, sha256.Sum256([]byte(hostName+"\x00"+instance)))
}
