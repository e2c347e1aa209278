package audit

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"sluice/api"
	"sluice/event"
)

const (
	maxSteps    = 120
	maxCounters = 100
	maxRecent   = 50
)

// BuildReport aggregates the decisions from since until now.
func (l *Log) BuildReport(since, now time.Time) (api.Report, error) {
	r := api.Report{Since: since.UTC(), Recent: []api.Entry{}}
	err := l.flushAndView(func(tx *bolt.Tx) error {
		traffic := tx.Bucket(trafficBucket)
		if trimmed := time.Unix(0, int64(traffic.Sequence())); traffic.Sequence() != 0 && !trimmed.Before(since) {
			r.TrimmedUntil = trimmed.UTC()
		}
		return errors.Join(addSeries(&r, traffic, now), addRecent(&r, tx.Bucket(entriesBucket)), addTotals(&r, tx))
	})
	return r, err
}

// addSeries fills r.Series, with the smallest step that gives about maxSteps points or fewer.
func addSeries(r *api.Report, traffic *bolt.Bucket, now time.Time) error {
	last := toMinute(now)
	first := min(last, max(toMinute(r.Since), toMinute(now.Add(-trafficRetention))))
	var step minute
	for _, step = range []minute{1, 5, 15, 30, 60, 120, 360, 720, 1440} {
		if (last-first)/step < maxSteps {
			break
		}
	}
	r.StepSeconds = int64(step) * 60
	for m := first - first%step; m <= last; m += step {
		r.Series = append(r.Series, api.Interval{At: time.Unix(int64(m)*60, 0).UTC(), Actions: counts{}})
	}
	cursor := traffic.Cursor()
	for key, value := cursor.Seek(first.encodeKey()); key != nil; key, value = cursor.Next() {
		m := min(last, minute(binary.BigEndian.Uint64(key))) // another machine's clock may be ahead
		if err := addCounts(r.Series[m/step-first/step].Actions, value); err != nil {
			return err
		}
	}
	return nil
}

// addRecent fills r.Recent with up to maxRecent entries, newest first.
func addRecent(r *api.Report, entries *bolt.Bucket) error {
	cursor, since := entries.Cursor(), encodeTimeKey(r.Since)
	for entryKey, value := cursor.Last(); entryKey != nil && bytes.Compare(entryKey, since) >= 0 && len(r.Recent) < maxRecent; entryKey, value = cursor.Prev() {
		entry, err := decodeEntry(entryKey, value)
		if err != nil {
			return err
		}
		r.Recent = append(r.Recent, entry)
	}
	return nil
}

// addTotals fills the counts by agent, rule, tool, reason and signal. It reads
// the entries of the block that contains r.Since, and the aggregates of all
// later blocks.
func addTotals(r *api.Report, tx *bolt.Tx) error {
	total, since := newAggregate(), encodeTimeKey(r.Since)
	cursor := tx.Bucket(aggregatesBucket).Cursor()
	start, stored := cursor.Seek(since)
	if bytes.Equal(start, firstBlock) {
		start, stored = cursor.Next()
	}
	err := visitEntries(tx, since, start, func(_ []byte, d *event.Decision) { total.countDecision(d) })
	for ; err == nil && start != nil; start, stored = cursor.Next() {
		err = total.mergeStored(stored)
	}
	total.setTotals(r)
	return err
}

// setTotals replaces the counts in r by those of s.
func (s *aggregate) setTotals(r *api.Report) {
	r.Interruptions = api.DecisionCounts{}
	for _, reason := range s.Reasons {
		r.Interruptions.Enforced += reason.Enforced
		r.Interruptions.Monitored += reason.Monitored
	}
	r.Agents = s.Agents.listTop()
	r.Rules = s.Rules.listTop()
	r.Tools = s.Tools.listTop()
	r.Reasons = s.Reasons.listTop()
	r.Signals = s.Signals.listTop()
	r.Contents = s.Contents.listTop()
}

// listTop returns up to maxCounters counters, by descending total and then by name.
func (counters counterMap) listTop() []api.DecisionCounts {
	list := counters.listAll()
	slices.SortFunc(list, func(a, b api.DecisionCounts) int {
		return cmp.Or(cmp.Compare(b.Enforced+b.Monitored, a.Enforced+a.Monitored), cmp.Compare(a.Name, b.Name))
	})
	return list[:min(maxCounters, len(list))]
}
