package seal

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"
)

// A Ring is a set of keys. The newest signs and all of them verify. A ring is
// immutable and safe for concurrent use. A nil *Ring means that no keys are configured.
type Ring struct {
	keys []*key // oldest first, never empty

	// Pseudonyms use a separate secret, so that rotating keys does not change them.
	pseudonymSecret *secret
	pseudonyms      *subkey
}

// A Key describes one key of a ring, without its secret.
type Key struct {
	ID      string    `json:"id"`
	Created time.Time `json:"created"`
	Signs   bool      `json:"signs"`
}

// A key is a stored key with its subkeys, indexed by Purpose.
type key struct {
	storedKey
	subkeys [len(hkdfLabels)]*subkey
}

// NewRing returns a ring with one random key.
func NewRing() *Ring {
	return newRing(newSecret(), []*key{generateKey()})
}

func newRing(pseudonymSecret *secret, keys []*key) *Ring {
	return &Ring{keys: keys, pseudonymSecret: pseudonymSecret, pseudonyms: deriveSubkey(*pseudonymSecret, pseudonymLabel)}
}

// generateKey returns a key with a random id and secret, created now.
func generateKey() *key {
	id := hex.EncodeToString(newSecret()[:6])
	return newKey(storedKey{ID: "k" + id, Created: time.Now().UTC().Truncate(time.Second), Secret: newSecret()})
}

func newKey(stored storedKey) *key {
	k := &key{storedKey: stored}
	for purpose, label := range hkdfLabels {
		k.subkeys[purpose] = deriveSubkey(*stored.Secret, label)
	}
	return k
}

// Keys lists the ring's keys, oldest first.
func (r *Ring) Keys() []Key {
	if r == nil {
		return nil
	}
	keys := make([]Key, len(r.keys))
	for i, k := range r.keys {
		keys[i] = Key{ID: k.ID, Created: k.Created, Signs: i == len(r.keys)-1}
	}
	return keys
}

// Rotate returns the ring with a new signing key. Older seals still verify.
func (r *Ring) Rotate() *Ring {
	return newRing(r.pseudonymSecret, append(slices.Clone(r.keys), generateKey()))
}

// Retire returns the ring without the key id, whose seals then fail with
// [ErrUnknownKey]. The signing key cannot be retired.
func (r *Ring) Retire(id string) (*Ring, error) {
	switch i := r.findKeyIndex(id); {
	case i < 0:
		return nil, fmt.Errorf("the ring has no key %q", id)
	case i == len(r.keys)-1:
		return nil, fmt.Errorf("key %q is the signing key: rotate first", id)
	default:
		return newRing(r.pseudonymSecret, slices.Concat(r.keys[:i], r.keys[i+1:])), nil
	}
}

// findKeyIndex returns the index in r.keys of the key id, or -1. r may be nil.
func (r *Ring) findKeyIndex(id string) int {
	if r == nil {
		return -1
	}
	return slices.IndexFunc(r.keys, func(k *key) bool { return k.ID == id })
}

// A secret is 256 bits of key material. It is held by pointer, so that printing
// a Ring does not show it.
type secret [32]byte

func newSecret() *secret {
	var s secret
	_, _ = rand.Read(s[:]) // documented never to fail
	return &s
}

// MarshalText encodes s as 64 hex digits.
func (s *secret) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, s[:]), nil }

// UnmarshalText decodes 64 hex digits. Its error does not quote text.
func (s *secret) UnmarshalText(text []byte) error {
	decoded, err := hex.AppendDecode(nil, text)
	if err != nil || len(decoded) != len(s) {
		return errors.New("a secret is 64 hex digits")
	}
	*s = secret(decoded)
	return nil
}
