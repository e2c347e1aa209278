package kafka

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"sluice/event"
	"sluice/stream"
)

// A fetch is split into chunks small enough for a per-core cache.
const (
	maxChunkRecords = 256
	maxChunkBytes   = 256 << 10
)

// maxBufferedFetches bounds a partition's memory when its output is slow.
const maxBufferedFetches = 2

// A fetchQueue is the source of a partitionProcessor's loop. Events point into their
// fetchResult, which returns to the free list once its last chunk is delivered.
type fetchQueue struct {
	*partitionProcessor
	reader     Reader
	nextOffset int64 // the offset to fetch
	free       chan *fetchResult

	current   *fetchResult
	remaining []Record // the records of current that are in no chunk yet
}

// A fetchResult is a reusable Batch with the metadata of its fetch.
type fetchResult struct {
	Batch
	firstOffset int64 // the requested offset
	fetchTime   time.Time
	freeList    chan<- *fetchResult
}

// A fetchChunk is the part of a fetch that one stream.Batch holds, and that batch's Attachment.
type fetchChunk struct {
	*fetchResult
	records []Record
	isLast  bool // of its fetch
	// startsGeneration is set if a record belongs to the next generation. handoffOffset is then its offset.
	startsGeneration bool
	handoffOffset    int64
}

var errExpired = errors.New("the records were deleted from the log before they were fetched")

func newFetchQueue(p *partitionProcessor, next int64) *fetchQueue {
	q := &fetchQueue{partitionProcessor: p, nextOffset: next, free: make(chan *fetchResult, maxBufferedFetches)}
	for range maxBufferedFetches {
		q.free <- &fetchResult{freeList: q.free}
	}
	return q
}

func (q *fetchQueue) closeReader() {
	if q.reader != nil {
		q.reader.Close()
		q.reader = nil
	}
}

// readChunk is a stream.Source that returns io.EOF once ctx ends, partitions are added
// or the generation ends.
func (q *fetchQueue) readChunk(ctx context.Context, b *stream.Batch) error {
	if len(q.remaining) == 0 {
		if q.nextOffset >= q.endOffset {
			return io.EOF
		}
		err := q.fetchNextBatch(ctx)
		if ctx.Err() != nil || errors.Is(err, errPartitionsAdded) {
			return io.EOF
		}
		if err != nil {
			return err
		}
	}
	n := 0
	for size := 0; n < min(len(q.remaining), maxChunkRecords) && size < maxChunkBytes; n++ {
		b.Records = append(b.Records, event.Record{})
		q.remaining[n].fillEvent(&b.Records[n])
		size += len(q.remaining[n].Value)
	}
	if b.Attachment == nil {
		b.Attachment = &fetchChunk{}
	}
	*b.Attachment.(*fetchChunk) = fetchChunk{fetchResult: q.current, records: q.remaining[:n], isLast: n == len(q.remaining)}
	q.remaining = q.remaining[n:]
	return nil
}

// fetchNextBatch waits for a free fetchResult and fetches into it, retrying transient errors.
func (q *fetchQueue) fetchNextBatch(ctx context.Context) (err error) {
	select {
	case q.current = <-q.free:
	case <-ctx.Done():
		return ctx.Err()
	}
	batch := &q.current.Batch
	err = retryWithBackoff(ctx, q.errorLog.newRetryHandler(ErrorKindFetch), func() error {
		if q.reader == nil {
			q.reader, err = q.client.Read(q.config.Events, map[int32]int64{q.claim.Partition: q.nextOffset})
			if err != nil {
				return err
			}
		}
		if err := q.reader.Fetch(ctx, batch); !errors.Is(err, ErrOutOfRange) {
			return err
		}
		q.closeReader()
		return q.handleOutOfRange(ctx, batch)
	})
	if err != nil {
		return err
	}
	q.current.firstOffset, q.current.fetchTime = q.nextOffset, time.Now()
	// With more partitions, earlier events of these sessions may be on another one. The
	// count is requested after the fetch, so that it is no older than their producers'.
	if count, err := q.partitionCount.getCount(ctx, 0, q.errorLog.newRetryHandler(ErrorKindFetch)); err != nil {
		return err
	} else if count > q.partitioning.getLatest().Partitions {
		return errPartitionsAdded
	}
	if len(batch.Records) == 0 {
		batch.Next = min(batch.Next, q.endOffset) // lost offsets count in each generation that they span
	}
	q.remaining, q.nextOffset = batch.Records, batch.Next
	q.logEndOffset.Store(batch.End)
	return nil
}

// handleOutOfRange handles ErrOutOfRange for the next offset. If retention deleted
// the events, it reports them in batch as unreadable. If the log was truncated, new
// events would reuse the offsets of existing facts, so it returns a permanent error.
func (q *fetchQueue) handleOutOfRange(ctx context.Context, batch *Batch) error {
	starts, err := q.client.Offsets(ctx, q.config.Events, Earliest)
	if err != nil {
		return err
	}
	ends, err := q.client.Offsets(ctx, q.config.Events, Latest)
	if err != nil {
		return err
	}
	switch partition := q.claim.Partition; {
	case int(partition) >= min(len(starts), len(ends)) || q.nextOffset > ends[partition]:
		return fmt.Errorf("%w: the group's offset %d is past the end, so the topic was truncated or recreated: "+
			"reset the group's offsets, and %s", ErrOutOfRange, q.nextOffset, repartitionAdvice)
	case q.nextOffset < starts[partition]:
		batch.Reset()
		batch.Next, batch.End = starts[partition], ends[partition]
		batch.Unreadable = errExpired
		return nil
	}
	return fmt.Errorf("offset %d was temporarily out of range on a broker", q.nextOffset)
}
