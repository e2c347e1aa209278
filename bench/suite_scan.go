package bench

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// runScanSuite measures "sluice scan" as a child process: throughput, scaling to
// two cores, and start-up time.
func (r *runner) runScanSuite(ctx context.Context) error {
	repeats := r.corpus.countRepeats(r.Volume)
	many := filepath.Join(r.dir, "many.jsonl")
	one := filepath.Join(r.dir, "one.jsonl")
	if err := os.WriteFile(many, bytes.Repeat(r.corpus.lines.bytes, repeats), 0o600); err != nil {
		return err
	}
	if err := os.WriteFile(one, []byte(`{"kind":"tool_result","text":"The build passed."}`), 0o600); err != nil {
		return err
	}
	scan := func(name string, m metric, cores int) benchmarkCase {
		c := r.newCommandCase(ctx, name, m, cores, "scan", many)
		c.bytes = repeats * len(r.corpus.text.bytes)
		c.records = repeats * len(r.corpus.headers)
		return c
	}
	cores := runtime.GOMAXPROCS(0)
	input := fmt.Sprintf("%d × %s", repeats, r.corpus)

	rows, err := r.measureAgainstLibhs(ctx, &r.corpus.text, scan("sluice scan", megabytesPerCPUSecond, cores))
	if err != nil {
		return err
	}
	r.addTable("sluice scan, from JSON to decisions", input, rows, r.buildLibhsNotes()...)

	if cores > 1 {
		if rows, err = r.measureCases(ctx, scan("two cores", megabytesPerSecond, 2), scan("one core", megabytesPerSecond, 1)); err != nil {
			return err
		}
		setRatios(rows[1], rows[0])
		r.addTable("sluice scan, by the clock", input, rows)
	}

	if rows, err = r.measureCases(ctx, r.newCommandCase(ctx, "sluice scan", milliseconds, cores, "scan", one), r.newCommandCase(ctx, "sluice help", milliseconds, cores, "help")); err != nil {
		return err
	}
	rows[0].PeakBytes, rows[1].PeakBytes = 0, 0 // they end too soon to be sampled
	setRatios(rows[1], rows[0])
	r.addTable("Start to exit", "one short event", rows)
	return nil
}

// newCommandCase returns a case that runs the program with args on that many cores.
func (r *runner) newCommandCase(ctx context.Context, name string, m metric, cores int, args ...string) benchmarkCase {
	return benchmarkCase{name: name, metric: m, runPasses: sumPassCosts(func() (cost, error) {
		p, err := r.newProcess(ctx, nil, args...)
		if err != nil {
			return cost{}, err
		}
		p.Env = append(p.Env, fmt.Sprint("GOMAXPROCS=", cores))
		return p.runToCompletion()
	})}
}
