package gate_test

import (
	"testing"

	"sluice/event"
	"sluice/gate"
)

func TestTrialStateEndsWithTheTrial(t *testing.T) {
	const site, other = 1, 2
	const advise, block, restricted, tainted = "advise:signals", "block:threshold", "deny:restricted", "deny:traced_destination"
	const ended = "allow:trial_ended"
	monitorPolicy := gate.DefaultPolicy()
	monitorPolicy.Mode = gate.Monitor
	inTrial := func(f gate.Findings) gate.Findings {
		f.Policy, f.Decision.Agent = &monitorPolicy, "Reader"
		return f
	}
	besideTrial := func(f gate.Findings) gate.Findings {
		f.AgentModes = &gate.AgentModes{Default: gate.Enforce, ByAgent: map[gate.AgentHash]gate.Mode{gate.HashAgent("reader"): gate.Monitor}}
		return f
	}
	for name, steps := range map[string][]step{
		"a restriction and a taint end": {
			{inTrial(newFlaggedResult(site)), advise}, {inTrial(newAttack()), block}, {inTrial(newCall()), restricted},
			{newCall(site), ended}, {newCall(site), "allow"},
		},
		"the first enforced event is an attack": {
			{inTrial(newFlaggedResult(site)), advise}, {inTrial(newAttack()), block}, {newAttack(), block}, {newCall(site), restricted},
		},
		"an enforced agent shares the session": {
			{inTrial(newAttack()), block}, {besideTrial(newCall()), restricted}, {newCall(), ended},
		},
		"an enforced agent reads the same attack": {
			{inTrial(newFlaggedResult(site)), advise}, {inTrial(newAttack()), block},
			{besideTrial(newFlaggedResult(site)), advise}, {besideTrial(newAttack()), block},
			{newCall(), restricted}, {newUserMessage(""), "clear:user_message"}, {newCall(site), tainted},
		},
		"a restriction from before the trial stays": {
			{newAttack(), block}, {inTrial(newAttack()), block}, {inTrial(newFlaggedResult(site)), advise}, {newCall(), restricted},
			{newUserMessage(""), "clear:user_message"}, {newCall(site), ended},
		},
		"a taint from before the trial stays": {
			{newFlaggedResult(site), advise}, {inTrial(newFlaggedResult(other)), advise}, {inTrial(newAttack()), block},
			{newCall(), ended}, {newCall(site), tainted},
		},
		"a release still reports its effect": {
			{inTrial(newAttack()), block}, {newFindings(event.Release), "clear:release"}, {newCall(), "allow"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			runSteps(t, gate.NewState(), steps...)
			log := compactedLog{}
			for offset := range steps { // with a restart and a compaction before each event
				state := log.restoreState(t, offset)
				log.writeFacts(runSteps(t, state, steps[offset]))
				for _, key := range state.TakeObsoleteKeys(state.NextOffset()) {
					delete(log, string(key.AppendKey(nil)))
				}
			}
		})
	}
}
