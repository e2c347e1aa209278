package gate

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unique"

	"sluice/event"
)

// A FactKind says how a fact changes its session.
type FactKind uint8

// The kinds of fact. The facts of one event apply in this order, so that a
// restriction wins a tie. The numbers are part of the stored format.
const (
	Released      FactKind = 1 // an operator discarded all earlier state
	Cleared       FactKind = 2 // a user message cleared the restriction
	Untainted     FactKind = 3 // the user named destinations that were denied
	Tainted       FactKind = 4 // a flagged result named destinations
	TaintOverflow FactKind = 5 // MaxTaints was exceeded: all destinations count as tainted
	Restricted    FactKind = 6 // with the zero session hash, every session is restricted
	Flagged       FactKind = 7 // the event is a cause of its session's restriction
	Delivered     FactKind = 8 // has the zero session hash, and lists recent events of any session
)

// A FactKey identifies a fact. Writing a fact is idempotent.
type FactKey struct {
	Session SessionHash
	Offset  int64 // of the event that caused the fact
	Kind    FactKind
}

// A Fact is one immutable change to a session's state.
type Fact struct {
	FactKey
	cause  unique.Handle[factCause] // interned, since Restore holds millions of facts
	hashes []SaltedHash             // destinations; for Cleared, Flagged and Delivered, events
}

// A factCause describes the decision that produced a fact.
type factCause struct {
	reason  event.Reason
	ruleSet string
	// trialAgent is the agent in whose trial a restrictive fact arose, or noTrial.
	trialAgent AgentHash
}

// compareFacts defines the order in which facts apply.
func compareFacts(a, b Fact) int {
	return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Kind, b.Kind))
}

// IsPermissive reports whether the fact allows something that was denied before it.
func (k FactKey) IsPermissive() bool { return k.Kind <= Untainted }

// isRestrictive reports whether a fact of the kind denies something.
func (k FactKind) isRestrictive() bool { return k >= Tainted && k <= Restricted }

// getFormatVersion returns the version of the stored format that introduced the
// kind, which is the one that its facts are written in outside a trial.
func (k FactKind) getFormatVersion() byte {
	if k > Restricted {
		return 2
	}
	return 1
}

// trialFormatVersion is the format of a restrictive fact that has a trial's agent.
const trialFormatVersion = 2

// Sizes in the stored format, in bytes.
const (
	keySize       = len(SessionHash{}) + 8 + 1
	hashSize      = 8
	agentHashSize = 4
)

// AppendKey appends the stored form of the key to dst: the session hash, the
// offset (big-endian) and the kind.
func (k FactKey) AppendKey(dst []byte) []byte {
	dst = append(dst, k.Session[:]...)
	dst = binary.BigEndian.AppendUint64(dst, uint64(k.Offset))
	return append(dst, byte(k.Kind))
}

// AppendValue appends the stored form of the fact's value to dst: the format
// version, the reason and the rule set (each terminated by a zero byte), the
// agent's hash if the fact is from a trial, and the other hashes (all big-endian).
func (f Fact) AppendValue(dst []byte) []byte {
	cause := f.cause.Value()
	version := f.Kind.getFormatVersion()
	if cause.trialAgent != noTrial {
		version = trialFormatVersion
	}
	dst = append(dst, version)
	dst = append(append(dst, cause.reason...), 0)
	dst = append(append(dst, cause.ruleSet...), 0)
	if cause.trialAgent != noTrial {
		dst = binary.BigEndian.AppendUint32(dst, uint32(cause.trialAgent))
	}
	for _, hash := range f.hashes {
		dst = binary.BigEndian.AppendUint64(dst, uint64(hash))
	}
	return dst
}

var errDamagedFact = errors.New("a stored fact is damaged")

// ParseFactKey decodes the output of [FactKey.AppendKey].
func ParseFactKey(key []byte) (FactKey, error) {
	if len(key) != keySize {
		return FactKey{}, fmt.Errorf("%w: its key has %d bytes, expected %d", errDamagedFact, len(key), keySize)
	}
	k := FactKey{
		Session: SessionHash(key),
		Offset:  int64(binary.BigEndian.Uint64(key[len(SessionHash{}):])),
		Kind:    FactKind(key[keySize-1]),
	}
	if k.Offset < 0 || k.Kind < Released || k.Kind > Delivered {
		return FactKey{}, fmt.Errorf("%w: its key has offset %d and kind %d", errDamagedFact, k.Offset, k.Kind)
	}
	return k, nil
}

// ParseFact decodes a stored fact, and retains neither key nor value. It returns
// an error for a damaged fact, and for one of a later format version.
func ParseFact(key, value []byte) (Fact, error) {
	k, err := ParseFactKey(key)
	factVersion := k.Kind.getFormatVersion()
	isFromTrial := k.Kind.isRestrictive() && len(value) > 0 && value[0] == trialFormatVersion
	if isFromTrial {
		factVersion = trialFormatVersion
	}
	if len(value) > 0 && value[0] > factVersion {
		return Fact{}, fmt.Errorf("a stored fact has format %d, which this build does not read for its kind: upgrade Sluice", value[0])
	}
	if err != nil {
		return Fact{}, err
	}
	if len(value) == 0 || value[0] != factVersion {
		return Fact{}, fmt.Errorf("%w: the value for offset %d has no format version", errDamagedFact, k.Offset)
	}
	reason, rest, _ := strings.Cut(string(value[1:]), "\x00")
	ruleSet, hashBytes, isTerminated := strings.Cut(rest, "\x00")
	cause := factCause{reason: event.Reason(reason), ruleSet: ruleSet}
	if isFromTrial && len(hashBytes) >= agentHashSize {
		cause.trialAgent, hashBytes = AgentHash(binary.BigEndian.Uint32([]byte(hashBytes[:agentHashSize]))), hashBytes[agentHashSize:]
	}
	if !isTerminated || len(hashBytes)%hashSize != 0 || isFromTrial && cause.trialAgent == noTrial {
		return Fact{}, fmt.Errorf("%w: the value for offset %d is truncated at %d bytes", errDamagedFact, k.Offset, len(value))
	}
	f := Fact{FactKey: k, cause: unique.Make(cause)}
	for b := value[len(value)-len(hashBytes):]; len(b) > 0; b = b[hashSize:] {
		f.hashes = append(f.hashes, SaltedHash(binary.BigEndian.Uint64(b)))
	}
	return f, nil
}
