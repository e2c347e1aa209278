package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	// hook FILE ARG… runs the hook on a file's input, and expects status 2 if negated. A service
	// that it starts is killed when the script ends.
	scriptCommands["hook"] = func(ts *testscript.TestScript, denied bool, args []string) {
		input := strings.ReplaceAll(ts.ReadFile(args[0]), "$WORK", strings.ReplaceAll(ts.Getenv("WORK"), `\`, `\\`))
		ts.Check(os.WriteFile(ts.MkAbs("input.json"), []byte(input), 0o600))
		ts.Defer(func() { killLocalServices(ts) })
		expectedStatus := "0"
		if denied {
			expectedStatus = "2"
		}
		script := `sluice hook claude-code "$@" <input.json; test $? = ` + expectedStatus
		ts.Check(ts.Exec("sh", append([]string{"-c", script, "sh"}, args[1:]...)...))
	}
	scriptCommands["stop-on-demand"] = func(ts *testscript.TestScript, _ bool, _ []string) { killLocalServices(ts) }
	// broken-service sets $BROKEN to the address of a service that only fails.
	scriptCommands["broken-service"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
		ts.Defer(server.Close)
		ts.Setenv("BROKEN", server.URL)
	}
}

// killLocalServices kills the services that the hook has started, with no graceful shutdown.
func killLocalServices(ts *testscript.TestScript) {
	name := ts.MkAbs("home/.sluice/service.log")
	log, _ := os.ReadFile(name)
	_ = os.Remove(name)
	for _, match := range regexp.MustCompile(`started process (\d+)`).FindAllSubmatch(log, -1) {
		pid, _ := strconv.Atoi(string(match[1]))
		if process, err := os.FindProcess(pid); err == nil {
			_ = process.Kill()
		}
	}
}
