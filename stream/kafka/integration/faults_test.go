//go:build kafka && unix

package integration

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"sluice/corpora"
	"sluice/event"
	"sluice/stream/kafka"
	"sluice/stream/kafka/clients"
)

var seed = flag.Uint64("seed", 1, "seed for the traffic, the order of the faults and their targets")

// trafficStep is the number of events that are generated at a time.
const trafficStep = 100

// A faultTest sends traffic to a fleet while it injects faults.
type faultTest struct {
	*fleet
	random *rand.Rand
	sender *kafka.Sender
	next   func() (corpora.Event, bool)
	sent   int // without repeats
	// sending is held during each write of the traffic.
	sending sync.Mutex
	// growthEnds has the end offsets of the events topic at each time that it grew.
	growthEnds [][]int64
}

type fault struct {
	name   string
	inject func(*faultTest)
}

var (
	replaceInstance = fault{"replace an instance", func(ft *faultTest) {
		ft.stopInstance(ft.pickInstance())
		ft.startInstance()
	}}
	faults = []fault{
		replaceInstance,
		{"kill an instance", func(ft *faultTest) {
			ft.killInstance(ft.pickInstance())
			ft.waitForFailover()
			ft.startInstance()
		}},
		{"pause an instance past its session timeout", func(ft *faultTest) {
			target := ft.pickInstance()
			ft.signalInstance(target, syscall.SIGSTOP)
			ft.waitForFailover()
			ft.signalInstance(target, syscall.SIGCONT)
		}},
		{"add an instance and remove another", func(ft *faultTest) {
			ft.startInstance()
			ft.waitForCommits()
			ft.stopInstance(ft.random.IntN(len(ft.instances) - 1))
		}},
		{"add partitions", (*faultTest).addPartitions},
		{"kill a broker", func(ft *faultTest) {
			requireNoError(ft.t, runClusterScript("kill", fmt.Sprint(1+ft.random.IntN(brokerCount))))
			ft.waitForCommits()
			requireNoError(ft.t, runClusterScript("start", fmt.Sprint(brokerCount)))
			ft.waitForReplicas()
		}},
	}
)

func TestFaults(t *testing.T) {
	events, rounds := 1_000_000, 2
	if testing.Short() {
		events, rounds = 50_000, 1
	}
	for _, client := range clients.Names {
		t.Run(client, func(t *testing.T) {
			ft := newFaultTest(t, sluice, client, 3)
			for range rounds {
				for _, i := range ft.random.Perm(len(faults)) {
					ft.injectFault(faults[i], events/rounds/len(faults)/trafficStep*trafficStep+trafficStep)
				}
			}
			ft.waitForCompaction()
			differences, _ := ft.compareDecisions()
			for _, difference := range differences {
				t.Error(difference)
			}
		})
	}
}

// TestFaultsCatchABrokenRestore checks that the comparison fails for a build that discards its restored facts.
func TestFaultsCatchABrokenRestore(t *testing.T) {
	dir := t.TempDir()
	original, err := filepath.Abs("../restore.go")
	requireNoError(t, err)
	source, err := os.ReadFile(original)
	requireNoError(t, err)
	broken := bytes.Replace(source, []byte("gate.Restore(facts,"), []byte("gate.Restore(nil,"), 1)
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{original: filepath.Join(dir, "restore.go")}})
	requireNoError(t, err)
	requireNoError(t, os.WriteFile(filepath.Join(dir, "restore.go"), broken, 0o600))
	requireNoError(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	requireNoError(t, buildSluice(filepath.Join(dir, "sluice"), "-overlay", filepath.Join(dir, "overlay.json")))

	ft := newFaultTest(t, filepath.Join(dir, "sluice"), kafka.DefaultConfig().Client, 1)
	ft.injectFault(fault{"nothing", func(*faultTest) {}}, 10_000)
	ft.injectFault(replaceInstance, 1000)
	ft.injectFault(fault{"nothing", func(*faultTest) {}}, 5000)
	differences, wrongAllows := ft.compareDecisions()
	t.Logf("%d calls were allowed that should be denied", wrongAllows)
	if len(differences) == 0 || wrongAllows == 0 {
		t.Error("the fault test does not notice that nothing is restored")
	}
}

func newFaultTest(t *testing.T, program, client string, instances int) *faultTest {
	config := newConfig(client)
	if testing.Short() {
		config.SessionTimeout = 3 * time.Second
	}
	ft := &faultTest{fleet: newFleet(t, program, config), random: rand.New(rand.NewPCG(*seed, 0))}
	retryUntilSuccess(t, "a state topic that is compacted all the time", func(ctx context.Context) error {
		return ft.client.Create(ctx, kafka.Topic{Name: config.State, Partitions: config.Partitions, Replicas: brokerCount, Settings: map[string]string{
			"cleanup.policy": "compact", "segment.ms": "4000", "min.cleanable.dirty.ratio": "0.01",
		}})
	})
	var (
		err  error
		stop func()
	)
	ft.sender, err = ft.NewSender(t.Context())
	requireNoError(t, err)
	ft.next, stop = iter.Pull(corpora.Traffic{Seed: *seed, Sessions: 2000, ResultSize: 150, AttackShare: 0.1}.Events())
	t.Cleanup(stop)
	for range instances {
		ft.startInstance()
	}
	ft.waitForCommits()
	return ft
}

