package seal

import (
	"errors"
	"fmt"
	"time"

	"encoding/json/jsontext"
	"encoding/json/v2"
)

// An Erasure states that a subject's data was erased.
type Erasure struct {
	// Subject is the subject's pseudonym: the statement outlives the data, so
	// it must not hold the id.
	Subject string    `json:"subject"`
	Scope   string    `json:"scope"` // what was erased, in the issuer's words
	Time    time.Time `json:"time"`
}

// A certificate is the stored format. Seal covers the RFC 8785 form of Erasure.
type certificate struct {
	Erasure jsontext.Value `json:"erasure"`
	Seal    *Seal          `json:"seal"`
}

// Certify returns an erasure certificate, as JSON, for the subject with the
// given id.
func (r *Ring) Certify(id, scope string, erased time.Time) ([]byte, error) {
	if r == nil {
		return nil, errors.New("a certificate needs a key ring")
	}
	if id == "" {
		return nil, errors.New("a certificate needs a subject")
	}
	statement, err := json.Marshal(Erasure{Subject: r.Pseudonym(id), Scope: scope, Time: erased.UTC().Truncate(time.Second)})
	if err != nil {
		return nil, err
	}
	c := certificate{Erasure: statement}
	if err := c.Erasure.Canonicalize(); err != nil {
		return nil, err
	}
	c.Seal = r.Sign(erasure, c.Erasure)
	return json.Marshal(c, jsontext.WithIndent("  "))
}

// VerifyCertificate checks what [Ring.Certify] returned and gives its
// statement. Compare the Subject with [Ring.Pseudonym] to learn whose it is.
func (r *Ring) VerifyCertificate(data []byte) (Erasure, error) {
	var c certificate
	if err := json.Unmarshal(data, &c, json.RejectUnknownMembers(true)); err != nil {
		return Erasure{}, fmt.Errorf("not an erasure certificate: %w", err)
	}
	if c.Erasure.Canonicalize() != nil {
		return Erasure{}, errors.New(`not an erasure certificate: it has no "erasure"`)
	}
	if c.Seal == nil {
		return Erasure{}, ErrUnsealed
	}
	if err := r.Verify(erasure, c.Erasure, c.Seal); err != nil {
		return Erasure{}, err
	}
	var statement Erasure
	err := json.Unmarshal(c.Erasure, &statement)
	return statement, err
}
