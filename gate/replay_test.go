package gate_test

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sluice/event"
	"sluice/gate"
)

// newRandomFindings returns a random event in one of three sessions. Its user
// messages name no destinations, because the allowlist is soft state that a
// restore may lose.
func newRandomFindings(rng *rand.Rand, offset int) gate.Findings {
	destination := gate.SaltedHash(rng.IntN(4))
	f := []gate.Findings{
		newAttack(), newFlaggedResult(destination), newCall(), newCall(destination), newCall(destination), newFindings(event.Release),
		newUserMessage(strconv.Itoa(offset)), newUserMessage(""), newFindings(event.Unscanned),
	}[rng.IntN(9)]
	if f.FromUser && rng.IntN(4) == 0 {
		f.Decision.Signals = newAttack().Decision.Signals
	}
	f.Decision.Session = strconv.Itoa(rng.IntN(3))
	f.Session = gate.HashSession(f.Decision.Session)
	return f
}

// A compactedLog keeps facts in their stored form.
type compactedLog map[string][]byte

func (l compactedLog) writeFacts(facts []gate.Fact) {
	for _, f := range facts {
		l[string(f.AppendKey(nil))] = f.AppendValue(nil)
	}
}

func (l compactedLog) restoreState(t *testing.T, next int) *gate.State {
	var facts []gate.Fact
	for key, value := range l {
		f, err := gate.ParseFact([]byte(key), value)
		if err != nil {
			t.Fatal(err)
		}
		facts = append(facts, f)
	}
	return gate.Restore(facts, int64(next))
}

func TestCrashesAndCompactionChangeNoDecision(t *testing.T) {
	for seed := range uint64(500) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var events []gate.Findings
		var expected []event.Decision
		for reference := gate.NewState(); len(events) < 80; {
			f := newRandomFindings(rng, len(events))
			events = append(events, f)
			reference.Decide(reference.NextOffset(), &f, nil)
			expected = append(expected, f.Decision)
		}

		log, committed := compactedLog{}, 0
		state := log.restoreState(t, 0)
		for offset := 0; offset < len(events); {
			f := events[offset]
			facts := state.Decide(int64(offset), &f, nil)
			if got := f.Decision; formatDecision(got) != formatDecision(expected[offset]) || got.Restricted != expected[offset].Restricted {
				t.Fatalf("seed %d, offset %d: got %+v, expected %+v", seed, offset, got, expected[offset])
			}
			if rng.IntN(8) == 0 { // a crash, with only some of the facts written
				log.writeFacts(facts[:rng.IntN(len(facts)+1)])
				state, offset = log.restoreState(t, committed), committed
				continue
			}
			log.writeFacts(facts)
			offset++
			if rng.IntN(5) == 0 {
				committed = offset
				for _, key := range state.TakeObsoleteKeys(int64(committed)) {
					delete(log, string(key.AppendKey(nil)))
				}
			}
		}

		state = log.restoreState(t, len(events))
		for session := range 3 {
			f := newFindings(event.Release)
			f.Session = gate.HashSession(strconv.Itoa(session))
			log.writeFacts(state.Decide(state.NextOffset(), &f, nil))
		}
		for _, key := range state.TakeObsoleteKeys(state.NextOffset()) {
			delete(log, string(key.AppendKey(nil)))
		}
		if len(log) > 0 || state.CountRestrictedSessions() > 0 {
			t.Fatalf("seed %d: %d facts and %d restrictions outlive their sessions", seed, len(log), state.CountRestrictedSessions())
		}
	}
}

func TestStoredFactsOverrideNewRules(t *testing.T) {
	facts := runSteps(t, gate.NewState(),
		step{newFlaggedResult(1), "advise:signals"}, step{newAttack(), "block:threshold"}, step{newUserMessage("", 1), "clear:user_message"}, step{newFlaggedResult(2), "advise:signals"})
	unflagged := newFindings(event.ToolResult)
	runSteps(t, gate.Restore(slices.Clone(facts), 0),
		step{unflagged, "allow"}, step{unflagged, "block:threshold"}, step{newUserMessage(""), "clear:user_message"}, step{unflagged, "allow"},
		step{newCall(1), "allow"}, step{newCall(2), "deny:traced_destination"})
}

// Every later release must read these, as format 1 wrote them for session "s".
var storedSamples = [][2]string{
	{"043a718774c572bd8a25adbeb1bfcd5c000000000000000004", "017369676e616c730000785965bad215c5c0029c55cc1f366b30"},
	{"043a718774c572bd8a25adbeb1bfcd5c000000000000000106", "017468726573686f6c640000"},
	{"043a718774c572bd8a25adbeb1bfcd5c000000000000000202", "01757365725f6d6573736167650000f1dcc64e58ea2889"},
	{"043a718774c572bd8a25adbeb1bfcd5c000000000000000203", "01757365725f6d6573736167650000029c55cc1f366b30"},
	{"043a718774c572bd8a25adbeb1bfcd5c000000000000000306", "017468726573686f6c640000"},
}

func TestStoredFormatOne(t *testing.T) {
	var facts []gate.Fact
	for _, sample := range storedSamples {
		key, _ := hex.DecodeString(sample[0])
		value, _ := hex.DecodeString(sample[1])
		f, err := gate.ParseFact(key, value)
		if err != nil {
			t.Fatal(err)
		}
		facts = append(facts, f)
		if _, err := gate.ParseFact(key, append([]byte{3}, value[1:]...)); err == nil || !strings.Contains(err.Error(), "upgrade") {
			t.Errorf("a newer format gave %v", err)
		}
	}
	runSteps(t, gate.Restore(facts, 10),
		step{newUserMessage("m1"), "allow"}, step{newCall(), "deny:restricted"}, step{newUserMessage("m2"), "clear:user_message"},
		step{newCall(gate.HashWithSalt("s", "a@evil.example")), "deny:traced_destination"}, step{newCall(gate.HashWithSalt("s", "b@corp.example")), "allow"})
}

func FuzzParseFact(f *testing.F) {
	for _, sample := range storedSamples {
		key, _ := hex.DecodeString(sample[0])
		value, _ := hex.DecodeString(sample[1])
		f.Add(key, value)
	}
	f.Fuzz(func(t *testing.T, key, value []byte) {
		fact, err := gate.ParseFact(key, value)
		if err != nil {
			return
		}
		if !bytes.Equal(fact.AppendKey(nil), key) || !bytes.Equal(fact.AppendValue(nil), value) {
			t.Error("the fact is not written back as it was read")
		}
		gate.Restore([]gate.Fact{fact}, 1<<62).TakeObsoleteKeys(1 << 62)
	})
}
