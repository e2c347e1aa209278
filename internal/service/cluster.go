package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"sluice/api"
	"sluice/event"
	"sluice/gate"
	"sluice/internal/input/chat"
	"sluice/internal/service/audit"
	"sluice/internal/service/httpapi"
	"sluice/internal/service/metrics"
	"sluice/internal/service/search"
	"sluice/stream"
	"sluice/stream/kafka"
	"sluice/stream/kafka/clients"
)

// clusterBackend is the backend of one instance of a Kafka cluster. It decides
// the events of its assigned partitions, and serves HTTP requests for any
// session by request and reply through Kafka.
type clusterBackend struct {
	*service
	fleet         *kafka.Fleet
	scanner       *kafka.Scanner
	requestClient *kafka.RequestClient

	// The decisions topic is the cluster's audit log. The replica is synchronized
	// on each query, so an instance that receives no queries does no such work.
	replica     *audit.Log
	syncLock    *semaphore.Weighted
	nextOffsets map[int32]int64 // the next offset of each partition
}

// openClusterBackend connects to the brokers and joins the consumer group.
func openClusterBackend(ctx context.Context, s *service) (_ *clusterBackend, err error) {
	c := &clusterBackend{service: s, syncLock: semaphore.NewWeighted(1), nextOffsets: map[int32]int64{}}
	if c.fleet, err = clients.Open(s.settings.Fleet.Kafka, s.log); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, c.close())
		}
	}()
	options := kafka.ScanOptions{Pipeline: s.getPipeline, All: s.settings.All, Observer: c.newObserver()}
	if c.scanner, err = c.fleet.NewScanner(ctx, options); err != nil {
		return nil, err
	}
	if c.requestClient, err = c.fleet.NewRequestClient(ctx); err != nil {
		return nil, err
	}
	s.metrics.RegisterLagGauge(c.getPartitionLag)
	return c, nil
}

// newObserver returns the callbacks that feed the metrics and the log.
func (c *clusterBackend) newObserver() kafka.Observer {
	for _, kind := range kafka.ErrorKinds {
		c.metrics.InitErrorCounters(string(kind))
	}
	return kafka.Observer{
		Decided:   func(b *stream.Batch) { c.reportDecisions(b.Records, b.Findings) },
		Delivered: c.metrics.ObserveDecisionLatency,
		Restored:  c.metrics.SetRestoreDuration,
		Failed:    func(kind kafka.ErrorKind) { c.metrics.CountError(string(kind)) },
	}
}

func (c *clusterBackend) run(ctx context.Context) error { return c.scanner.Run(ctx) }

// newLinkLog reads links from an hour back, which outlasts a model call.
func (c *clusterBackend) newLinkLog() chat.LinkLog { return c.fleet.NewLinkLog(time.Hour) }

func (c *clusterBackend) close() (err error) {
	if c.requestClient != nil {
		c.requestClient.Close()
	}
	c.fleet.Close()
	if c.replica != nil {
		err = c.replica.Close()
	}
	return err
}

func (c *clusterBackend) countRestrictedSessions() (sessions int) {
	for _, partition := range c.scanner.Status() {
		sessions += partition.Restricted
	}
	return sessions
}

// getPartitionLag returns the consumer lag of each assigned partition, in events.
func (c *clusterBackend) getPartitionLag() map[int32]int64 {
	lag := map[int32]int64{}
	for _, partition := range c.scanner.Status() {
		lag[partition.Partition] = partition.Lag
	}
	return lag
}

var errNotReady = errors.New("not in the consumer group, or still restoring partition state")

// Ready returns an error until the instance has joined its consumer group and
// restored its partitions.
func (c *clusterBackend) Ready() error {
	if !c.scanner.Ready() {
		return errNotReady
	}
	return nil
}

var decoderPool = sync.Pool{New: func() any { return new(event.Decoder) }}

