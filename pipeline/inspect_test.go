package pipeline

import (
	"strconv"
	"testing"

	"sluice/gate"
)

func TestSessionHashCacheIsCorrectAndBounded(t *testing.T) {
	in := inspector{sessionHashes: map[string]gate.SessionHash{}}
	for i := range 3 * maxCachedSessions {
		for _, name := range []string{strconv.Itoa(i), strconv.Itoa(i / 2), ""} {
			if in.hashSession(name) != gate.HashSession(name) || len(in.sessionHashes) > maxCachedSessions {
				t.Fatalf("session %q has a wrong hash, or %d are too many", name, len(in.sessionHashes))
			}
		}
	}
}
