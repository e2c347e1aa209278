// Package seal holds a ring of secret keys and what is made with it: seals on
// germlines and pins, erasure certificates and pseudonyms.
//
// Each use has a subkey of its own (HKDF-Expand with SHA-256), so a value made
// for one never passes for another. A seal is an HMAC: it hides nothing, and
// whoever can check one can also make one. docs/identity.md has a test vector.
//
// # Formats
//
// The labels of the subkeys are sluice/v1/germline, sluice/v1/erasure, sluice/v1/pins
// and sluice/v1/pseudonym. A key ring is this JSON, whose last key signs. Writes to it
// are atomic, and are serialized by a .lock file beside it.
//
//	{"version": 1,
//	 "keys": [{"id": "k3f9a01c27b5e", "created": "2027-01-01T00:00:00Z", "secret": "<64 hex>"}],
//	 "pseudonym_secret": "<64 hex>"}
//
// A pseudonym is "p_" and the first 32 hex digits of the id's MAC under
// pseudonym_secret, so rotating keys does not change it. A certificate is {"erasure":
// {"subject", "scope", "time"}, "seal": …}, sealed over the RFC 8785 form of "erasure",
// whose subject is a pseudonym.
//
// JSON that two readers could interpret differently cannot be sealed and never
// verifies: a duplicate name, invalid UTF-8, a lone surrogate, or a number with more
// digits than a float64 keeps. A genome may have 16 MiB and 32 levels.
package seal

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"sync"
)

// formatVersion is the version of the key ring file and of seals.
const formatVersion = 1

// The errors of [Ring.Verify]. [Parse] also returns ErrVersion.
var (
	ErrMismatch   = errors.New("the seal does not match the content")
	ErrUnknownKey = errors.New("the seal's key is not in the key ring")
	ErrUnsealed   = errors.New("there is no seal")
	ErrVersion    = errors.New("written by a newer release: upgrade Sluice")
)

// A Purpose selects the subkey of a seal, for domain separation.
type Purpose int

// The purposes that can be given to [Ring.Sign].
const (
	Germline Purpose = iota
	Pins
	erasure
)

// hkdfLabels are the HKDF info strings. Stored seals depend on them.
var hkdfLabels = [...]string{
	Germline: "sluice/v1/germline",
	Pins:     "sluice/v1/pins",
	erasure:  "sluice/v1/erasure",
}

// A Seal authenticates a message: it is the message's MAC under one key of a
// ring.
type Seal struct {
	Version int    `json:"version"` // 0 is read as 1
	Key     string `json:"key"`
	MAC     string `json:"mac"` // HMAC-SHA256, in lower-case hex
}

// Sign seals message with the ring's signing key. It returns nil if the ring
// is nil: with no keys, nothing is sealed.
func (r *Ring) Sign(purpose Purpose, message []byte) *Seal {
	if r == nil {
		return nil
	}
	signer := r.keys[len(r.keys)-1]
	mac := signer.subkeys[purpose].computeMAC(message)
	return &Seal{Version: formatVersion, Key: signer.ID, MAC: string(mac[:])}
}

// Verify checks s against message in constant time. A nil ring accepts only a
// nil seal. Any other ring rejects a nil seal with [ErrUnsealed], since
// otherwise an attacker could remove the seal.
func (r *Ring) Verify(purpose Purpose, message []byte, s *Seal) error {
	switch {
	case s == nil && r == nil:
		return nil
	case s == nil:
		return ErrUnsealed
	case s.Version > formatVersion:
		return fmt.Errorf("seal version %d: %w", s.Version, ErrVersion)
	}
	i := r.findKeyIndex(s.Key)
	if i < 0 {
		return ErrUnknownKey
	}
	expected := r.keys[i].subkeys[purpose].computeMAC(message)
	if s.Version < 0 || !hmac.Equal(expected[:], []byte(s.MAC)) {
		return ErrMismatch
	}
	return nil
}

// A subkey computes the MACs of one key for one purpose. It pools keyed
// hashes, since keying one costs as much as hashing a short message.
type subkey struct{ pool sync.Pool }

// A keyedHash is an HMAC with a reusable output buffer.
type keyedHash struct {
	hash.Hash
	digest [sha256.Size]byte
}

// deriveSubkey returns the subkey of master for the HKDF info string label.
func deriveSubkey(master secret, label string) *subkey {
	return &subkey{pool: sync.Pool{New: func() any {
		key, err := hkdf.Expand(sha256.New, master[:], label, sha256.Size)
		if err != nil {
			panic(err) // Expand fails only for a length over 255 hash blocks
		}
		return &keyedHash{Hash: hmac.New(sha256.New, key)}
	}}}
}

// computeMAC returns the MAC of message in hex.
func (k *subkey) computeMAC(message []byte) (mac [2 * sha256.Size]byte) {
	h := k.pool.Get().(*keyedHash)
	defer k.pool.Put(h)
	h.Reset()
	h.Write(message)
	hex.Encode(mac[:], h.Sum(h.digest[:0]))
	return mac
}
