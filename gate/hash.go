package gate

import (
	"crypto/sha256"
	"encoding/binary"
)

// A SessionHash is the truncated SHA-256 hash of a session's name, which facts
// never hold. The zero value means that an event has no session.
type SessionHash [16]byte

// HashSession returns the hash of a session's name, or the zero hash for "". The
// result is stored in facts, so it must never change.
func HashSession(name string) SessionHash {
	if name == "" {
		return SessionHash{}
	}
	sum := sha256.Sum256([]byte(name))
	return SessionHash(sum[:len(SessionHash{})])
}

// A SaltedHash identifies a destination or a message id within one session.
type SaltedHash uint64

// HashWithSalt hashes value, salted with the session's name. That name is not
// stored, so a guess at value cannot be verified from the facts alone. The
// result is stored in facts, so it must never change.
func HashWithSalt(session, value string) SaltedHash {
	salted := binary.BigEndian.AppendUint32(make([]byte, 0, 256), uint32(len(session)))
	salted = append(salted, session...)
	salted = append(salted, value...)
	sum := sha256.Sum256(salted)
	return SaltedHash(binary.BigEndian.Uint64(sum[:]))
}
