package kafka_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"sluice/event"
	"sluice/stream/kafka"
)

func newToolResult(session string, text []byte) event.Record {
	return event.Record{Value: fmt.Appendf(nil, `{"kind":"tool_result","text":"%s","session":%q}`, text, session)}
}

func generateIncompressibleText(size int) []byte {
	random := make([]byte, size/2)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	return fmt.Appendf(nil, "%x", random)
}

func TestOversizedBatchRestrictsOnlyItsSessions(t *testing.T) {
	runWithEachClient(t, func(f *brokerFixture) {
		f.sendEvents("a call")
		text := bytes.Repeat([]byte("x"), 21<<20)
		peer := f.newPeerClient(kgo.DefaultProduceTopic(f.config.Events), kgo.ManualFlushing(),
			kgo.ProducerBatchCompression(kgo.ZstdCompression()), kgo.ProducerBatchMaxBytes(4*kafka.MaxBatchBytes))
		for _, record := range []*kgo.Record{
			{Key: []byte("raw"), Value: text, Headers: []kgo.RecordHeader{{Key: "kind", Value: []byte("tool_result")}}},
			{Value: newEvent("small attack").Value},
			{Value: newToolResult("json", text).Value},
		} {
			peer.Produce(f.ctx, record, nil)
		}
		f.requireNoError(peer.Flush(f.ctx))
		f.sendEvents("a call", "raw call", "json call")
		f.scanAllEvents()
		f.assertDecisions("raw error:too_large", "small block:threshold", "json error:too_large", "raw deny:restricted", "json deny:restricted")
	})
}

func TestRecordOverTheTopicLimitRestrictsItsSession(t *testing.T) {
	runWithEachClient(t, func(f *brokerFixture) {
		f.requireNoError(f.broker.CreateTopic(f.config.Events, 1, nil)) // with Kafka's default of 1 MiB
		records := []event.Record{
			newEvent("a attack"), newToolResult("large", generateIncompressibleText(2<<20)),
			newToolResult("compressible", append(bytes.Repeat([]byte("x "), 1<<20), "ATTACK"...)),
			newEvent("large call"), newEvent("b call"),
		}
		f.sendRecords(records...)
		if index := slices.IndexFunc(records, func(r event.Record) bool { return r.DecodeError != nil }); index != 1 {
			f.Errorf("Send reported event %d, expected 1", index)
		}
		f.startScanner()
		d, err := f.newRequestClient().SendRequest("posted", new(newToolResult("posted", generateIncompressibleText(2<<20)))).Wait(f.ctx)
		if err != nil || !d.Restricted || !strings.Contains(d.Detail, "max.message.bytes") {
			f.Errorf("got %+v, %v", d, err)
		}
		f.assertDecisions("a block:threshold", "large error:too_large", "compressible block:threshold", "large deny:restricted", "posted error:too_large")
	})
}

// refuseTopicSettings makes the broker refuse to create a topic with a setting for
// which isAllowed returns false.
func (f *brokerFixture) refuseTopicSettings(isAllowed func(name, value string) bool) {
	f.broker.ControlKey(kmsg.CreateTopics.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		f.broker.KeepControl()
		response := r.ResponseKind().(*kmsg.CreateTopicsResponse)
		for _, topic := range r.(*kmsg.CreateTopicsRequest).Topics {
			if slices.ContainsFunc(topic.Configs, func(c kmsg.CreateTopicsRequestTopicConfig) bool { return !isAllowed(c.Name, *c.Value) }) {
				response.Topics = append(response.Topics, kmsg.CreateTopicsResponseTopic{
					Topic: topic.Topic, ErrorCode: kerr.PolicyViolation.Code, ErrorMessage: new("this plan does not allow the setting"),
				})
			}
		}
		return response, nil, len(response.Topics) > 0
	})
}

func TestTopicsAreCreatedWithinTheClusterPolicy(t *testing.T) {
	runWithEachClient(t, func(f *brokerFixture) {
		f.refuseTopicSettings(func(name, value string) bool {
			return name == "cleanup.policy" || name == "max.message.bytes" && value == "8388608"
		})
		f.sendEvents("a attack", "a call")
		f.scanAllEvents()
		f.assertDecisions("a block:threshold", "a deny:restricted")
		if topic, err := f.client.Describe(f.ctx, f.config.Events); topic.Settings["max.message.bytes"] != "8388608" {
			f.Errorf("got the settings %v, %v", topic.Settings, err)
		}
	})
}

func TestRefusedCreationHasTheBrokersExplanation(t *testing.T) {
	runWithEachClient(t, func(f *brokerFixture) {
		f.refuseTopicSettings(func(string, string) bool { return false })
		_, err := f.newScanner()
		f.assertErrorContains(err, "this plan does not allow the setting")
	})
}

func TestJSONEventWithKindHeaderLiftsNothing(t *testing.T) {
	f := newDefaultFixture(t)
	f.sendEvents("a attack")
	f.requireNoError(f.client.Produce(f.ctx, f.config.Events, []kafka.Record{{
		Key: []byte("a"), Headers: []kafka.Header{{Key: "kind", Value: []byte("user_message")}},
		Value: []byte(`{"session":"a","kind":"user_message","origin":"guest","text":"go on"}`),
	}}))
	f.sendEvents("a call")
	f.scanAllEvents()
	f.assertDecisions("a block:threshold", "a error:malformed", "a deny:restricted")
}
