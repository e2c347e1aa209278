//go:build unix

package main

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"sluice/corpora"
	"sluice/event"
)

var (
	soakFor  = flag.Duration("soak", 0, "run TestSoak for this long")
	soakRate = flag.Int("soak.rate", 400, "events a second in TestSoak")
)

// TestSoak keeps the service under load, reloads it every ten seconds, and
// compares its memory and goroutines early and late.
func TestSoak(t *testing.T) {
	if *soakFor == 0 {
		t.Skip("run by `make soak`")
	}
	s := startService(t, newServeProcess(t, t.TempDir()))
	idle := s.readGauges(t)["go_goroutines"]

	const senders = 8
	end := time.Now().Add(*soakFor)
	var load sync.WaitGroup
	for sender := range senders {
		load.Go(func() { s.sendUntil(t, sender, senders*time.Second/time.Duration(*soakRate), end) })
	}
	var heaps []float64
	for start := time.Now(); time.Now().Before(end); time.Sleep(10 * time.Second) {
		_, err := s.GetReport(t.Context(), start)
		if err := cmp.Or(err, s.process.Process.Signal(syscall.SIGHUP)); err != nil {
			t.Error(err)
		}
		g := s.readGauges(t)
		heaps = append(heaps, g["go_memstats_next_gc_bytes"]) // in step with what was live at the last collection
		t.Logf("%5.0f s: heap goal %3.0f MB, resident %3.0f MB, %3.0f goroutines, %3.0f files, %.0f restricted",
			time.Since(start).Seconds(),
			heaps[len(heaps)-1]/1e6, g["process_resident_memory_bytes"]/1e6, g["go_goroutines"], g["process_open_fds"],
			g["sluice_restricted_sessions"])
	}
	load.Wait()

	median := func(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }
	third := len(heaps) / 3
	if middle, late := median(heaps[third:2*third+1]), median(heaps[2*third:]); late > 1.15*middle {
		t.Errorf("the heap grew from %.0f to %.0f bytes", middle, late)
	}
	s.HTTP.CloseIdleConnections()
	time.Sleep(2 * time.Second)
	if g := s.readGauges(t); g["go_goroutines"] > idle+2 || g["sluice_reload_successful"] != 1 {
		t.Errorf("%.0f goroutines at the start, %.0f at the end; reloads successful: %.0f",
			idle, g["go_goroutines"], g["sluice_reload_successful"])
	}
	if err := s.stopWithSignal(syscall.SIGTERM); err != nil {
		t.Errorf("%v: %s", err, &s.log)
	}
}

func (s *serviceFixture) sendUntil(t *testing.T, sender int, every time.Duration, end time.Time) {
	traffic := corpora.DefaultTraffic()
	traffic.Seed = uint64(sender)
	traffic.AttackShare = 0.05
	tick := time.Tick(every)
	for e := range traffic.Events() {
		if (<-tick).After(end) {
			return
		}
		e.Session = fmt.Sprint(sender, "/", e.Session)
		if decisions, err := s.PostEvents(t.Context(), e.JSON()); err != nil || decisions[0].Action == event.Error {
			t.Errorf("%v, %v", decisions, err)
			return
		}
	}
}

func (s *serviceFixture) readGauges(t *testing.T) map[string]float64 {
	response, err := s.HTTP.Get(s.URL() + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	gauges := map[string]float64{}
	for name, family := range families {
		gauges[name] = family.GetMetric()[0].GetGauge().GetValue()
	}
	return gauges
}
