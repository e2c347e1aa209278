package audit

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"

	"sluice/event"
)

func TestAggregatesMatchEntries(t *testing.T) {
	random, start := rand.New(rand.NewPCG(1, 2)), time.Now().Add(-time.Hour)
	auditLog := closeOnCleanup(t, must(OpenReplica(t.TempDir(), 2<<20)))
	compare := func() {
		since := start.Add(time.Duration(random.IntN(24_000)-4000) * time.Millisecond)
		r, expected := must(auditLog.BuildReport(since, time.Now())), newAggregate()
		err := auditLog.db.View(func(tx *bolt.Tx) error {
			return visitEntries(tx, encodeTimeKey(since), nil, func(_ []byte, d *event.Decision) { expected.countDecision(d) })
		})
		if diff := cmp.Diff([]any{expected.Agents.listTop(), expected.Signals.listTop()}, []any{r.Agents, r.Signals}); diff != "" || err != nil {
			t.Fatal(err, diff)
		}
	}
	// Each round overlaps earlier timestamps, as the partitions of a cluster do.
	for round := range 4 {
		for i := range 5000 {
			d := newBlockDecision("")
			d.Agent, d.Monitor = fmt.Sprint(random.IntN(5), "\xff"), random.IntN(4) == 0
			if auditLog.Record(start.Add(time.Duration(round*600+i*(1+round%2))*time.Millisecond), d); i%1500 == 0 {
				compare()
			}
		}
		if round == 2 { // as in a file that has no aggregates
			if err := auditLog.db.Update(func(tx *bolt.Tx) error { _ = tx.DeleteBucket(aggregatesBucket); return createAggregates(tx) }); err != nil {
				t.Fatal(err)
			}
		}
	}
	for range 10 {
		compare()
	}
	if err := auditLog.Flush(); err != nil {
		t.Error(err)
	}
}

func TestReportReadsOneBlockOfEntries(t *testing.T) {
	const recorded = 30 * blockSize
	auditLog, now := closeOnCleanup(t, must(OpenReplica(t.TempDir(), 64<<20))), time.Now()
	for range recorded {
		auditLog.Record(now, newBlockDecision(""))
	}
	allocations := testing.AllocsPerRun(1, func() {
		if r := must(auditLog.BuildReport(time.Time{}, now)); r.Interruptions.Enforced != recorded {
			t.Errorf("got %+v", r.Interruptions)
		}
	})
	if allocations > recorded {
		t.Errorf("%v allocations for %d entries", allocations, recorded)
	}
}

func BenchmarkReport(b *testing.B) {
	auditLog, now := must(OpenReplica(b.TempDir(), 64<<20)), time.Now()
	defer func() { _ = auditLog.Close() }()
	for range 200_000 { // more than fit
		auditLog.Record(now, newBlockDecision("s"))
	}
	for _ = auditLog.Flush(); b.Loop(); {
		must(auditLog.BuildReport(time.Time{}, now))
	}
}
