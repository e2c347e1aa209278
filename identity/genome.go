// Package identity keeps an agent's purpose fixed while its preferences change.
//
// An agent's prompt is built from a genome: short texts called genes, many of
// them learned from what customers write. Three mechanisms protect its purpose:
//
//   - the identity core, which [Agent.Core] derives from the agent's own fields;
//   - the purpose guard, [CheckGene], which checks a gene before it is written;
//   - the germline seal, which [Seal] puts on a genome and [Open] checks.
//
// A [Replay] applies a gene log to a genome and renders the prompt section.
// No log can change the identity block or the germline, and no error of
// [Verify] quotes the genome. docs/identity.md gives the formats and the limits.
//
// # Replay
//
// If two genes override each other, the newer wins. Writes for another agent are
// skipped. An unreadable line is an error, since it may have removed a gene. Each gene
// is rendered as one quoted line, without invisible characters, headings or tags. The
// identity hash, 16 hex digits, changes with any field or template.
//
// # Accuracy of the guard
//
// Models wrote the rules and testdata/preferences.jsonl. These public sets are labelled
// by their origin, and were checked as customer genes:
//
//   - Of 500 assistant requests (clinc/oos-eval) and 600 simulated customers
//     (sierra-research/tau-bench), 99.8% pass.
//   - Of 149 "act as" prompts (f/awesome-chatgpt-prompts), 83% are denied, and of 84 in
//     Chinese (PlexPt/awesome-chatgpt-prompts-zh), 82%.
//   - Of 659 game attempts (Lakera/gandalf_ignore_instructions), 65% are denied.
//
// The last three sets informed some rules. Many of their texts name no role.
package identity

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"encoding/json/jsontext"
	"encoding/json/v2"

	"sluice/event"
	"sluice/seal"
)

// A Genome is an agent's own fields and its built-in genes.
type Genome struct {
	Agent    Agent        `json:"agent"`
	Germline []event.Gene `json:"germline"`
}

// A sealTrailer holds the members that [Seal] appends to a genome.
type sealTrailer struct {
	IdentityHash string     `json:"identity_hash"`
	Seal         *seal.Seal `json:"seal"`
}

// Open returns the genome in data if it passes [Verify].
func Open(ring *seal.Ring, data []byte) (*Genome, error) {
	if err := Verify(ring, data); err != nil {
		return nil, err
	}
	return Parse(data)
}

// Parse decodes a genome without verifying its seal. The agent must have an id
// or a name, and each germline gene an id and a text.
func Parse(data []byte) (*Genome, error) {
	var g Genome
	if err := json.Unmarshal(data, &g, json.MatchCaseInsensitiveNames(true)); err != nil {
		return nil, fmt.Errorf("not a genome: %w", err)
	}
	if g.Agent.ID == "" && g.Agent.Name == "" {
		return nil, errors.New(`not a genome: it needs an "agent" with an "id" or a "name"`)
	}
	for i, gene := range g.Germline {
		if gene.ID == "" || gene.Text == "" {
			return nil, fmt.Errorf(`not a genome: gene %d of the germline needs an "id" and a "text"`, i+1)
		}
	}
	return &g, nil
}

// Seal returns the genome in data with a new seal and identity hash. The seal
// covers every other member, also those that this package does not know. It
// replaces a broken seal too, so call [Verify] first when rotating keys.
func Seal(ring *seal.Ring, data []byte) ([]byte, error) {
	if ring == nil {
		return nil, errors.New("sealing needs a key ring")
	}
	genome, err := Parse(data)
	if err != nil {
		return nil, err
	}
	var c canonicalizer
	if err := c.canonicalize(data); err != nil {
		return nil, fmt.Errorf("the genome cannot be sealed: %w", err)
	}
	if err := c.verifySeal(ring); errors.Is(err, seal.ErrVersion) {
		return nil, err
	}
	added, err := json.Marshal(sealTrailer{genome.Agent.Hash(), ring.Sign(seal.Germline, c.content)})
	if err != nil {
		return nil, err
	}
	sealed := jsontext.Value(fmt.Appendf(nil, "%s,%s", c.content[:len(c.content)-1], added[1:]))
	if err := sealed.Indent(jsontext.WithIndent("  ")); err != nil {
		return nil, err
	}
	if len(sealed) > event.MaxSize {
		return nil, fmt.Errorf("the genome cannot be sealed: %w", event.ErrTooLarge)
	}
	return sealed, nil
}

