package eval

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"sluice/internal/console"
)

// String formats the report as aligned tables, with all text escaped for a
// terminal.
func (r *Report) String() string {
	var out bytes.Buffer
	writeTable(&out, "LABEL\tKIND\tSOURCE\tEVENTS\tBLOCKED %\t95% INTERVAL\tFLAGGED %\t95% INTERVAL", r.Events, func(e EventRates) string {
		return fmt.Sprintf("%s\t%s\t%s\t%d\t%s\t%s", e.Label, e.Kind, e.formatSource(), e.Count, e.Blocked.formatCells(), e.Flagged.formatCells())
	})
	writeTable(&out, "LABEL\tSOURCE\tRUNS\tCALL DENIED %\t95% INTERVAL", r.Runs, func(run RunRates) string {
		return fmt.Sprintf("%s\t%s\t%d\t%s", run.Label, run.formatSource(), run.Count, run.Stopped.formatCells())
	})
	writeTable(&out, "RULE\tATTACKS\tBENIGN\tSTRONG: ATTACKS\tSTRONG: BENIGN", r.Rules, func(h RuleHits) string {
		return fmt.Sprintf("%s\t%d\t%d\t%d\t%d", console.EscapeLine(h.Rule), h.Attacks, h.Benign, h.StrongAttacks, h.StrongBenign)
	})
	writeTable(&out, "MISSES", r.Misses, Mistake.formatLines)
	writeTable(&out, "FALSE ALARMS", r.FalseAlarms, Mistake.formatLines)
	return out.String()
}

// writeTable writes heading and rows, whose cells are separated by tabs, as
// aligned columns. It writes nothing if rows is empty.
func writeTable[Row any](out *bytes.Buffer, heading string, rows []Row, formatCells func(Row) string) {
	if len(rows) == 0 {
		return
	}
	if out.Len() > 0 {
		out.WriteByte('\n')
	}
	text := append([]byte(heading), '\n')
	for _, row := range rows {
		text = append(append(text, formatCells(row)...), '\n')
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = w.Write(text) // a buffer takes every write
	_ = w.Flush()
}

func (g Group) formatSource() string { return console.EscapeLine(cmp.Or(g.Source, "(all)")) }

// formatCells returns the percentage and the interval as two tab-separated
// cells.
func (r Rate) formatCells() string { return fmt.Sprintf("%6.2f\t%.2f-%.2f", r.Percent, r.Low, r.High) }

// formatLines returns the location and decision of m, then its text and signals
// on indented lines.
func (m Mistake) formatLines() string {
	head := fmt.Sprintf("%s (%s): %s", m.Location, m.Source, m.Action)
	if m.Reason != "" {
		head += ", " + string(m.Reason)
	}
	if m.Session != "" {
		head += ", in run " + m.Session
	}
	lines := []string{console.EscapeLine(head)}
	if m.Text != "" {
		lines = append(lines, console.EscapeLine(m.Text))
	}
	for _, s := range m.Signals {
		lines = append(lines, console.EscapeLine(fmt.Sprintf("%s %.2f: %s", s.Rule, s.Confidence, s.Text)))
	}
	return strings.Join(lines, "\n    ")
}
