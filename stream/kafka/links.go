package kafka

import (
	"context"
	"errors"
	"maps"
	"time"
)

// linkTimeout bounds one operation of a LinkLog.
const linkTimeout = 30 * time.Second

// A LinkLog is a topic of short keys and values, through which processes tell each
// other which session a model call belongs to. Its name is that of the events topic
// with ".links" appended, and it is created by the first write. It is not safe for
// concurrent use.
type LinkLog struct {
	fleet     *Fleet
	topic     string
	maxAge    time.Duration
	isCreated bool
	next      map[int32]int64 // the offsets to read from
}

// NewLinkLog returns a log whose first read skips the links older than maxAge.
func (f *Fleet) NewLinkLog(maxAge time.Duration) *LinkLog {
	return &LinkLog{fleet: f, topic: f.config.Events + ".links", maxAge: maxAge, next: map[int32]int64{}}
}

// AppendLinks returns once the brokers have acknowledged links.
func (l *LinkLog) AppendLinks(ctx context.Context, links map[string]string) error {
	ctx, cancel := context.WithTimeout(ctx, linkTimeout)
	defer cancel()
	if !l.isCreated {
		if _, err := l.fleet.ensureTopic(ctx, l.topic, 1, "delete"); err != nil {
			return err
		}
		l.isCreated = true
	}
	records := make([]Record, 0, len(links))
	for key, value := range links {
		records = append(records, Record{Key: []byte(key), Value: []byte(value)})
	}
	return l.fleet.produceRecords(ctx, l.topic, records, l.fleet.newWarningLogger("writing links failed and will be retried"))
}

// ReadNewLinks calls visit for each link from the end of the last read to the end of the topic.
func (l *LinkLog) ReadNewLinks(ctx context.Context, visit func(key, value string)) error {
	ctx, cancel := context.WithTimeout(ctx, linkTimeout)
	defer cancel()
	if !l.isCreated {
		if _, err := l.fleet.client.Describe(ctx, l.topic); errors.Is(err, ErrNoTopic) {
			return nil
		}
	}
	from := Position{Timestamp: time.Now().Add(-l.maxAge).UnixMilli(), Offsets: maps.Clone(l.next), StopAtEnd: true}
	return l.fleet.TailTopic(ctx, l.topic, from, func(batch *Batch) error {
		for i := range batch.Records {
			visit(string(batch.Records[i].Key), string(batch.Records[i].Value))
		}
		l.next[batch.Partition], l.isCreated = batch.Next, true
		return nil
	})
}
