package bench

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"time"

	"sluice/internal/fileio"
)

// reportFormatVersion is the version of a report's JSON.
const reportFormatVersion = 1

// A Report is the result of [Run]. Its JSON form is what [ReadReport] reads.
type Report struct {
	Format  int            `json:"format"`
	Version string         `json:"sluice"`
	Started time.Time      `json:"started"`
	Machine machineInfo    `json:"machine"`
	Rounds  int            `json:"rounds"`
	Tables  []*resultTable `json:"tables"`
	Notes   []string       `json:"notes,omitempty"`
}

// A resultTable holds rows of one unit.
type resultTable struct {
	Suite string       `json:"suite"`
	Title string       `json:"title"`
	Input string       `json:"input,omitzero"`
	Rows  []*resultRow `json:"rows"`
	Notes []string     `json:"notes,omitempty"`
}

// A resultRow holds the measurements of one benchmark case.
type resultRow struct {
	Name string `json:"name"`
	Unit string `json:"unit"`
	// Median, Low and High are over the rounds.
	Rounds int     `json:"rounds"`
	Median float64 `json:"median"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	// Ratio is Median divided by that of Baseline, from the same rounds.
	Ratio    float64 `json:"ratio,omitzero"`
	Baseline string  `json:"baseline,omitzero"`
	// Saved is the median of the same row in an earlier report.
	Saved float64 `json:"saved,omitzero"`

	// These describe one pass.
	Bytes       int     `json:"bytes,omitzero"`
	Records     int     `json:"records,omitzero"`
	CPUSeconds  float64 `json:"cpu_seconds"`
	WallSeconds float64 `json:"wall_seconds"`

	// Matches counts record-pattern matches in the whole corpus.
	Matches        *int                `json:"matches,omitzero"`
	CompileSeconds float64             `json:"compile_seconds,omitzero"`
	Allocations    *float64            `json:"allocations_per_record,omitzero"`
	PeakBytes      int64               `json:"peak_bytes,omitzero"`
	Latency        *latencyPercentiles `json:"latency_ms,omitzero"`
	// Growth is Median over that at a tenth of the size.
	Growth float64 `json:"growth,omitzero"`
}

// latencyPercentiles holds percentiles over all rounds, in milliseconds.
type latencyPercentiles struct {
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p999"`
	Max  float64 `json:"max"`
}

// setRatios sets each row's ratio to baseline, unless that is nil or zero.
func setRatios(baseline *resultRow, rows ...*resultRow) {
	for _, row := range rows {
		if baseline != nil && baseline.Median > 0 {
			row.Ratio, row.Baseline = row.Median/baseline.Median, baseline.Name
		}
	}
}

func (r *runner) addTable(title, input string, rows []*resultRow, notes ...string) {
	r.report.Tables = append(r.report.Tables, &resultTable{r.suite, title, input, rows, notes})
}

func (r *runner) addNote(format string, args ...any) {
	r.report.Notes = append(r.report.Notes, fmt.Sprintf(format, args...))
}

// ReadReport reads a report that was saved as JSON.
func ReadReport(file string) (*Report, error) {
	data, err := fileio.ReadTextFile(file)
	if err != nil {
		return nil, err
	}
	var version struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(data, &version, jsontext.AllowInvalidUTF8(true)); err != nil || version.Format == 0 {
		return nil, fmt.Errorf("%s is not a report of sluice bench --json", file)
	}
	if version.Format > reportFormatVersion {
		return nil, fmt.Errorf("%s has format %d, which needs a newer sluice", file, version.Format)
	}
	report := new(Report)
	if err := json.Unmarshal(data, report, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return report, nil
}

// Compare annotates each row with its median in saved, if a row there has the same
// table title, input, name and unit.
func (r *Report) Compare(saved *Report) {
	medians := map[[4]string]float64{}
	saved.forEachRow(func(key [4]string, row *resultRow) { medians[key] = row.Median })
	found := 0
	r.forEachRow(func(key [4]string, row *resultRow) {
		row.Saved = medians[key]
		if row.Saved != 0 {
			found++
		}
	})
	r.Notes = append(r.Notes, fmt.Sprintf("%d rows have the same name and input in the saved run of %s (sluice %s; %s).",
		found, saved.Started.Format(time.DateTime), saved.Version, saved.Machine))
}

// forEachRow visits each row with its identifying key. It skips the nulls that a
// saved report may contain.
func (r *Report) forEachRow(visit func(key [4]string, row *resultRow)) {
	for _, table := range r.Tables {
		for i := 0; table != nil && i < len(table.Rows); i++ {
			if row := table.Rows[i]; row != nil {
				visit([4]string{table.Title, table.Input, row.Name, row.Unit}, row)
			}
		}
	}
}
