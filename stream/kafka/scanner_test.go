package kafka_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/event"
	"sluice/gate"
	"sluice/stream/kafka"
)

func (f *brokerFixture) newPeerClient(options ...kgo.Opt) *kgo.Client {
	peer, err := kgo.NewClient(append(options, kgo.SeedBrokers(f.config.Brokers...))...)
	f.requireNoError(err)
	f.Cleanup(peer.Close)
	return peer
}

// setGroupOffset sets the committed offset, to simulate a crash before a commit.
func (f *brokerFixture) setGroupOffset(offset int64) {
	var offsets kadm.Offsets
	offsets.AddOffset(f.config.Events, 0, offset, -1)
	f.requireNoError(kadm.NewClient(f.newPeerClient()).CommitAllOffsets(f.ctx, f.config.Group, offsets))
}

func TestRestrictionSurvivesReassignment(t *testing.T) {
	runWithEachClient(t, func(f *brokerFixture) {
		f.sendEvents("a attack", "b attack", "b user")
		f.scanAllEvents()
		f.broker.Compact()
		f.sendEvents("a call", "b call", "c call")
		scanner, _ := f.startScanner()
		f.waitForZeroLag(scanner)
		f.assertDecisions("a block:threshold", "b block:threshold", "b clear:user_message", "a deny:restricted")
		f.waitUntil("the status", func() bool { return slices.Equal(scanner.Status(), []kafka.PartitionStatus{{Restricted: 1}}) })
	})
}

func TestReplayIgnoresLaterFacts(t *testing.T) {
	f := newDefaultFixture(t)
	f.sendEvents("a call", "a attack", "a call", "a user", "a call")
	f.scanAllEvents()
	f.setGroupOffset(0)
	f.scanAllEvents()
	f.setGroupOffset(2)
	f.scanAllEvents()
	once := []string{"a block:threshold", "a deny:restricted", "a clear:user_message"}
	f.assertDecisions(slices.Concat(once, once, once[1:])...)
}

func TestFailedWriteBlocksDecisionsAndCommits(t *testing.T) {
	for _, topic := range []string{"sluice.state", "sluice.decisions"} {
		t.Run(topic, func(t *testing.T) {
			f := newDefaultFixture(t)
			var unavailable atomic.Bool
			f.intercept = func(_ context.Context, to string) error {
				if unavailable.Load() && to == topic {
					return errors.New("broker unavailable")
				}
				return nil
			}
			scanner, stop := f.startScanner()
			f.waitForZeroLag(scanner)
			unavailable.Store(true)
			f.sendEvents("a attack", "a call")
			f.waitUntil("the write to fail", func() bool { return f.hasErrorKind(kafka.ErrorKindProduce) })
			f.waitUntil("the lag to show", func() bool { return scanner.Status()[0].Lag == 2 })
			f.waitUntil("a commit", func() bool { return len(f.fetchCommittedOffsets()) > 0 })
			f.assertDecisions()
			if f.fetchCommittedOffsets()[0] != 0 {
				t.Errorf("committed %v", f.fetchCommittedOffsets())
			}
			unavailable.Store(false)
			f.waitForZeroLag(scanner)
			f.requireNoError(stop())
			f.assertDecisions("a block:threshold", "a deny:restricted")
			if f.fetchCommittedOffsets()[0] != 2 {
				t.Errorf("committed %v at shutdown", f.fetchCommittedOffsets())
			}
		})
	}
}

func (f *brokerFixture) fetchCommittedOffsets() map[int32]int64 {
	offsets, err := f.client.Committed(f.ctx, f.config.Group, f.config.Events)
	f.requireNoError(err)
	return offsets
}

func TestRawForm(t *testing.T) {
	f := newDefaultFixture(t)
	raw := func(kind, tool, value string) event.Record {
		return event.Record{Key: []byte("a"), Value: []byte(value), Headers: event.Headers{Kind: []byte(kind), Tool: []byte(tool)}}
	}
	f.sendRecords(raw("tool_result", "read", "an ATTACK"), raw("tool_call", "exec", `{"command":"make"}`), raw("user_message", "", "go on"))
	f.scanAllEvents()
	f.assertDecisions("a block:threshold", "a deny:restricted", "a clear:user_message")
}

