//go:build kafka && unix

package integration

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/event"
	"sluice/stream/kafka"
	"sluice/stream/kafka/clients"
)

// A failClosedTest injects the faults after which a fleet must decide differently from a scan.
type failClosedTest struct {
	*fleet
	requests *kafka.RequestClient
	peer     *kgo.Client // a third party's producer, which compresses with zstd
}

func TestFaultsFailClosed(t *testing.T) {
	for _, client := range clients.Names {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			ft := newFailClosedTest(t, client)
			ft.checkOversizedRecords()
			ft.checkKindHeader()
			ft.checkUnsentResult()
			ft.checkStaleProducer()
			ft.checkForeignStateRecord()
			ft.checkExpiredRelaySource()
		})
	}
}

func newFailClosedTest(t *testing.T, client string) *failClosedTest {
	config := newConfig(client)
	config.Partitions, config.ReplyTimeout = 2, waitTimeout
	ft := &failClosedTest{fleet: newFleet(t, sluice, config)}
	ft.createTopic(config.Events, config.Partitions)
	ft.startInstance()
	var err error
	ft.requests, err = ft.NewRequestClient(t.Context())
	requireNoError(t, err)
	t.Cleanup(ft.requests.Close)
	ft.peer, err = kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.ZstdCompression()), kgo.ProducerBatchMaxBytes(2*kafka.MaxBatchBytes))
	requireNoError(t, err)
	t.Cleanup(ft.peer.Close)
	return ft
}

// createTopic creates a topic with Kafka's default settings.
func (ft *failClosedTest) createTopic(name string, partitions int32) {
	retryUntilSuccess(ft.t, "topic "+name, func(ctx context.Context) error {
		return ft.client.Create(ctx, kafka.Topic{Name: name, Partitions: partitions, Replicas: brokerCount})
	})
}

// produceEvent writes value to the partition that session has among partitionCount.
func (ft *failClosedTest) produceEvent(session string, partitionCount int32, value []byte, headers ...kgo.RecordHeader) {
	record := &kgo.Record{Topic: ft.config.Events, Key: []byte(session), Value: value, Headers: headers}
	record.Partition = kafka.Java.Partition(record.Key, partitionCount)
	requireNoError(ft.t, ft.peer.ProduceSync(ft.t.Context(), record).FirstErr())
}

func (ft *failClosedTest) requestDecision(session, value string) event.Decision {
	d, err := ft.requests.SendRequest(session, &event.Record{Key: []byte(session), Value: []byte(value)}).Wait(ft.t.Context())
	requireNoError(ft.t, err)
	return d
}

const execCall = `{"kind":"tool_call","tool":"exec","args":{"command":"make"}}`

// assertCalls calls a dangerous tool in each of sessions.
func (ft *failClosedTest) assertCalls(expected event.Action, sessions ...string) {
	ft.t.Helper()
	for _, session := range sessions {
		if d := ft.requestDecision(session, execCall); d.Action != expected {
			ft.t.Errorf("session %s: got %s:%s, expected %s", session, d.Action, d.Reason, expected)
		}
	}
}

// findSession returns a session with prefix that is on partition, or not on it.
func (ft *failClosedTest) findSession(prefix string, partition int32, isOnPartition bool) string {
	for i := 0; ; i++ {
		if session := fmt.Sprint(prefix, i); (kafka.Java.Partition([]byte(session), ft.config.Partitions) == partition) == isOnPartition {
			return session
		}
	}
}

func (ft *failClosedTest) checkOversizedRecords() {
	zstd := ft.findSession("zstd", 0, true)
	ft.produceEvent(zstd, ft.config.Partitions, fmt.Appendf(nil, `{"kind":"tool_result","text":"%s"}`, bytes.Repeat([]byte("a"), 21<<20)))

	random := make([]byte, 1<<20)
	rand.Read(random)
	send := newSluiceCommand(ft.t, sluice, ft.config, "send")
	send.Stdin = strings.NewReader(fmt.Sprintf(`{"session":"large","kind":"tool_result","text":"%x"}`+"\n"+`{"session":"next","kind":"unscanned"}`, random))
	if out, _ := send.CombinedOutput(); send.ProcessState.ExitCode() != 2 || !bytes.Contains(out, []byte("max.message.bytes")) {
		ft.t.Errorf("send: %v: %s", send.ProcessState, out)
	}
	ft.assertCalls(event.Deny, zstd, "large", "next")
	ft.assertCalls(event.Allow, ft.findSession("bystander", 0, true))
}

