package kafka

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"sluice/event"
)

// ErrReplyTimeout means that a decision did not arrive within Options.ReplyTimeout.
// The event may still be evaluated.
var ErrReplyTimeout = errors.New("no decision arrived from Kafka within kafka.reply_timeout")

// lingerInterval is the minimum time between two writes to a partition. An isolated
// request is sent immediately; under load, requests are batched to reduce broker load.
const lingerInterval = 5 * time.Millisecond

// unscannedRetryInterval is the pause between two attempts to write unscanned events.
const unscannedRetryInterval = 50 * time.Millisecond

// RequestClient implements request and reply over Kafka. It produces each event to
// its session's partition with a correlation ID in the reply header, and tails the
// decisions topic for that ID, so it works whichever instance is assigned the
// partition. It is safe for concurrent use.
type RequestClient struct {
	sender   *Sender
	idPrefix string // random prefix of this client's correlation IDs
	stop     context.CancelFunc
	running  sync.WaitGroup

	staleRoutePeriod time.Duration

	mu           sync.Mutex
	requestCount uint64
	pending      map[string]*PendingRequest // by correlation ID
	queues       []partitionQueue           // one per initial partition, so that an unavailable one delays few others
}

// A partitionQueue holds the unsent requests of the sessions that shared a partition
// when the client started.
type partitionQueue struct {
	requests []*PendingRequest // guarded by the client's mutex
	wake     chan struct{}
	// unscanned holds an unscanned event for each session whose event could not be
	// produced. These are retried until they are stored, and precede every request.
	unscanned map[string]Record
	route     requestRoute
}

// PendingRequest is a queued or sent event whose decision has not been read yet.
type PendingRequest struct {
	correlationID string
	record        Record
	timeoutTimer  *time.Timer

	done     chan struct{} // closed once decision or err is set
	decision []byte
	err      error
}

// NewRequestClient returns a client that tails the decisions topic until it is closed.
// ctx bounds only the start-up.
func (f *Fleet) NewRequestClient(ctx context.Context) (*RequestClient, error) {
	sender, err := f.NewSender(ctx)
	if err != nil {
		return nil, err
	}
	decisions, err := f.openCursor(ctx, f.config.Decisions, Position{Timestamp: Latest})
	if err != nil {
		return nil, err
	}
	c := &RequestClient{
		sender: sender, idPrefix: rand.Text()[:13], staleRoutePeriod: staleRoutePeriod,
		pending: map[string]*PendingRequest{}, queues: make([]partitionQueue, sender.partitionCount.count),
	}
	ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	for i := range c.queues {
		c.queues[i] = partitionQueue{wake: make(chan struct{}, 1), unscanned: map[string]Record{}, route: requestRoute{count: int32(len(c.queues))}}
		c.running.Go(func() { c.runSendLoop(ctx, &c.queues[i]) })
	}
	c.running.Go(func() {
		err := decisions.visitBatches(ctx, c.handleResponses)
		if ctx.Err() == nil {
			f.log.Error("cannot read the decisions topic, so every request will time out", "topic", f.config.Decisions, "error", err)
		}
	})
	return c, nil
}

// Close stops sending and receiving. Pending requests time out. It first tries for at
// most Options.ReplyTimeout to restrict the sessions whose events were not produced.
func (c *RequestClient) Close() {
	c.stop()
	c.running.Wait()
}

