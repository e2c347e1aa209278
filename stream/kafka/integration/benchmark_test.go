//go:build kafka && unix

package integration

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"sluice/corpora"
	"sluice/event"
	"sluice/pipeline"
	"sluice/stream"
	"sluice/stream/kafka"
	"sluice/stream/kafka/clients"
)

// Run these with -benchtime 1x. The brokers are other processes, so their CPU is not counted.

func newBenchmarkFleet(b *testing.B, client string) *fleet {
	config := newConfig(client)
	config.Partitions, config.Replicas, config.ReplyTimeout = kafka.DefaultConfig().Partitions, 1, waitTimeout
	return newFleet(b, sluice, config)
}

// newSiblingFleet returns a fleet on the same events, with a new group.
func (f *fleet) newSiblingFleet(client string) *fleet {
	config := newConfig(client)
	config.Events, config.Replicas = f.config.Events, 1
	return newFleet(f.t, sluice, config)
}

func (f *fleet) produceEvents(n int, next func() event.Record) (bytes float64) {
	sender, err := f.NewSender(f.t.Context())
	requireNoError(f.t, err)
	for range n / 1000 {
		records := make([]event.Record, 1000)
		for i := range records {
			records[i] = next()
			bytes += float64(len(records[i].Value))
		}
		requireNoError(f.t, sender.Send(f.t.Context(), records))
	}
	return bytes
}

// newEventCycle returns a function that cycles through 20,000 generated events in raw form.
func newEventCycle(traffic corpora.Traffic) func() event.Record {
	var records []event.Record
	for e := range traffic.Events() {
		headers := event.Headers{Kind: []byte(e.Kind.String()), ID: []byte(e.ID), Tool: []byte(e.Tool)}
		records = append(records, event.Record{Key: []byte(e.Session), Value: e.Raw(), Headers: headers})
		if len(records) == 20_000 {
			break
		}
	}
	i := 0
	return func() event.Record { i++; return records[i%len(records)] }
}

func (f *fleet) runScanner(ctx context.Context, p *pipeline.Pipeline, decided func(*stream.Batch)) error {
	scanner, err := f.NewScanner(ctx, kafka.ScanOptions{
		Pipeline: func() *pipeline.Pipeline { return p },
		Observer: kafka.Observer{Decided: decided},
	})
	if err != nil {
		return err
	}
	return scanner.Run(ctx)
}

func measureCost(work func()) (cpuSeconds, allocations float64) {
	spent := func() (float64, float64) {
		var usage syscall.Rusage
		var memory runtime.MemStats
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
		runtime.ReadMemStats(&memory)
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9, float64(memory.Mallocs)
	}
	cpuBefore, before := spent()
	work()
	cpuSeconds, allocations = spent()
	return cpuSeconds - cpuBefore, allocations - before
}

// readPeakMegabytes reads the first instance's VmHWM, since the peak in rusage may be the parent's.
func (f *fleet) readPeakMegabytes() (kilobytes float64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", f.instances[0].Process.Pid))
	requireNoError(f.t, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &kilobytes)
	requireNoError(f.t, err)
	return kilobytes / 1024
}

// BenchmarkRaw compares the scanner with a consumer that only fetches and discards.
func BenchmarkRaw(b *testing.B) {
	const events = 400_000
	source := newBenchmarkFleet(b, clients.Names[0])
	megabytes := source.produceEvents(events, newEventCycle(corpora.DefaultTraffic())) / 1e6
	p, err := pipeline.New(pipeline.DefaultConfig())
	requireNoError(b, err)
	for _, client := range clients.Names {
		b.Run(client, func(b *testing.B) {
			f, read := source.newSiblingFleet(client), atomic.Int64{}
			discard, _ := measureCost(func() { f.visitRecords(f.config.Events, func(*kafka.Record) {}) })
			ctx, stop := context.WithCancel(b.Context())
			scan, allocations := measureCost(func() {
				requireNoError(b, f.runScanner(ctx, p, func(batch *stream.Batch) {
					if read.Add(int64(len(batch.Records))) >= events {
						stop()
					}
				}))
			})
			b.ReportMetric(megabytes/discard, "discard-MB/CPU-s")
			b.ReportMetric(megabytes/scan, "scan-MB/CPU-s")
			b.ReportMetric(events/scan, "events/CPU-s")
			b.ReportMetric(allocations/events, "allocs/event")

			f = source.newSiblingFleet(client)
			f.startInstance()
			f.waitForCommits()
			b.ReportMetric(f.readPeakMegabytes(), "serve-peak-MB")
			f.stopInstance(0)
		})
	}
}

