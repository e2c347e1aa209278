package config

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"sluice/pipeline"
	"sluice/seal"
)

// Identity holds the settings of the key ring and its uses.
type Identity struct {
	Keys string            `yaml:"keys"`
	Seal pipeline.SealMode `yaml:"seal"`
	// Pseudonyms replaces session ids in logs.
	Pseudonyms bool `yaml:"pseudonyms"`
}

// ErrNoKeys is returned by an operation that requires a key ring when none is
// configured.
var ErrNoKeys = errors.New(`name the key ring with --keys FILE or SLUICE_KEYS ("sluice keys new --keys FILE" makes one)`)

func (i *Identity) listPathSettings() []*string { return []*string{&i.Keys} }

func (i *Identity) listSecretFiles() []string { return []string{i.Keys} }

// LoadRing loads the key ring. It returns nil only if Keys is empty: a missing file
// is an error, since it must not disable seal verification.
func (i *Identity) LoadRing() (*seal.Ring, error) {
	if i.Keys == "" {
		return nil, nil
	}
	ring, err := seal.Load(i.Keys)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf(`%w; "sluice keys new" makes one`, err)
	}
	return ring, err
}

// NewSessionIDRedactor returns the slog ReplaceAttr function that replaces session ids by
// pseudonyms from ring, or nil if Pseudonyms is false.
func (i *Identity) NewSessionIDRedactor(ring *seal.Ring) (func([]string, slog.Attr) slog.Attr, error) {
	switch {
	case !i.Pseudonyms:
		return nil, nil
	case ring == nil:
		return nil, fmt.Errorf("pseudonyms need keys: %w", ErrNoKeys)
	}
	return ring.Pseudonymize("session"), nil
}

// loadConfig loads the key ring and returns the pipeline's identity
// configuration.
func (i *Identity) loadConfig() (pipeline.IdentityConfig, error) {
	ring, err := i.LoadRing()
	return pipeline.IdentityConfig{Keys: ring, Seal: i.Seal}, err
}
