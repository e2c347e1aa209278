package service_test

import (
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"sluice/api"
	"sluice/event"
	"sluice/internal/fakebroker"
)

func startBroker(t *testing.T) *fakebroker.Broker {
	b := must(fakebroker.Start())
	t.Cleanup(b.Close)
	return b
}

func startClusterInstance(t *testing.T, b *fakebroker.Broker, replyTimeout string) fixture {
	f := startService(t, fmt.Sprintf("brokers: [%q]\nkafka: {partitions: 4, reply_timeout: %s}", b.Addrs()[0], replyTimeout))
	for status := 0; status != http.StatusOK; time.Sleep(10 * time.Millisecond) {
		status, _ = f.sendRequest("", "GET /readyz", "")
	}
	return f
}

func TestAnyInstanceServesAnySession(t *testing.T) {
	b := startBroker(t)
	one := startClusterInstance(t, b, "1m")
	one.expectDecisions(formatAttack("a")+formatToolCall("a")+formatToolCall("b"), "block:threshold deny:restricted allow")
	if _, metrics := one.sendRequest("", "GET /metrics", ""); !strings.Contains(metrics, `sluice_lag_events{partition=`) ||
		!strings.Contains(metrics, "\nsluice_restricted_sessions 1\n") || !strings.Contains(metrics, `sluice_events_total{kind="tool_call"} 2`) {
		t.Errorf("the metrics miss the fleet's work:\n%s", metrics)
	}

	two := startClusterInstance(t, b, "1m")
	two.expectDecisions(formatRelease("a")+formatToolCall("a"), "error:forbidden deny:restricted")
	two.expectField(two.Operator, "GET /v1/sessions", "sessions.#.decision.session", `["a"]`)
	one.expectDecisions(formatEvent("c", `"kind":"tool_result","text":"`+strings.Repeat("a", event.MaxSize)+`"`), "error:too_large")
	two.expectField(two.Gateway, "GET /v1/session?id=c", "[restricted,cause.decision.reason]", `[true,"too_large"]`)

	one.Stop()
	two.expectDecisions(formatToolCall("c"), "deny:restricted")
	two.sendRequest(two.Operator, "POST /v1/release", `{"session":"a"}`)
	two.expectDecisions(formatToolCall("a"), "allow")
	two.expectField(two.Operator, "GET /v1/sessions", "sessions.#.decision.session", `["c"]`)
	two.expectField(two.Operator, "GET /v1/report", "interruptions.enforced", "4")
}

func TestReportCountsUnpublishedAllows(t *testing.T) {
	b := startBroker(t)
	f := startClusterInstance(t, b, "1m")
	f.expectDecisions(formatToolCall("a"), "allow")
	producer, err := kgo.NewClient(kgo.SeedBrokers(b.Addrs()...), kgo.DefaultProduceTopic("sluice.events"))
	if err != nil {
		t.Fatal(err)
	}
	defer producer.Close()
	for range 3 {
		if err := producer.ProduceSync(t.Context(), kgo.KeyStringRecord("a", formatToolCall("a"))).FirstErr(); err != nil {
			t.Fatal(err)
		}
	}
	_, body := f.sendRequest(f.Operator, "GET /v1/report", "")
	var report api.Report
	if err := json.Unmarshal([]byte(body), &report); err != nil {
		t.Fatal(err)
	}
	var allowCount int64
	for _, interval := range report.Series {
		allowCount += interval.Actions[event.Allow]
	}
	if allowCount != 4 {
		t.Errorf("the report counts %d allowed events, expected 4", allowCount)
	}
}

func TestKafkaReplyTimeoutIsAnError(t *testing.T) {
	b := startBroker(t)
	f := startClusterInstance(t, b, "300ms")
	b.ControlKey(int16(kmsg.Produce), func(kmsg.Request) (kmsg.Response, error, bool) {
		b.KeepControl()
		return nil, io.ErrClosedPipe, true
	})
	if status, responseBody := f.sendRequest(f.Gateway, "POST /v1/events", formatToolCall("a")); status != http.StatusServiceUnavailable ||
		!strings.Contains(responseBody, `"restricted":false`) {
		t.Errorf("got %d, %s", status, responseBody)
	}
}
