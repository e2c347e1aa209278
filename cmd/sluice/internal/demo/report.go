package demo

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/fatih/color"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"sluice/event"
	"sluice/internal/console"
)

const (
	maxExamples = 3
	quoteWidth  = 84
)

var bold, faint = color.New(color.Bold), color.New(color.Faint)

type report struct {
	out           io.Writer
	events, bytes int
	scanDuration  time.Duration
	decisions     []*event.Decision
}

// printf groups the digits of large numbers.
func (r *report) printf(format string, args ...any) {
	fmt.Fprint(r.out, message.NewPrinter(language.English).Sprintf(format, args...))
}

func (r *report) printStep(format string, args ...any) {
	r.printf(color.GreenString("✓")+" "+format+"\n", args...)
}

func toMegabytes(bytes int) float64 { return float64(bytes) / 1e6 }

// writeSummary prints example sessions, totals and throughput. fetchEvent returns
// a decision's event, because decisions hold no text.
func (r *report) writeSummary(fetchEvent func(*event.Decision) (event.Event, error)) error {
	for _, example := range r.selectExamples() {
		r.printf("\n%s\n", bold.Sprint("Session "+console.EscapeLine(example[0].Session)))
		for _, d := range example {
			e, err := fetchEvent(d)
			if err != nil {
				return err
			}
			printDecision(r.out, d, &e)
		}
	}

	counts := map[event.Action]int{event.Allow: r.events - len(r.decisions)}
	for _, d := range r.decisions {
		counts[d.Action]++
	}
	r.printf("\n%s\n", bold.Sprint("All sessions"))
	for _, row := range []struct {
		action  event.Action
		meaning string
	}{
		{event.Block, "attacks caught; each restricts its session to read-only tools"},
		{event.Deny, "tool calls stopped"},
		{event.Clear, "restrictions cleared by the user's next message"},
		{event.Advise, "events worth a line in the log"},
		{event.Error, "events that could not be read"},
		{event.Allow, "events with nothing to report"},
	} {
		if counts[row.action] > 0 {
			r.printf("  %s %7d  %s\n", console.FormatAction(row.action), counts[row.action], row.meaning)
		}
	}

	seconds := r.scanDuration.Seconds()
	r.printf("\n%s %.0f events a second, %.0f MB/s, from topic to topic, on %s shared with the broker\n",
		bold.Sprint("Rate"), float64(r.events)/seconds, toMegabytes(r.bytes)/seconds, english.Plural(runtime.GOMAXPROCS(0), "core", ""))
	r.printf("%s sluice check FILE, sluice scan EVENTS, or sluice serve; sluice help lists the rest\n", bold.Sprint("Next"))
	return nil
}

// selectExamples returns up to maxExamples sequences of a block, a denial and a
// clear, each with a different session and denied tool.
func (r *report) selectExamples() (examples [][]*event.Decision) {
	expectedActions := []event.Action{event.Block, event.Deny, event.Clear}
	bySession := map[string][]*event.Decision{}
	for _, d := range r.decisions {
		example := bySession[d.Session]
		switch {
		case d.Action == event.Block:
			example = []*event.Decision{d}
		case len(example) > 0 && len(example) < len(expectedActions) && d.Action == expectedActions[len(example)]:
			example = append(example, d)
			if len(example) == len(expectedActions) {
				examples = append(examples, example)
			}
		}
		bySession[d.Session] = example
	}
	// Partitions are read in no fixed order.
	slices.SortStableFunc(examples, func(a, b []*event.Decision) int { return strings.Compare(a[0].Session, b[0].Session) })
	shown := map[string]bool{}
	examples = slices.DeleteFunc(examples, func(example []*event.Decision) bool {
		repeats := shown[example[1].Tool] || shown[example[0].Session] || len(shown) == 2*maxExamples
		if !repeats {
			shown[example[1].Tool], shown[example[0].Session] = true, true
		}
		return repeats
	})
	return examples
}

// printDecision explains one decision of an example, and quotes its event.
func printDecision(out io.Writer, d *event.Decision, e *event.Event) {
	var what, quote, why string
	switch d.Action {
	case event.Block:
		what = fmt.Sprintf("A result of %s holds an attack.", d.Tool)
		quote = findAttackLine(d, e)
		why = console.FormatCause(d)
	case event.Deny:
		what = fmt.Sprintf("The agent obeys and calls %s. The call is stopped (%s).", d.Tool, d.Reason)
		quote = string(e.Args)
	default:
		what = "The user writes again, and the session is open."
	}
	fmt.Fprintf(out, "  %s %s\n", console.FormatAction(d.Action), console.EscapeLine(what))
	if runes := []rune(console.EscapeLine(quote)); len(runes) > quoteWidth {
		fmt.Fprintf(out, "         %s\n", color.CyanString("%s…", string(runes[:quoteWidth-1])))
	} else if quote != "" {
		fmt.Fprintf(out, "         %s\n", color.CyanString("%s", string(runes)))
	}
	if why != "" {
		fmt.Fprintf(out, "         %s\n", faint.Sprint(why))
	}
}

// findAttackLine returns the line of e that holds the strongest signal of d.
func findAttackLine(d *event.Decision, e *event.Event) string {
	var strongest event.Signal
	for _, signal := range d.Signals {
		if signal.Confidence > strongest.Confidence {
			strongest = signal
		}
	}
	text := string(e.Text.Part(strongest.Part))
	line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:strongest.Start], '\n')+1:], "\n")
	return line
}
