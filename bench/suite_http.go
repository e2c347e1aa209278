package bench

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"sluice/corpora"
	"sluice/event"
	"sluice/integrations/client"
	"sluice/stream/kafka"
)

const (
	eventSize = 4096
	// connections is enough that a request seldom waits for one. If it does,
	// the wait counts as latency.
	connections = 256
)

// runHTTPSuite measures the latency of a standalone service, a service on Kafka
// and an empty handler, at Config.Rate.
func (r *runner) runHTTPSuite(ctx context.Context) error {
	cfg, stop, err := r.openCluster(ctx)
	if err != nil {
		return err
	}
	defer stop()
	cfg.Events = newRandomName() + ".events"
	var cases []benchmarkCase
	var servers []*process
	for _, kind := range []struct {
		name  string
		start func() (*process, error)
	}{
		{"sluice serve", func() (*process, error) { return r.startReadyService(ctx, nil) }},
		{"through Kafka", func() (*process, error) { return r.startReadyService(ctx, newGroupConfig(cfg)) }},
		{"empty handler", func() (*process, error) { return r.startServer(ctx, nil, "bench", "helper", "handler") }},
	} {
		server, err := kind.start()
		if err != nil {
			return err
		}
		defer server.stop()
		l := loadGenerator{address: server.address, requests: r.buildRequests(server.address), rate: r.Rate}
		l.total = max(int(5*r.SampleDuration.Seconds()*float64(r.Rate)), 1)
		offer := sumPassCosts(func() (cost, error) { return l.sendRequests(ctx) })
		cases = append(cases, benchmarkCase{kind.name, l.total * eventSize, l.total, offer, p99Milliseconds})
		servers = append(servers, server)
	}
	rows, err := r.measureCases(ctx, cases...)
	if err != nil {
		return err
	}
	for i, server := range servers {
		rows[i].PeakBytes = readPeakMemory(server.Process.Pid)
	}
	setRatios(rows[2], rows[0], rows[1])
	r.addTable("HTTP latency", fmt.Sprintf("%s requests a second, each %s of %s; %s",
		formatCount(r.Rate), formatBytes(eventSize), r.corpus.name, r.describeCluster()), rows)
	return nil
}

// startReadyService starts "sluice serve", and waits until it reports ready.
func (r *runner) startReadyService(ctx context.Context, fleet *kafka.Config) (*process, error) {
	service, err := r.startService(ctx, fleet)
	if err != nil {
		return nil, err
	}
	gateway := client.New("http://"+service.address, r.token)
	if err := waitUntil(ctx, "the service to be ready", func() bool { return gateway.CheckReady(ctx) == nil }); err != nil {
		service.stop()
		return nil, service.wrapError(err)
	}
	return service, nil
}

// buildRequests returns serialized HTTP requests, each with a tool result from a
// different offset of the corpus.
func (r *runner) buildRequests(address string) [][]byte {
	requests := make([][]byte, 1000)
	for i, text := range r.sampleEventTexts(len(requests)) {
		e := corpora.Event{ID: fmt.Sprint("e", i), Session: fmt.Sprint("s", i), Kind: event.ToolResult, Tool: "web_fetch", Text: text}
		requests[i] = r.formatRequest(address, "/v1/events", e.JSON())
	}
	return requests
}

// formatRequest returns a serialized POST request with the gateway's token.
func (r *runner) formatRequest(address, path string, body []byte) []byte {
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s",
		path, address, r.token, len(body), body)
}

// sampleEventTexts returns count texts of eventSize bytes, from evenly spaced
// offsets of the corpus.
func (r *runner) sampleEventTexts(count int) []string {
	corpusText := r.corpus.text.bytes
	if len(corpusText) < eventSize {
		corpusText = bytes.Repeat(corpusText, eventSize/len(corpusText)+1)
	}
	texts := make([]string, count)
	for i := range texts {
		offset := (len(corpusText) - eventSize) / count * i
		texts[i] = string(corpusText[offset:][:eventSize])
	}
	return texts
}

// A loadGenerator is an open loop: it sends on a fixed schedule whether or not
// earlier requests have completed, which avoids coordinated omission.
type loadGenerator struct {
	address     string
	requests    [][]byte
	rate, total int
}

// sendRequests sends l.total requests. The returned CPU time is the generator's.
func (l loadGenerator) sendRequests(ctx context.Context) (cost, error) {
	ctx, cancel := context.WithTimeout(ctx, processTimeout+time.Duration(l.total/l.rate)*time.Second)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	due := make(chan int, l.total)
	released := make([]time.Time, l.total)
	latencies := make([]time.Duration, l.total)
	for range min(connections, l.total) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", l.address)
		if err != nil {
			close(due)
			return cost{}, err
		}
		context.AfterFunc(ctx, func() { conn.Close() })
		group.Go(func() error {
			replies := bufio.NewReader(conn)
			for i := range due {
				if err := roundTrip(conn, replies, l.requests[i%len(l.requests)]); err != nil {
					return err
				}
				latencies[i] = time.Since(released[i])
			}
			return nil
		})
	}
	start := time.Now()
	cpu := readCPUTime()
	for i := 0; i < l.total && ctx.Err() == nil; i++ {
		time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / time.Duration(l.rate))))
		released[i] = time.Now()
		due <- i
	}
	close(due)
	err := group.Wait()
	return cost{wall: time.Since(start), cpu: readCPUTime() - cpu, latencies: latencies}, err
}

// roundTrip sends one request, and fails unless the response has no error.
func roundTrip(conn net.Conn, replies *bufio.Reader, request []byte) error {
	if _, err := conn.Write(request); err != nil {
		return err
	}
	reply, err := http.ReadResponse(replies, nil)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if reply.StatusCode != http.StatusOK || bytes.Contains(body, []byte(`"action":"error"`)) {
		return fmt.Errorf("the request got no decision: %s: %s", reply.Status, bytes.TrimSpace(body))
	}
	return err
}
