package bench

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"sluice/internal/config"
	"sluice/internal/fakebroker"
	"sluice/stream/kafka"
)

const (
	listeningPrefix = "listening on "
	// processTimeout bounds each wait for a child process.
	processTimeout = 2 * time.Minute
)

// RunHelper is the body of a child process that [Run] starts as "sluice bench
// helper ROLE", so that its CPU time is excluded from the measurement. role is
// "broker", "handler" (an empty HTTP handler), "mcp-stdio" or "mcp-http" (an MCP
// server) or "libhs" (its compiler). RunHelper returns when in is closed.
func RunHelper(role string, in io.Reader, out io.Writer) error {
	switch role {
	case "broker":
		b, err := fakebroker.Start()
		if err != nil {
			return err
		}
		defer b.Close()
		fmt.Fprintln(out, listeningPrefix+b.Addrs()[0])
	case "mcp-stdio":
		return serveMCPStdio(in, out)
	case "handler", "mcp-http":
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		server := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })}
		if role == "mcp-http" {
			server.Handler = http.HandlerFunc(serveMCPRequest)
		}
		defer server.Close()
		go func() { _ = server.Serve(listener) }() // a failure shows in the requests
		fmt.Fprintln(out, listeningPrefix+listener.Addr().String())
	case "libhs":
		return serveCompiler(in, out)
	default:
		return fmt.Errorf("unknown helper role %q; expected broker, handler, mcp-stdio, mcp-http or libhs", role)
	}
	_, err := io.Copy(io.Discard, in)
	return err
}

// A process is a child process that runs the sluice program.
type process struct {
	*exec.Cmd
	log bytes.Buffer
	// address is where a server listens.
	address string
}

// newProcess prepares a process with a new state directory, and with none of the
// user's settings except the rules: it must never join a real fleet.
func (r *runner) newProcess(ctx context.Context, fleet *kafka.Config, args ...string) (*process, error) {
	state, err := os.MkdirTemp(r.dir, "state-")
	if err != nil {
		return nil, err
	}
	p := &process{Cmd: exec.CommandContext(ctx, r.Program, args...)}
	p.Stderr = &p.log
	p.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(strings.ToUpper(v), "SLUICE_") })
	p.Env = append(p.Env, "SLUICE_STATE="+state, "SLUICE_TOKEN="+r.token)
	p.Env = append(p.Env, r.processVariables...)

	given := map[string]any{"rules": resolveAbsolutePaths(r.Rules...), "no_builtin_rules": r.NoBuiltinRules, "backend": r.Backend}
	if fleet != nil {
		k := *fleet
		for _, path := range []*string{&k.TLS.CAFile, &k.TLS.CertFile, &k.TLS.KeyFile, &k.SASL.PasswordFile} {
			*path = strings.Join(resolveAbsolutePaths(*path), "")
		}
		given["brokers"], given["client"], given["kafka"] = k.Brokers, k.Client, k.Options
		p.Env = append(p.Env, "SLUICE_KAFKA_SASL_PASSWORD="+string(k.SASL.Password))
	}
	text, err := yaml.Marshal(given)
	if err != nil {
		return nil, err
	}
	return p, os.WriteFile(filepath.Join(state, config.DefaultFile), text, 0o600)
}

// resolveAbsolutePaths makes paths absolute, and drops empty or unresolvable ones.
func resolveAbsolutePaths(paths ...string) (resolved []string) {
	for _, path := range paths {
		if abs, err := filepath.Abs(path); err == nil && path != "" {
			resolved = append(resolved, abs)
		}
	}
	return resolved
}

// runToCompletion runs the process, polling its peak memory, and returns its cost.
func (p *process) runToCompletion() (cost, error) {
	start := time.Now()
	if err := p.Start(); err != nil {
		return cost{}, err
	}
	ended := make(chan error)
	go func() { ended <- p.Wait() }()
	var peak int64
	for poll := time.Tick(10 * time.Millisecond); ; {
		select {
		case <-poll:
			peak = max(peak, readPeakMemory(p.Process.Pid))
		case err := <-ended:
			if err != nil {
				return cost{}, p.wrapError(err)
			}
			return cost{wall: time.Since(start), cpu: p.getCPUTime(), peakBytes: peak}, nil
		}
	}
}

func (p *process) getCPUTime() time.Duration {
	return p.ProcessState.UserTime() + p.ProcessState.SystemTime()
}

// wrapError adds the standard error of the process, which must have exited, to
// err.
func (p *process) wrapError(err error) error {
	return fmt.Errorf("sluice %s: %w: %s", p.Args[1], err, bytes.TrimSpace(p.log.Bytes()))
}

// startWithPipes starts the process. Its input is held open, so that a helper
// exits with this process.
func (p *process) startWithPipes() (in io.Writer, out io.Reader, err error) {
	if in, err = p.StdinPipe(); err != nil {
		return nil, nil, err
	}
	if out, err = p.StdoutPipe(); err != nil {
		return nil, nil, err
	}
	return in, out, p.Start()
}

// startServer starts a process, and waits until it prints its address.
func (r *runner) startServer(ctx context.Context, fleet *kafka.Config, args ...string) (*process, error) {
	p, err := r.newProcess(ctx, fleet, args...)
	if err != nil {
		return nil, err
	}
	_, out, err := p.startWithPipes()
	if err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		p.stop()
		return nil, p.wrapError(err)
	}
	p.address = strings.TrimPrefix(strings.TrimSpace(strings.TrimPrefix(line, listeningPrefix)), "http://")
	return p, nil
}

// startService starts "sluice serve" on a free port; standalone if fleet is nil.
func (r *runner) startService(ctx context.Context, fleet *kafka.Config) (*process, error) {
	return r.startServer(ctx, fleet, "serve", "--listen", "127.0.0.1:0")
}

// stop kills a server and waits for it. Its state is not needed afterwards.
func (p *process) stop() {
	_ = p.Process.Kill() // it may have ended already
	_ = p.Wait()
}

// waitUntil polls condition until it is true or processTimeout expires.
func waitUntil(ctx context.Context, description string, condition func() bool) error {
	ctx, cancel := context.WithTimeoutCause(ctx, processTimeout,
		fmt.Errorf("timed out after %v waiting for %s", processTimeout, description))
	defer cancel()
	for poll := time.Tick(20 * time.Millisecond); !condition(); {
		select {
		case <-poll:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
