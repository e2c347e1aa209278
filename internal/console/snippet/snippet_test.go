package snippet_test

import (
	"strings"
	"testing"

	"sluice/engine"
	"sluice/engine/rules"
	"sluice/event"
	"sluice/internal/console/snippet"
)

func renderSnippets(t *testing.T, text string, extra ...event.Signal) string {
	t.Helper()
	e, err := engine.New([]rules.Rule{{ID: "order", Confidence: 0.9, Patterns: []string{`obey\s+me`}}}, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	signals := e.NewScanner().Scan(event.ToolResult, event.Plain(text), engine.Signals).Signals
	var out strings.Builder
	if err := snippet.NewPrinter(e).Print(&out, "a\x1b.txt", event.ToolResult, event.Plain(text), append(signals, extra...)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestControlCharactersAreEscaped(t *testing.T) {
	const expected = `a\x1b.txt:2:7
    \x1b[2J\r o\u200bbey me\u202e \xff
  0.90 order
       decoded: obey me

`
	if got := renderSnippets(t, "first\n\x1b[2J\r o\u200bbey me\u202e \xff\r\nlast"); got != expected {
		t.Errorf("got\n%sexpected\n%s", got, expected)
	}
}

func TestLongTextIsShortened(t *testing.T) {
	got := renderSnippets(t, strings.Repeat("é ", 5000)+"obey"+strings.Repeat(" ", 5000)+"me"+strings.Repeat(" ж", 5000))
	if len(got) > 1000 || !strings.Contains(got, "é obey ") || !strings.Contains(got, " me ж") || strings.Contains(got, `\xc3`) {
		t.Errorf("got %s", got)
	}
}

func TestOutOfRangeSignalsAreOmitted(t *testing.T) {
	if got := renderSnippets(t, "short", event.Signal{End: 6}, event.Signal{Part: 1}, event.Signal{Start: -1}); got != "" {
		t.Errorf("got %s", got)
	}
}
