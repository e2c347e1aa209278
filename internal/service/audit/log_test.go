package audit

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"sluice/api"
	"sluice/event"
	"sluice/internal/service/search"
)

const limit = 1 << 20

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openTestLog(t *testing.T, content []byte) *Log {
	path := filepath.Join(t.TempDir(), "audit.db")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return closeOnCleanup(t, must(Open(path, limit)))
}

func closeOnCleanup(t *testing.T, auditLog *Log) *Log {
	t.Cleanup(func() {
		if err := auditLog.Close(); err != nil {
			t.Error(err)
		}
	})
	return auditLog
}

func newBlockDecision(session string) *event.Decision {
	return &event.Decision{
		ID: event.ID{Value: "e1"}, Session: session, Kind: event.ToolResult, Action: event.Block, Reason: event.ReasonThreshold,
		Restricted: true, Agent: "mail", Tool: "fetch", Trust: event.Untrusted, Signals: []event.Signal{{Rule: "r1", Confidence: 1}},
	}
}

func sumActions(r api.Report) counts {
	sum := counts{}
	for _, step := range r.Series {
		for action, n := range step.Actions {
			sum[action] += n
		}
	}
	return sum
}

func TestReport(t *testing.T) {
	auditLog, now := openTestLog(t, nil), time.Now()
	auditLog.Record(now.Add(-3*time.Hour), newBlockDecision("too early"))
	auditLog.Record(now.Add(-time.Hour), newBlockDecision("a"))
	auditLog.Record(now, &event.Decision{Action: event.Allow})
	auditLog.Record(now, &event.Decision{Action: event.Advise, Signals: []event.Signal{{Rule: "r2"}}})
	auditLog.Record(now, &event.Decision{Action: event.Deny, Reason: event.ReasonRestricted, Agent: "mail", Tool: "exec", Monitor: true})

	r := must(auditLog.BuildReport(now.Add(-2*time.Hour), now))
	got := []any{sumActions(r), len(r.Recent), r.Interruptions, r.Agents, r.Rules, r.Tools, r.Signals}
	expected := []any{
		counts{event.Allow: 1, event.Advise: 1, event.Block: 1, event.Deny: 1}, 3,
		api.DecisionCounts{Enforced: 1, Monitored: 1},
		[]api.DecisionCounts{{Name: "mail", Enforced: 1, Monitored: 1}},
		[]api.DecisionCounts{{Name: "r1", Enforced: 1}},
		[]api.DecisionCounts{{Name: "exec", Monitored: 1}, {Name: "fetch", Enforced: 1}},
		[]api.DecisionCounts{{Name: "r1", Enforced: 1}, {Name: "r2", Enforced: 1}},
	}
	if diff := cmp.Diff(expected, got); diff != "" {
		t.Error(diff)
	}
	for since, expected := range map[time.Time]int{{}: 2, now.AddDate(1, 0, 0): 0, now.AddDate(5000, 0, 0): 0} {
		if r := must(auditLog.BuildReport(since, now)); len(r.Series) > maxSteps+1 || r.Interruptions.Enforced != expected {
			t.Errorf("since %v: %d steps, %+v", since, len(r.Series), r.Interruptions)
		}
	}
}

func TestTrimmingBoundsTheFileAndKeepsCounts(t *testing.T) {
	const recorded = 20_000
	auditLog, start := openTestLog(t, nil), time.Now()
	for i := range recorded {
		auditLog.Record(time.Now(), newBlockDecision(fmt.Sprint("session-", i)))
	}
	r := must(auditLog.BuildReport(start, time.Now()))
	if r.TrimmedUntil.IsZero() || sumActions(r)[event.Block] != recorded || r.Recent[0].Decision.Session != "session-19999" {
		t.Errorf("trimmed until %v, counted %v, the last is %+v", r.TrimmedUntil, sumActions(r), r.Recent[0])
	}
	if timeline := must(auditLog.GetTimeline("session-0", 10)); len(timeline) != 0 {
		t.Errorf("the oldest entry is left: %v", timeline)
	}
	// In addition to the entries, the file needs space for one uncommitted batch.
	if size := must(os.Stat(auditLog.db.Path())).Size(); size > limit+3<<20 {
		t.Errorf("the file has %d bytes", size)
	}
}

func TestReleaseLeavesOnlyCounts(t *testing.T) {
	auditLog, now := openTestLog(t, nil), time.Now()
	auditLog.Record(now, newBlockDecision("a"))
	auditLog.Record(now, newBlockDecision("b"))
	auditLog.Record(now, &event.Decision{Session: "b", Kind: event.Release, Action: event.Error, Reason: api.ReasonForbidden})
	auditLog.Record(now, &event.Decision{Session: "a", Kind: event.Release, Action: event.Clear})

	if timeline := must(auditLog.GetTimeline("a", 10)); len(timeline) != 1 || timeline[0].Decision.Kind != event.Release {
		t.Errorf("the released session has %+v", timeline)
	}
	if timeline := must(auditLog.GetTimeline("b", 10)); len(timeline) != 2 {
		t.Errorf("a rejected release left %+v", timeline)
	}
	r := must(auditLog.BuildReport(now, now))
	if d := r.Recent[3].Decision; d.Session != "" || d.ID.Value != "" || r.Interruptions.Enforced != 2 {
		t.Errorf("the old entry is %+v, among %+v", d, r.Interruptions)
	}
}

func TestReplicaDropsRepeatsAndListsRestrictionsPastTrimming(t *testing.T) {
	auditLog, now := closeOnCleanup(t, must(OpenReplica(t.TempDir(), 10_000))), time.Now()
	follow := func(offset int64, d *event.Decision) {
		d.Topic, d.Offset = "events", offset
		auditLog.Replicate(now, d)
	}
	for i := range int64(500) {
		follow(3*i, newBlockDecision(fmt.Sprint(i)))
	}
	follow(1498, &event.Decision{Session: "7", Action: event.Clear})
	follow(21, newBlockDecision("7")) // a replay

	sources := must(auditLog.GetSources())
	causes, _, err := sources.Causes.FindPage(t.Context(), search.Query{Limit: 2})
	if err != nil || sources.RestrictedCount != 499 || sources.TrimmedUntil.IsZero() || len(causes) != 2 || causes[0].Decision.Session != "499" {
		t.Errorf("got %+v with the causes %+v", sources, causes)
	}
	if must(auditLog.GetCause("0")) == nil || must(auditLog.GetCause("7")) != nil || len(must(auditLog.GetTimeline("0", 1))) != 0 {
		t.Error("session 0 should be restricted and trimmed, and 7 open")
	}
	if diff := cmp.Diff(counts{event.Allow: 998, event.Block: 500, event.Clear: 1}, sumActions(must(auditLog.BuildReport(now, now)))); diff != "" {
		t.Error(diff)
	}
}

func TestOpensFormat1(t *testing.T) {
	content := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile("testdata/format1.db.gz")))))))
	expected := []api.Entry{{At: time.Unix(1_800_000_000, 0).UTC(), Decision: *newBlockDecision("a")}}
	auditLog := openTestLog(t, content)
	if diff := cmp.Diff(expected, must(auditLog.GetTimeline("a", 10))); diff != "" {
		t.Error(diff)
	}
	if r := must(auditLog.BuildReport(time.Time{}, expected[0].At)); r.Interruptions.Enforced != 1 {
		t.Errorf("the report has %+v", r.Interruptions)
	}
}