// BenchmarkRestore restarts an instance that has a million restricted sessions.
func BenchmarkRestore(b *testing.B) {
	for _, client := range clients.Names {
		b.Run(client, func(b *testing.B) {
			f, session := newBenchmarkFleet(b, client), 0
			f.produceEvents(1_000_000, func() event.Record {
				session++
				return event.Record{Key: fmt.Append(nil, "gw/", session), Headers: event.Headers{Kind: []byte("unscanned")}}
			})
			f.startInstance()
			f.waitForCommits()
			b.ReportMetric(f.readPeakMegabytes(), "restrict-peak-MB")
			f.stopInstance(0)

			startTime := time.Now()
			f.startInstance()
			retryUntilSuccess(b, "the restore", func(context.Context) error {
				if strings.Count(f.readLog(), "took over a partition") < 2*int(f.config.Partitions) {
					return errors.New("not yet")
				}
				return nil
			})
			b.ReportMetric(time.Since(startTime).Seconds(), "restart-s")
			b.ReportMetric(f.readPeakMegabytes(), "restore-peak-MB")
		})
	}
}

// BenchmarkRequestLatency sends requests at a fixed rate (open loop), and times each from its scheduled start.
func BenchmarkRequestLatency(b *testing.B) {
	p, err := pipeline.New(pipeline.DefaultConfig())
	requireNoError(b, err)
	text := []byte(strings.Repeat("The quarterly figures are in the table below, by region and month.\n", 61))
	for _, client := range clients.Names {
		b.Run(client, func(b *testing.B) {
			f := newBenchmarkFleet(b, client)
			ctx, stop := context.WithCancel(b.Context())
			var scanning sync.WaitGroup
			scanning.Go(func() {
				if err := f.runScanner(ctx, p, nil); err != nil {
					b.Error(err)
				}
			})
			defer scanning.Wait()
			defer stop()
			asker, err := f.NewRequestClient(ctx)
			requireNoError(b, err)
			defer asker.Close()
			f.waitForCommits()

			for _, rate := range []int{5000 /* warms the brokers up */, 100, 5000} {
				var waiting sync.WaitGroup
				latencies, startTime := make([]time.Duration, 4*rate), time.Now()
				cpu, _ := measureCost(func() {
					for i := range latencies {
						due := startTime.Add(time.Duration(i) * time.Second / time.Duration(rate))
						time.Sleep(time.Until(due))
						question := asker.SendRequest(fmt.Sprint("gw/", i%1000), &event.Record{Value: text, Headers: event.Headers{Kind: []byte("tool_result")}})
						waiting.Go(func() {
							if _, err := question.Wait(ctx); err != nil {
								b.Error(err)
							}
							latencies[i] = time.Since(due)
						})
					}
					waiting.Wait()
				})
				slices.Sort(latencies)
				b.ReportMetric(latencies[len(latencies)/2].Seconds()*1000, fmt.Sprintf("p50-ms@%d/s", rate))
				b.ReportMetric(latencies[len(latencies)*99/100].Seconds()*1000, fmt.Sprintf("p99-ms@%d/s", rate))
				b.ReportMetric(cpu/4, fmt.Sprintf("cores@%d/s", rate))
			}
		})
	}
}
