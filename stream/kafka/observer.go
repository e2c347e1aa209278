package kafka

import (
	"log/slog"
	"sync"
	"time"

	"sluice/stream"
)

// An Observer holds callbacks for a [Scanner]'s activity. They are called
// concurrently, and any of them may be nil.
type Observer struct {
	// Decided receives each batch, including the decisions that are not produced.
	Decided func(*stream.Batch)
	// Delivered receives the latency from a fetch to the acknowledgement of its decisions.
	Delivered func(time.Duration)
	// Restored receives the time taken to restore a partition's state.
	Restored func(time.Duration)
	// Failed receives the kind of each error.
	Failed func(ErrorKind)
}

// setDefaults replaces nil callbacks with no-ops.
func (o *Observer) setDefaults() {
	setNoOpIfNil(&o.Decided)
	setNoOpIfNil(&o.Delivered)
	setNoOpIfNil(&o.Restored)
	setNoOpIfNil(&o.Failed)
}

func setNoOpIfNil[T any](f *func(T)) {
	if *f == nil {
		*f = func(T) {}
	}
}

// ErrorKind classifies a scanner's errors. Its values are metric labels.
type ErrorKind string

// The first five kinds are transient and retried. The others restrict sessions.
const (
	ErrorKindFetch   ErrorKind = "fetch"
	ErrorKindProduce ErrorKind = "produce"
	ErrorKindCommit  ErrorKind = "commit"
	ErrorKindGroup   ErrorKind = "group"
	ErrorKindGrowth  ErrorKind = "growth"

	ErrorKindMisplaced       ErrorKind = "misplaced"
	ErrorKindUnreadableBatch ErrorKind = "unreadable_batch"
	ErrorKindLostEvents      ErrorKind = "lost_events"
	ErrorKindLostState       ErrorKind = "lost_state"
)

// ErrorKinds lists every error kind.
var ErrorKinds = []ErrorKind{
	ErrorKindFetch, ErrorKindProduce, ErrorKindCommit, ErrorKindGroup, ErrorKindGrowth,
	ErrorKindMisplaced, ErrorKindUnreadableBatch, ErrorKindLostEvents, ErrorKindLostState,
}

// A rateLimitedLogger counts every error, and logs each kind at most once in five seconds.
type rateLimitedLogger struct {
	log   *slog.Logger
	count func(ErrorKind)

	mu         sync.Mutex
	lastLogged map[ErrorKind]time.Time
}

// recordError counts an error of kind, and reports whether the caller should log it.
func (l *rateLimitedLogger) recordError(kind ErrorKind) bool {
	l.count(kind)
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.lastLogged[kind]) < 5*time.Second {
		return false
	}
	l.lastLogged[kind] = time.Now()
	return true
}

// newRetryHandler returns an onError function for retryWithBackoff that records errors as kind.
func (l *rateLimitedLogger) newRetryHandler(kind ErrorKind) func(error) {
	return func(err error) {
		if l.recordError(kind) {
			l.log.Warn("a Kafka request failed and will be retried", "error_kind", kind, "error", err)
		}
	}
}

// reportPartitionRestricted records an error that restricted every session of partition.
func (l *rateLimitedLogger) reportPartitionRestricted(kind ErrorKind, partition int32, cause string) {
	if l.recordError(kind) {
		l.log.Error("every session of the partition is restricted until its next user message",
			"error_kind", kind, "partition", partition, "cause", cause)
	}
}
