package warning

import (
	"encoding/json/v2"
	"os"
	"strings"
	"testing"

	"sluice/event"
)

// The plugin words this one case itself, since it arises when the service is unavailable.
func TestUnscannedTextsMatchTheSharedVector(t *testing.T) {
	data, err := os.ReadFile("../../../integrations/testdata/outage.json")
	if err != nil {
		t.Fatal(err)
	}
	var expected struct {
		Texts
		Cause string `json:"cause"`
	}
	if err := json.Unmarshal(data, &expected); err != nil {
		t.Fatal(err)
	}
	decision := event.Decision{Action: event.Block, Reason: event.ReasonUnscanned, Detail: expected.Cause}
	if actual := Describe(&decision, "openclaw-1"); actual != expected.Texts {
		t.Errorf("got %+v, expected %+v", actual, expected.Texts)
	}
}

func TestRuleIDsAreEscaped(t *testing.T) {
	decision := event.Decision{Action: event.Advise, Reason: event.ReasonSignals, Signals: []event.Signal{{Rule: "a\nb"}}}
	actual := Describe(&decision, "claude-code")
	if actual.Notice != "" || !strings.Contains(actual.Warning, "rules: a") || strings.Contains(actual.Warning, "\n") {
		t.Errorf("got %+v, expected only a one-line warning", actual)
	}
}

func TestMonitorModeHasNoTexts(t *testing.T) {
	decision := event.Decision{Action: event.Block, Reason: event.ReasonThreshold, Monitor: true}
	if actual := Describe(&decision, "claude-code"); actual != (Texts{}) {
		t.Errorf("got %+v, expected no texts", actual)
	}
}
