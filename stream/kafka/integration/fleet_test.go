//go:build kafka && unix

package integration

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"sluice/stream/kafka"
	"sluice/stream/kafka/clients"
)

// A fleet is some instances of "sluice serve" in one group.
type fleet struct {
	*kafka.Fleet
	t         testing.TB
	config    kafka.Config
	client    kafka.Client
	program   string
	log       *os.File
	instances []*exec.Cmd
}

func newFleet(t testing.TB, program string, config kafka.Config) *fleet {
	f := &fleet{t: t, config: config, program: program}
	var err error
	f.client, err = clients.Dial(config)
	requireNoError(t, err)
	t.Cleanup(f.client.Close)
	f.Fleet, err = kafka.NewFleet(f.client, config, nil)
	requireNoError(t, err)
	f.log, err = os.OpenFile(filepath.Join(t.TempDir(), "log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	requireNoError(t, err)
	t.Cleanup(func() {
		for len(f.instances) > 0 {
			f.killInstance(0)
		}
		f.log.Close()
		if t.Failed() {
			log := f.readLog()
			t.Logf("the end of the instances' log:\n%s", log[max(0, len(log)-8000):])
		}
	})
	return f
}

func (f *fleet) readLog() string {
	log, err := os.ReadFile(f.log.Name())
	requireNoError(f.t, err)
	return string(log)
}

func (f *fleet) startInstance() {
	cmd := newSluiceCommand(f.t, f.program, f.config, "serve", "--all", "--listen", "127.0.0.1:0")
	cmd.Stderr = f.log
	stdout, err := cmd.StdoutPipe()
	requireNoError(f.t, err)
	requireNoError(f.t, cmd.Start())
	f.instances = append(f.instances, cmd)
	_, err = bufio.NewReader(stdout).ReadString('\n') // it prints its address after installing its signal handlers
	requireNoError(f.t, err)
}

func (f *fleet) signalInstance(i int, signal syscall.Signal) {
	requireNoError(f.t, f.instances[i].Process.Signal(signal))
}

func (f *fleet) terminateInstance(i int, signal syscall.Signal) *os.ProcessState {
	f.signalInstance(i, signal)
	cmd := f.instances[i]
	f.instances = slices.Delete(f.instances, i, i+1)
	defer time.AfterFunc(waitTimeout, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait() // the caller checks ProcessState
	return cmd.ProcessState
}

func (f *fleet) killInstance(i int) {
	if state := f.terminateInstance(i, syscall.SIGKILL); state.Exited() {
		f.t.Errorf("an instance had ended by itself: %v", state)
	}
}

func (f *fleet) stopInstance(i int) {
	if state := f.terminateInstance(i, syscall.SIGTERM); !state.Success() {
		f.t.Errorf("an instance did not drain: %v", state)
	}
}

func (f *fleet) listEndOffsets(topic string) (ends []int64) {
	retryUntilSuccess(f.t, "the ends of "+topic, func(ctx context.Context) (err error) {
		ends, err = f.client.Offsets(ctx, topic, kafka.Latest)
		return err
	})
	return ends
}

// growEventsTopic adds partitions as an operator does, and waits until every broker knows them.
func (f *fleet) growEventsTopic(count int32) {
	retryUntilSuccess(f.t, "more partitions", func(ctx context.Context) error {
		return f.client.(kafka.PartitionAdder).AddPartitions(ctx, f.config.Events, count)
	})
	peer, err := kgo.NewClient(kgo.SeedBrokers(f.config.Brokers...))
	requireNoError(f.t, err)
	defer peer.Close()
	for node := 1; node <= brokerCount; node++ {
		retryUntilSuccess(f.t, "a broker to know the partitions", func(ctx context.Context) error {
			request := kmsg.NewPtrMetadataRequest()
			request.Topics = []kmsg.MetadataRequestTopic{{Topic: &f.config.Events}}
			response, err := request.RequestWith(ctx, peer.Broker(node))
			if err == nil && len(response.Topics[0].Partitions) != int(count) {
				err = fmt.Errorf("broker %d lists %d partitions", node, len(response.Topics[0].Partitions))
			}
			return err
		})
	}
	f.config.Partitions = count
}

// waitForCommits waits until all the events that have been sent so far are committed.
func (f *fleet) waitForCommits() {
	ends := f.listEndOffsets(f.config.Events)
	retryUntilSuccess(f.t, "the group to catch up", func(ctx context.Context) error {
		committed, err := f.client.Committed(ctx, f.config.Group, f.config.Events)
		for partition, end := range ends {
			if position, ok := committed[int32(partition)]; err == nil && (!ok || position < end) {
				err = fmt.Errorf("it is at %v of %v", committed, ends)
			}
		}
		return err
	})
}

// visitRecords visits a whole topic.
func (f *fleet) visitRecords(topic string, visit func(*kafka.Record)) {
	ctx, cancel := context.WithTimeout(f.t.Context(), waitTimeout)
	defer cancel()
	requireNoError(f.t, f.TailTopic(ctx, topic, kafka.Position{Timestamp: kafka.Earliest, StopAtEnd: true}, func(batch *kafka.Batch) error {
		for i := range batch.Records {
			visit(&batch.Records[i])
		}
		return batch.Unreadable
	}))
}
