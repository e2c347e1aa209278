package main

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/internal/fakebroker"
)

// untilDenied ends the consumer at its first denial.
type untilDenied struct {
	strings.Builder
	stop func()
}

func (w *untilDenied) Write(p []byte) (int, error) {
	if strings.Contains(string(p), `"deny"`) {
		w.stop()
	}
	return w.Builder.Write(p)
}

func TestConsume(t *testing.T) {
	b, err := fakebroker.Start(kfake.SeedTopics(2, "events"))
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	producer, err := kgo.NewClient(kgo.SeedBrokers(b.Addrs()...), kgo.DefaultProduceTopic("events"))
	if err != nil {
		t.Fatal(err)
	}
	defer producer.Close()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	call := `{"kind":"tool_call","tool":"exec","args":{"command":"make"}}`
	raw := &kgo.Record{Key: []byte("s"), Headers: []kgo.RecordHeader{{Key: "kind", Value: []byte("unscanned")}}}
	if err := producer.ProduceSync(ctx, kgo.KeyStringRecord("s", call), raw, kgo.KeyStringRecord("s", call)).FirstErr(); err != nil {
		t.Fatal(err)
	}

	out := &untilDenied{stop: stop}
	if err := consume(ctx, b.Addrs(), "events", out); err != nil {
		t.Fatal(err)
	}
	if lines := strings.Split(out.String(), "\n"); len(lines) != 3 || !strings.Contains(lines[0], `"block"`) || !strings.Contains(lines[1], `"deny"`) {
		t.Errorf("got:\n%s", out)
	}
}
