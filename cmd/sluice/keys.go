package main

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"sluice/internal/config"
	"sluice/seal"
)

func newKeysCommand(a *app) *cobra.Command {
	cmd := newGroupCommand("keys", "Manage the key ring", newKeysNewCommand(a), newKeysRotateCommand(a), newKeysRetireCommand(a),
		newKeysListCommand(a))
	cmd.PersistentPreRunE = func(c *cobra.Command, _ []string) error {
		if a.err == nil && c != cmd && a.settings.Identity.Keys == "" {
			return config.ErrNoKeys
		}
		return a.err
	}
	return cmd
}

func newKeysNewCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "new",
		Short:   "Make a key ring and print its key's id",
		Long:    "New makes a key ring in a file that only you can read. It never overwrites one.",
		Example: "  sluice keys new --keys keys.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ring, err := seal.Create(a.settings.Identity.Keys)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf(`%s already exists; "sluice keys rotate" adds a key to a ring`, a.settings.Identity.Keys)
			} else if err != nil {
				return err
			}
			return printLine(cmd, "%s", ring.Keys()[0].ID)
		},
	}
}

func newKeysRotateCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "rotate",
		Short:   "Add a new signing key and print its id",
		Long:    "Rotate adds a key that signs from now on. The older keys still verify.",
		Example: "  sluice keys rotate --keys keys.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ring, err := seal.Update(a.settings.Identity.Keys, func(r *seal.Ring) (*seal.Ring, error) { return r.Rotate(), nil })
			if err != nil {
				return err
			}
			keys := ring.Keys()
			return printLine(cmd, "%s", keys[len(keys)-1].ID)
		},
	}
}

func newKeysRetireCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "retire ID",
		Short: "Delete a key, so that its seals no longer verify",
		Long: `Retire deletes a key for good. First seal again the genomes that it sealed, and
run "sluice pins reseal". Its erasure certificates can no longer be checked.`,
		Example: "  sluice keys retire k3f9a01c27b5e --keys keys.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := seal.Update(a.settings.Identity.Keys, func(r *seal.Ring) (*seal.Ring, error) { return r.Retire(args[0]) })
			if err != nil {
				return err
			}
			return printLine(cmd, "retired %s", args[0])
		},
	}
}

func newKeysListCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the keys, without their secrets",
		Example: "  sluice keys list --keys keys.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ring, err := a.loadKeyRing(cmd)
			if err != nil {
				return err
			}
			if asJSON {
				return printIndentedJSON(cmd, ring.Keys())
			}
			for _, key := range ring.Keys() {
				use := "verifies"
				if key.Signs {
					use = "signs"
				}
				if err := printLine(cmd, "%s  %s  %s", key.ID, key.Created.Format(time.RFC3339), use); err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return cmd
}
