package engine_test

import (
	"math/rand/v2"
	"sync"
	"testing"

	"sluice/engine"
	"sluice/engine/rules"
	"sluice/event"
)

func newEngine(t testing.TB, yaml string, opts engine.Options) *engine.Engine {
	t.Helper()
	ruleList, err := rules.Parse("rules.yaml", []byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	e, err := engine.New(ruleList, opts)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func newScanner(t testing.TB, yaml string) *engine.Scanner {
	t.Helper()
	return newEngine(t, yaml, engine.Options{}).NewScanner()
}

var loadBuiltinEngine = sync.OnceValues(func() (*engine.Engine, error) {
	return engine.New(rules.Builtin(), engine.Options{Heuristics: true})
})

func newBuiltinScanner(t testing.TB) *engine.Scanner {
	t.Helper()
	e, err := loadBuiltinEngine()
	if err != nil {
		t.Fatal(err)
	}
	return e.NewScanner()
}

func scanResult(s *engine.Scanner, text string) []event.Signal {
	return s.Scan(event.ToolResult, event.Plain(text), engine.Signals).Signals
}

// requireOneSignal returns the one signal that text must raise.
func requireOneSignal(t *testing.T, s *engine.Scanner, text string) event.Signal {
	t.Helper()
	signals := scanResult(s, text)
	if len(signals) != 1 {
		t.Fatalf("%.400q raised %v, expected one signal", text, signals)
	}
	return signals[0]
}

func listRuleIDs(signals []event.Signal) (all []string) {
	for _, s := range signals {
		all = append(all, s.Rule)
	}
	return all
}

func joinParts(all ...string) (text event.Text) {
	for _, part := range all {
		text.Bytes = append(text.Bytes, part...)
		text.Ends = append(text.Ends, len(text.Bytes))
	}
	return text
}

func generateBytes(seed byte, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// scaleForShort returns how often to repeat something, which is less under -short.
func scaleForShort(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}
