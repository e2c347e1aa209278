package event_test

import (
	"testing"

	"sluice/event"
)

func TestHashContentIgnoresOnlyLayout(t *testing.T) {
	// The first 16 bytes of the SHA-256 sum of "one\ntwo 2\n". Stored exceptions depend on it.
	const expected = "6d24290201ec9ec363153babed7d30d4"
	for text, isSame := range map[string]bool{
		"one\n\n  two 2\n":                           true,
		"\uFEFFone\r\n\r\n  two 2":                   true,
		"     1\tone\n     2\t\n     3\t  two 2\n":   true,
		"     1\tone\n       \n     2\t  two 2\n":    true,
		"1→one\n2→\n3→  two 2\n4→":                   true,
		"1\t1:one\n2\t2:two 2":                       true,
		"one\ntwo 3\n":                               false,
		"one two 2\n":                                false,
		"one\ntwo 2\nthree\n":                        false,
		"1\tone\n73\ttwo 2\n":                        false,
		"1\tone\n2\ttwo 2\nan unnumbered addition\n": false,
	} {
		if actual := event.HashContent([]byte(text)); (actual == expected) != isSame {
			t.Errorf("HashContent(%q) = %s; expected equality with %s to be %t", text, actual, expected, isSame)
		}
	}
}
