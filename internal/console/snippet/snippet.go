// Package snippet prints the matches in a text with their context and rules, in
// the style of compiler diagnostics. All text is escaped by package console.
package snippet

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fatih/color"

	"sluice/engine"
	"sluice/event"
	"sluice/internal/console"
)

const (
	contextBytes  = 160 // bytes of the line shown on each side of a snippet's matches
	maxMatchBytes = 400 // bytes shown of a match, from its two ends
	indent        = "    "
)

// A Printer writes snippets, in colour if standard output is a terminal.
type Printer struct {
	scanner      *engine.Scanner
	descriptions map[string]string
}

// NewPrinter returns a printer that takes descriptions and decoded forms from
// e. Signals of rules that e lacks are shown without them.
func NewPrinter(e *engine.Engine) *Printer {
	p := &Printer{scanner: e.NewScanner(), descriptions: map[string]string{}}
	for _, r := range e.Rules() {
		p.descriptions[r.ID] = r.Description
	}
	return p
}

// Print writes a snippet for each group of adjacent signals, headed by name,
// line and column. It omits signals whose span is outside text.
func (p *Printer) Print(w io.Writer, name string, kind event.Kind, text event.Text, signals []event.Signal) error {
	signals = slices.DeleteFunc(slices.Clone(signals), func(s event.Signal) bool {
		return s.Part < 0 || s.Part >= text.Len() || s.Start < 0 || s.Start > s.End || s.End > len(text.Part(s.Part))
	})
	if len(signals) == 0 {
		return nil
	}
	slices.SortStableFunc(signals, func(a, b event.Signal) int { return cmp.Or(a.Part-b.Part, a.Start-b.Start) })
	p.scanner.Scan(kind, text, engine.Signals)
	var out strings.Builder
	for len(signals) > 0 {
		n, part := countAdjacentSignals(signals), text.Part(signals[0].Part)
		out.WriteString(color.New(color.Bold).Sprint(console.EscapeLine(name)+formatPosition(text, signals[0])) + "\n")
		out.WriteString(indent + strings.ReplaceAll(highlightMatches(part, signals[:n]), "\n", "\n"+indent) + "\n")
		for _, s := range signals[:n] {
			p.writeExplanation(&out, s, part[s.Start:s.End])
		}
		out.WriteString("\n")
		signals = signals[n:]
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// countAdjacentSignals returns how many of the leading signals, which must be
// sorted, are close enough to share one snippet.
func countAdjacentSignals(signals []event.Signal) int {
	n, end := 1, signals[0].End
	for ; n < len(signals) && signals[n].Part == signals[0].Part && signals[n].Start <= end+2*contextBytes; n++ {
		end = max(end, signals[n].End)
	}
	return n
}

// formatPosition returns ":line:column" for the start of s, preceded by the
// part index if text has several parts.
func formatPosition(text event.Text, s event.Signal) string {
	before := text.Part(s.Part)[:s.Start]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	lineAndColumn := fmt.Sprintf(":%d:%d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
	if text.Len() > 1 {
		return fmt.Sprintf(", part %d%s", s.Part, lineAndColumn)
	}
	return lineAndColumn
}

// highlightMatches returns the text that signals span, with their matches in
// colour and up to contextBytes of the line on each side.
func highlightMatches(text []byte, signals []event.Signal) string {
	var out strings.Builder
	offset := signals[0].Start
	start := bytes.LastIndexByte(text[:offset], '\n') + 1
	if start < offset-contextBytes {
		start = findRuneStart(text, offset-contextBytes)
		out.WriteString("…")
	}
	out.WriteString(formatText(text[start:offset]))
	for _, s := range signals {
		if s.End > offset {
			from := max(s.Start, offset)
			out.WriteString(formatText(text[offset:from]) + color.New(color.FgRed, color.Bold).Sprint(formatText(text[from:s.End])))
			offset = s.End
		}
	}
	rest, _, _ := bytes.Cut(text[offset:], []byte("\n"))
	if len(rest) > contextBytes {
		return out.String() + formatText(rest[:findRuneStart(rest, contextBytes)]) + "…"
	}
	return out.String() + formatText(bytes.TrimSuffix(rest, []byte("\r")))
}

// writeExplanation writes the confidence, rule and description of s, the decoded
// match if it differs from original, and the words behind the classifier's signal.
func (p *Printer) writeExplanation(out *strings.Builder, s event.Signal, original []byte) {
	fmt.Fprintf(out, "  %s %s", color.YellowString("%.2f", s.Confidence), color.CyanString("%s", console.EscapeLine(s.Rule)))
	if description := p.descriptions[s.Rule]; description != "" {
		out.WriteString(": " + console.EscapeLine(description))
	}
	out.WriteString("\n")
	if decoded := p.scanner.DecodeSignal(s); decoded != nil && !bytes.Equal(decoded, original) {
		fmt.Fprintf(out, "       decoded: %s\n", console.EscapeLine(elideMiddle(decoded)))
	}
	if words := p.scanner.ListHeaviestWords(s); len(words) > 0 {
		fmt.Fprintf(out, "       heaviest words: %s\n", console.EscapeLine(elideMiddle([]byte(strings.Join(words, ", ")))))
	}
}

// formatText elides and escapes text, preserving line breaks.
func formatText(text []byte) string {
	return console.EscapeLines(strings.ReplaceAll(elideMiddle(text), "\r\n", "\n"))
}

// elideMiddle replaces the middle of a text longer than maxMatchBytes by a byte
// count.
func elideMiddle(text []byte) string {
	if len(text) <= maxMatchBytes {
		return string(text)
	}
	head, tail := findRuneStart(text, maxMatchBytes/2), findRuneStart(text, len(text)-maxMatchBytes/2)
	return fmt.Sprintf("%s[… %d bytes …]%s", text[:head], tail-head, text[tail:])
}

// findRuneStart returns the start of the UTF-8 sequence that contains offset.
func findRuneStart(text []byte, offset int) int {
	for minOffset := max(offset-utf8.UTFMax, 0); offset > minOffset && !utf8.RuneStart(text[offset]); {
		offset--
	}
	return offset
}
