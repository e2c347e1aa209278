package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"sluice/event"
	"sluice/gate"
	"sluice/internal/adapter/transcript"
	"sluice/stream"
)

// ReplayFiles compares the events of source, which reads files.
func (r *Replayer) ReplayFiles(ctx context.Context, source stream.Source) error {
	return r.replaySource(ctx, source, func(record *event.Record, _ *event.Decision) string {
		return fmt.Sprintf("%s:%d", record.File, record.Line)
	})
}

// ReplayTranscripts compares the events of the transcripts in paths, which are files or
// directories. It continues after a transcript that cannot be read.
func (r *Replayer) ReplayTranscripts(ctx context.Context, paths []string) (readErr error) {
	var events bytes.Buffer
	for t, err := range transcript.Read(paths, "") {
		events.Reset()
		if err == nil {
			err = t.WriteEvents(&events)
		}
		if err != nil {
			readErr = errors.Join(readErr, err)
			continue
		}
		files := &stream.Files{Stdin: &events}
		err = r.replaySource(ctx, files.Read, func(_ *event.Record, d *event.Decision) string {
			return fmt.Sprintf("%s:%s", t.Path, d.ID) // the id is the transcript's line or row
		})
		files.Close()
		if err != nil {
			return errors.Join(readErr, err)
		}
	}
	return readErr
}

// replaySource compares the events of source that are in the period or have no time.
func (r *Replayer) replaySource(ctx context.Context, source stream.Source, getLocation func(*event.Record, *event.Decision) string) error {
	var batch stream.Batch
	for {
		batch.Records = batch.Records[:0]
		readErr := source(ctx, &batch)
		before, after := r.decideRecords(0, batch.Records, func(_ int, state *gate.State, findings *gate.Findings) {
			state.Decide(state.NextOffset(), findings, nil)
		})
		for i := range batch.Records {
			d := &after[i].Decision
			if !d.Time.IsZero() && !r.Period.contains(max(d.Time.At.UnixMilli(), 0)) {
				continue
			}
			if d.Action == event.Error {
				r.OnUnreadable(d.Detail)
			}
			if err := r.compareDecisions(&before[i].Decision, d, func() string { return getLocation(&batch.Records[i], d) }); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		} else if readErr != nil {
			return readErr
		}
	}
}
