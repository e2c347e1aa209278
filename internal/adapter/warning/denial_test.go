package warning

import (
	"strings"
	"testing"

	"sluice/event"
)

func TestOnlyTheAdapterInsertsTheCause(t *testing.T) {
	d := event.Decision{Kind: event.ToolCall, Action: event.Deny, Reason: event.ReasonProtectedFile, Detail: "it is critical", Part: new(1), Start: 3, End: 11}
	const expected = `Sluice denied this call (protected_file), because of "SOUL.md\x1b": it is critical. The user can do this themselves, outside the agent.`
	if actual := DescribeDenial(&d, []byte(`{"command":"rm SOUL.md\u001b x"}`)); actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
	if actual := string(AppendDecision(nil, &d, "openclaw")); !strings.Contains(actual, `"denial":"Sluice denied this call (protected_file), because of {cause}:`) {
		t.Errorf("got %s, expected a denial with the placeholder", actual)
	}
	d.Monitor = true
	if actual := DescribeDenial(&d, nil); actual != "" {
		t.Errorf("got %s in monitor mode", actual)
	}
}
