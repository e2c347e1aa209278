package main

import (
	"github.com/spf13/pflag"

	"sluice/api"
)

// addFilterFlags adds --agent, --rule and --tool, and returns the filter that they set.
func addFilterFlags(flags *pflag.FlagSet) *api.Filter {
	filter := new(api.Filter)
	flags.StringVar(&filter.Agent, "agent", "", "show only the decisions of this `agent`")
	flags.StringVar(&filter.Rule, "rule", "", "show only the decisions with a signal of this `rule`")
	flags.StringVar(&filter.Tool, "tool", "", "show only the decisions on this `tool`")
	return filter
}
