package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// forEachPatternSet calls measure with each pattern set. A failure in one does not
// stop the others.
func (r *runner) forEachPatternSet(ctx context.Context, measure func(Patterns) error) (err error) {
	defer func() { r.progressPrefix = "" }()
	for i, p := range r.patternSets {
		if len(r.patternSets) > 1 {
			r.progressPrefix = fmt.Sprintf("%s (%d of %d): ", p.Name, i+1, len(r.patternSets))
		}
		if failure := measure(p); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", p.Name, failure))
		}
	}
	return err
}

// runSetsSuite compares vector with libhs on each pattern set, and adds a summary for
// each kernel.
func (r *runner) runSetsSuite(ctx context.Context) error {
	matchers := append([]matcher{newVectorMatcher()}, listAVX2Matchers()...)
	summaries := make([][]*resultRow, len(matchers))
	err := r.forEachPatternSet(ctx, func(p Patterns) error {
		c := r.newComparison("Pattern set", p)
		c.others = matchers[1:]
		rows, fastest, err := r.compareMatchers(ctx, c)
		if err != nil {
			return err
		}
		if fastest == nil && len(r.peers) > 0 {
			r.addNote("%s is not in the geometric mean, because libhs was not measured on it.", p.Name)
			return nil
		}
		for i := range summaries {
			summaries[i] = append(summaries[i], newSummaryRow(p.Name, rows[i], fastest))
		}
		return nil
	})
	for i, rows := range summaries {
		if len(rows) > 0 {
			r.addTable("All pattern sets", fmt.Sprintf("%s on %s", matchers[i].name, r.corpus), append(rows, newGeometricMeanRow(rows)),
				"The range of the geometric mean is that of the sets' medians.")
		}
	}
	return err
}

// newSummaryRow returns row as a multiple of baseline's median, or as a rate if
// baseline is nil.
func newSummaryRow(name string, row, baseline *resultRow) *resultRow {
	unit, divisor := row.Unit, 1.0
	if baseline != nil {
		unit, divisor = "x libhs", baseline.Median
	}
	return &resultRow{
		Name: name, Unit: unit, Rounds: row.Rounds, Matches: row.Matches,
		Median: row.Median / divisor, Low: row.Low / divisor, High: row.High / divisor,
	}
}

// newGeometricMeanRow returns the geometric mean and the range of the medians of
// rows, which must not be empty.
func newGeometricMeanRow(rows []*resultRow) *resultRow {
	var medians []float64
	logSum := 0.0
	for _, row := range rows {
		medians = append(medians, row.Median)
		logSum += math.Log(row.Median)
	}
	return &resultRow{
		Name: "geometric mean", Unit: rows[0].Unit,
		Median: math.Exp(logSum / float64(len(rows))), Low: slices.Min(medians), High: slices.Max(medians),
	}
}
