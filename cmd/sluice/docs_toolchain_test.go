//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// documentedGitServer is the host of the repository in the manual.
const documentedGitServer = "git.example.com"

// newToolchainProcess returns a shell that runs script with the user's own settings and
// caches for go, pip and npm, and with the checkout as the reader's clone.
func (f *pageFixture) newToolchainProcess(script string) *exec.Cmd {
	checkout, err := filepath.Abs(repositoryRoot)
	requireNoError(f.t, err)
	script = strings.NewReplacer("../sluice", checkout, "go install ./", "go install -C "+checkout+" ./").Replace(script)
	cmd := exec.CommandContext(f.t.Context(), "sh", "-ec", script)
	cmd.Dir = f.home
	cmd.Env = append(os.Environ(), "GOBIN="+f.t.TempDir(), "SLUICE_STATE="+filepath.Join(f.home, ".sluice"))
	if strings.Contains(script, documentedGitServer) {
		cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL=https:file", "GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url.file://"+f.createGitRepository(checkout)+".insteadOf",
			"GIT_CONFIG_VALUE_0=https://"+documentedGitServer+"/sluice")
	}
	return cmd
}

// createGitRepository returns the path of a new repository whose branch main has the files
// of checkout. It also answers to that path with ".git" appended.
func (f *pageFixture) createGitRepository(checkout string) string {
	path := filepath.Join(f.t.TempDir(), "sluice")
	cmd := exec.CommandContext(f.t.Context(), "sh", "-ec",
		"git init -q -b main; git add -A; git -c user.name=test -c user.email=test@example.com -c gc.auto=0 -c maintenance.auto=false commit -q -m snapshot")
	cmd.Dir = checkout
	cmd.Env = append(os.Environ(), "GIT_DIR="+path+".git", "GIT_WORK_TREE="+checkout)
	f.assertOutput(cmd, "")
	return path
}
