package identity

import (
	"encoding/json/jsontext"
	"math/rand/v2"
	"slices"
	"testing"

	"sluice/seal"
)

func TestFastPathAcceptsOnlyWhatTheFullCheckAccepts(t *testing.T) {
	ring, random := seal.NewRing(), rand.New(rand.NewPCG(5, 6))
	indented := must(Seal(ring, []byte(sampleGenome)))
	compact := jsontext.Value(slices.Clone(indented))
	if err := compact.Compact(); err != nil {
		t.Fatal(err)
	}
	insertions := []string{" ", ",", "}", "{", `"`, "\xff", "0", `"seal":null,`, `"identity_hash":"",`, `"agent":{},`}
	var c canonicalizer
	for _, sealed := range [][]byte{indented, compact} {
		if !c.verifyAsWritten(ring, sealed) {
			t.Errorf("the fast path rejected %s", sealed)
		}
		for range 10_000 {
			index := random.IntN(len(sealed))
			mutated := slices.Concat(sealed[:index], []byte(insertions[random.IntN(len(insertions))]), sealed[index+random.IntN(2):])
			if c.verifyAsWritten(ring, mutated) && (c.canonicalize(mutated) != nil || c.verifySeal(ring) != nil) {
				t.Fatalf("only the fast path accepted %s", mutated)
			}
		}
	}
}