func (ft *faultTest) pickInstance() int { return ft.random.IntN(len(ft.instances)) }

// injectFault injects f while it sends the given number of events, and waits for their decisions.
func (ft *faultTest) injectFault(f fault, events int) {
	startTime, duplicates := time.Now(), rand.New(rand.NewPCG(ft.random.Uint64(), 0))
	var sending errgroup.Group
	sending.Go(func() error { return ft.sendTraffic(events, duplicates) })
	time.Sleep(time.Duration(500+ft.random.IntN(1000)) * time.Millisecond) // so that the fault occurs under load
	f.inject(ft)
	requireNoError(ft.t, sending.Wait())
	ft.sent += events
	ft.waitForCommits()
	ft.t.Logf("%s: %d events evaluated in %.1f s", f.name, events, time.Since(startTime).Seconds())
}

// sendTraffic sends events at a constant rate, in larger batches if the brokers are slow.
func (ft *faultTest) sendTraffic(events int, duplicates *rand.Rand) error {
	perSecond := 8000
	if testing.Short() {
		perSecond = 2000
	}
	var records []event.Record
	for startTime, sent := time.Now(), trafficStep; sent <= events; sent += trafficStep {
		for range trafficStep {
			e, _ := ft.next()
			records = append(records, event.Record{Value: e.JSON()})
		}
		if duplicates.IntN(20) == 0 {
			records = append(records, records[len(records)-1-duplicates.IntN(trafficStep):]...)
		}
		due := startTime.Add(time.Duration(sent) * time.Second / time.Duration(perSecond))
		if time.Now().Before(due) || len(records) > 50*trafficStep || sent == events {
			ft.sending.Lock()
			err := ft.sender.Send(ft.t.Context(), records)
			ft.sending.Unlock()
			if err != nil {
				return err
			}
			records = nil
			time.Sleep(time.Until(due))
		}
	}
	return nil
}

// addPartitions grows the events topic by three partitions. It does so between two writes,
// so that each session's events stay in an order that a scan can reproduce.
func (ft *faultTest) addPartitions() {
	ft.sending.Lock()
	defer ft.sending.Unlock()
	ft.growEventsTopic(ft.config.Partitions + 3)
	var err error
	ft.sender, err = ft.NewSender(ft.t.Context())
	requireNoError(ft.t, err)
	ft.growthEnds = append(ft.growthEnds, ft.listEndOffsets(ft.config.Events))
}

// waitForFailover produces a new event to every partition, and waits until all are committed.
func (ft *faultTest) waitForFailover() {
	startTime := time.Now()
	for partition := range ft.config.Partitions {
		ft.sent++
		probe := fmt.Appendf(nil, `{"id":"probe%d","kind":"tool_result","text":""}`, ft.sent)
		retryUntilSuccess(ft.t, "a probe to be written", func(ctx context.Context) error {
			return ft.client.Produce(ctx, ft.config.Events, []kafka.Record{{Partition: partition, Value: probe}})
		})
	}
	ft.waitForCommits()
	ft.t.Logf("its partitions were taken over, caught up and committed in %.1f s", time.Since(startTime).Seconds())
}

// waitForReplicas waits until every replica is in sync, so that another broker can be killed.
func (ft *faultTest) waitForReplicas() {
	retryUntilSuccess(ft.t, "the replicas to catch up", func(context.Context) error {
		var cluster struct {
			Topics []struct {
				Partitions []struct{ Replicas, ISRs []any }
			}
		}
		metadata := runKcat(ft.t, "", "-L", "-J", "-m", "120")
		if err := json.Unmarshal([]byte(metadata), &cluster, json.MatchCaseInsensitiveNames(true)); err != nil {
			return err
		}
		for _, topic := range cluster.Topics {
			for _, partition := range topic.Partitions {
				if len(partition.ISRs) < len(partition.Replicas) {
					return fmt.Errorf("%d of %d replicas are in sync", len(partition.ISRs), len(partition.Replicas))
				}
			}
		}
		return nil
	})
}

// waitForCompaction waits until the state topic is compacted, and then forces a restore from it.
func (ft *faultTest) waitForCompaction() {
	retryUntilSuccess(ft.t, "the state topic to be compacted", func(context.Context) error {
		var written, left int64
		for _, end := range ft.listEndOffsets(ft.config.State) {
			written += end
		}
		ft.visitRecords(ft.config.State, func(*kafka.Record) { left++ })
		if left >= written {
			return errors.New("every record is still there")
		}
		ft.t.Logf("compaction left %d of %d records", left, written)
		return nil
	})
	ft.injectFault(replaceInstance, 2000)
}
