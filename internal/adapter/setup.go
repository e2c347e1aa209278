// Package adapter holds what the adapters for agent hosts share: the options
// that are recorded at installation, and the on-demand start of a local service.
//
// Installation is idempotent, and leaves the host's other settings unchanged.
package adapter

import (
	"os"
	"os/exec"
	"path/filepath"
)

// A Setup is what an installed adapter needs to find Sluice, whatever the
// environment that its host runs in. Its JSON form is the plugin's installed.js.
type Setup struct {
	Executable     string `json:"command"`
	StateDirectory string `json:"state,omitempty"`  // empty for the default
	ConfigFile     string `json:"config,omitempty"` // empty for the default
	URL            string `json:"-"`                // an external service, if any
	// Withhold keeps blocked results from the model.
	Withhold bool `json:"-"`
}

// FindExecutable returns the path of the running program. It prefers the entry
// on the PATH, a link that package managers keep valid across upgrades.
func FindExecutable() (string, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	if pathEntry, err := exec.LookPath("sluice"); err == nil && isSameFile(executable, pathEntry) {
		return filepath.Abs(pathEntry)
	}
	return executable, nil
}

func isSameFile(firstPath, secondPath string) bool {
	first, firstErr := os.Stat(firstPath)
	second, secondErr := os.Stat(secondPath)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