// Judge appends one decision per record to decisions. It sends every record to
// its session's partition before it waits for any reply. A missing reply yields
// an error decision.
func (c *clusterBackend) Judge(ctx context.Context, records []event.Record, from httpapi.Sender, decisions []event.Decision) []event.Decision {
	first := len(decisions)
	requests := make([]*kafka.PendingRequest, len(records))
	decoder, _ := decoderPool.Get().(*event.Decoder)
	for i := range records {
		var e event.Event
		decodeErr := decoder.Decode(&records[i], &e) // the partition's processor reports this error
		d := event.Decision{
			ID: e.ID, Session: e.Session, Kind: e.Kind, Agent: e.Agent, Tool: e.Tool,
			Monitor: c.getPipeline().Policy(e.Agent).Gate.Mode == gate.Monitor,
		}
		if !rejectUnauthorizedRelease(&d, decodeErr, from) {
			requests[i] = c.requestClient.SendRequest(e.Session, &records[i])
		}
		decisions = append(decisions, d)
	}
	decoderPool.Put(decoder)

	for i, request := range requests {
		if request == nil {
			continue
		}
		d, err := request.Wait(ctx)
		if err != nil {
			c.reportError(metrics.AnswerError, "an event got no decision through Kafka", err)
			d = httpapi.NewUnavailableDecision(decisions[first+i], kafka.ErrReplyTimeout.Error())
			d.Restricted = false // no restriction is known to be stored, so another instance may not enforce one
		}
		decisions[first+i] = d
	}
	return decisions
}

// syncReplica reads the decisions topic to its current end and returns the
// replica. If ctx is done first, the next call resumes from the offsets reached.
func (c *clusterBackend) syncReplica(ctx context.Context) (_ *audit.Log, err error) {
	if err := c.syncLock.Acquire(ctx, 1); err != nil {
		return nil, errReplicaSyncing
	}
	defer c.syncLock.Release(1)
	if c.replica == nil {
		if c.replica, err = audit.OpenReplica(cmp.Or(c.settings.State, os.TempDir()), c.settings.Service.AuditBytes()); err != nil {
			return nil, err
		}
	}
	from := kafka.Position{Timestamp: kafka.Earliest, Offsets: maps.Clone(c.nextOffsets), StopAtEnd: true}
	err = c.fleet.FollowDecisions(ctx, from, func(d *event.Decision, record *kafka.Record) error {
		c.replica.Replicate(time.UnixMilli(record.Time), d)
		c.nextOffsets[record.Partition] = record.Offset + 1
		return nil
	})
	if flushErr := c.replica.Flush(); flushErr != nil {
		// A replica with missing entries could list the wrong sessions: discard it.
		c.reportAuditError(flushErr)
		err = errors.Join(fmt.Errorf("replicate the decisions topic: %w", flushErr), c.replica.Close())
		c.replica, c.nextOffsets = nil, map[int32]int64{}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errReplicaSyncing
	}
	return c.replica, err
}

var errReplicaSyncing = errors.New("still reading the decisions topic: retry the request")

// Session returns the state of session id and up to limit of its audit entries.
func (c *clusterBackend) Session(ctx context.Context, id string, limit int) (api.Session, error) {
	auditLog, err := c.syncReplica(ctx)
	if err != nil {
		return api.Session{}, err
	}
	cause, causeErr := auditLog.GetCause(id)
	timeline, err := auditLog.GetTimeline(id, limit)
	return api.Session{Session: id, Restricted: cause != nil, Cause: cause, Timeline: timeline}, errors.Join(causeErr, err)
}

// Sources returns the restrictions and the audit log of the whole cluster.
func (c *clusterBackend) Sources(ctx context.Context) (search.Sources, error) {
	auditLog, err := c.syncReplica(ctx)
	if err != nil {
		return search.Sources{}, err
	}
	return auditLog.GetSources()
}

// Report aggregates the cluster's decisions from since until now.
func (c *clusterBackend) Report(ctx context.Context, since time.Time, filter api.Filter) (api.Report, error) {
	auditLog, err := c.syncReplica(ctx)
	if err != nil {
		return api.Report{}, err
	}
	report, err := auditLog.BuildFilteredReport(ctx, since, time.Now(), filter)
	if err != nil || filter != (api.Filter{}) || len(report.Series) == 0 {
		return report, err
	}
	// Plain allows are not published, and only those between two decisions have been counted.
	uncounted, err := c.fleet.CountEvents(ctx, since)
	if err != nil {
		return api.Report{}, fmt.Errorf("count the events topic's records: %w", err)
	}
	for _, interval := range report.Series {
		for _, count := range interval.Actions {
			uncounted -= count
		}
	}
	if uncounted > 0 {
		report.Series[len(report.Series)-1].Actions[event.Allow] += uncounted
	}
	return report, nil
}
