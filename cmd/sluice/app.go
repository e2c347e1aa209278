package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sluice/api"
	"sluice/internal/config"
)

const (
	configFlag = "config"
	stateFlag  = "state"
)

// An app holds the state that the commands share. The settings are loaded before
// the commands are built, so a flag bound to one overrides the file and the
// environment.
type app struct {
	args     []string
	settings *config.Settings
	// err is why the settings could not be loaded. No command runs with one,
	// unless it has a PersistentPreRunE of its own.
	err error
}

// newApp loads the settings that --config and --state in args select. If that
// fails, it stores the error and uses the defaults.
func newApp(args []string) *app { return newAppWithSettings(args, api.NamedSettings{}) }

// newAppWithSettings is newApp, with named taking precedence over --config and the environment.
func newAppWithSettings(args []string, named api.NamedSettings) *app {
	a := &app{args: args}
	early := pflag.NewFlagSet("", pflag.ContinueOnError)
	early.ParseErrorsAllowlist.UnknownFlags = true
	early.SetOutput(io.Discard)
	defaultFile, defaultState := config.LocateDefaults()
	file := early.String(configFlag, defaultFile, "")
	state := early.String(stateFlag, defaultState, "")
	_ = early.Parse(args) // the command's own parse reports any error

	a.settings, a.err = config.LoadNamed(*file, *state, os.Environ(), named)
	if a.err != nil {
		a.settings = config.Default()
	}
	return a
}

// reloadSettings reads the settings again, and applies the same flags.
func (a *app) reloadSettings() (*config.Settings, error) {
	return a.loadNamedSettings(api.NamedSettings{})
}

// loadNamedSettings is reloadSettings, with named taking precedence over --config and the environment.
func (a *app) loadNamedSettings(named api.NamedSettings) (*config.Settings, error) {
	fresh := newAppWithSettings(a.args, named)
	cmd, flags, err := fresh.newRootCommand().Find(a.args)
	if err == nil {
		err = cmd.ParseFlags(flags)
	}
	return fresh.settings, cmp.Or(fresh.err, err)
}

// addRuleFlags adds the flags of a command that compiles rules.
func (a *app) addRuleFlags(flags *pflag.FlagSet) {
	s := a.settings
	flags.StringArrayVar(&s.Rules, "rules", s.Rules, "add the rules in this file or directory (`path`; repeatable)")
	flags.BoolVar(&s.NoBuiltinRules, "no-builtin-rules", s.NoBuiltinRules, "leave out the built-in rules and heuristics")
	flags.StringVar(&s.Backend, "backend", s.Backend,
		"the matcher's back end: `name` is vector (the default), ahocorasick or hyperscan")
}

// addPipelineFlags adds the flags of a command that evaluates events.
func (a *app) addPipelineFlags(flags *pflag.FlagSet) {
	a.addRuleFlags(flags)
	a.addKeysFlag(flags)
}

func (a *app) addKeysFlag(flags *pflag.FlagSet) {
	flags.StringVar(&a.settings.Identity.Keys, "keys", a.settings.Identity.Keys, "the key ring's `file`")
}

func (a *app) addStateFlag(flags *pflag.FlagSet) {
	flags.StringVar(&a.settings.State, stateFlag, a.settings.State, "the `directory` for facts, tokens and pins")
}

func (a *app) addAllFlag(flags *pflag.FlagSet) {
	flags.BoolVar(&a.settings.All, "all", a.settings.All, "write every decision, plain allows too")
}

func (a *app) addFormatFlag(flags *pflag.FlagSet) {
	flags.StringVar(&a.settings.Format, "format", a.settings.Format,
		"the input's `format`: events (the default), openai, anthropic, otlp, or a YAML file that maps fields")
}

// newGroupCommand returns a command that only groups subcommands. Unlike cobra's default,
// it fails on an unknown subcommand.
func newGroupCommand(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			var names []string
			for _, child := range children {
				names = append(names, child.Name())
			}
			return fmt.Errorf("%q has no command %q; it has %s", cmd.CommandPath(), args[0], strings.Join(names, ", "))
		},
	}
	cmd.AddCommand(children...)
	return cmd
}
