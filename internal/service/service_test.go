package service_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json/jsontext"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"sluice/integrations/client"
	"sluice/internal/service/httpapi"
	"sluice/seal"
)

func TestReloadKeepsStateAndRejectsInvalidFile(t *testing.T) {
	f := startService(t, "")
	f.expectDecisions(formatAttack("s"), "block:threshold")
	open := f.beginRequest(formatAttack("open"))

	f.Reload("agents: {trial: {mode: monitor, layers: {tracing: false}}}")
	f.Reload("mode: moniter")
	f.expectField(f.Gateway, "GET /v1/status?agent=trial", "[mode,layers.tracing,layers.signals]", `["monitor",false,true]`)
	f.expectField(f.Gateway, "GET /v1/status", "[mode,layers.tracing]", `["enforce",true]`)
	f.expectDecisions(formatToolCall("s"), "deny:restricted")
	if responseBody := open.finishRequest(); summarizeDecisions(responseBody) != "block:threshold" {
		t.Errorf("the open request got %s", responseBody)
	}
	if _, metrics := f.sendRequest("", "GET /metrics", ""); !strings.Contains(metrics, "\nsluice_reload_successful 0") || !strings.Contains(f.Log(), "moniter") {
		t.Errorf("the bad file was not reported: %s", f.Log())
	}
}

func TestReloadRejectsEmptiedFile(t *testing.T) {
	f := startService(t, "mode: monitor")
	f.Reload("")
	f.Reload("# mode: monitor")
	f.expectField(f.Gateway, "GET /v1/status", "mode", "monitor")
	f.Reload("{}")
	f.expectField(f.Gateway, "GET /v1/status", "mode", "enforce")
}

func TestFilesDamagedWhileRunningAreReplaced(t *testing.T) {
	f := startService(t, "")
	f.expectDecisions(formatAttack("s"), "block:threshold")
	for _, name := range []string{"facts.db", "audit.db"} {
		if err := os.Truncate(filepath.Join(f.Dir, name), 0); err != nil {
			t.Fatal(err)
		}
	}
	for !strings.Contains(f.Log(), "facts were lost") {
		time.Sleep(10 * time.Millisecond)
	}
	f.expectDecisions(formatToolCall("s")+formatToolCall("other"), "deny:restricted deny:restricted")
	f.expectField(f.Operator, "GET /v1/sessions", "lost_state.decision.reason", "unscanned")
	f.sendRequest(f.Operator, "GET /v1/report", "") // may be the request that finds the damage
	if status, responseBody := f.sendRequest(f.Operator, "GET /v1/report", ""); status != http.StatusOK {
		t.Errorf("got %d, %s", status, responseBody)
	}
	f.expectField(f.Operator, "POST /v1/lost-state/accept", "released", "true")
}

func TestDrainCompletesRequestsInFlight(t *testing.T) {
	f := startService(t, "")
	open := f.beginRequest(formatAttack("s"))
	go f.Stop()
	for !strings.Contains(f.Log(), "draining") {
		time.Sleep(time.Millisecond)
	}
	if responseBody := open.finishRequest(); summarizeDecisions(responseBody) != "block:threshold" {
		t.Errorf("got %s", responseBody)
	}
}

func TestLogsAndMetricsOmitSensitiveData(t *testing.T) {
	f := startService(t, "log_level: debug")
	const hostile = "victim\x1b[2J\u009b\u202e\n"
	f.expectDecisions(formatAttack(hostile)+formatToolCall(hostile)+formatToolCall("b"), "block:threshold deny:restricted allow")
	_, metrics := f.sendRequest("", "GET /metrics", "")
	for _, expected := range []string{
		`sluice_events_total{kind="tool_call"} 2`, `sluice_decisions_total{action="allow",reason=""} 1`,
		`sluice_decisions_total{action="block",reason="threshold"} 1`, `sluice_signals_total{rule="attack"} 1`,
		"sluice_restricted_sessions 1", "sluice_ready 1", "sluice_http_request_seconds_count 1",
		fmt.Sprint("sluice_event_bytes_total ", len(formatAttack(hostile)+formatToolCall(hostile)+formatToolCall("b"))-len("\n\n\n")),
	} {
		if !strings.Contains(metrics, expected+"\n") {
			t.Errorf("the metrics lack %s", expected)
		}
	}
	for line := range strings.Lines(f.Log()) {
		if !jsontext.Value(line).IsValid() || strings.ContainsAny(line, "\x1b\u009b\u202e") {
			t.Errorf("logged %q", line)
		}
	}
	if !strings.Contains(f.Log(), "victim") || regexp.MustCompile("victim|web_fetch").MatchString(metrics) {
		t.Error("names belong in the log, and not in the metrics")
	}
	f.Stop()
	written := f.Log() + metrics + string(must(os.ReadFile(filepath.Join(f.Dir, "facts.db")))) + string(must(os.ReadFile(filepath.Join(f.Dir, "audit.db"))))
	for _, secret := range []string{"private words", f.Gateway, f.Operator} {
		if strings.Contains(written, secret) {
			t.Errorf("%q was written down", secret)
		}
	}
}

func TestSessionsAreLoggedByPseudonym(t *testing.T) {
	keys := filepath.Join(t.TempDir(), "keys")
	if _, err := seal.Create(keys); err != nil {
		t.Fatal(err)
	}
	f := startService(t, fmt.Sprintf("{keys: %q, pseudonyms: true, log_level: debug}", keys))
	f.expectDecisions(formatAttack("alice@example.com"), "block:threshold")
	if log := f.Log(); strings.Contains(log, "alice") || !strings.Contains(log, `"session":`) {
		t.Error(log)
	}
}

func TestTLS(t *testing.T) {
	certificateSource := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	certificateSource.Close()
	file, certificate := filepath.Join(t.TempDir(), "tls.pem"), certificateSource.TLS.Certificates[0]
	both := append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(certificate.PrivateKey))})...)
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}
	f := startService(t, fmt.Sprintf("{tls_cert: %q, tls_key: %[1]q}", file))

	c := client.New(f.URL, f.Gateway)
	if c.CheckReady(t.Context()) == nil || client.New(strings.Replace(f.URL, "https", "http", 1), "").CheckReady(t.Context()) == nil {
		t.Error("an unknown certificate, or plain HTTP, got through")
	}
	roots := x509.NewCertPool()
	roots.AddCert(certificateSource.Certificate())
	c.HTTP.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	if err := c.CheckReady(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestTokens(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	made := must(httpapi.LoadTokens(dir))
	if again := must(httpapi.LoadTokens(dir)); again != made || len(made.Gateway) < 26 {
		t.Errorf("made %v, then read %v", made, again)
	}
	t.Setenv("SLUICE_TOKEN", "chosen\n")
	if got := must(httpapi.LoadTokens(dir)); got != (httpapi.Tokens{Gateway: "chosen", Operator: made.Operator}) {
		t.Errorf("got %v", got)
	}
	t.Setenv("SLUICE_OPERATOR_TOKEN", "chosen")
	if _, err := httpapi.LoadTokens(dir); err == nil {
		t.Error("one token for both roles was taken")
	}
}
