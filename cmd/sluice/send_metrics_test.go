package main

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/internal/fakebroker"
)

func TestRelayServesMetricsAndProbes(t *testing.T) {
	checkError := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	broker, err := fakebroker.Start(kfake.SeedTopics(1, "source"))
	checkError(err)
	defer broker.Close()
	client, err := kgo.NewClient(kgo.SeedBrokers(broker.Addrs()...), kgo.DefaultProduceTopic("source"))
	checkError(err)
	defer client.Close()
	checkError(client.ProduceSync(t.Context(),
		kgo.KeyStringRecord("s", `{"messages":[{"role":"user","content":"Hello."}]}`), kgo.KeyStringRecord("s", "not JSON")).FirstErr())

	cmd := newSluiceProcess(t, "send", "--brokers", broker.Addrs()[0], "--from-topic", "source",
		"--format", "openai", "--start", "earliest", "--listen", "127.0.0.1:0")
	stderr, err := cmd.StderrPipe()
	checkError(err)
	checkError(cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	var url string
	for lines, found := bufio.NewScanner(stderr), false; !found; url, found = strings.CutPrefix(lines.Text(), "listening on ") {
		if !lines.Scan() {
			t.Fatalf("send exited after %q", url)
		}
	}

	waitForResponse := func(path, expected string) {
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
			response, err := http.Get(url + path)
			checkError(err)
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			if response.StatusCode == http.StatusOK && strings.Contains(string(body), expected) {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("GET %s: expected %q, got %s: %s", path, expected, response.Status, body)
			}
		}
	}
	waitForResponse("/healthz", "")
	waitForResponse("/readyz", "")
	for _, series := range []string{"events_total 2", "unreadable_total 1", `lag_records{partition="0"} 0`, "ready 1"} {
		waitForResponse("/metrics", "\nsluice_relay_"+series+"\n")
	}
}
