package console_test

import (
	"testing"

	"sluice/event"
	"sluice/internal/console"
)

func TestFormatCause(t *testing.T) {
	signals := []event.Signal{
		{Rule: "a", Confidence: 0.5}, {Rule: "b", Confidence: 0.9}, {Rule: "c", Confidence: 0.7}, {Rule: "d", Confidence: 0.9},
	}
	for expected, decision := range map[string]event.Decision{
		"reason: b, d, c, 1 more": {Reason: "reason", Signals: signals},
		`reason: detail\x1b`:      {Reason: "reason", Signals: signals, Detail: "detail\x1b"},
		"reason (monitor)":        {Reason: "reason", Monitor: true},
	} {
		if actual := console.FormatCause(&decision); actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}
