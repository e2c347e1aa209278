package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"sluice/event"
	"sluice/gate"
	"sluice/internal/fileio/boltfile"
	"sluice/internal/service/search"
)

var policy = gate.DefaultPolicy()

// newFindings returns the findings for an event of the named scenario.
func newFindings(session, sort string) *gate.Findings {
	f := &gate.Findings{Session: gate.HashSession(session), Policy: &policy, Decision: event.Decision{Session: session}}
	destination := []gate.DestinationRef{{Scopes: []gate.SaltedHash{gate.HashWithSalt(session, "x@example.com")}}}
	switch sort {
	case "attack":
		f.Decision.Kind, f.Decision.Signals = event.ToolResult, []event.Signal{{Rule: "r", Confidence: 1}}
	case "flagged":
		f.Decision.Kind, f.FlaggedDestinations = event.ToolResult, destination[0].Scopes
	case "message":
		f.Decision.Kind, f.FromUser = event.UserMessage, true
	case "naming":
		f.Decision.Kind, f.FromUser, f.Destinations = event.UserMessage, true, destination
	case "call":
		f.Decision.Kind = event.ToolCall
	case "send":
		f.Decision.Kind, f.Destinations = event.ToolCall, destination
	case "release":
		f.Decision.Kind = event.Release
	}
	return f
}

// A storeFixture is a store whose disk can be made full, and which can be restarted.
type storeFixture struct {
	*Store
	t    *testing.T
	path string
	full atomic.Bool

	lossCount atomic.Int32
}

var errFull = errors.New("the disk is full")

