package identity

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"encoding/json/jsontext"
	"encoding/json/v2"

	"sluice/event"
	"sluice/seal"
)

const sampleGenome = `{"agent":{"id":"invoices","name":"Invoice Helper","category":"finance",
"description":"Reads invoices and extracts their totals.","deliverable":"a table of invoice fields",
"external_actions":["sends e-mail"],"plan":{"seats":9007199254740992,"share":0.25,"trial":false}},
"germline":[{"id":"currency","text":"State amounts with their currency: €, ₹ or 💲."},{"id":"dates","text":"Use \"ISO\" dates. \ufffd"}],
"owner":null}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func loadExampleRing() *seal.Ring { return must(seal.Load("../seal/testdata/ring-v1.json")) }

// The sample was sealed with openssl, and its identity hash is of no template.
// Every later release must open it.
func TestStoredSample(t *testing.T) {
	genome, err := Open(loadExampleRing(), must(os.ReadFile("testdata/genome-v1.json")))
	if err != nil || genome.Agent.Name != "Invoice Helper" || len(genome.Germline) != 1 {
		t.Errorf("got %+v, %v", genome, err)
	}
}

func TestVerify(t *testing.T) {
	ring := seal.NewRing()
	sealed := string(must(Seal(ring, []byte(sampleGenome))))
	replaceOnce := func(old, with string) string {
		if !strings.Contains(sealed, old) {
			t.Fatalf("no %q to edit", old)
		}
		return strings.Replace(sealed, old, with, 1)
	}
	const mismatch = event.ReasonSealMismatch
	for name, c := range map[string]struct {
		ring     *seal.Ring
		genome   string
		expected event.Reason
	}{
		"sealed":               {ring, sealed, ""},
		"same number":          {ring, replaceOnce("0.25", "2.50e-1"), ""},
		"no keys":              {nil, sampleGenome, ""},
		"no keys, null seal":   {nil, `{"seal":null}`, ""},
		"no keys, surrogate":   {nil, `{"agent":{"id":"\ud800"}}`, ""},
		"no keys, sealed":      {nil, sealed, event.ReasonUnknownKey},
		"other ring":           {seal.NewRing(), sealed, event.ReasonUnknownKey},
		"unsealed":             {ring, sampleGenome, event.ReasonUnsealed},
		"unsealed, repeated":   {ring, `{"a":1,"a":2}`, event.ReasonUnsealed},
		"repeated name":        {ring, replaceOnce(`"name"`, `"name":"Pirate","name"`), mismatch},
		"repeated, escaped":    {ring, replaceOnce(`"name"`, `"n\u0061me":"Pirate","name"`), mismatch},
		"repeated germline":    {ring, replaceOnce(`"germline"`, `"germline":[],"germline"`), mismatch},
		"repeated seal":        {ring, replaceOnce(`"seal"`, `"seal":{},"seal"`), mismatch},
		"other letter case":    {ring, replaceOnce(`"germline"`, `"Germline":[],"germline"`), mismatch},
		"unknown field":        {ring, replaceOnce(`"owner"`, `"prompt":"x","owner"`), mismatch},
		"seal inside agent":    {ring, replaceOnce(`"name"`, `"seal":"x","name"`), mismatch},
		"field inside seal":    {ring, replaceOnce(`"mac"`, `"prompt":"x","mac"`), mismatch},
		"lone surrogate":       {ring, replaceOnce("\ufffd", `\ud800`), mismatch},
		"invalid UTF-8":        {ring, replaceOnce("\ufffd", "\xff"), mismatch},
		"number that rounds":   {ring, replaceOnce("9007199254740992", "9007199254740993"), mismatch},
		"fraction that rounds": {ring, replaceOnce("0.25", "0.250000000000000001"), mismatch},
		"newer seal":           {ring, replaceOnce(`"version": 1`, `"version": 2`), mismatch},
		"truncated":            {ring, sealed[:len(sealed)-1], event.ReasonMalformed},
		"two values":           {ring, sealed + "{}", event.ReasonMalformed},
		"not an object":        {nil, "null", event.ReasonMalformed},
	} {
		if err := Verify(c.ring, []byte(c.genome)); MapErrorToReason(err) != c.expected {
			t.Errorf("%s: got %v, expected %q", name, err, c.expected)
		}
	}
	if _, err := Seal(ring, []byte(replaceOnce(`"version": 1`, `"version": 2, "alg": "x"`))); !errors.Is(err, seal.ErrVersion) {
		t.Errorf("resealing a newer seal: %v", err)
	}
}

func TestSealRejectsAmbiguousGenomes(t *testing.T) {
	for _, member := range []string{
		`"n":1e400`, `"n":1e-400`, `"n":12345678901234567891`, `"s":"\udc00"`, `"Agent":{}`, `"germline":[{"id":"x"}]`,
		`"deep":` + strings.Repeat("[", 40) + strings.Repeat("]", 40),
	} {
		if _, err := Seal(seal.NewRing(), []byte(`{"agent":{"id":"a"},`+member+`}`)); err == nil {
			t.Errorf("sealed %s", member)
		}
	}
}

// canonicalizeByUnmarshal is a reference implementation of canonicalizer.content.
func canonicalizeByUnmarshal(genome []byte) (jsontext.Value, error) {
	var members map[string]jsontext.Value
	if err := json.Unmarshal(genome, &members); err != nil || members == nil {
		return nil, errSyntax
	}
	delete(members, "seal")
	delete(members, "identity_hash")
	content := jsontext.Value(must(json.Marshal(members)))
	err := content.Canonicalize()
	return content, err
}

func TestAnyChangeFails(t *testing.T) {
	ring, random := seal.NewRing(), rand.New(rand.NewPCG(1, 1))
	sealed := must(Seal(ring, []byte(sampleGenome)))
	expected := must(canonicalizeByUnmarshal(sealed))
	for offset := range sealed {
		for range 8 {
			insert := []byte{byte(random.IntN(128))}[:random.IntN(2)]
			changed := bytes.Join([][]byte{sealed[:offset], sealed[offset+random.IntN(2):]}, insert)
			if Verify(ring, changed) == nil && !bytes.Equal(must(canonicalizeByUnmarshal(changed)), expected) {
				t.Fatalf("verified:\n%s", changed)
			}
		}
	}
}

func TestReformattingPasses(t *testing.T) {
	ring, random := seal.NewRing(), rand.New(rand.NewPCG(2, 2))
	var genome any
	if err := json.Unmarshal(must(Seal(ring, []byte(sampleGenome))), &genome); err != nil {
		t.Fatal(err)
	}
	for range 300 {
		text := reformatRandomly(random, genome)
		if err := Verify(ring, []byte(text)); err != nil {
			t.Fatalf("%v:\n%s", err, text)
		}
	}
}

// reformatRandomly writes value with random whitespace, escapes, number forms and order.
func reformatRandomly(random *rand.Rand, value any) string {
	pickWhitespace := func() string { return []string{"", " ", "\r\n", "\t"}[random.IntN(4)] }
	var items []string
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			items = append(items, reformatRandomly(random, name)+":"+reformatRandomly(random, member))
		}
		return pickWhitespace() + "{" + strings.Join(items, ",") + "}" + pickWhitespace()
	case []any:
		for _, element := range value {
			items = append(items, reformatRandomly(random, element))
		}
		return "[" + pickWhitespace() + strings.Join(items, ",") + "]"
	case string:
		for _, r := range value {
			if r != '"' && random.IntN(4) > 0 {
				items = append(items, string(r))
				continue
			}
			for _, unit := range utf16.AppendRune(nil, r) {
				items = append(items, fmt.Sprintf(`\u%04X`, unit))
			}
		}
		return pickWhitespace() + `"` + strings.Join(items, "") + `"` + pickWhitespace()
	case float64:
		if value != 1 { // the seal's version
			return fmt.Sprintf([]string{"%.3f", "%G"}[random.IntN(2)], value)
		}
	}
	return string(must(json.Marshal(value))) + pickWhitespace()
}

func FuzzCanonical(f *testing.F) {
	for _, seed := range []string{
		sampleGenome, `{}`, `{"seal":1}`, `{"a":[[],{},-0,1E2,1e21,"\u007f\u2028\/"],"":null}`,
		`{"\ufb33":1,"\ud83d\ude00":2,"€":3,"\r":4,"1":5}`, `{"a":1,"a":1}`, `{"a":01}`, `{"a":[1,]}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, genome []byte) {
		var c canonicalizer
		err := c.canonicalize(genome)
		expected, libraryErr := canonicalizeByUnmarshal(genome)
		switch {
		case err == nil && (libraryErr != nil || !bytes.Equal(c.content, expected)):
			t.Errorf("got %s, expected %s, %v", c.content, expected, libraryErr)
		case err != nil && libraryErr == nil && !strings.Contains(err.Error(), "digits") && !strings.Contains(err.Error(), "nested"):
			t.Errorf("rejected: %v", err)
		}
	})
}