// SendRequest copies e, an event of session, and queues it without blocking. The events
// of a session are evaluated in the order of these calls.
func (c *RequestClient) SendRequest(session string, e *event.Record) *PendingRequest {
	request := &PendingRequest{record: newEventRecord([]byte(session), e), done: make(chan struct{})}
	request.record.Value = bytes.Clone(request.record.Value)
	for i := range request.record.Headers {
		request.record.Headers[i].Value = bytes.Clone(request.record.Headers[i].Value)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.requestCount++
	request.correlationID = c.idPrefix + strconv.FormatUint(c.requestCount, 36)
	request.record.Headers = append(request.record.Headers, Header{replyHeader, []byte(request.correlationID)})
	request.timeoutTimer = time.AfterFunc(c.sender.config.ReplyTimeout, func() {
		c.completeRequest(request.correlationID, nil, ErrReplyTimeout)
	})
	c.pending[request.correlationID] = request
	queue := &c.queues[c.sender.selectPartition(request.record.Key, uint32(c.requestCount), int32(len(c.queues)))]
	queue.requests = append(queue.requests, request)
	select {
	case queue.wake <- struct{}{}:
	default:
	}
	return request
}

// Wait blocks until the decision arrives. It returns an error if ctx ends, the
// event cannot be produced, or Options.ReplyTimeout elapses.
func (r *PendingRequest) Wait(ctx context.Context) (decision event.Decision, err error) {
	select {
	case <-ctx.Done():
		return decision, ctx.Err()
	case <-r.done:
	}
	if r.err != nil {
		return decision, r.err
	}
	err = unmarshalDecision(r.decision, &decision)
	return decision, err
}

// completeRequest sets the result of the request with correlationID. Only the
// first result has an effect.
func (c *RequestClient) completeRequest(correlationID string, decision []byte, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if request := c.pending[correlationID]; request != nil {
		delete(c.pending, correlationID)
		request.timeoutTimer.Stop()
		request.decision, request.err = bytes.Clone(decision), err
		close(request.done)
	}
}

// handleResponses completes the requests whose decisions are in batch.
func (c *RequestClient) handleResponses(batch *Batch) error {
	for i := range batch.Records {
		correlationID, _ := batch.Records[i].findHeader(replyHeader)
		if bytes.HasPrefix(correlationID, []byte(c.idPrefix)) {
			c.completeRequest(string(correlationID), batch.Records[i].Value, nil)
		}
	}
	return nil
}

// runSendLoop sends the requests in queue, at most once per lingerInterval, until ctx ends.
func (c *RequestClient) runSendLoop(ctx context.Context, queue *partitionQueue) {
	for ctx.Err() == nil {
		var retry <-chan time.Time
		if len(queue.unscanned) > 0 {
			retry = time.After(unscannedRetryInterval)
		}
		select {
		case <-ctx.Done():
		case <-retry:
		case <-queue.wake:
		}
		// All queues wake at multiples of the interval, so that the Client can combine their writes.
		next := time.Now().Add(lingerInterval).Truncate(lingerInterval)
		c.flushQueue(ctx, queue)
		time.Sleep(time.Until(next))
	}
	c.flushQueue(context.WithoutCancel(ctx), queue)
	if len(queue.unscanned) > 0 {
		c.sender.log.Error("sessions whose events got the error unavailable could not be restricted before shutdown", "sessions", len(queue.unscanned))
	}
}

// flushQueue produces the unscanned events and requests of queue. It completes those
// requests that fail with the error, and records their sessions in queue.unscanned.
func (c *RequestClient) flushQueue(ctx context.Context, queue *partitionQueue) {
	c.mu.Lock()
	requests := queue.requests
	queue.requests = nil
	c.mu.Unlock()
	records := slices.AppendSeq(make([]Record, 0, len(requests)), maps.Values(queue.unscanned))
	unscannedCount := len(records)
	for _, request := range requests {
		records = append(records, request.record)
	}
	if len(records) == 0 {
		return
	}

	ctx, cancel := context.WithTimeout(ctx, c.sender.config.ReplyTimeout)
	defer cancel()
	written := 0
	count, err := c.sender.partitionCount.getCount(ctx, c.staleRoutePeriod/10, nil)
	if err == nil {
		written, err = c.sender.sendRecords(ctx, records, queue.route.selectCount(ctx, count, requests, c.staleRoutePeriod), nil)
	}
	for _, record := range records[:min(written, unscannedCount)] {
		delete(queue.unscanned, string(record.Key))
	}
	for _, request := range requests[max(0, written-unscannedCount):] {
		if unsent := request.record.decodeNames(); unsent.Session != "" && unsent.Kind != event.ToolCall && unsent.Kind != event.Release {
			queue.unscanned[unsent.Session] = newUnscannedRecord(0, unsent.Session)
		}
		c.completeRequest(request.correlationID, nil, err)
	}
}