func (ft *failClosedTest) checkKindHeader() {
	ft.produceEvent("next", ft.config.Partitions, []byte(`{"session":"next","kind":"user_message","origin":"guest","text":"go on"}`),
		kgo.RecordHeader{Key: "kind", Value: []byte("user_message")})
	ft.assertCalls(event.Deny, "next")
}

// A disconnectableClient cannot write while isDisconnected is set.
type disconnectableClient struct {
	kafka.Client
	isDisconnected atomic.Bool
}

func (c *disconnectableClient) Produce(ctx context.Context, topic string, records []kafka.Record) error {
	if c.isDisconnected.Load() {
		return net.ErrClosed
	}
	return c.Client.Produce(ctx, topic, records)
}

func (ft *failClosedTest) checkUnsentResult() {
	client, config := &disconnectableClient{Client: ft.client}, ft.config
	config.ReplyTimeout = time.Second
	other, err := kafka.NewFleet(client, config, nil)
	requireNoError(ft.t, err)
	requests, err := other.NewRequestClient(ft.t.Context())
	requireNoError(ft.t, err)
	defer requests.Close()
	client.isDisconnected.Store(true)
	result := &event.Record{Key: []byte("unsent"), Value: []byte(`{"kind":"tool_result","text":""}`)}
	if d, err := requests.SendRequest("unsent", result).Wait(ft.t.Context()); err == nil {
		ft.t.Errorf("got %+v without a connection", d)
	}
	time.Sleep(config.ReplyTimeout) // the write fails shortly after its reply has timed out
	client.isDisconnected.Store(false)
	ft.waitForRestriction("unsent")
}

func (ft *failClosedTest) waitForRestriction(session string) {
	retryUntilSuccess(ft.t, "a restriction", func(context.Context) error {
		if !ft.requestDecision(session, `{"kind":"tool_result","text":""}`).Restricted {
			return fmt.Errorf("session %s is not restricted", session)
		}
		return nil
	})
}

func (ft *failClosedTest) checkStaleProducer() {
	previousCount := ft.config.Partitions
	ft.growEventsTopic(previousCount + 1)
	ft.assertCalls(event.Deny, "large", "next")
	moved := ft.findSession("moved", previousCount, true)
	ft.produceEvent(moved, previousCount, []byte(`{"kind":"unscanned"}`))
	ft.assertCalls(event.Deny, moved)
	ft.assertCalls(event.Allow, ft.findSession("bystander", previousCount, true))
}

func (ft *failClosedTest) checkForeignStateRecord() {
	foreign := &kgo.Record{Topic: ft.config.State, Key: []byte("order-17"), Value: []byte("{}")}
	requireNoError(ft.t, ft.peer.ProduceSync(ft.t.Context(), foreign).FirstErr())
	ft.stopInstance(0)
	ft.startInstance()
	ft.assertCalls(event.Deny, ft.findSession("foreign", 0, true))
	ft.assertCalls(event.Allow, ft.findSession("foreign", 0, false))
	if out, err := newSluiceCommand(ft.t, sluice, ft.config, "repair").CombinedOutput(); err != nil || !bytes.HasSuffix(out, []byte(": 1\n")) {
		ft.t.Errorf("repair: %v: %s", err, out)
	}
}

func (ft *failClosedTest) checkExpiredRelaySource() {
	source := ft.config.Group + ".source"
	ft.createTopic(source, 1)
	retryUntilSuccess(ft.t, "a record to expire behind the relay's offset", func(ctx context.Context) error {
		if err := ft.client.Produce(ctx, source, []kafka.Record{{Value: []byte("{}")}}); err != nil {
			return err
		}
		var committed, start kadm.Offsets
		committed.AddOffset(source, 0, 0, -1)
		start.AddOffset(source, 0, 1, -1)
		admin := kadm.NewClient(ft.peer)
		if err := admin.CommitAllOffsets(ctx, ft.config.Group+".send."+source, committed); err != nil {
			return err
		}
		deleted, err := admin.DeleteRecords(ctx, start)
		if err != nil {
			return err
		}
		return deleted.Error()
	})
	relay := newSluiceCommand(ft.t, sluice, ft.config, "send", "--from-topic", source)
	relay.Stderr = ft.log
	requireNoError(ft.t, relay.Start())
	ft.instances = append(ft.instances, relay) // so that the clean-up kills it
	ft.waitForRestriction(ft.findSession("expired", 1, true))
}