func newFixture(t *testing.T, content []byte) *storeFixture {
	r := &storeFixture{t: t, path: filepath.Join(t.TempDir(), "facts.db")}
	if content != nil {
		r.requireNoError(os.WriteFile(r.path, content, 0o600))
	}
	r.restartStore()
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func (r *storeFixture) requireNoError(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *storeFixture) restartStore() {
	if r.Store != nil {
		r.requireNoError(r.Close())
	}
	store, err := Open(r.path, Options{OnLoss: func(error) { r.lossCount.Add(1) }})
	r.requireNoError(err)
	store.writeMu.Lock()
	defer store.writeMu.Unlock()
	store.db.Load().NoSync = true
	store.update = func(write func(*bolt.Tx) error) error {
		if r.full.Load() {
			return errFull
		}
		return store.db.Load().Update(write)
	}
	r.Store = store
}

// expectSteps runs steps such as "attack=block".
func (r *storeFixture) expectSteps(session, steps string) {
	r.t.Helper()
	for step := range strings.FieldsSeq(steps) {
		sort, expected, _ := strings.Cut(step, "=")
		f := newFindings(session, sort)
		if r.Decide(f).Wait() != nil {
			f.Decision.Action = event.Error
		}
		if got := string(f.Decision.Action); got != expected {
			r.t.Fatalf("session %s, %s: got %s, expected %s", session, sort, got, expected)
		}
	}
}

func (r *storeFixture) countKeys() (n int) {
	r.requireNoError(r.db.Load().View(func(tx *bolt.Tx) error {
		n = tx.Bucket(factsBucket).Stats().KeyN + tx.Bucket(causesBucket).Stats().KeyN
		return nil
	}))
	return n
}

func TestAgreesWithMemoryAcrossRestarts(t *testing.T) {
	r, oracle, random := newFixture(t, nil), gate.NewState(), rand.New(rand.NewPCG(1, 2))
	// Allowlisting is excluded: before a destination is tainted, it is soft state.
	sorts := []string{"attack", "flagged", "message", "call", "send", "release"}
	for i := range 3000 {
		session, sort := fmt.Sprint(random.IntN(8)), sorts[random.IntN(len(sorts))]
		expected := newFindings(session, sort)
		oracle.Decide(int64(i), expected, nil)
		r.expectSteps(session, sort+"="+string(expected.Decision.Action))
		if random.IntN(50) == 0 {
			r.restartStore()
		}
		causes, _, err := r.NewCauseSource().FindPage(context.Background(), search.Query{Limit: 100})
		r.requireNoError(err)
		cause, err := r.GetCause(session)
		r.requireNoError(err)
		if len(causes) != oracle.CountRestrictedSessions() || (cause != nil) != expected.Decision.Restricted {
			t.Fatalf("event %d: %d causes for %d restricted sessions; this one's is %v", i, len(causes), oracle.CountRestrictedSessions(), cause)
		}
	}
}

func TestRestrictionAppliesAfterWriteError(t *testing.T) {
	r := newFixture(t, nil)
	r.full.Store(true)
	r.expectSteps("a", "attack=error call=error")
	r.expectSteps("b", "flagged=error send=error")
	r.expectSteps("bystander", "call=allow")
	if !errors.Is(r.Err(), errFull) {
		t.Errorf("Err() = %v", r.Err())
	}
	r.full.Store(false)
	for r.Err() != nil { // with no event to prompt it
		time.Sleep(10 * time.Millisecond)
	}
	r.restartStore()
	r.expectSteps("a", "call=deny")
	r.expectSteps("b", "send=deny")
}

func TestClearIsDiscardedAfterWriteError(t *testing.T) {
	for _, lifting := range []string{"message", "naming", "release"} {
		r := newFixture(t, nil)
		r.expectSteps("a", "attack=block")
		r.expectSteps("b", "flagged=allow")
		r.full.Store(true)
		r.expectSteps("a", lifting+"=error call=deny")
		if lifting != "message" {
			r.expectSteps("b", lifting+"=error send=deny")
		}
		r.full.Store(false)
		r.expectSteps("other", "attack=block")
		for range 2 {
			r.expectSteps("a", "call=deny")
			r.expectSteps("b", "send=deny")
			r.restartStore()
		}
	}
}

func TestGroupCommitBlocksOnlyItsSessions(t *testing.T) {
	r := newFixture(t, nil)
	begun, goOn := make(chan struct{}, 10), make(chan struct{})
	r.update = func(write func(*bolt.Tx) error) error {
		begun <- struct{}{}
		<-goOn
		return r.db.Load().Update(write)
	}
	receipts := []Receipt{r.Decide(newFindings("a", "attack"))}
	<-begun
	r.expectSteps("bystander", "call=allow")
	for i := range 100 {
		receipts = append(receipts, r.Decide(newFindings(fmt.Sprint(i), "attack")))
	}
	time.AfterFunc(20*time.Millisecond, func() { close(goOn) })
	r.expectSteps("a", "call=deny")
	for _, receipt := range receipts {
		r.requireNoError(receipt.Wait())
	}
	if len(begun) != 1 {
		t.Errorf("100 restrictions took %d writes", len(begun))
	}
}

func TestObsoleteFactsAreDeleted(t *testing.T) {
	r := newFixture(t, nil)
	for range 200 {
		r.expectSteps("a", "attack=block message=clear")
	}
	if r.countKeys() > 2 {
		t.Errorf("%d keys are left of a session that is open", r.countKeys())
	}
	r.expectSteps("a", "flagged=allow attack=block release=clear")
	if r.countKeys() != 0 {
		t.Errorf("%d keys are left after a release", r.countKeys())
	}
}

func readCompressedFile(t *testing.T, path string) []byte {
	packed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	unpacked, _ := gzip.NewReader(bytes.NewReader(packed))
	content, _ := io.ReadAll(unpacked)
	return content
}

func TestOpensFormat1(t *testing.T) {
	r := newFixture(t, readCompressedFile(t, "testdata/format1.db.gz"))
	r.restartStore()
	if cause, err := r.GetCause("restricted"); err != nil || cause.Decision.Reason != event.ReasonThreshold {
		t.Errorf("the cause is %v, %v", cause, err)
	}
	r.expectSteps("restricted", "call=deny")
	r.expectSteps("traced", "call=allow send=deny")
	r.expectSteps("cleared", "call=allow")
}

func TestNewerFormatIsRejectedAndNotModified(t *testing.T) {
	path := filepath.Join(t.TempDir(), "facts.db")
	db, err := boltfile.Open(path, formatVersion+1)
	if err != nil || db.Close() != nil {
		t.Fatal(err)
	}
	before, _ := os.ReadFile(path)
	_, err = Open(path, Options{})
	if after, _ := os.ReadFile(path); !strings.Contains(fmt.Sprint(err), "upgrade Sluice") || !bytes.Equal(before, after) {
		t.Errorf("got %v, expected a version error and an unmodified file", err)
	}
}

func TestSecondOpenFails(t *testing.T) {
	if _, err := Open(newFixture(t, nil).path, Options{}); !errors.Is(err, ErrInUse) {
		t.Errorf("got %v", err)
	}
}
