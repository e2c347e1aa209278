// Package input turns records in other formats into events: OpenAI and Anthropic
// messages, OTLP export requests, and any JSON whose fields a mapping names.
package input

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"sluice/event"
	"sluice/internal/input/chat"
	"sluice/internal/input/jsontree"
	"sluice/internal/input/otlp"
	"sluice/stream"
)

// A Format describes the records of a stream. It is safe for concurrent use. The
// nil Format is that of events.
type Format struct {
	mapping *mapping     // nil for messages at their default paths
	otlp    *otlp.Reader // nil for any other format
	links   *chat.Links

	emptyCallCount, truncatedCallCount atomic.Int64
}

// LoadFormat returns the format with that name, or that of a mapping's file. If
// linkLog is not nil, other processes can continue the stream's conversations.
func LoadFormat(name string, linkLog chat.LinkLog) (*Format, error) {
	f := &Format{links: chat.NewLinks(linkLog)}
	var err error
	switch strings.ToLower(name) {
	case "", "events":
		return nil, nil
	case "openai", "anthropic": // one reader knows both, so the wrong choice hides no tool result
	case "otlp":
		f.otlp = otlp.NewReader()
	default:
		f.mapping, err = loadMapping(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the format %q is not events, openai, anthropic, otlp or a file", name)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

// ListWarnings describes the model calls so far that could not be scanned in full.
func (f *Format) ListWarnings() (warnings []string) {
	if f == nil {
		return nil
	}
	if count := f.emptyCallCount.Load(); count > 0 {
		warnings = append(warnings, fmt.Sprintf("model spans with no content: %d; enable content capture in the instrumentation, or send its logs", count))
	}
	if count := f.truncatedCallCount.Load(); count > 0 {
		warnings = append(warnings, fmt.Sprintf("model spans with dropped attributes: %d; raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT", count))
	}
	return warnings
}

// A Converter converts one stream of records, in order. A nil Converter passes
// them through.
type Converter struct {
	*Format
	tracker *chat.Tracker
}

// NewConverter returns a converter that has seen no record.
func (f *Format) NewConverter() *Converter {
	if f == nil {
		return nil
	}
	return &Converter{f, chat.NewTracker(f.links)}
}

// Convert appends to dst a record for each event in records that it has not
// converted before. What cannot be converted becomes a record with DecodeError
// set. It fails only if the link log does, and must not be used after that.
func (c *Converter) Convert(ctx context.Context, dst, records []event.Record) ([]event.Record, error) {
	if c == nil {
		return append(dst, records...), nil
	}
	batch := c.tracker.NewBatch()
	batch.Records = dst
	for i := range records {
		r, start := &records[i], len(batch.Records)
		if c.otlp != nil {
			c.addExportRequest(ctx, r, batch)
		} else {
			c.addJSONRecord(ctx, r, batch)
		}
		for j := start; j < len(batch.Records); j++ {
			converted := &batch.Records[j]
			converted.Offset, converted.File, converted.Line = r.Offset, r.File, r.Line
		}
	}
	if batch.Err != nil {
		return dst, batch.Err
	}
	batch.Commit()
	return batch.Records, c.links.Flush(ctx)
}

// addExportRequest ignores r.Key, which is a trace's id and not a session.
func (c *Converter) addExportRequest(ctx context.Context, r *event.Record, batch *chat.Batch) {
	if r.DecodeError != nil {
		batch.AddEvent(new(event.Fields), r.DecodeError)
		return
	}
	counts, err := c.otlp.ReadRequest(ctx, r.Value, batch)
	if err != nil {
		batch.AddEvent(new(event.Fields), err)
	}
	c.emptyCallCount.Add(int64(counts.Empty))
	c.truncatedCallCount.Add(int64(counts.Truncated))
}

func (c *Converter) addJSONRecord(ctx context.Context, r *event.Record, batch *chat.Batch) {
	root, recordErr := parseRecord(r)
	var envelope rawFields
	if c.mapping == nil {
		envelope = findEnvelope(root)
	} else {
		envelope = c.mapping.extractFields(root)
	}
	var conversation chat.Conversation
	common, fieldErr := envelope.convert()
	if common.Session == "" {
		common.Session = string(r.Key)
	}
	if recordErr != nil { // a payload may be incomplete
		common = event.Fields{ID: common.ID, Session: common.Session, Kind: common.Kind, Agent: common.Agent, Tool: common.Tool}
	}
	conversation.Common = common
	conversation.SetError(recordErr)
	conversation.SetError(fieldErr)
	conversation.CheckKeys(root)
	switch {
	case c.mapping == nil:
		addModelCall(ctx, root, r.File, &conversation, batch)
	case c.mapping.Fields["messages"] == "":
		batch.AddEvent(&common, conversation.Err)
	default:
		addMessageList(&conversation, envelope["messages"])
		useFileAsSession(&conversation, r.File)
		batch.Add(&conversation)
	}
}

// parseRecord returns the object in r. With an error, it returns the members that
// can be recovered, which may identify the session.
func parseRecord(r *event.Record) (jsontree.Value, error) {
	root, err := jsontree.Parse(r.Value)
	if err != nil {
		var framer event.JSONFramer
		framer.ScanChunk(r.Value)
		stub, _ := jsontree.Parse(framer.BuildStub()) // a partial tree is enough
		root = jsontree.NewObject(slices.Concat(root.Children(), stub.Children())...)
	}
	switch {
	case r.DecodeError != nil:
		return root, r.DecodeError
	case len(r.Value) > event.MaxSize:
		return root, event.ErrTooLarge
	case err == nil && !root.IsObject():
		return root, errors.New("the record is not a JSON object")
	}
	return root, err
}

// Source returns a source of the events in files, with new consecutive offsets.
func (c *Converter) Source(files *stream.Files) stream.Source {
	if c == nil {
		return files.Read
	}
	if c.otlp != nil {
		files.IsSingleRecord = isProtobufFile
	}
	var offset int64
	var converted []event.Record
	return func(ctx context.Context, b *stream.Batch) (err error) {
		readErr := files.Read(ctx, b)
		if converted, err = c.Convert(ctx, converted[:0], b.Records); err != nil {
			b.Records = b.Records[:0]
			return err
		}
		for i := range converted {
			converted[i].Offset = offset
			offset++
		}
		b.Records, converted = converted, b.Records
		return readErr
	}
}

func isProtobufFile(content *bufio.Reader) bool {
	// Testing one byte first keeps a pipe of short JSON lines from blocking. The
	// next read reports any error again.
	if first, _ := content.Peek(1); string(first) != "\n" && string(first) != "\x00" {
		return false
	}
	prefix, _ := content.Peek(otlp.SniffLength)
	return otlp.IsProtobuf(prefix) || otlp.HasLengthPrefix(prefix)
}
