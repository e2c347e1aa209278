package bench

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"html"
	"log"
	"regexp"
	"strings"
	"testing"
	"time"
)

func newTestReport(name string, median float64) *Report {
	return &Report{Tables: []*resultTable{{
		Title: "Matcher", Input: name, Notes: []string{name},
		Rows: []*resultRow{{Name: name, Unit: "ms", Median: median, Ratio: 1, Baseline: name}},
	}}}
}

func TestPatternsAreEscaped(t *testing.T) {
	r := newTestReport("<script>x</script>\x1b[2J\t", 1)
	var text bytes.Buffer
	if err := r.WriteText(&text); err != nil || strings.Count(text.String(), `<script>x</script>\x1b[2J\t`) != 4 {
		t.Errorf("%v:\n%q", err, &text)
	}
	page, err := r.RenderHTML()
	if err != nil || bytes.Contains(page, []byte("<script")) || bytes.Count(page, []byte("&lt;script&gt;")) != 4 {
		t.Fatalf("%v:\n%s", err, page)
	}
	sources := regexp.MustCompile(`(?:src|href)="([^"]*)"`).FindAllSubmatch(page, -1)
	if len(sources) != 1 {
		t.Fatalf("the page refers to %d things, expected its chart", len(sources))
	}
	chart, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(html.UnescapeString(string(sources[0][1])),
		"data:image/svg+xml;base64,"))
	if err != nil || !bytes.Contains(chart, []byte("&lt;script&gt;")) {
		t.Errorf("%v:\n%s", err, chart)
	}
}

func TestCompareNeedsTheSameInput(t *testing.T) {
	for name, expected := range map[string]float64{"a": 2, "b": 0} {
		r := newTestReport("a", 3)
		r.Compare(newTestReport(name, 2))
		var text bytes.Buffer
		if err := r.WriteText(&text); err != nil || r.Tables[0].Rows[0].Saved != expected || strings.Contains(text.String(), "+50%") != (expected > 0) {
			t.Errorf("%s: %v:\n%s", name, err, &text)
		}
	}
}

func ExampleRun() {
	cfg := DefaultConfig()
	cfg.Rounds = 1
	cfg.SampleDuration = time.Millisecond
	cfg.Volume = 1000
	report, err := Run(context.Background(), cfg, "identity")
	if err != nil {
		log.Fatal(err)
	}
	for _, table := range report.Tables {
		fmt.Printf("%s: %d rows\n", table.Title, len(table.Rows))
	}
	// Output:
	// Identity: 3 rows
}
