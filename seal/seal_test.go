package seal

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestVerify(t *testing.T) {
	message := []byte("message")
	ring := NewRing()
	good := ring.Sign(Germline, message)
	rotated := ring.Rotate()
	modifySeal := func(change func(*Seal)) *Seal { s := *good; change(&s); return &s }
	for name, c := range map[string]struct {
		ring     *Ring
		seal     *Seal
		expected error
	}{
		"good":              {ring, good, nil},
		"after rotation":    {rotated, good, nil},
		"no version":        {ring, modifySeal(func(s *Seal) { s.Version = 0 }), nil},
		"no keys, no seal":  {nil, nil, nil},
		"no keys":           {nil, good, ErrUnknownKey},
		"retired":           {must(rotated.Retire(good.Key)), good, ErrUnknownKey},
		"newer key":         {ring, rotated.Sign(Germline, message), ErrUnknownKey},
		"stripped":          {ring, nil, ErrUnsealed},
		"other message":     {ring, ring.Sign(Germline, nil), ErrMismatch},
		"for pins":          {ring, ring.Sign(Pins, message), ErrMismatch},
		"for a certificate": {ring, ring.Sign(erasure, message), ErrMismatch},
		"other key":         {rotated, modifySeal(func(s *Seal) { s.Key = rotated.Keys()[1].ID }), ErrMismatch},
		"truncated":         {ring, modifySeal(func(s *Seal) { s.MAC = s.MAC[:32] }), ErrMismatch},
		"empty":             {ring, modifySeal(func(s *Seal) { s.MAC = "" }), ErrMismatch},
		"newer version":     {ring, modifySeal(func(s *Seal) { s.Version++ }), ErrVersion},
	} {
		if got := c.ring.Verify(Germline, message, c.seal); !errors.Is(got, c.expected) {
			t.Errorf("%s: got %v, expected %v", name, got, c.expected)
		}
	}
}

func TestRetireKeepsTheSigningKey(t *testing.T) {
	ring := NewRing().Rotate()
	for _, id := range []string{ring.Keys()[1].ID, "unknown"} {
		if _, err := ring.Retire(id); err == nil {
			t.Errorf("retired %q", id)
		}
	}
}

func TestPseudonymsAreStableAcrossRotation(t *testing.T) {
	ring := NewRing()
	later := must(ring.Rotate().Retire(ring.Keys()[0].ID))
	if p := ring.Pseudonym("a"); p != later.Pseudonym("a") || p == ring.Pseudonym("b") || p == NewRing().Pseudonym("a") {
		t.Error("a pseudonym must depend on the id and the ring, and on no key")
	}
}

// The samples were made with openssl. Every later release must open them.
func TestStoredSamples(t *testing.T) {
	ring := must(Load("testdata/ring-v1.json"))
	got, err := ring.VerifyCertificate(must(os.ReadFile("testdata/certificate-v1.json")))
	expected := Erasure{ring.Pseudonym("alice"), "learned genes", time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)}
	if err != nil || got != expected {
		t.Errorf("got %v, %v; expected %v", got, err, expected)
	}
}

func TestCertificates(t *testing.T) {
	ring := NewRing()
	issued := string(must(ring.Certify("alice", "genes", time.Unix(0, 0))))
	if _, err := ring.VerifyCertificate([]byte(issued)); err != nil || strings.Contains(issued, "alice") {
		t.Fatalf("%v: %s", err, issued)
	}
	for _, modification := range [][2]string{
		{"genes", "all"}, {"1970", "1971"}, {"p_", "p_0"},
		{`"scope"`, `"scope":"all","scope"`}, {`"scope"`, `"note":1,"scope"`}, {`"seal"`, `"note":1,"seal"`},
	} {
		if _, err := ring.VerifyCertificate([]byte(strings.Replace(issued, modification[0], modification[1], 1))); err == nil {
			t.Errorf("accepted the edit %q", modification)
		}
	}
	if _, err := (*Ring)(nil).VerifyCertificate([]byte(`{"erasure":{}}`)); !errors.Is(err, ErrUnsealed) {
		t.Errorf("no keys and no seal: %v", err)
	}
}

func TestCreate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "keys.json")
	ring := must(Create(path))
	if _, err := Create(path); !errors.Is(err, fs.ErrExist) {
		t.Errorf("second Create: %v", err)
	}
	if err := must(Load(path)).Verify(Pins, nil, ring.Sign(Pins, nil)); err != nil {
		t.Error(err)
	}
	if mode := must(os.Stat(path)).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("mode %v", mode)
	}
	if entries := must(os.ReadDir(filepath.Dir(path))); len(entries) != 1 {
		t.Errorf("unexpected files: %v", entries)
	}
}

func rotateRing(r *Ring) (*Ring, error) { return r.Rotate(), nil }

func TestConcurrentUpdatesLoseNoKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "keys.json")
	must(Create(path))
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { must(Update(path, rotateRing)) })
	}
	wg.Wait()
	if keys := must(Load(path)).Keys(); len(keys) != 9 {
		t.Errorf("%d keys, expected 9", len(keys))
	}
}

func TestUpdateDoesNotModifyNewerRing(t *testing.T) {
	path, newer := filepath.Join(t.TempDir(), "keys.json"), []byte(`{"version":2,"keys":{}}`)
	if err := os.WriteFile(path, newer, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Update(path, rotateRing); !errors.Is(err, ErrVersion) || !bytes.Equal(must(os.ReadFile(path)), newer) {
		t.Errorf("got %v", err)
	}
}

func TestSecretsAreNeverShown(t *testing.T) {
	sample := string(must(os.ReadFile("testdata/ring-v1.json")))
	ring := must(Parse([]byte(sample)))
	shown := fmt.Sprintf("%v %+v %#v %v", ring, ring, ring, ring.Keys())
	for _, modification := range [][2]string{{"1e1f", "1e"}, {"1e1f", "1e1g"}, {`"secret"`, `"other"`}, {"example", "a b"}, {"]", ""}} {
		_, err := Parse([]byte(strings.Replace(sample, modification[0], modification[1], 1)))
		if err == nil {
			t.Fatalf("accepted the edit %q", modification)
		}
		shown += err.Error()
	}
	for _, secret := range []string{"0a0b0c0d", "10 11 12 13", "0xa, 0xb", "42 43 44 45"} {
		if strings.Contains(shown, secret) {
			t.Errorf("%q is in %s", secret, shown)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/ring-v1.json")))
	f.Fuzz(func(t *testing.T, data []byte) {
		if ring, err := Parse(data); err == nil && ring.Verify(Pins, data, ring.Sign(Pins, data)) != nil {
			t.Error("a ring that opens must verify its own seal")
		}
	})
}

func FuzzCertificate(f *testing.F) {
	ring, sample := must(Load("testdata/ring-v1.json")), must(os.ReadFile("testdata/certificate-v1.json"))
	expected := must(ring.VerifyCertificate(sample))
	f.Add(sample)
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := ring.VerifyCertificate(data); err == nil && got != expected {
			t.Errorf("forged %v", got)
		}
	})
}