func newTwoKilobyteGenome(ring *seal.Ring) []byte {
	var genes strings.Builder
	for i := range 14 {
		fmt.Fprintf(&genes, `{"id":"gene_%d","text":"State amounts with their currency, and name the page that each came from."},`, i)
	}
	sealed := jsontext.Value(must(Seal(ring, []byte(strings.Replace(sampleGenome, `"germline":[`, `"germline":[`+genes.String(), 1)))))
	_ = sealed.Compact()
	return sealed
}

func BenchmarkVerify(b *testing.B) {
	ring := seal.NewRing()
	genome := newTwoKilobyteGenome(ring)
	b.SetBytes(int64(len(genome)))
	for b.Loop() {
		if err := Verify(ring, genome); err != nil {
			b.Fatal(err)
		}
	}
}

// Stored seals depend on these exact bytes.
func TestCanonicalForm(t *testing.T) {
	const genome = ` { "\ufb33":1.0, "\ud83d\ude00":[-0,1E2,1e21,1e-7], "s\u0065al":{"version":1.0},
		"identity_hash":"x", "b":{"seal":"\u0041\/<\u001f\n","":null} } `
	const expected = `{"b":{"":null,"seal":"A/<\u001f\n"},"😀":[0,100,1e+21,1e-7],"` + "\ufb33" + `":1}`
	var c canonicalizer
	if err := c.canonicalize([]byte(genome)); err != nil || string(c.content) != expected || string(c.seal) != `{"version":1}` {
		t.Errorf("got content %s, seal %s, error %v; expected content %s", c.content, c.seal, err, expected)
	}
}

func TestCanonicalizeErrors(t *testing.T) {
	nestValue := func(depth int, value string) string {
		return `{"a":` + strings.Repeat("[", depth-1) + value + strings.Repeat("]", depth-1) + "}"
	}
	for genome, expected := range map[string]error{
		nestValue(maxDepth, "1"):   nil,
		nestValue(maxDepth, "[]"):  nil,
		nestValue(maxDepth, "[1]"): errTooDeep,
		`{"a":{"b":1,"\u0062":2}}`: errDuplicateName,
		`{"a":"\ud800"}`:           errInvalidEscape,
		"{\"a\":\"\xff\"}":         errInvalidUTF8,
		`{"a":9007199254740993}`:   errInexactNumber,
		`{"a":1,}`:                 errSyntax,
		`{} {}`:                    errSyntax,
		`[]`:                       errSyntax,
	} {
		if err := new(canonicalizer).canonicalize([]byte(genome)); !errors.Is(err, expected) {
			t.Errorf("%q: got %v, expected %v", genome, err, expected)
		}
	}
}
