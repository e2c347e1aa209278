package event_test

import (
	"strings"
	"testing"

	"sluice/event"
)

func TestListHostSpellings(t *testing.T) {
	for host, expected := range map[string]string{
		"A.example":             "a.example",
		"3405803785":            "203.0.113.9 3405803785",
		"0xCB007109":            "203.0.113.9 0xCB007109",
		"0313.0.0161.011":       "203.0.113.9 0313.0.0161.011",
		"0xcb.0x.28937":         "203.0.113.9 0xcb.0x.28937",
		"203.28937.":            "203.0.113.9 203.28937.",
		"[::ffff:cb00:7109]":    "203.0.113.9 [::ffff:cb00:7109]",
		"bücher.example":        "xn--bcher-kva.example bücher.example",
		"XN--bcher-kva.example": "xn--bcher-kva.example bücher.example",
		"a\u3002example":        "a.example a\u3002example",
		"4294967296":            "4294967296",
		"256.1":                 "256.1",
		"1.2.3.256":             "1.2.3.256",
		"1.2.3.4.5":             "1.2.3.4.5",
		"09.1":                  "09.1",
	} {
		if actual := strings.Join(event.ListHostSpellings(host), " "); actual != expected {
			t.Errorf("%s: got %s, expected %s", host, actual, expected)
		}
	}
}
