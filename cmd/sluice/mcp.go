package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"sluice/api"
	"sluice/gate"
	"sluice/internal/adapter/mcpproxy"
	"sluice/internal/input/mcp"
	"sluice/pipeline/toolcall"
)

// sessionVariable is the default of --session.
const sessionVariable = "SLUICE_SESSION"

// mcpOptions holds the flags of `sluice mcp`.
type mcpOptions struct {
	source           mcp.Source
	upstream, listen string
	headers          []string
	withhold         bool
}

func newMCPCommand(a *app) *cobra.Command {
	var options mcpOptions
	cmd := &cobra.Command{
		Use:   "mcp (-- COMMAND... | --upstream URL)",
		Short: "Guard an MCP server, as a proxy between it and its client",
		Long: `Give this to an MCP client as the server's command. It gates each call, scans
all that the server sends, and leaves poisoned and changed tools out of the list.

It uses the service at SLUICE_URL, or else starts the state directory's.`,
		Example: `  sluice mcp --name files -- npx -y @modelcontextprotocol/server-filesystem .
  sluice mcp --upstream https://example.com/mcp --header 'Authorization: Bearer $API_TOKEN'
  sluice mcp --upstream https://example.com/mcp --listen 127.0.0.1:7701`,
		Args: func(cmd *cobra.Command, command []string) error {
			switch {
			case len(command) > 0 && cmd.ArgsLenAtDash() != 0:
				return fmt.Errorf(`unknown command %q; put "--" before the server's command`, command[0])
			case (len(command) > 0) == (options.upstream != ""):
				return errors.New(`give either the server's command after "--", or --upstream`)
			case options.upstream == "" && (options.listen != "" || options.headers != nil):
				return errors.New("--listen and --header need --upstream")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, command []string) error { return options.runProxy(a, cmd, command) },
	}
	flags := cmd.Flags()
	flags.StringVar(&options.upstream, "upstream", "", "the `URL` of a server that speaks Streamable HTTP")
	flags.StringArrayVar(&options.headers, "header", nil, "send this `header` upstream, with $VARIABLE expanded (repeatable)")
	flags.StringVar(&options.listen, "listen", "", "serve Streamable HTTP at this loopback `address`, in place of stdio")
	flags.StringVar(&options.source.Server, "name", "", "the server's `name` in events and pins (default from its command or URL)")
	flags.StringVar(&options.source.Session, "session", "",
		"the session's `name` (default "+sessionVariable+", or one for all proxies of the client)")
	flags.StringVar(&options.source.Agent, "agent", mcp.Host, "the `agent` whose policy applies")
	flags.BoolVar(&options.withhold, "withhold", false, "keep blocked results from the model")
	a.addStateFlag(flags)
	cmd.AddCommand(newMCPPinsCommand(a), newMCPAcceptCommand(a))
	return cmd
}

// runProxy runs the proxy on the transports that the options select.
func (o *mcpOptions) runProxy(a *app, cmd *cobra.Command, command []string) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	client := mcpproxy.Stdio{Input: mcpproxy.OpenStdin(), Output: cmd.OutOrStdout(), Errors: cmd.ErrOrStderr()}
	if o.upstream == "" {
		proxy, err := o.newProxy(a, cmd, mcpproxy.DeriveCommandName(command))
		if err != nil {
			return err
		}
		return proxy.RunCommand(ctx, command, client)
	}

	for i := range o.headers {
		o.headers[i] = os.ExpandEnv(o.headers[i])
	}
	upstream, err := mcpproxy.NewUpstream(o.upstream, o.headers)
	if err != nil {
		return err
	}
	proxy, err := o.newProxy(a, cmd, mcpproxy.DeriveURLName(upstream.URL))
	if err != nil {
		return err
	}
	if o.listen == "" {
		proxy.RunBridge(ctx, upstream, client)
		return nil
	}
	listener, err := mcpproxy.Listen(o.listen)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "listening on http://%s/mcp\n", listener.Addr())
	return proxy.ServeListener(ctx, upstream, listener)
}

// newProxy returns the proxy for a server whose name, without --name, is defaultName.
func (o *mcpOptions) newProxy(a *app, cmd *cobra.Command, defaultName string) (*mcpproxy.Proxy, error) {
	source := o.source
	source.Server = cmp.Or(source.Server, defaultName)
	source.Session = cmp.Or(source.Session, os.Getenv(sessionVariable), mcpproxy.DeriveSessionName())
	workspace, workspaceErr := os.Getwd()
	source.Workspace = workspace
	pins, pinsErr := mcpproxy.OpenPinStore(a.settings.State, source.Server)
	policy, policyErr := a.settings.BuildPolicy(source.Agent)
	callPolicy, callPolicyErr := toolcall.New(policy.Calls)
	local, serviceErr := a.newLocalService(mcp.Host)
	if err := cmp.Or(workspaceErr, pinsErr, policyErr, callPolicyErr, serviceErr); err != nil {
		return nil, err
	}
	local.Detach = true // other proxies share the service
	service := &mcpproxy.Service{Local: local, IsExternal: strings.TrimSpace(os.Getenv(api.URLVariable)) != ""}

	logger := log.New(cmd.ErrOrStderr(), "sluice mcp: ", 0)
	logger.Printf("server %s, session %q", source.Server, source.Session)
	return mcpproxy.New(mcpproxy.Config{
		Source: source, Evaluate: service.Evaluate, Pins: pins, CallPolicy: callPolicy, Log: logger,
		Monitor: policy.Gate.Mode == gate.Monitor, Withhold: o.withhold,
	}), nil
}
