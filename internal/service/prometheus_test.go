//go:build prometheus

package service_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"sluice/internal/service/metrics"
)

func TestPrometheusScrapesAndAlerts(t *testing.T) {
	f := startClusterInstance(t, startBroker(t), "1m") // only a fleet has every metric
	f.expectDecisions(formatAttack("s"), "block:threshold")
	f.Reload("not: a setting")

	_, exposed := f.sendRequest("", "GET /metrics", "")
	lint := exec.Command("promtool", "check", "metrics")
	lint.Stdin = strings.NewReader(exposed)
	if output, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}

	relay := metrics.NewRelay("test")
	relay.SetLag(0, 0)
	relayServer := httptest.NewServer(relay.Handler())
	defer relayServer.Close()

	rules := must(filepath.Abs("../../deploy/alerts/sluice.yaml"))
	waitForResult := startPrometheus(t, fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs: [{job_name: sluice, static_configs: [{targets: [%q, %q]}]}]`,
		rules, strings.TrimPrefix(f.URL, "http://"), relayServer.Listener.Addr()))

	waitForResult(`sluice_decisions_total{action="block", reason="threshold"} == 1`)
	waitForResult(`ALERTS{alertname="SluiceReloadRefused", alertstate="firing"}`)
	for _, metric := range regexp.MustCompile(`sluice_\w+`).FindAllString(string(must(os.ReadFile(rules))), -1) {
		waitForResult(metric)
	}

	queries := gjson.GetBytes(must(os.ReadFile("../../deploy/grafana/sluice.json")), "panels.#.targets.#.expr|@flatten").Array()
	if len(queries) == 0 {
		t.Error("the Grafana dashboard has no queries")
	}
	for _, query := range queries {
		waitForResult(strings.ReplaceAll(query.Str, "$__rate_interval", "1m"))
	}
}

// startPrometheus returns a function that waits until a query has a result.
func startPrometheus(t *testing.T, config string) (waitForResult func(query string)) {
	dir, free := t.TempDir(), must(net.Listen("tcp", "127.0.0.1:0"))
	address := free.Addr().String()
	free.Close()
	if err := os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address="+address)
	cmd.Dir, cmd.Stderr = dir, &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _ = cmd.Wait(); t.Failed() {
			t.Log(&log)
		}
	})
	return func(query string) {
		for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
			if response, err := noKeepAliveClient.Get("http://" + address + "/api/v1/query?query=" + url.QueryEscape(query)); err == nil {
				responseBody, _ := io.ReadAll(response.Body)
				response.Body.Close()
				if strings.HasPrefix(queryJSON(string(responseBody), "data.result.0"), "{") {
					return
				}
			}
		}
		t.Fatalf("Prometheus has no %s", query)
	}
}
