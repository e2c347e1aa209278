package store

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"sluice/gate"
	"sluice/internal/service/search"
)

// flipSessionBit flips a bit in each copy of the session's hash in content.
func flipSessionBit(content []byte, session string) []byte {
	hash := gate.HashSession(session)
	flipped := hash
	flipped[5] ^= 1
	return bytes.ReplaceAll(content, hash[:], flipped[:])
}

// zeroPage returns content with the page at index zeroed.
func zeroPage(content []byte, index int) []byte {
	content = slices.Clone(content)
	clear(content[index*os.Getpagesize():][:os.Getpagesize()])
	return content
}

// damages returns a file's new content, or nil to delete it.
var damages = map[string]func(content []byte) []byte{
	"deleted":        func([]byte) []byte { return nil },
	"empty":          func([]byte) []byte { return []byte{} },
	"truncated":      func(content []byte) []byte { return content[:2*os.Getpagesize()] },
	"overwritten":    func([]byte) []byte { return bytes.Repeat([]byte("junk"), 5000) },
	"zeroed meta 0":  func(content []byte) []byte { return zeroPage(content, 0) },
	"zeroed meta 1":  func(content []byte) []byte { return zeroPage(content, 1) },
	"flipped in key": func(content []byte) []byte { return flipSessionBit(content, "restricted") },
}

func (r *storeFixture) damageFile(damage func([]byte) []byte) {
	content, err := os.ReadFile(r.path)
	r.requireNoError(err)
	if content = damage(content); content == nil {
		r.requireNoError(os.Remove(r.path))
	} else {
		r.requireNoError(os.WriteFile(r.path, content, 0o600))
	}
}

func (r *storeFixture) stopStore() {
	r.requireNoError(r.Close())
	r.Store = nil
}

func TestDamageNeverLiftsARestriction(t *testing.T) {
	for name, damage := range damages {
		for _, isRunning := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "/running=", isRunning), func(t *testing.T) {
				r := newFixture(t, nil)
				r.expectSteps("restricted", "attack=block")
				if isRunning {
					r.writeMu.Lock()
					r.damageFile(damage)
					r.writeMu.Unlock()
					r.expectSteps("later", "attack=block")
				} else {
					r.stopStore()
					r.damageFile(damage)
					r.restartStore()
				}
				r.expectSteps("restricted", "call=deny")
				r.restartStore()
				r.expectSteps("restricted", "call=deny")
			})
		}
	}
}

func TestFormat1WithUnusualSessionNamesOpensWhole(t *testing.T) {
	r := newFixture(t, readCompressedFile(t, "testdata/format1-names.db.gz"))
	for range 2 {
		causes, _, err := r.NewCauseSource().FindPage(context.Background(), search.Query{Limit: 100})
		if err != nil || len(causes) != r.CountRestrictedSessions() || len(causes) < 54 || r.lossCount.Load() != 0 {
			t.Errorf("%d causes, %d losses, error %v", len(causes), r.lossCount.Load(), err)
		}
		r.expectSteps("s0", "call=allow")
		r.expectSteps("s1", "call=allow")
		r.expectSteps("s2", "call=deny")
		r.restartStore()
	}
}

func TestDamageToFormat1IsDetected(t *testing.T) {
	for name, damage := range damages {
		if content := damage(readCompressedFile(t, "testdata/format1.db.gz")); content != nil {
			t.Run(name, func(t *testing.T) { newFixture(t, content).expectSteps("any", "call=deny") })
		}
	}
}

func TestRandomBitFlipsNeverLiftARestriction(t *testing.T) {
	r, random := newFixture(t, nil), rand.New(rand.NewPCG(3, 4))
	for i := range 54 {
		r.expectSteps(fmt.Sprint(i), "attack=block")
	}
	r.stopStore()
	intact, _ := os.ReadFile(r.path)
	checkpoint, _ := os.ReadFile(getCheckpointPath(r.path))
	for range 40 {
		content := slices.Clone(intact)
		content[random.IntN(len(bytes.TrimRight(content, "\x00")))] ^= 1 << random.IntN(8)
		r.requireNoError(os.Remove(r.path))
		r.requireNoError(os.WriteFile(r.path, content, 0o600))
		r.requireNoError(os.WriteFile(getCheckpointPath(r.path), checkpoint, 0o600))
		r.restartStore()
		for i := range 54 {
			r.expectSteps(fmt.Sprint(i), "call=deny")
		}
		r.stopStore()
	}
	r.restartStore()
}

func TestOlderCopyIsALoss(t *testing.T) {
	r := newFixture(t, nil)
	older, _ := os.ReadFile(r.path)
	r.expectSteps("restricted", "attack=block")
	r.stopStore()
	r.damageFile(func([]byte) []byte { return older })
	r.restartStore()
	r.expectSteps("restricted", "call=deny")
}

func TestDeletionWhileRunningLosesNothing(t *testing.T) {
	r := newFixture(t, nil)
	r.expectSteps("traced", "flagged=allow")
	r.requireNoError(os.Remove(r.path))
	if r.Err() == nil {
		t.Error("Err() is nil after the deletion")
	}
	r.restartStore()
	r.expectSteps("traced", "call=allow send=deny")
}

func TestLossRestrictsUntilMessageReleaseOrAcceptance(t *testing.T) {
	r := newFixture(t, nil)
	r.expectSteps("restricted", "attack=block")
	r.expectSteps("salvaged", "attack=block")
	r.expectSteps("traced", "flagged=allow")
	r.stopStore()
	r.damageFile(damages["flipped in key"])
	r.restartStore()
	r.expectSteps("cleared", "call=deny message=clear")
	r.expectSteps("released", "call=deny release=clear")
	r.expectSteps("attacked", "call=deny attack=block")
	r.restartStore()
	r.expectSteps("cleared", "call=allow")
	r.expectSteps("released", "call=allow")
	r.expectSteps("other", "call=deny")
	if cause, err := r.GetCause("other"); cause == nil || r.lossCount.Load() != 1 {
		t.Errorf("cause %v, error %v, %d losses reported", cause, err, r.lossCount.Load())
	}

	for _, expected := range []bool{true, false} {
		if actual, err := r.AcceptLoss(); actual != expected || err != nil {
			t.Errorf("AcceptLoss() = %v, %v; expected %v", actual, err, expected)
		}
		r.expectSteps("other", "call=allow")
		r.expectSteps("salvaged", "call=deny")
		r.expectSteps("attacked", "call=deny")
		r.expectSteps("traced", "send=deny")
		r.restartStore()
	}
}
