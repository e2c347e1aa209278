package bench

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

func newTestRunner() *runner {
	cfg := DefaultConfig()
	cfg.Rounds, cfg.SampleDuration = 3, time.Millisecond
	return &runner{Config: cfg, report: new(Report), compileCache: map[compileKey]*compiledMatcher{}}
}

func TestCasesRotateAndReportMedians(t *testing.T) {
	var order string
	scripted := func(name string, seconds ...time.Duration) benchmarkCase {
		return benchmarkCase{name, 12e6, 1, func(int) (cost, error) {
			spent := seconds[0] * time.Second
			order, seconds = order+name, seconds[1:]
			return cost{wall: 10 * spent, cpu: spent}, nil
		}, megabytesPerCPUSecond}
	}
	rows, err := newTestRunner().measureCases(t.Context(), scripted("a", 100, 1, 4, 2), scripted("b", 100, 6, 6, 6))
	if err != nil {
		t.Fatal(err)
	}
	setRatios(rows[1], rows[0])
	if a := rows[0]; order != "abbaabba" || a.Median != 6 || a.Low != 3 || a.High != 12 || a.Ratio != 3 || a.Baseline != "b" {
		t.Errorf("order %s, row %+v", order, a)
	}
}

func TestShortPassesAreRepeatedToFillASample(t *testing.T) {
	maxPasses := 0
	rows, err := newTestRunner().measureCases(t.Context(), benchmarkCase{"a", 1000, 1, func(passes int) (cost, error) {
		maxPasses = max(maxPasses, passes)
		return cost{wall: time.Duration(passes) * time.Microsecond, cpu: time.Duration(passes) * time.Microsecond}, nil
	}, megabytesPerCPUSecond})
	if err != nil || maxPasses != 1000 || formatNumber(rows[0].Median) != "1,000" {
		t.Errorf("%d passes, %+v, %v", maxPasses, rows, err)
	}
}

func TestAFailedPassIsNotTimed(t *testing.T) {
	broken := errors.New("broken")
	_, err := newTestRunner().measureCases(t.Context(), benchmarkCase{"a", 1, 1, timeInProcess(func() error { return broken }), milliseconds})
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestPercentiles(t *testing.T) {
	var latencies []time.Duration
	for i := range time.Duration(1000) {
		latencies = append(latencies, (1000-i)*time.Second)
	}
	if got, expected := computePercentiles(latencies), (latencyPercentiles{500e3, 900e3, 990e3, 999e3, 1000e3}); got != expected {
		t.Errorf("got %v, expected %v", got, expected)
	}
}

func sendLoadTo(t *testing.T, total int, handler http.HandlerFunc) (cost, error) {
	server := httptest.NewServer(handler)
	defer server.Close()
	request := []byte("POST / HTTP/1.1\r\nHost: test\r\nContent-Length: 0\r\n\r\n")
	return loadGenerator{server.Listener.Addr().String(), [][]byte{request}, 10_000, total}.sendRequests(t.Context())
}

// The handler responds only after all requests arrive, which would deadlock a
// closed loop.
func TestLoadDoesNotWaitForReplies(t *testing.T) {
	const total = 20
	var arrived sync.WaitGroup
	arrived.Add(total)
	spent, err := sendLoadTo(t, total, func(http.ResponseWriter, *http.Request) {
		arrived.Done()
		arrived.Wait()
	})
	if err != nil || len(spent.latencies) != total {
		t.Errorf("%d latencies, %v", len(spent.latencies), err)
	}
}

func TestLoadFailsWithoutDecisions(t *testing.T) {
	for status, body := range map[int]string{http.StatusServiceUnavailable: "busy", http.StatusOK: `{"action":"error"}`} {
		_, err := sendLoadTo(t, 5, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		})
		if err == nil || !strings.Contains(err.Error(), body) {
			t.Errorf("status %d: got %v", status, err)
		}
	}
}
