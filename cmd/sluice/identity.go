package main

import (
	"github.com/spf13/cobra"

	"sluice/internal/config"
	"sluice/internal/fileio"
	"sluice/seal"
)

func newIdentityCommands(a *app) []*cobra.Command {
	commands := []*cobra.Command{newKeysCommand(a), newGenomeCommand(a), newErasureCommand(a), newPseudonymCommand(a),
		newPinsCommand(a)}
	for _, cmd := range commands {
		a.addKeysFlag(cmd.PersistentFlags())
	}
	return commands
}

// loadKeyRing loads the key ring, or returns nil if none is configured. It warns
// if other users can read the file.
func (a *app) loadKeyRing(cmd *cobra.Command) (*seal.Ring, error) {
	ring, err := a.settings.Identity.LoadRing()
	if path := a.settings.Identity.Keys; ring != nil && fileio.IsReadableByOthers(path) {
		printWarning(cmd, "other users have access to the key ring: run chmod 600 %s", path)
	}
	return ring, err
}

// requireKeyRing is loadKeyRing, but fails if no key ring is configured.
func (a *app) requireKeyRing(cmd *cobra.Command) (*seal.Ring, error) {
	if a.settings.Identity.Keys == "" {
		return nil, config.ErrNoKeys
	}
	return a.loadKeyRing(cmd)
}

// readSealable returns the text of a genome or certificate; "-" is standard input.
func readSealable(cmd *cobra.Command, name string) ([]byte, error) {
	if name == "-" {
		return fileio.ReadText(cmd.InOrStdin(), "standard input")
	}
	return fileio.ReadTextFile(name)
}
