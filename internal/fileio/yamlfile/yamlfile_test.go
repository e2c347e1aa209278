package yamlfile

import (
	"fmt"
	"testing"
	"time"
)

func TestUnmarshalErrors(t *testing.T) {
	type settings struct {
		Count   int
		Timeout time.Duration
		Expires time.Time
		Items   []struct{ Name string }
	}
	for text, expected := range map[string]string{
		"count: 2\n---\n---\ntimeout: 1s": "<nil>",
		"count: 1\ntimeuot: 1s":           `line 2: unknown key "timeuot"; did you mean "timeout"?`,
		"items: [{nam: a}]":               `line 1: unknown key "nam"; did you mean "name"?`,
		"count: 2.5":                      "line 1: expected a whole number, not `2.5`",
		"items: a":                        "line 1: expected a list, such as [a, b], not `a`",
		"expires: 31/01/2027":             "expected a time, such as 2027-01-31 or 2027-01-31T09:00:00Z, not `31/01/2027`",
		"timeout: soon":                   "line 1: expected a time, such as 30s, not `soon`",
	} {
		if actual := fmt.Sprint(Unmarshal([]byte(text), new(settings))); actual != expected {
			t.Errorf("%q: got %s, expected %s", text, actual, expected)
		}
	}
}
