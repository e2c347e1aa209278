package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"sluice/internal/pins"
)

// pinCommands holds what the commands under "pins" share.
type pinCommands struct {
	*app
	asJSON   bool
	reviewed string
}

func newPinsCommand(a *app) *cobra.Command {
	p := &pinCommands{app: a}
	add := p.withRegistry(p.addPins, &cobra.Command{
		Use:   "add PATH...",
		Short: "Pin files and directories as they are now",
		Long: `Add pins files and whole directories. A path that does not exist is pinned as
absent. One that is pinned already keeps its baseline.`,
		Example: "  sluice pins add workspace/SOUL.md workspace/skills",
		Args:    cobra.MinimumNArgs(1),
	})
	check := p.withRegistry(p.checkPins, &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report changed, added and deleted files; exit 1 if there are any",
		Long: `Check reports the files that are changed, added, deleted or unreadable. An empty
directory counts as absent, and the state directory is skipped. It exits 1 for a
change or an untrusted pin file, and 2 for an error or if nothing is pinned.`,
		Example: "  sluice pins check",
	})
	accept := p.withRegistry(p.acceptChanges, &cobra.Command{
		Use:     "accept [PATH...]",
		Short:   "Make the changes, or those under the paths, the new baseline",
		Example: "  sluice pins accept workspace/SOUL.md",
	})
	list := p.withRegistry(p.listPins, &cobra.Command{
		Use:     "list",
		Short:   "List the pins",
		Example: "  sluice pins list --json",
		Args:    cobra.NoArgs,
	})
	remove := p.withRegistry(func(_ *cobra.Command, r *pins.Registry, paths []string) error { return r.Remove(paths...) }, &cobra.Command{
		Use:     "remove PATH...",
		Short:   "Stop watching pinned paths",
		Example: "  sluice pins remove workspace/skills",
		Args:    cobra.MinimumNArgs(1),
	})
	reseal := p.withRegistry(func(_ *cobra.Command, r *pins.Registry, _ []string) error { return r.Reseal() }, &cobra.Command{
		Use:   "reseal",
		Short: "Seal the pin file in its current state",
		Long: `Reseal seals the pin file with the signing key, and moves no baseline. Run it
after making or rotating keys. If the file is gone, it starts an empty one.`,
		Example: "  sluice pins reseal --keys keys.json",
		Args:    cobra.NoArgs,
	})
	accept.Flags().StringVar(&p.reviewed, "reviewed", "",
		"accept only if the changes are still those for which check printed this `digest`")
	for _, cmd := range []*cobra.Command{add, check, accept, list} {
		cmd.Flags().BoolVar(&p.asJSON, "json", false, "write JSON")
	}
	cmd := newGroupCommand("pins", "Watch files and directories for changes", add, check, accept, list, remove, reseal)
	a.addStateFlag(cmd.PersistentFlags())
	return cmd
}

// withRegistry sets cmd to call run with the pin registry, and to report an
// untrusted pin file as a finding.
func (p *pinCommands) withRegistry(run func(*cobra.Command, *pins.Registry, []string) error, cmd *cobra.Command) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if p.settings.State == "" {
			return errors.New("there is no home directory: name the state directory with --state")
		}
		ring, err := p.loadKeyRing(cmd)
		if err != nil {
			return err
		}
		err = run(cmd, pins.New(p.settings.State, ring), paths)
		if !errors.Is(err, pins.ErrUntrusted) {
			return err
		}
		printWarning(cmd, `%v. Check --keys, or restore the file; "sluice pins reseal" takes it as it stands`, err)
		if p.asJSON {
			if err := printIndentedJSON(cmd, map[string]string{"error": err.Error()}); err != nil {
				return err
			}
		}
		return errFinding
	}
	return cmd
}

func (p *pinCommands) addPins(cmd *cobra.Command, r *pins.Registry, paths []string) error {
	added, err := r.Add(paths...)
	if err != nil {
		return err
	}
	if kept := len(paths) - len(added); kept > 0 {
		printWarning(cmd, `%d already pinned; only "sluice pins accept" moves a baseline`, kept)
	}
	return p.printPins(cmd, added)
}

func (p *pinCommands) listPins(cmd *cobra.Command, r *pins.Registry, _ []string) error {
	all, err := r.List()
	if err != nil {
		return err
	}
	return p.printPins(cmd, all)
}

func (p *pinCommands) checkPins(cmd *cobra.Command, r *pins.Registry, paths []string) error {
	report, err := r.Check(paths...)
	if err != nil {
		return err
	}
	// A deleted state directory also has no pins, so this must not pass.
	if len(report.Pins) == 0 {
		return fmt.Errorf(`nothing is pinned in %s; start with "sluice pins add PATH"`, p.settings.State)
	}
	if err := p.printReport(cmd, report, ""); err != nil || len(report.Changes()) == 0 {
		return err
	}
	printWarning(cmd, `if these changes are yours, run "sluice pins accept --reviewed %s" with the same arguments`, report.Digest)
	return errFinding
}

func (p *pinCommands) acceptChanges(cmd *cobra.Command, r *pins.Registry, paths []string) error {
	report, err := r.Accept(p.reviewed, paths...)
	if err != nil {
		return err
	}
	return p.printReport(cmd, report, "accepted: ")
}

func (p *pinCommands) printPins(cmd *cobra.Command, list []pins.Pin) error {
	if p.asJSON {
		return printIndentedJSON(cmd, append([]pins.Pin{}, list...))
	}
	for _, pin := range list {
		content := fmt.Sprintf("%.16s  files: %d", pin.SHA256, pin.Files)
		if pin.Files == 0 {
			content = "absent or empty"
		}
		if err := printLine(cmd, "%s  %-30s %s", pin.Accepted.Format(time.RFC3339), content, pin.Path); err != nil {
			return err
		}
	}
	return nil
}

// printReport prints each change after prefix, or the whole report as JSON.
func (p *pinCommands) printReport(cmd *cobra.Command, report pins.Report, prefix string) error {
	if p.asJSON {
		return printIndentedJSON(cmd, report)
	}
	changes := report.Changes()
	if len(changes) == 0 {
		return printLine(cmd, "ok: all as pinned (pins: %d)", len(report.Pins))
	}
	for _, change := range changes {
		if change.Detail != "" {
			change.Path += ": " + change.Detail
		}
		if err := printLine(cmd, "%s%-7s  %s", prefix, change.Kind, change.Path); err != nil {
			return err
		}
	}
	return nil
}
