package main

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"sluice/internal/adapter/mcpproxy"
	"sluice/internal/console"
	"sluice/internal/input/mcp"
)

func newMCPPinsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pins [SERVER...]",
		Short: "List the pinned tools of MCP servers, and show what is held",
		Long: `Pins lists each tool with its state, and prints the definitions of those that
are held. It exits 1 if any is held.`,
		Example: "  sluice mcp pins\n  sluice mcp pins files",
		RunE: func(cmd *cobra.Command, servers []string) (err error) {
			if len(servers) == 0 {
				if servers, err = mcpproxy.ListPinnedServers(a.settings.State); err != nil {
					return err
				}
			}
			if len(servers) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "no MCP server has listed its tools through the proxy yet")
			}
			var finding error
			for _, server := range servers {
				pins, err := loadToolPins(a.settings.State, server)
				if err != nil {
					return err
				}
				for _, name := range slices.Sorted(maps.Keys(pins)) {
					if printToolPin(cmd.OutOrStdout(), server, name, pins[name]) {
						finding = errFinding
					}
				}
			}
			return finding
		},
	}
	a.addStateFlag(cmd.Flags())
	return cmd
}

func loadToolPins(stateDirectory, server string) (map[string]mcpproxy.Pin, error) {
	store, err := mcpproxy.OpenPinStore(stateDirectory, server)
	if err != nil {
		return nil, err
	}
	pins, err := store.LoadPins()
	if err == nil && pins == nil {
		err = fmt.Errorf("the server %q has no pins in %s", server, stateDirectory)
	}
	return pins, err
}

// printToolPin prints a tool's state and, if it is held, its definitions.
func printToolPin(out io.Writer, server, name string, pin mcpproxy.Pin) (isHeld bool) {
	state := "pinned"
	switch {
	case pin.IsPoisoned:
		state = "held: poisoned"
	case pin.Accepted == nil:
		state = "held: new"
	case pin.Offered != nil:
		state = "held: changed"
	case pin.IsReadOnly:
		state = "pinned, read-only"
	case mcp.HasReadOnlyHint(pin.Accepted):
		state = "pinned, readOnlyHint not accepted"
	}
	fmt.Fprintf(out, "%s  %s  %s\n", server, console.EscapeLine(name), state)
	if pin.Offered != nil && pin.Accepted != nil {
		fmt.Fprintln(out, "  -", console.EscapeLine(string(pin.Accepted)))
	}
	isHeld = pin.IsPoisoned || pin.Offered != nil
	if isHeld {
		fmt.Fprintln(out, "  +", console.EscapeLine(string(pin.GetLatestDefinition())))
	}
	return isHeld
}

func newMCPAcceptCommand(a *app) *cobra.Command {
	var acceptsHints bool
	cmd := &cobra.Command{
		Use:   "accept SERVER [TOOL...]",
		Short: "Accept the new and changed tools of an MCP server",
		Long: `Accept pins the definitions that the server listed last, of the named tools or
of all that are not poisoned, and prints them. The client sees them when it next
lists the tools.`,
		Example: "  sluice mcp accept files write_file\n  sluice mcp accept files --read-only",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, err := mcpproxy.OpenPinStore(a.settings.State, args[0])
			if err != nil {
				return err
			}
			changed, err := store.AcceptTools(args[1:], acceptsHints)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			if len(changed) == 0 {
				fmt.Fprintln(out, "nothing to accept")
			}
			for _, name := range slices.Sorted(maps.Keys(changed)) {
				printToolPin(out, args[0], name, changed[name])
				fmt.Fprintln(out, "  +", console.EscapeLine(string(changed[name].Accepted)))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&acceptsHints, "read-only", false, "also accept their readOnlyHint, so that they run in a restricted session")
	a.addStateFlag(cmd.Flags())
	return cmd
}
