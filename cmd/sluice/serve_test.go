//go:build unix

package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"sluice/event"
	"sluice/integrations/client"
)

const operatorToken = "the operator's"

func requireNoError(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// A serviceFixture is a running "sluice serve", with an operator client.
type serviceFixture struct {
	*client.Client
	process *exec.Cmd
	log     bytes.Buffer // to be read once the process has ended
}

func newServeProcess(t *testing.T, state string, flags ...string) *exec.Cmd {
	cmd := newSluiceProcess(t, append([]string{"serve", "--listen", "127.0.0.1:0", "--state", state}, flags...)...)
	cmd.Env = append(cmd.Env, "SLUICE_OPERATOR_TOKEN="+operatorToken)
	return cmd
}

// startService starts cmd, and waits until the service is ready.
func startService(t *testing.T, cmd *exec.Cmd) *serviceFixture {
	t.Helper()
	s := &serviceFixture{process: cmd}
	if cmd.Stderr == nil {
		cmd.Stderr = &s.log
	}
	output, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	line, _ := bufio.NewReader(output).ReadString('\n')
	url, listening := strings.CutPrefix(strings.TrimSpace(line), "listening on ")
	if !listening {
		t.Fatalf("%v: %s", cmd.Wait(), &s.log)
	}
	s.Client = client.New(url, operatorToken)
	for deadline := time.Now().Add(time.Minute); s.CheckReady(t.Context()) != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never ready; %v: %s", s.stopWithSignal(syscall.SIGKILL), &s.log)
		}
	}
	return s
}

func (s *serviceFixture) stopWithSignal(signal syscall.Signal) error {
	return errors.Join(s.process.Process.Signal(signal), s.process.Wait())
}

func (s *serviceFixture) restrictSession(t *testing.T, session string) error {
	_, err := s.Judge(t.Context(), client.Event{Session: session, Kind: event.Unscanned})
	return err
}

func encodeToolCall(session string) []byte {
	return fmt.Appendf(nil, `{"session":%q,"kind":"tool_call","tool":"exec","args":{"command":"make"}}`+"\n", session)
}

func (s *serviceFixture) assertDenied(t *testing.T, sessions []string) {
	t.Helper()
	var calls []byte
	for _, session := range sessions {
		calls = append(calls, encodeToolCall(session)...)
	}
	decisions, err := s.PostEvents(t.Context(), calls)
	if err != nil || len(decisions) != len(sessions) {
		t.Fatalf("%d decisions for %d calls: %v", len(decisions), len(sessions), err)
	}
	for _, d := range decisions {
		if d.Action != event.Deny {
			t.Fatalf("session %s has lost its restriction: %s", d.Session, d.Action)
		}
	}
}

// assertAgreesWithScan posts each case separately, round-robin to services, and
// compares the decisions with those of "sluice scan".
func assertAgreesWithScan(t *testing.T, path string, services ...*serviceFixture) {
	cases := readCases(t, path)
	var got []event.Decision
	for line := range bytes.Lines(cases) {
		decisions, err := services[len(got)%len(services)].PostEvents(t.Context(), line)
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, decisions...)
	}
	// These say when and where the event came in.
	arrival := cmpopts.IgnoreFields(event.Decision{}, "Time", "Detail", "Topic", "Partition", "Offset")
	if diff := cmp.Diff(scanAll(t, cases, caseFlags[filepath.Base(path)]...), got, arrival); diff != "" {
		t.Error(diff)
	}
}

func forEachCaseFile(t *testing.T, test func(t *testing.T, path string, flags []string)) {
	paths, _ := filepath.Glob("testdata/cases/*.jsonl")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, caseFlags[filepath.Base(path)]) })
	}
}

func TestServeAgreesWithScan(t *testing.T) {
	forEachCaseFile(t, func(t *testing.T, path string, flags []string) {
		assertAgreesWithScan(t, path, startService(t, newServeProcess(t, t.TempDir(), flags...)))
	})
}

func TestServeKilledUnderLoadLosesNoRestriction(t *testing.T) {
	state := t.TempDir()
	var acknowledged []string
	for round := range 4 {
		s := startService(t, newServeProcess(t, state, "--no-builtin-rules"))
		answers := make(chan string)
		var senders sync.WaitGroup
		for sender := range 16 {
			senders.Go(func() {
				for i := 0; ; i++ {
					session := fmt.Sprint(round, "/", sender, "/", i)
					if s.restrictSession(t, session) != nil {
						return
					}
					answers <- session
				}
			})
		}
		go func() { senders.Wait(); close(answers) }()
		for session := range answers {
			acknowledged = append(acknowledged, session)
			if len(acknowledged) == 250*(round+1) {
				_ = s.stopWithSignal(syscall.SIGKILL)
			}
		}
	}
	s := startService(t, newServeProcess(t, state, "--no-builtin-rules"))
	s.assertDenied(t, acknowledged)
	if list, err := s.ListRestricted(t.Context(), 10_000); err != nil || len(list.Sessions) < len(acknowledged) {
		t.Errorf("%d of %d sessions are listed: %v", len(list.Sessions), len(acknowledged), err)
	}
	if err := s.stopWithSignal(syscall.SIGTERM); err != nil {
		t.Errorf("%v: %s", err, &s.log)
	}
}

func TestServeIsNotBlockedByAFullLogPipe(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	defer writer.Close()
	cmd := newServeProcess(t, t.TempDir(), "--no-builtin-rules")
	cmd.Stderr = writer
	s := startService(t, cmd)
	for range 2000 { // each logs a line
		if _, err := s.ReleaseSession(t.Context(), strings.Repeat("s", 200)); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.stopWithSignal(syscall.SIGTERM); err != nil {
		t.Error(err)
	}
}

func TestServeOnAFullDiskGivesErrors(t *testing.T) {
	state := t.TempDir()
	cmd := newServeProcess(t, state, "--no-builtin-rules")
	cmd.Path = "/bin/sh"
	cmd.Args = slices.Concat([]string{"sh", "-c", `ulimit -f 256 && exec "$@"`, "sh"}, cmd.Args)
	s := startService(t, cmd)

	var acknowledged []string
	name := func() string { return fmt.Sprint(len(acknowledged), strings.Repeat("-", 1000)) }
	for s.restrictSession(t, name()) == nil {
		acknowledged = append(acknowledged, name())
		if len(acknowledged) > 10_000 {
			t.Fatal("the file never filled up")
		}
	}
	_, err := s.PostEvents(t.Context(), encodeToolCall(name()))
	if statusErr, ok := errors.AsType[*client.StatusError](err); !ok || statusErr.Status != http.StatusServiceUnavailable {
		t.Errorf("a call after the restriction that was not stored: %v", err)
	}
	if s.CheckReady(t.Context()) == nil {
		t.Error("the service says that it is ready")
	}
	s.assertDenied(t, acknowledged)

	_ = s.stopWithSignal(syscall.SIGKILL)
	startService(t, newServeProcess(t, state, "--no-builtin-rules")).assertDenied(t, acknowledged)
}
