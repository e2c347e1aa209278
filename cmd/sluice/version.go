package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"sluice/automata"
)

// release is set by the linker in a release's archives.
var release string

// getVersion returns the release name, the module version or "devel".
func getVersion() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

func newVersionCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Name the build, the rule set and the vector kernel",
		Example: "  sluice version --rules my-rules/",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := a.settings.CompilePipeline()
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "sluice %s (%s, %s/%s)\nrule set: %s\nkernel:   %s\n",
				getVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH, p.Engine().Version(), automata.Kernel())
			return err
		},
	}
	a.addRuleFlags(cmd.Flags())
	return cmd
}
