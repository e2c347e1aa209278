package gate_test

import (
	"encoding/hex"
	"strconv"
	"testing"
	"time"

	"sluice/event"
	"sluice/gate"
)

func TestRetryClearsIfTheFirstClearWasNotStored(t *testing.T) {
	state := gate.Restore(nil, 0)
	proposeMessage := func(id string) {
		f := newUserMessage(id)
		state.Propose(state.NextOffset(), &f, nil)
	}
	runSteps(t, state, step{newAttack(), "block:threshold"})
	proposeMessage("m1")
	runSteps(t, state, step{newUserMessage("m1"), "clear:user_message"}, step{newAttack(), "block:threshold"})
	proposeMessage("m2")
	runSteps(t, state, step{newAttack(), "block:threshold"}, step{newUserMessage("m2"), "allow"})
}

func TestStoredDeliveriesAreBounded(t *testing.T) {
	const messageCount, batchSize, maxFactCount = 600_000, 1000, 263
	state, log := gate.Restore(nil, 0), compactedLog{}
	for i := range messageCount {
		f := newUserMessage(strconv.Itoa(i))
		state.Decide(int64(i), &f, nil)
		if (i+1)%batchSize != 0 {
			continue
		}
		log.writeFacts(state.FlushDeliveries(nil))
		for _, key := range state.TakeObsoleteKeys(state.NextOffset()) {
			delete(log, string(key.AppendKey(nil)))
		}
	}
	if len(log) > maxFactCount {
		t.Errorf("%d facts are stored, expected at most %d", len(log), maxFactCount)
	}
	runSteps(t, log.restoreState(t, messageCount), step{newAttack(), "block:threshold"},
		step{newUserMessage(strconv.Itoa(messageCount - 200_000)), "allow"}, step{newUserMessage("new"), "clear:user_message"})
}

// Every later release must read these, as format 2 wrote them for session "s": the
// restriction by the event "a" at Unix time 20, and the delivery of message "m1".
var storedSamplesOfFormatTwo = [][2]string{
	{"043a718774c572bd8a25adbeb1bfcd5c000000000000000106", "017468726573686f6c640000"},
	{"043a718774c572bd8a25adbeb1bfcd5c000000000000000107", "027468726573686f6c640000d674b576dd491ce60000000001312d00"},
	{"00000000000000000000000000000000000000000000000008", "020000959111497672f661"},
}

func withTurn(id string, seconds int64, f gate.Findings) gate.Findings {
	e := event.Event{ID: event.ID{Value: id}, Turn: event.TurnLatest, Time: event.Time{At: time.Unix(seconds, 0)}}
	f.Decision.ID = e.ID
	f.Conversation = gate.NewConversation(f.Session, &e)
	return f
}

func TestStoredFormatTwo(t *testing.T) {
	log := compactedLog{}
	for _, sample := range storedSamplesOfFormatTwo {
		key, _ := hex.DecodeString(sample[0])
		log[string(key)], _ = hex.DecodeString(sample[1])
	}
	runSteps(t, log.restoreState(t, 2), step{newUserMessage("m1"), "allow"}, step{withTurn("m2", 10, newUserMessage("")), "allow"},
		step{withTurn("m3", 30, newUserMessage("")), "clear:user_message"}, step{withTurn("a", 40, newAttack()), "allow"})
}
