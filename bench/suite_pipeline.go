package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"sluice/corpora"
	"sluice/event"
	"sluice/gate"
	"sluice/stream"
)

// runPipelineSuite measures the engine and the gate in memory, on one core.
func (r *runner) runPipelineSuite(ctx context.Context) error {
	rows, err := r.measureAgainstLibhs(ctx, &r.corpus.text, r.newRawCase(ctx, r.corpus), r.newJSONCase(ctx, r.corpus))
	if err != nil {
		return err
	}
	r.addTable("Pipeline in memory, on one core", r.corpus.String(), rows, r.buildLibhsNotes()...)

	recipe, err := corpora.Lookup("short-messages")
	if err != nil {
		return err
	}
	short, err := buildCorpus(recipe.Name, recipe.Events(corpora.Options{Seed: 1, Size: max(r.Volume/100, 1)}))
	if err != nil {
		return err
	}
	raw := r.newRawCase(ctx, short)
	json := r.newJSONCase(ctx, short)
	raw.metric, json.metric = recordsPerCPUSecond, recordsPerCPUSecond
	if rows, err = r.measureCases(ctx, raw, json); err != nil {
		return err
	}
	r.addTable("30-byte messages", short.String(), rows)
	return nil
}

// newRawCase returns a pipeline case on raw records, batched like Kafka fetches.
func (r *runner) newRawCase(ctx context.Context, c *corpus) benchmarkCase {
	const batchBytes, batchRecords = 256 << 10, 512
	return r.newPipelineCase(ctx, "raw events", c, func() stream.Source {
		next := 0
		return func(_ context.Context, b *stream.Batch) error {
			for size := 0; size < batchBytes && len(b.Records) < batchRecords; next++ {
				if next == len(c.headers) {
					return io.EOF
				}
				record := c.getRawRecord(next)
				record.Offset = int64(next)
				b.Records = append(b.Records, record)
				size = size + len(record.Value)
			}
			return nil
		}
	})
}

// newJSONCase returns a pipeline case on JSON Lines.
func (r *runner) newJSONCase(ctx context.Context, c *corpus) benchmarkCase {
	var reader stream.Reader
	return r.newPipelineCase(ctx, "JSON events", c, func() stream.Source {
		reader.Reset(bytes.NewReader(c.lines.bytes), c.name)
		return reader.Read
	})
}

// newPipelineCase returns a case that turns the records of c into encoded
// decisions, with a new gate state for each pass. It does not use stream.Loop, so
// that it can reuse one batch across passes.
func (r *runner) newPipelineCase(ctx context.Context, name string, c *corpus, open func() stream.Source) benchmarkCase {
	var (
		batch   stream.Batch
		encoded []byte
	)
	return benchmarkCase{name, len(c.text.bytes), len(c.headers), timeInProcess(func() error {
		source := open()
		state := gate.NewState()
		for decided := 0; decided < len(c.headers); decided += len(batch.Records) {
			batch.Records, batch.Facts = batch.Records[:0], batch.Facts[:0]
			if err := source(ctx, &batch); len(batch.Records) == 0 {
				return fmt.Errorf("only %d of %d events were read: %w", decided, len(c.headers), err)
			}
			batch.Inspect(r.pipeline)
			batch.Decide(state)
			for i := range batch.Findings {
				if d := &batch.Findings[i].Decision; d.Action == event.Error {
					return fmt.Errorf("an event of %s was not judged: %s", c.name, d.Detail)
				} else if !d.Routine() {
					encoded = d.AppendJSON(encoded[:0])
				}
			}
		}
		return context.Cause(ctx)
	}), megabytesPerCPUSecond}
}
