// Package openclaw installs and removes the OpenClaw plugin, whose source is
// embedded from integrations/openclaw.
//
// Every change goes through OpenClaw's command line, since only that can parse
// every form of its configuration.
package openclaw

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"sluice/integrations"
	"sluice/internal/adapter"
)

const (
	pluginID    = "sluice"
	pluginEntry = "plugins.entries." + pluginID
)

// An Installer runs the openclaw command.
type Installer struct {
	Executable string    // the openclaw command
	Progress   io.Writer // receives a line per step, as each takes seconds
}

// Install installs or replaces the plugin, and verifies that it loads.
func (in Installer) Install(ctx context.Context, setup adapter.Setup) error {
	directory, err := os.MkdirTemp("", "sluice-plugin-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(directory) }()
	if err := writePlugin(directory, setup); err != nil {
		return err
	}
	if _, err := in.runStep(ctx, "Installing the plugin", "plugins", "install", directory, "--force", "--accept-capabilities"); err != nil {
		return err
	}
	var entries map[string]pluginSettings
	if err := in.queryJSON(ctx, &entries, "Reading its settings", "config", "get", "plugins.entries", "--json"); err != nil {
		return err
	}
	changes, err := json.Marshal(in.planChanges(entries, setup))
	if err != nil {
		return err
	}
	if _, err := in.runStep(ctx, "Letting it read conversations", "config", "set", "--batch-json", string(changes)); err != nil {
		return err
	}
	var report loadReport
	if err := in.queryJSON(ctx, &report, "Checking that it loads", "plugins", "inspect", pluginID, "--runtime", "--json"); err != nil {
		return err
	}
	return report.checkLoaded()
}

// Uninstall removes the plugin and its settings, if it is installed.
func (in Installer) Uninstall(ctx context.Context) error {
	type plugin struct {
		ID string `json:"id"`
	}
	var list struct {
		Plugins []plugin `json:"plugins"`
	}
	err := in.queryJSON(ctx, &list, "Looking for the plugin", "plugins", "list", "--json")
	if err != nil || !slices.Contains(list.Plugins, plugin{pluginID}) {
		return err
	}
	if _, err := in.runStep(ctx, "Removing it", "plugins", "uninstall", pluginID, "--force"); err != nil {
		return err
	}
	_, err = in.runStep(ctx, "Removing its settings", "config", "unset", pluginEntry)
	return err
}

// pluginSettings is one member of plugins.entries in OpenClaw's configuration.
type pluginSettings struct {
	Enabled *bool                     `json:"enabled"` // nil means true
	Config  map[string]jsontext.Value `json:"config"`
}

// A configChange is one element of the argument of `config set --batch-json`.
type configChange struct {
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// planChanges returns the changes that enable the plugin and apply setup. They
// also copy the settings of an enabled ProteClaw that the plugin does not have yet.
func (in Installer) planChanges(entries map[string]pluginSettings, setup adapter.Setup) []configChange {
	changes := []configChange{{pluginEntry + ".enabled", true}, {pluginEntry + ".hooks.allowConversationAccess", true}}
	for _, predecessorID := range []string{"proteclaw", "clawos"} {
		predecessor, found := entries[predecessorID]
		if !found || predecessor.Enabled != nil && !*predecessor.Enabled {
			continue
		}
		for _, key := range []string{"layers", "signals", "logLevel"} {
			if value, ok := predecessor.Config[key]; ok && entries[pluginID].Config[key] == nil {
				changes = append(changes, configChange{pluginEntry + ".config." + key, value})
			}
		}
		_, _ = fmt.Fprintf(in.Progress, "Taking over the settings of %s. To switch it off: openclaw plugins disable %[1]s\n", predecessorID)
	}
	if setup.URL != "" {
		changes = append(changes, configChange{pluginEntry + ".config.url", setup.URL})
	}
	if setup.Withhold {
		changes = append(changes, configChange{pluginEntry + ".config.withhold", true})
	}
	return changes
}

// A loadReport is the output of `plugins inspect --runtime --json`.
type loadReport struct {
	Plugin struct {
		Status string `json:"status"`
		Error  string `json:"error"`
	} `json:"plugin"`
	Hooks       []registeredHook `json:"typedHooks"`
	Diagnostics []struct {
		Message string `json:"message"`
	} `json:"diagnostics"`
}

type registeredHook struct {
	Name string `json:"name"`
}

// checkLoaded returns an error unless the plugin loaded with its essential hooks.
// A gateway keeps serving without a plugin that fails to load.
func (r *loadReport) checkLoaded() error {
	hasHook := func(name string) bool { return slices.Contains(r.Hooks, registeredHook{name}) }
	if r.Plugin.Status == "loaded" && hasHook("before_tool_call") && hasHook("before_agent_run") {
		return nil
	}
	var messages []string
	for _, diagnostic := range r.Diagnostics {
		messages = append(messages, diagnostic.Message)
	}
	return fmt.Errorf("the plugin is installed but does not load in full, so the gateway is NOT guarded (status %q: %s); "+
		"see `openclaw plugins inspect %s --runtime`", r.Plugin.Status, cmp.Or(r.Plugin.Error, strings.Join(messages, "; ")), pluginID)
}

// queryJSON runs a step and decodes the first JSON value of its output into result.
func (in Installer) queryJSON(ctx context.Context, result any, step string, args ...string) error {
	output, err := in.runStep(ctx, step, args...)
	if err != nil {
		return err
	}
	decoder := jsontext.NewDecoder(strings.NewReader(output), jsontext.AllowInvalidUTF8(true))
	if err := json.UnmarshalDecode(decoder, result); err != nil {
		return fmt.Errorf("cannot parse the output of openclaw %s %s: %w", args[0], args[1], err)
	}
	return nil
}

// runStep prints step, runs openclaw with args, and returns its standard output.
func (in Installer) runStep(ctx context.Context, step string, args ...string) (string, error) {
	_, _ = fmt.Fprintln(in.Progress, step+"…")
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, in.Executable, args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.Env = append(cmd.Environ(), "NO_COLOR=1")
	err := cmd.Run()
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("cannot run %s: install OpenClaw, or name its command with --openclaw", in.Executable)
	} else if err != nil {
		return "", fmt.Errorf("openclaw %s %s: %w\n%s", args[0], args[1], err, strings.TrimSpace(stderr.String()+stdout.String()))
	}
	return stdout.String(), nil
}

// writePlugin writes the plugin as a package that needs nothing outside directory.
func writePlugin(directory string, setup adapter.Setup) error {
	plugin, err := fs.Sub(integrations.Source, "openclaw")
	if err != nil {
		return err
	}
	client, err := integrations.Source.ReadFile("node/sluice.js")
	if err != nil {
		return err
	}
	installed, err := json.Marshal(setup, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return errors.Join(
		os.CopyFS(directory, plugin),
		os.WriteFile(filepath.Join(directory, "client.js"), client, 0o600),
		os.WriteFile(filepath.Join(directory, "installed.js"), fmt.Appendf(nil, "export const installed = %s;\n", installed), 0o600),
	)
}