func TestInvalidRecordsDoNotStopTheScanner(t *testing.T) {
	runWithEachClient(t, func(f *brokerFixture) {
		padded := func(session string, size int) event.Record {
			head := fmt.Appendf(nil, `{"session":%q,"kind":"tool_result","text":"`, session)
			return event.Record{Value: slices.Concat(head, bytes.Repeat([]byte(" "), size-len(head)-8), []byte(`ATTACK"}`))}
		}
		f.sendRecords(event.Record{Value: []byte(`{"session":"a","kind":`)}, padded("b", event.MaxSize), padded("c", 2*event.MaxSize))
		huge := bytes.Repeat([]byte("x"), 2<<20)
		f.requireNoError(f.client.Produce(f.ctx, f.config.Events, []kafka.Record{
			{}, {Key: huge, Value: []byte("{}")},
			{Value: newEvent("d user").Value, Headers: []kafka.Header{{Key: "reply", Value: huge}}},
			{Value: newEvent("e user").Value, Headers: []kafka.Header{{Key: "sluice-fault", Value: huge}}},
		}))
		f.sendEvents("a call", "c call")
		f.requireNoError(f.broker.CreateTopic(f.config.Decisions, 1, nil)) // with Kafka's own limit on size
		f.scanAllEvents()
		f.assertDecisions("a error:malformed", "b block:threshold", "c error:too_large", "error:malformed", "error:too_large",
			"d allow:", "e error:malformed", "a deny:restricted", "c deny:restricted")
	})
}

func TestUnreadableBatchRestrictsAllSessions(t *testing.T) {
	runWithEachClient(t, func(f *brokerFixture) {
		f.sendEvents("a call")
		peer := f.newPeerClient(kgo.ProducerBatchCompression(kgo.ZstdCompression()), kgo.ProducerBatchMaxBytes(2*kafka.MaxBatchBytes))
		f.requireNoError(peer.ProduceSync(f.ctx, &kgo.Record{Topic: f.config.Events, Value: make([]byte, kafka.MaxBatchBytes+1)}).FirstErr())
		f.sendEvents("a call", "b user")
		f.scanAllEvents()
		f.sendEvents("b call", "c call")
		f.scanAllEvents()
		f.assertDecisions("error:too_large", "a deny:restricted", "b clear:user_message", "c deny:restricted")
		if !f.hasErrorKind(kafka.ErrorKindUnreadableBatch) {
			f.Error("the observer was not told of the unreadable batch")
		}
	})
}

func TestExpiredEventsRestrictAllSessions(t *testing.T) {
	runWithEachClient(t, func(f *brokerFixture) {
		f.scanAllEvents()
		f.sendEvents("a attack")
		f.sendEvents("a call")
		f.requireNoError(f.broker.DeleteRecords(f.config.Events, 0, 1))
		f.scanAllEvents()
		f.assertDecisions("error:malformed", "a deny:restricted")
		if !f.hasErrorKind(kafka.ErrorKindLostEvents) {
			f.Error("the observer was not told of the lost events")
		}
	})
}

func TestMisplacedEvent(t *testing.T) {
	f := newDefaultFixture(t)
	f.config.Partitions = 4
	key := []byte("a")
	correctPartition, wrongPartition := kafka.Java.Partition(key, 4), kafka.Librdkafka.Partition(key, 4)
	if correctPartition >= wrongPartition {
		t.Fatalf("the order below needs partition %d before %d", correctPartition, wrongPartition)
	}
	scanner, _ := f.startScanner()
	misplaced := kafka.Record{Partition: wrongPartition, Key: key, Value: newEvent("a attack").Value}
	f.requireNoError(f.client.Produce(f.ctx, f.config.Events, []kafka.Record{misplaced}))
	f.waitUntil("both decisions", func() bool { return len(f.readDecisions()) == 2 })
	f.sendEvents("a call")
	f.waitForZeroLag(scanner)
	f.assertDecisions("a block:unscanned", "a deny:restricted", "a error:misplaced")
	if !strings.Contains(f.readLog(), "kafka.hash: librdkafka") {
		t.Errorf("the log does not name the setting:\n%s", f.readLog())
	}
}

func TestSecondGroupStartsAtTheLatest(t *testing.T) {
	f := newDefaultFixture(t)
	f.sendEvents("a attack")
	f.scanAllEvents()
	f.config.Group, f.config.Start = "trial", "latest"
	f.config.State, f.config.Decisions = "trial.state", "trial.decisions"
	_, err := f.newScanner() // writes the layout, but never commits
	f.requireNoError(err)
	f.sendEvents("a call", "b attack")
	f.scanAllEvents()
	f.assertDecisions("b block:threshold")
}

