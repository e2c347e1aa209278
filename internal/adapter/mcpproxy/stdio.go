package mcpproxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"sluice/api"
)

const (
	// drainTimeout is how long the server has to finish once the client's input ends.
	drainTimeout = 10 * time.Second
	// killTimeout is how long the server has to exit after SIGTERM.
	killTimeout = 2 * time.Second
)

// Stdio holds the streams of a client that started the proxy.
type Stdio struct {
	Input  io.Reader
	Output io.Writer
	// Errors receives the standard error of a server process.
	Errors io.Writer
}

// relayClientInput routes each message of input, in order, until input ends. It
// calls forward, possibly concurrently, with each route that goes to the server.
func (c *connection) relayClientInput(ctx context.Context, input io.Reader, toClient *lineWriter, forward func(route)) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // no confirmation can be answered any more
	var followRoute func(route)
	followRoute = func(r route) {
		toClient.writeLine(r.reply)
		if r.forward != nil {
			forward(r)
		}
		if r.resume != nil {
			go func() { followRoute(r.resume(ctx)) }()
		}
	}
	for data := range readMessages(input) {
		followRoute(c.routeClientMessage(ctx, data))
	}
}

// RunCommand starts command as a stdio server, and proxies between it and the
// client until the server exits. It stops the server when ctx is done, or
// drainTimeout after the client's input ends.
func (p *Proxy) RunCommand(ctx context.Context, command []string, client Stdio) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := exec.CommandContext(ctx, command[0], command[1:]...)
	server.Env = slices.DeleteFunc(os.Environ(), isTokenVariable)
	server.Stderr = client.Errors
	server.WaitDelay = killTimeout
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) }
	serverInput, inputErr := server.StdinPipe()
	serverOutput, outputErr := server.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return fmt.Errorf("start the MCP server: %w", err)
	}

	c := p.newConnection(p.config.Source.Session)
	toClient, toServer := &lineWriter{output: client.Output}, &lineWriter{output: serverInput}
	go func() {
		c.relayClientInput(ctx, client.Input, toClient, func(r route) { toServer.writeLine(r.forward.Data) })
		_ = serverInput.Close() // it fails only if the server has exited
		time.AfterFunc(drainTimeout, stop)
	}()
	outputEnded := make(chan struct{})
	go func() {
		defer close(outputEnded)
		for data := range readMessages(serverOutput) {
			message, reply := c.routeServerMessage(ctx, data)
			toClient.writeLine(message)
			if reply != nil {
				go toServer.writeLine(reply) // the server may not read until its own write is done
			}
		}
	}()
	select {
	case <-outputEnded:
		time.AfterFunc(drainTimeout, stop)
	case <-ctx.Done():
	}
	if err := server.Wait(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("the MCP server failed: %w", err)
	}
	return nil
}

// isTokenVariable reports whether a NAME=VALUE entry holds one of Sluice's
// tokens, with which a server could lift a restriction.
func isTokenVariable(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return strings.EqualFold(name, api.Gateway.Variable) || strings.EqualFold(name, api.Operator.Variable)
}
