package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"sluice/api"
	"sluice/internal/adapter"
	"sluice/internal/adapter/claudecode"
	"sluice/internal/adapter/openclaw"
	"sluice/internal/config"
)

func newInstallCommand(a *app) *cobra.Command {
	return newGroupCommand("install", "Protect OpenClaw or Claude Code", newInstallOpenClawCommand(a), newInstallClaudeCodeCommand(a))
}

func newInstallOpenClawCommand(a *app) *cobra.Command {
	var host openclaw.Installer
	cmd := &cobra.Command{
		Use:   "openclaw",
		Short: "Install the plugin in OpenClaw",
		Example: `  sluice install openclaw
  sluice install openclaw --url https://sluice.internal:7700
  sluice install openclaw --undo`,
	}
	cmd.Flags().StringVar(&host.Executable, "openclaw", "openclaw", "OpenClaw's `command`")
	return a.configureInstallCommand(cmd, func(setup adapter.Setup, undo bool) (string, error) {
		host.Progress = cmd.ErrOrStderr()
		if undo {
			return "The plugin is removed. Restart the gateway: openclaw gateway restart", host.Uninstall(cmd.Context())
		}
		return "The plugin is installed and loads. Restart the gateway (openclaw gateway restart), then send /sluice in a chat.",
			host.Install(cmd.Context(), setup)
	})
}

func newInstallClaudeCodeCommand(a *app) *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:   claudecode.Host,
		Short: "Register the hook with Claude Code",
		Example: `  sluice install claude-code
  sluice install claude-code --settings .claude/settings.local.json
  sluice install claude-code --undo`,
	}
	cmd.Flags().StringVar(&file, "settings", claudecode.UserSettingsPath(), "Claude Code's settings `file`")
	return a.configureInstallCommand(cmd, func(setup adapter.Setup, undo bool) (string, error) {
		if undo {
			return "The hook is not in " + file + " any more.", claudecode.Uninstall(file, setup)
		}
		return "The hook is in " + file + ". It guards each Claude Code session that starts from now on.\n" +
			"After the first prompt, `sluice status` shows it at work.", claudecode.Install(file, setup)
	})
}

// configureInstallCommand adds the flags that all hosts share to cmd, and makes it call run
// and print the message that run returns.
func (a *app) configureInstallCommand(cmd *cobra.Command, run func(setup adapter.Setup, undo bool) (message string, err error)) *cobra.Command {
	var setup adapter.Setup
	var undo bool
	a.addStateFlag(cmd.Flags())
	cmd.Flags().StringVar(&setup.URL, "url", os.Getenv(api.URLVariable), urlUsage)
	cmd.Flags().BoolVar(&setup.Withhold, "withhold", false, withholdUsage)
	cmd.Flags().BoolVar(&undo, "undo", false, "remove Sluice from the host; its state directory stays")
	cmd.Args = cobra.NoArgs
	// Bad settings must not prevent removal.
	cmd.PersistentPreRunE = func(*cobra.Command, []string) error {
		if undo {
			return nil
		}
		return a.err
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var executableErr, stateErr, configErr error
		setup.Executable, executableErr = adapter.FindExecutable()
		if s := a.settings; s.State != config.DefaultState() {
			setup.StateDirectory, stateErr = filepath.Abs(s.State)
		}
		if s := a.settings; s.File != "" && s.File != filepath.Join(s.State, config.DefaultFile) {
			setup.ConfigFile, configErr = filepath.Abs(s.File)
		}
		if err := errors.Join(executableErr, stateErr, configErr); err != nil {
			return err
		}
		message, err := run(setup, undo)
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), message)
		}
		return err
	}
	return cmd
}
