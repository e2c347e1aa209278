package bench

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"sluice/internal/console"
)

// WriteText writes the report for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	line := func(indent string, cells ...string) {
		for i := range cells {
			cells[i] = console.EscapeLine(cells[i])
		}
		fmt.Fprintln(out, indent+strings.Join(cells, "\t"))
	}
	line("", r.formatHeading())
	for _, s := range r.buildSections() {
		line("\n", strings.TrimSuffix(s.Title+": "+s.Input, ": "))
		for _, cells := range s.Grid {
			line("  ", cells...)
		}
		for _, note := range s.Notes {
			line("  * ", note)
		}
	}
	return out.Flush()
}

func (r *Report) formatHeading() string {
	return fmt.Sprintf("sluice %s on %s; %s UTC; medians of up to %d rounds",
		r.Version, r.Machine, r.Started.Format(time.DateTime), r.Rounds)
}

// A section is a formatted part of a report, for text or HTML output. The first
// row of Grid holds the column names.
type section struct {
	resultTable
	Grid [][]string
}

// buildSections formats the tables, then the notes.
func (r *Report) buildSections() (sections []section) {
	for _, table := range r.Tables {
		sections = append(sections, section{*table, table.buildGrid()})
	}
	if len(r.Notes) > 0 {
		sections = append(sections, section{resultTable{Title: "Notes", Notes: r.Notes}, nil})
	}
	return sections
}

// buildGrid formats the table's cells, and omits columns that are empty in every
// row.
func (t *resultTable) buildGrid() [][]string {
	grid := make([][]string, 1+len(t.Rows))
	column := func(name string, cell func(*resultRow) string) {
		if slices.ContainsFunc(t.Rows, func(row *resultRow) bool { return cell(row) != "" }) {
			grid[0] = append(grid[0], name)
			for i, row := range t.Rows {
				grid[i+1] = append(grid[i+1], cell(row))
			}
		}
	}
	unit := t.Rows[0].Unit
	column("", func(r *resultRow) string { return r.Name })
	column(unit, func(r *resultRow) string { return formatNumber(r.Median) })
	column("range", func(r *resultRow) string { return formatNumber(r.Low) + "–" + formatNumber(r.High) })
	column("to saved", func(r *resultRow) string {
		return formatIf(r.Saved > 0, fmt.Sprintf("%+.0f%%", (r.Median/r.Saved-1)*100))
	})
	column("ratio", func(r *resultRow) string { return formatIf(r.Baseline != "", formatNumber(r.Ratio)+"x") })
	column("baseline", func(r *resultRow) string { return r.Baseline })
	column("growth", func(r *resultRow) string { return formatIf(r.Growth > 0, formatNumber(r.Growth)+"x") })
	column("matches", func(r *resultRow) string { return formatOptional(r.Matches, formatCount) })
	column("records/CPU s", func(r *resultRow) string {
		return formatIf(unit == megabytesPerCPUSecond.unit && r.Records > 0, formatNumber(float64(r.Records)/r.CPUSeconds))
	})
	column("CPU ms", func(r *resultRow) string {
		return formatIf(!strings.Contains(unit, "CPU") && r.Latency == nil && r.CPUSeconds > 0, formatNumber(r.CPUSeconds*1e3))
	})
	column("allocs/record", func(r *resultRow) string {
		return formatOptional(r.Allocations, func(n float64) string { return humanize.FtoaWithDigits(n, 2) })
	})
	column("compile ms", func(r *resultRow) string { return formatIf(r.CompileSeconds > 0, formatNumber(r.CompileSeconds*1e3)) })
	column("p50 / p90 / p99 / p99.9 / max", func(r *resultRow) string {
		return formatOptional(r.Latency, func(l latencyPercentiles) string {
			return strings.Join([]string{formatNumber(l.P50), formatNumber(l.P90), formatNumber(l.P99), formatNumber(l.P999),
				formatNumber(l.Max)}, " / ")
		})
	})
	column("peak memory", func(r *resultRow) string { return formatIf(r.PeakBytes > 0, formatBytes(int(r.PeakBytes))) })
	return grid
}

func formatIf(applies bool, cell string) string {
	if !applies {
		return ""
	}
	return cell
}

// formatOptional formats *value, or returns "" if value is nil.
func formatOptional[T any](value *T, format func(T) string) string {
	if value == nil {
		return ""
	}
	return format(*value)
}

// formatNumber keeps three significant digits, or the whole integer part.
func formatNumber(v float64) string {
	if v >= 99.95 || v <= 0 || math.IsNaN(v) {
		return formatCount(int(math.Round(v)))
	}
	return strconv.FormatFloat(v, 'f', 2-int(math.Floor(math.Log10(v))), 64)
}

func formatCount(n int) string { return humanize.Comma(int64(n)) }
func formatBytes(n int) string { return humanize.Bytes(uint64(n)) }