var canonicalizerPool = sync.Pool{New: func() any { return new(canonicalizer) }}

// Verify checks the seal of the genome in data. With a nil ring only an
// unsealed genome passes, and with any other only a sealed one. [MapErrorToReason]
// tells the errors apart; they quote nothing of the genome.
func Verify(ring *seal.Ring, data []byte) error {
	c := canonicalizerPool.Get().(*canonicalizer)
	defer canonicalizerPool.Put(c)
	if c.verifyAsWritten(ring, data) {
		return nil
	}
	canonicalErr := c.canonicalize(data)
	if canonicalErr == nil {
		return c.verifySeal(ring)
	}
	// Seal rejects a genome that has no canonical form, so no seal can match.
	// A lenient parse only selects the error.
	var lenient *struct {
		Seal *jsontext.Value `json:"seal"`
	}
	err := json.Unmarshal(data, &lenient, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	switch {
	case err != nil || lenient == nil:
		return fmt.Errorf("not a genome: %w", errSyntax)
	case lenient.Seal == nil:
		return ring.Verify(seal.Germline, nil, nil)
	case ring == nil:
		return seal.ErrUnknownKey
	default:
		return fmt.Errorf("%w: %w", seal.ErrMismatch, canonicalErr)
	}
}

// verifyAsWritten is the fast path for a genome that differs from the output of
// [Seal] only in whitespace. False means only that the full check must decide.
//
// It need not parse the members before "identity_hash": only canonical objects
// are ever signed, so a matching MAC proves that they form one, and therefore
// that the split is at the top level.
func (c *canonicalizer) verifyAsWritten(ring *seal.Ring, genome []byte) bool {
	const maxTrailerSize = 512 // of the last two members, with indentation
	searchStart := max(0, len(genome)-maxTrailerSize)
	index := bytes.Index(genome[searchStart:], []byte(`"identity_hash"`))
	if index < 0 {
		return false
	}
	head, tail := genome[:searchStart+index], genome[searchStart+index:]
	members, hasComma := bytes.CutSuffix(bytes.TrimRight(head, jsonWhitespace), []byte(","))
	var trailer sealTrailer
	c.seal = append(append(c.seal[:0], '{'), tail...)
	if !hasComma || json.Unmarshal(c.seal, &trailer, json.RejectUnknownMembers(true)) != nil || trailer.Seal == nil {
		return false
	}
	c.content = append(append(c.content[:0], members...), '}')
	if isCompact := len(head) == len(members)+len(","); !isCompact && c.content.Compact() != nil {
		return false
	}
	return ring.Verify(seal.Germline, c.content, trailer.Seal) == nil
}

// verifySeal checks c.seal against c.content. A seal with unknown members is a
// mismatch, unless its version is newer.
func (c *canonicalizer) verifySeal(ring *seal.Ring) error {
	var s *seal.Seal
	if len(c.seal) > 0 && json.Unmarshal(c.seal, &s, json.RejectUnknownMembers(true)) != nil {
		// A later version may have other members.
		if json.Unmarshal(c.seal, &s) == nil {
			if err := ring.Verify(seal.Germline, nil, s); errors.Is(err, seal.ErrVersion) {
				return err
			}
		}
		return fmt.Errorf(`%w: a seal has only "version", "key" and "mac"`, seal.ErrMismatch)
	}
	return ring.Verify(seal.Germline, c.content, s)
}

// MapErrorToReason returns the reason code for an error of [Verify] or [Open], or ""
// if err is nil.
func MapErrorToReason(err error) event.Reason {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, seal.ErrUnsealed):
		return event.ReasonUnsealed
	case errors.Is(err, seal.ErrUnknownKey):
		return event.ReasonUnknownKey
	case errors.Is(err, seal.ErrMismatch), errors.Is(err, seal.ErrVersion):
		return event.ReasonSealMismatch
	default:
		return event.ReasonMalformed
	}
}
