package pipeline

import (
	"fmt"
	"strings"

	"sluice/engine"
	"sluice/event"
	"sluice/gate"
	"sluice/identity"
	"sluice/seal"
)

// IdentityConfig configures the verification of genomes.
type IdentityConfig struct {
	// Keys verifies seals. If it is nil, only unsealed genomes are allowed.
	Keys *seal.Ring
	// Seal selects the action for a genome that fails verification.
	Seal SealMode
}

// A SealMode selects the action for a genome that fails verification.
type SealMode uint8

// The modes. The last two suit a platform that is still sealing its genomes.
const (
	SealEnforce SealMode = iota // deny it
	SealReport                  // advise, with the same reason
	SealOff                     // allow it
)

// UnmarshalText parses a mode's name, ignoring case.
func (m *SealMode) UnmarshalText(name []byte) error {
	switch strings.ToLower(string(name)) {
	case "enforce":
		*m = SealEnforce
	case "report", "report-only":
		*m = SealReport
	case "off":
		*m = SealOff
	default:
		return fmt.Errorf("seal is %q: it must be enforce, report or off", name)
	}
	return nil
}

// inspectGene scans a gene's id and text for canaries, and runs the purpose
// guard.
func (in *inspector) inspectGene(policy *compiledPolicy, f *gate.Findings) {
	gene := in.event.Gene
	stored := event.Text{Bytes: []byte(gene.ID + "\n" + gene.Text)}
	f.Canary = in.scanText(policy, event.GeneWrite, stored, engine.Canaries).Canary
	if policy.Gate.Layers.PurposeGuard {
		f.DenyReason = identity.CheckGene(gene)
	}
}

// inspectGenome verifies a genome's seal. A malformed genome is a decoding
// error, even under SealReport.
func (in *inspector) inspectGenome(policy *compiledPolicy, f *gate.Findings) {
	if !policy.Gate.Layers.Seal || in.identity.Seal == SealOff {
		return
	}
	err := identity.Verify(in.identity.Keys, in.event.Genome)
	switch reason := identity.MapErrorToReason(err); reason {
	case "":
	case event.ReasonMalformed:
		f.DecodeError = &event.DecodeError{Reason: reason, Detail: err.Error()}
	default:
		f.DenyReason = reason
		f.AdviseOnly = in.identity.Seal == SealReport
		f.Decision.Detail = err.Error()
	}
}
