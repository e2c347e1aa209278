package bench

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"
)

// A benchmarkCase is one implementation of a unit of work, called a pass.
type benchmarkCase struct {
	name string
	// bytes and records are the input size of one pass.
	bytes, records int
	// runPasses runs that many passes and returns their total cost.
	runPasses func(passes int) (cost, error)
	metric    metric
}

// A cost is the resource usage of one or more passes.
type cost struct {
	wall, cpu   time.Duration
	peakBytes   int64 // resident bytes, of another process
	allocations *uint64
	latencies   []time.Duration
}

// A metric converts the cost of one pass to the reported value. wall and cpu are
// in seconds.
type metric struct {
	unit    string
	compute func(c *benchmarkCase, wall, cpu float64, spent cost) float64
}

// Rates are by CPU time where they can be, which other programs disturb least.
var (
	// Rates use CPU time where possible, which other programs disturb least.
	megabytesPerCPUSecond = metric{"MB/CPU s", func(c *benchmarkCase, _, cpu float64, _ cost) float64 { return float64(c.bytes) / 1e6 / cpu }}
	megabytesPerSecond    = metric{"MB/s", func(c *benchmarkCase, wall, _ float64, _ cost) float64 { return float64(c.bytes) / 1e6 / wall }}
	recordsPerCPUSecond   = metric{"per CPU s", func(c *benchmarkCase, _, cpu float64, _ cost) float64 { return float64(c.records) / cpu }}
	nanosecondsPerByte    = metric{"CPU ns/byte", func(c *benchmarkCase, _, cpu float64, _ cost) float64 { return cpu * 1e9 / float64(c.bytes) }}
	milliseconds          = metric{"ms", func(_ *benchmarkCase, wall, _ float64, _ cost) float64 { return wall * 1e3 }}
	peakMegabytes         = metric{"MB", func(_ *benchmarkCase, _, _ float64, spent cost) float64 { return float64(spent.peakBytes) / 1e6 }}
	p99Milliseconds       = metric{"ms at p99", func(_ *benchmarkCase, _, _ float64, spent cost) float64 {
		return computePercentiles(spent.latencies).P99
	}}
)

// A pass can take far longer than Config.SampleDuration. A table stops after
// minRounds once it has used sampleBudgetPerRound sample durations for each
// configured round.
const (
	sampleBudgetPerRound = 25
	minRounds            = 3
)

// measureCases returns a row for each case. Round 0 is a warm-up that also
// calibrates the passes per sample. The order of the cases rotates each round.
func (r *runner) measureCases(ctx context.Context, cases ...benchmarkCase) ([]*resultRow, error) {
	passes := slices.Repeat([]int{1}, len(cases))
	samples := make([][]timedSample, len(cases))
	start := time.Now()
	for round := range r.Rounds + 1 {
		if round > minRounds && time.Since(start) > time.Duration(r.Rounds*sampleBudgetPerRound)*r.SampleDuration {
			break
		}
		for position := range cases {
			if err := context.Cause(ctx); err != nil {
				return nil, err
			}
			i := (position + round) % len(cases)
			r.reportProgress(fmt.Sprintf("%s, round %d of %d", cases[i].name, round, r.Rounds))
			t, err := r.runSample(&cases[i], passes[i])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", cases[i].name, err)
			}
			passes[i] = t.passes
			if round > 0 {
				samples[i] = append(samples[i], t)
			}
		}
	}
	rows := make([]*resultRow, len(cases))
	for i := range cases {
		rows[i] = cases[i].summarizeSamples(samples[i])
	}
	return rows, nil
}

// A timedSample is the total cost of consecutive passes of one case.
type timedSample struct {
	cost
	passes int
}

// runSample runs c, and raises passes until the sample is long enough to time.
func (r *runner) runSample(c *benchmarkCase, passes int) (timedSample, error) {
	for {
		spent, err := c.runPasses(passes)
		if err != nil || spent.wall >= r.SampleDuration/2 && spent.cpu > 0 {
			return timedSample{spent, passes}, err
		}
		scale := float64(r.SampleDuration) / float64(max(spent.wall, 1))
		passes = int(math.Ceil(float64(passes) * min(max(scale, 2), 100)))
	}
}

// summarizeSamples reduces a case's samples to a row of medians and ranges.
func (c *benchmarkCase) summarizeSamples(samples []timedSample) *resultRow {
	row := &resultRow{Name: c.name, Unit: c.metric.unit, Rounds: len(samples), Bytes: c.bytes, Records: c.records}
	var values, walls, cpus, allocations []float64
	var latencies []time.Duration
	for _, t := range samples {
		wall := t.wall.Seconds() / float64(t.passes)
		cpu := t.cpu.Seconds() / float64(t.passes)
		values = append(values, c.metric.compute(c, wall, cpu, t.cost))
		walls = append(walls, wall)
		cpus = append(cpus, cpu)
		row.PeakBytes = max(row.PeakBytes, t.peakBytes)
		latencies = append(latencies, t.latencies...)
		if t.allocations != nil {
			allocations = append(allocations, float64(*t.allocations)/float64(t.passes*c.records))
		}
	}
	row.Median = computeMedian(values)
	row.Low = slices.Min(values)
	row.High = slices.Max(values)
	row.WallSeconds = computeMedian(walls)
	row.CPUSeconds = computeMedian(cpus)
	if allocations != nil {
		row.Allocations = new(computeMedian(allocations))
	}
	if latencies != nil {
		row.Latency = new(computePercentiles(latencies))
	}
	return row
}

func computeMedian(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// computePercentiles uses the nearest-rank method. latencies must not be empty.
func computePercentiles(latencies []time.Duration) latencyPercentiles {
	sorted := slices.Sorted(slices.Values(latencies))
	getPercentile := func(perMille int) float64 { return sorted[(len(sorted)*perMille+999)/1000-1].Seconds() * 1e3 }
	return latencyPercentiles{P50: getPercentile(500), P90: getPercentile(900), P99: getPercentile(990),
		P999: getPercentile(999), Max: getPercentile(1000)}
}

// timeInProcess returns a runPasses function that measures this whole process,
// including the garbage collector.
func timeInProcess(pass func() error) func(int) (cost, error) {
	return func(passes int) (cost, error) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		start := time.Now()
		cpu := readCPUTime()
		for range passes {
			if err := pass(); err != nil {
				return cost{}, err
			}
		}
		spent := cost{cpu: readCPUTime() - cpu, wall: time.Since(start)}
		runtime.ReadMemStats(&after)
		spent.allocations = new(after.Mallocs - before.Mallocs)
		return spent, nil
	}
}

// sumPassCosts returns a runPasses function for passes that measure themselves.
func sumPassCosts(pass func() (cost, error)) func(int) (cost, error) {
	return func(passes int) (sum cost, err error) {
		for range passes {
			spent, err := pass()
			if err != nil {
				return cost{}, err
			}
			sum.wall = sum.wall + spent.wall
			sum.cpu = sum.cpu + spent.cpu
			sum.peakBytes = max(sum.peakBytes, spent.peakBytes)
			sum.latencies = append(sum.latencies, spent.latencies...)
		}
		return sum, nil
	}
}
