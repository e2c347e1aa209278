package kafka

import (
	"context"
	"slices"
	"time"
)

// staleRoutePeriod is how long requests keep the previous partition count after growth.
// It is twice the default age at which common producers refresh their metadata.
const staleRoutePeriod = 10 * time.Minute

// A requestRoute is the partition count with which one queue's requests are produced.
//
// After growth it keeps the previous count for a while. A request is then forwarded from
// its session's previous partition, and so is decided after all the session's earlier
// events, whichever count their producer used.
type requestRoute struct {
	count      int32
	growthTime time.Time         // zero unless the topic has more partitions than count
	unanswered []*PendingRequest // those sent since growthTime
}

// selectCount returns the partition count for requests, given the topic's current one.
// Before it changes the count, it waits for the earlier requests, which could be overtaken.
func (r *requestRoute) selectCount(ctx context.Context, current int32, requests []*PendingRequest, period time.Duration) int32 {
	if current == r.count {
		return current
	}
	if r.growthTime.IsZero() {
		r.growthTime = time.Now()
	}
	if time.Since(r.growthTime) < period {
		r.unanswered = append(slices.DeleteFunc(r.unanswered, (*PendingRequest).isDone), requests...)
		return r.count
	}
	for _, request := range r.unanswered {
		select {
		case <-request.done:
		case <-ctx.Done():
			return r.count
		}
	}
	*r = requestRoute{count: current}
	return current
}

func (r *PendingRequest) isDone() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}
