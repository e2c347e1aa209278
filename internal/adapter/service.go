package adapter

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"sluice/api"
	"sluice/integrations/client"
	"sluice/internal/fileio"
)

const startupPollInterval = 10 * time.Millisecond

// A LocalService is the standalone service of a state directory, which the first
// adapter that needs it starts.
type LocalService struct {
	Executable     string // the sluice program
	StateDirectory string
	// AdapterName selects the wording of the texts in decisions.
	AdapterName string
	// Settings are named in each request, whichever adapter started the service.
	Settings api.NamedSettings
	// Detach starts the service in a new session, where it receives none of the
	// terminal's signals.
	Detach bool
}

// NewClient returns a client with the gateway's token that sends AdapterName and Settings.
// As with [client.Discover], SLUICE_URL takes precedence over the local service.
func (s *LocalService) NewClient() (*client.Client, error) {
	c, err := client.Discover(s.StateDirectory, client.Gateway)
	if err != nil {
		return nil, err
	}
	c.Adapter = s.AdapterName
	c.Settings = &s.Settings
	return c, nil
}

// Start starts the service unless one is running, and waits until it responds.
// It returns the new process, or nil if a service was already running. The
// process outlives ctx; one that is slow to respond is returned with the error.
func (s *LocalService) Start(ctx context.Context) (*Process, error) {
	// The lock serializes concurrent adapters, so that only one starts a service.
	logPath := filepath.Join(s.StateDirectory, "service.log")
	unlock, err := fileio.LockFile(logPath)
	if err != nil {
		return nil, err
	}
	defer unlock()

	// The second attempt is for when the default port is in use.
	for _, extraArgs := range [][]string{nil, {"--listen", "127.0.0.1:0"}} {
		if s.isRunning(ctx) {
			return nil, nil
		}
		process, err := s.spawnProcess(ctx, logPath, extraArgs)
		if err != nil {
			return nil, err
		}
		if s.waitUntilRunning(ctx, process) {
			return process, nil
		}
		if ctx.Err() != nil {
			return process, fmt.Errorf("the local service did not respond before the timeout: see %s", logPath)
		}
	}
	return nil, fmt.Errorf("the local service did not start: see %s", logPath)
}

// isRunning reports whether a service responds to an authenticated request.
func (s *LocalService) isRunning(ctx context.Context) bool {
	c, err := s.NewClient()
	if err != nil {
		return false
	}
	defer c.HTTP.CloseIdleConnections()
	c.Settings = nil
	_, err = c.GetSession(ctx, "-") // unlike the status, it does not depend on the settings
	// The adapter verifies the certificate itself, possibly against other roots.
	_, isUnverified := errors.AsType[*tls.CertificateVerificationError](err)
	return err == nil || isUnverified
}

// waitUntilRunning polls the service. It returns false if process exits or ctx
// is done before the service responds.
func (s *LocalService) waitUntilRunning(ctx context.Context, process *Process) bool {
	for {
		select {
		case <-process.exited:
			return false
		case <-ctx.Done():
			return false
		case <-time.After(startupPollInterval):
			if s.isRunning(ctx) {
				return true
			}
		}
	}
}

// spawnProcess runs `sluice serve` with its output appended to logPath.
func (s *LocalService) spawnProcess(ctx context.Context, logPath string, extraArgs []string) (*Process, error) {
	logFile, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = logFile.Close() }()

	args := []string{"serve", "--on-demand", "--state", s.StateDirectory}
	if s.Settings.Config != "" {
		args = append(args, "--config", s.Settings.Config)
	}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), s.Executable, append(args, extraArgs...)...)
	cmd.Stdout = logFile
	cmd.Stderr = logFile
	if s.Detach {
		cmd.SysProcAttr = newDetachedAttributes()
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	_, _ = fmt.Fprintln(logFile, "started process", cmd.Process.Pid)

	process := &Process{handle: cmd.Process, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the log has the cause
		close(process.exited)
	}()
	return process, nil
}

// A Process is a service that [LocalService.Start] started.
type Process struct {
	handle *os.Process
	exited chan struct{}
}

// Exited returns a channel that is closed when the process has exited.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Stop terminates the process, if it is still running, and waits for its exit.
func (p *Process) Stop() {
	if err := p.handle.Signal(syscall.SIGTERM); err != nil {
		_ = p.handle.Kill() // Windows has no SIGTERM
	}
	<-p.exited
}
