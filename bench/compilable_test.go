package bench

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestSelectCompilableCountsExclusions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := Patterns{Sources: []string{"a", "slow", "b", "rejected", "c"}}
		try := func(source string) (bool, error) {
			time.Sleep(time.Second)
			if source == "slow" {
				return false, errCompileTimeout
			}
			return source != "rejected", nil
		}
		kept, notes, err := selectCompilable(p, time.Minute, try)
		expected := []string{
			"Left out: 1 of the 5 patterns, which libhs rejects (of pattern 4).",
			"Left out: 1 of the 5 patterns, which libhs takes over 1s to compile alone (of pattern 2).",
		}
		if err != nil || !slices.Equal(kept.Sources, []string{"a", "b", "c"}) || !slices.Equal(notes, expected) {
			t.Errorf("kept %q, with the notes %q and the error %v", kept.Sources, notes, err)
		}

		kept, notes, err = selectCompilable(Patterns{Sources: strings.Split("abcdefghij", "")}, 3*time.Second, try)
		if err != nil || len(kept.Sources) != 3 || len(notes) != 1 || !strings.HasPrefix(notes[0], "Left out: 7 of the 10 patterns, which were not tried") {
			t.Errorf("in three seconds: kept %q, with the notes %q and the error %v", kept.Sources, notes, err)
		}

		broken := errors.New("no library")
		if _, _, err := selectCompilable(p, time.Minute, func(string) (bool, error) { return false, broken }); !errors.Is(err, broken) {
			t.Errorf("got %v from a broken compiler", err)
		}
	})
}
