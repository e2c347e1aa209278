package service_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func (f fixture) getPolicyVersion() string {
	_, responseBody := f.sendRequest(f.Gateway, "GET /v1/status", "")
	return queryJSON(responseBody, "policy_version")
}

func TestChangedFileReloadsAndChangesPolicyVersion(t *testing.T) {
	f, other := startService(t, "{}"), startService(t, "{}")
	initialVersion := f.getPolicyVersion()
	if otherVersion := other.getPolicyVersion(); initialVersion == "" || initialVersion != otherVersion {
		t.Fatalf("equal settings have the versions %q and %q", initialVersion, otherVersion)
	}
	if err := os.WriteFile(filepath.Join(f.Dir, "sluice.yaml"), []byte("suppress: {rules: [attack]}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); !strings.Contains(f.Log(), `"msg":"reloaded"`); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the changed file was not reloaded: %s", f.Log())
		}
	}
	version := f.getPolicyVersion()
	_, decision := f.sendRequest(f.Gateway, "POST /v1/events", formatAttack("s"))
	if version == initialVersion || queryJSON(decision, "action") != "allow" || queryJSON(decision, "policy_version") != version {
		t.Errorf("got %s under version %s, expected an allow under a version other than %s", decision, version, initialVersion)
	}
	if _, metrics := f.sendRequest("", "GET /metrics", ""); !strings.Contains(metrics, version) || strings.Contains(metrics, initialVersion) {
		t.Errorf("the metrics do not have only the version %s", version)
	}
}

func TestOnlyOperatorChangesExceptions(t *testing.T) {
	f := startService(t, "")
	f.expectDecisions(formatAttack("s"), "block:threshold")
	for _, request := range []struct {
		token, line, body string
		expectedStatus    int
	}{
		{f.Gateway, "POST /v1/exceptions", `{"rule":"attack"}`, http.StatusForbidden},
		{f.Gateway, "DELETE /v1/exceptions/x", "", http.StatusForbidden},
		{f.Operator, "POST /v1/exceptions", `{"rule":"attack","tol":"read"}`, http.StatusBadRequest},
		{f.Operator, "POST /v1/exceptions", `{"tool":"read"}`, http.StatusBadRequest},
		{f.Operator, "DELETE /v1/exceptions/x", "", http.StatusBadRequest},
	} {
		if status, responseBody := f.sendRequest(request.token, request.line, request.body); status != request.expectedStatus {
			t.Errorf("%s %s: got %d %s, expected %d", request.line, request.body, status, responseBody, request.expectedStatus)
		}
	}
	f.expectField(f.Operator, "GET /v1/exceptions", "exceptions", "[]")

	_, change := f.sendRequest(f.Operator, "POST /v1/exceptions", `{"rule":"attack"}`)
	f.expectDecisions(formatToolCall("s")+"\n"+formatAttack("s"), "allow allow")
	f.sendRequest(f.Operator, "DELETE /v1/exceptions/"+queryJSON(change, "exception.id"), "")
	f.expectDecisions(formatAttack("s"), "block:threshold")
}
