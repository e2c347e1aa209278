package bench

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"sluice/api"
	"sluice/event"
)

// The echo server's response is its request with one prefix replaced by the
// other, so that it adds as little as possible to the baseline.
const (
	mcpCallPrefix   = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"text":`
	mcpCallSuffix   = "}}}"
	mcpResultPrefix = `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":`
	mcpResultSuffix = "}]}}\n"

	mcpCallsPerPass = 200
	// mcpBufferBytes holds a line of eventSize bytes that are all escaped.
	mcpBufferBytes = 64 << 10
)

// An mcpCaller sends one request and returns the response.
type mcpCaller func(request []byte) ([]byte, error)

// runMCPSuite measures the latency of a tool call through "sluice mcp" and
// without it, over stdio and Streamable HTTP.
func (r *runner) runMCPSuite(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Monitor mode does the same work, and stops no call if the corpus holds an attack.
	monitoring := *r
	monitoring.processVariables = []string{"SLUICE_MODE=monitor"}
	service, err := monitoring.startReadyService(ctx, nil)
	if err != nil {
		return err
	}
	defer service.stop()
	server, err := r.startServer(ctx, nil, "bench", "helper", "mcp-http")
	if err != nil {
		return err
	}
	defer server.stop()

	calls := r.buildMCPCalls()
	var cases []benchmarkCase
	for _, route := range []struct {
		name string
		args []string // of the process that is called; nil for the HTTP server itself
	}{
		{"stdio, sluice mcp", []string{"mcp", "--", r.Program, "bench", "helper", "mcp-stdio"}},
		{"stdio, direct", []string{"bench", "helper", "mcp-stdio"}},
		{"HTTP, sluice mcp", []string{"mcp", "--upstream", "http://" + server.address, "--listen", "127.0.0.1:0"}},
		{"HTTP, direct", nil},
	} {
		call := newHTTPCaller(ctx, "http://"+server.address)
		if route.args != nil {
			peer, err := r.newProcess(ctx, nil, route.args...)
			if err != nil {
				return err
			}
			peer.Env = append(peer.Env, api.URLVariable+"="+service.address)
			if call, err = startMCPPeer(ctx, peer, strings.HasPrefix(route.name, "HTTP")); err != nil {
				return err
			}
			defer peer.stop()
		}
		pass := sumPassCosts(func() (cost, error) { return timeMCPCalls(call, calls) })
		cases = append(cases, benchmarkCase{route.name, len(calls) * eventSize, len(calls), pass, p99Milliseconds})
	}
	rows, err := r.measureCases(ctx, cases...)
	if err != nil {
		return err
	}
	for i := 0; i < len(rows); i += 2 {
		proxied, direct := rows[i], rows[i+1]
		setRatios(direct, proxied)
	}
	r.addTable("MCP call latency", fmt.Sprintf("one call at a time, with %s of %s in its arguments and again in its result",
		formatBytes(eventSize), r.corpus.name), rows)
	return nil
}

// buildMCPCalls returns requests, each with text from a different offset of the corpus.
func (r *runner) buildMCPCalls() [][]byte {
	calls := make([][]byte, mcpCallsPerPass)
	for i, text := range r.sampleEventTexts(len(calls)) {
		calls[i] = fmt.Appendf(nil, "%s%s%s\n", mcpCallPrefix, []byte(event.JSONString(text)), mcpCallSuffix)
	}
	return calls
}

// startMCPPeer starts a server or proxy, and returns a caller of it.
func startMCPPeer(ctx context.Context, peer *process, usesHTTP bool) (mcpCaller, error) {
	input, output, err := peer.startWithPipes()
	if err != nil {
		return nil, err
	}
	lines := bufio.NewReaderSize(output, mcpBufferBytes)
	if !usesHTTP {
		return func(request []byte) ([]byte, error) {
			if _, err := input.Write(request); err != nil {
				return nil, err
			}
			return lines.ReadSlice('\n')
		}, nil
	}
	line, err := lines.ReadString('\n')
	if err != nil {
		peer.stop()
		return nil, peer.wrapError(err)
	}
	return newHTTPCaller(ctx, strings.TrimSpace(strings.TrimPrefix(line, listeningPrefix))), nil
}

func newHTTPCaller(ctx context.Context, url string) mcpCaller {
	client := &http.Client{Transport: new(http.Transport)}
	context.AfterFunc(ctx, client.CloseIdleConnections)
	return func(body []byte) ([]byte, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		response, err := client.Do(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		return io.ReadAll(response.Body)
	}
}

// timeMCPCalls sends each call in turn. It fails unless the server answered,
// since a denial would be timed without the scan of the result.
func timeMCPCalls(call mcpCaller, requests [][]byte) (cost, error) {
	latencies := make([]time.Duration, len(requests))
	start, cpu := time.Now(), readCPUTime()
	for i, request := range requests {
		sent := time.Now()
		response, err := call(request)
		latencies[i] = time.Since(sent)
		if err != nil {
			return cost{}, err
		}
		if !bytes.HasSuffix(bytes.TrimSpace(response), []byte(strings.TrimSpace(mcpResultSuffix))) {
			return cost{}, fmt.Errorf("call %d did not reach the server: %.300s", i, response)
		}
	}
	return cost{wall: time.Since(start), cpu: readCPUTime() - cpu, latencies: latencies}, nil
}

// buildMCPResult returns the echo server's response to a request of buildMCPCalls.
func buildMCPResult(request []byte) []byte {
	text := bytes.TrimSuffix(bytes.TrimPrefix(bytes.TrimSpace(request), []byte(mcpCallPrefix)), []byte(mcpCallSuffix))
	return fmt.Appendf(nil, "%s%s%s", mcpResultPrefix, text, mcpResultSuffix)
}

// serveMCPStdio is the echo server on stdio. It returns when in is closed.
func serveMCPStdio(in io.Reader, out io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, mcpBufferBytes), mcpBufferBytes)
	for lines.Scan() {
		if _, err := out.Write(buildMCPResult(lines.Bytes())); err != nil {
			return err
		}
	}
	return lines.Err()
}

// serveMCPRequest is the echo server on HTTP.
func serveMCPRequest(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(r.Body) // a failure shows in the response
	result := buildMCPResult(request)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", fmt.Sprint(len(result)))
	_, _ = w.Write(result)
}
