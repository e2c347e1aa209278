package audit

import (
	"context"
	"time"

	"sluice/api"
)

// BuildFilteredReport is [Log.BuildReport] for the entries that filter selects. With a
// filter it reads every entry of the period, and counts no plain allows.
func (l *Log) BuildFilteredReport(ctx context.Context, since, now time.Time, filter api.Filter) (api.Report, error) {
	r, err := l.BuildReport(since, now)
	if err != nil || filter == (api.Filter{}) {
		return r, err
	}
	r.Recent = []api.Entry{}
	for _, interval := range r.Series {
		clear(interval.Actions)
	}
	total := newAggregate()
	err = l.newSource(entriesBucket).VisitSince(ctx, since, filter, func(entry *api.Entry) {
		total.countDecision(&entry.Decision)
		if len(r.Recent) < maxRecent {
			r.Recent = append(r.Recent, *entry)
		}
		if index := entry.At.Sub(r.Series[0].At) / (time.Duration(r.StepSeconds) * time.Second); index >= 0 {
			r.Series[min(int(index), len(r.Series)-1)].Actions[entry.Decision.Action]++
		}
	})
	total.setTotals(&r)
	return r, err
}