func TestOldFactsAreDeleted(t *testing.T) {
	f := newDefaultFixture(t)
	f.sendEvents("a attack", "a user", "b attack")
	scanner, stop := f.startScanner()
	f.waitForZeroLag(scanner)
	readLiveFacts := func() (offsets []int64) {
		f.requireNoError(f.newFleet().TailTopic(f.ctx, f.config.State, kafka.Position{Timestamp: kafka.Earliest, StopAtEnd: true}, func(batch *kafka.Batch) error {
			for _, record := range batch.Records {
				if key, err := gate.ParseFactKey(record.Key); err == nil && record.Value != nil {
					offsets = append(offsets, key.Offset)
				} else if err == nil {
					offsets = slices.DeleteFunc(offsets, func(offset int64) bool { return offset == key.Offset })
				}
			}
			return nil
		}))
		return offsets
	}
	if got := readLiveFacts(); !slices.Equal(got, []int64{0, 1, 2}) {
		t.Fatalf("facts at %v while their events are in the log", got)
	}
	f.requireNoError(f.broker.DeleteRecords(f.config.Events, 0, 3))
	f.waitUntil("only the live restriction to be left", func() bool { return slices.Equal(readLiveFacts(), []int64{2}) })
	f.requireNoError(stop())
	f.sendEvents("a call", "b call")
	f.scanAllEvents()
	f.assertDecisions("a block:threshold", "a clear:user_message", "b block:threshold", "b deny:restricted")
}

type countingClient struct {
	kafka.Client
	records atomic.Int64
}

type countingReader struct {
	kafka.Reader
	records *atomic.Int64
}

func (c *countingClient) Read(topic string, from map[int32]int64) (kafka.Reader, error) {
	reader, err := c.Client.Read(topic, from)
	if topic != kafka.DefaultConfig().Events {
		return reader, err
	}
	return countingReader{reader, &c.records}, err
}

func (r countingReader) Fetch(ctx context.Context, batch *kafka.Batch) error {
	defer func() { r.records.Add(int64(len(batch.Records))) }()
	return r.Reader.Fetch(ctx, batch)
}

func TestBlockedOutputAppliesBackpressure(t *testing.T) {
	f := newDefaultFixture(t)
	f.config.Compression = "none"
	f.client = newClient(f)
	const events = 20
	for range events { // each fills a fetch
		f.sendRecords(event.Record{Key: []byte("a"), Value: make([]byte, kafka.MaxFetchBytes), Headers: event.Headers{Kind: []byte("unscanned")}})
	}
	counted, failures := &countingClient{Client: f.client}, atomic.Int64{}
	f.client = counted
	f.intercept = func(_ context.Context, topic string) error {
		if topic != f.config.Decisions {
			return nil
		}
		switch failures.Add(1) {
		case 1, 2, 3, 4:
			return errors.New("broker unavailable")
		case 5:
			if read := counted.records.Load(); read > events/2 {
				t.Errorf("read %d records with none written", read)
			}
		}
		return nil
	}
	f.scanAllEvents()
	if len(f.readDecisions()) != events {
		t.Errorf("got %d decisions", len(f.readDecisions()))
	}
}

func TestRestoreWithNonzeroLogStartOffset(t *testing.T) {
	f := newDefaultFixture(t)
	f.sendEvents("a attack")
	f.scanAllEvents()
	f.requireNoError(f.broker.DeleteRecords(f.config.State, 0, 1)) // only the first barrier
	f.sendEvents("a call")
	f.scanAllEvents()
	f.assertDecisions("a block:threshold", "a deny:restricted")
}

type unreachableClient struct {
	kafka.Client
	unavailable atomic.Bool
}

func (c *unreachableClient) Brokers(ctx context.Context) (int, error) {
	if c.unavailable.Load() {
		return 0, errors.New("broker unavailable")
	}
	return c.Client.Brokers(ctx)
}

func (c *unreachableClient) Offsets(ctx context.Context, topic string, at int64) ([]int64, error) {
	if _, err := c.Brokers(ctx); err != nil {
		return nil, err
	}
	return c.Client.Offsets(ctx, topic, at)
}

func TestNotReadyWhileBrokersAreUnreachable(t *testing.T) {
	f := newDefaultFixture(t)
	client := &unreachableClient{Client: f.client}
	f.client = client
	scanner, _ := f.startScanner()
	for _, unavailable := range []bool{false, true, false} {
		client.unavailable.Store(unavailable)
		f.waitUntil(fmt.Sprint("ready to be ", !unavailable), func() bool { return scanner.Ready() != unavailable })
	}
}
