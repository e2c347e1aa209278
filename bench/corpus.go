package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"sluice/corpora"
	"sluice/event"
	"sluice/stream"
)

// maxCorpusBytes limits a corpus, which is held in memory.
const maxCorpusBytes = 1_000_000_000

// A recordBuffer stores records contiguously, so that every matcher scans the same
// memory layout.
type recordBuffer struct {
	bytes []byte
	ends  []int // end offset of each record in bytes
}

func (t *recordBuffer) appendRecord(text []byte) {
	t.bytes = append(t.bytes, text...)
	t.ends = append(t.ends, len(t.bytes))
}

func (t *recordBuffer) getRecord(i int) []byte {
	if i == 0 {
		return t.bytes[:t.ends[0]]
	}
	return t.bytes[t.ends[i-1]:t.ends[i]]
}

func (t *recordBuffer) String() string {
	return fmt.Sprintf("%s records, %s", formatCount(len(t.ends)), formatBytes(len(t.bytes)))
}

// sampleRecords returns a seeded random sample of limit bytes, or t itself if it
// is no larger. Long records are truncated, so that one cannot fill the sample.
func (t *recordBuffer) sampleRecords(limit int) *recordBuffer {
	if len(t.bytes) <= limit {
		return t
	}
	sample := new(recordBuffer)
	longest := max(limit/min(len(t.ends), 8), 1)
	for _, i := range rand.New(rand.NewPCG(1, 0)).Perm(len(t.ends)) {
		record := t.getRecord(i)
		sample.appendRecord(record[:min(len(record), longest, limit-len(sample.bytes))])
		if len(sample.bytes) == limit {
			break
		}
	}
	return sample
}

// A corpus holds the same events in three forms.
type corpus struct {
	name string
	// text has a record for each event: its strings, with line breaks between.
	text  recordBuffer
	lines recordBuffer // JSON, each with its line break
	// raw has the values of raw records, and headers the rest of them. A kind
	// of event that has no text stays in JSON.
	raw     recordBuffer
	headers []event.Record

	decoder event.Decoder
}

func (c *corpus) String() string { return fmt.Sprintf("%s (%s)", c.name, &c.text) }

// addEvent decodes a JSON record and appends it to c in all three forms.
func (c *corpus) addEvent(record *event.Record) error {
	var e event.Event
	if decodeErr := c.decoder.Decode(record, &e); decodeErr != nil {
		return decodeErr
	}
	var parts [][]byte
	for _, part := range e.Text.Parts() {
		parts = append(parts, part)
	}
	text := bytes.Join(parts, []byte("\n"))
	c.text.appendRecord(text)
	c.lines.bytes = append(c.lines.bytes, record.Value...)
	c.lines.appendRecord([]byte("\n"))

	raw := event.Record{Key: []byte(e.Session), Headers: event.Headers{
		Kind: []byte(e.Kind.String()), ID: []byte(e.ID.Value), Tool: []byte(e.Tool), Agent: []byte(e.Agent),
	}}
	if e.Origin != "" {
		raw.Headers.Origin = []byte(e.Origin)
	}
	switch e.Kind {
	case event.UserMessage, event.ToolResult, event.AssistantMessage:
		c.raw.appendRecord(text)
	case event.ToolCall:
		c.raw.appendRecord(e.Args)
	default:
		c.raw.appendRecord(record.Value)
		raw.Headers = event.Headers{}
	}
	c.headers = append(c.headers, raw)
	return nil
}

// getRawRecord returns event i as a raw record.
func (c *corpus) getRawRecord(i int) event.Record {
	record := c.headers[i]
	record.Value = c.raw.getRecord(i)
	return record
}

// getJSONRecord returns event i as a JSON record.
func (c *corpus) getJSONRecord(i int) event.Record { return event.Record{Value: c.lines.getRecord(i)} }

// countRepeats returns how many copies of the corpus make volume bytes. It counts
// JSON bytes, so that events with almost no text cannot exhaust memory.
func (c *corpus) countRepeats(volume int) int {
	return (volume + len(c.lines.bytes) - 1) / len(c.lines.bytes)
}

// downsample returns evenly spaced events with about size bytes of text.
func (c *corpus) downsample(size int) (*corpus, error) {
	thin := &corpus{name: c.name}
	for i := 0; i < len(c.headers); i += max(len(c.text.bytes)/max(size, 1), 1) {
		if err := thin.addEvent(new(c.getJSONRecord(i))); err != nil {
			return nil, err
		}
	}
	return thin, nil
}

// buildCorpus collects a finite sequence of generated events.
func buildCorpus(name string, events iter.Seq[corpora.Event]) (*corpus, error) {
	c := &corpus{name: name}
	for e := range events {
		if err := c.addEvent(&event.Record{Value: e.JSON()}); err != nil {
			return nil, fmt.Errorf("generate %s: %w", name, err)
		}
	}
	return c, nil
}

// loadCorpus reads Config.Corpus, or generates traffic if it is empty.
func (r *runner) loadCorpus() (*corpus, error) {
	if r.Corpus == "" {
		return buildCorpus("generated traffic", corpora.NewTrafficCorpus().Events(corpora.Options{Seed: 1, Size: max(r.Volume/8, 1)}))
	}
	c := &corpus{name: filepath.Base(r.Corpus)}
	root, err := filepath.EvalSymlinks(r.Corpus)
	if err != nil {
		return nil, err
	}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.Type().IsRegular() || path == root && !entry.IsDir():
			if r.Lines {
				return c.addLines(path)
			}
			return c.addFile(path, path == root && strings.Contains(entry.Name(), ".jsonl"))
		}
		return nil
	})
	if err == nil && len(c.text.bytes) == 0 {
		err = fmt.Errorf("%s has no text to scan", r.Corpus)
	}
	return c, err
}

// addFile reads a file as events if mustBeEvents is set or its first record is an
// event, and otherwise as one document.
func (c *corpus) addFile(path string, mustBeEvents bool) error {
	data, err := readDecompressed(path, maxCorpusBytes-len(c.lines.bytes))
	if err != nil {
		return err
	}
	var reader stream.Reader
	reader.Reset(bytes.NewReader(data), path)
	for batch, isEvents := new(stream.Batch), mustBeEvents; ; batch.Records = batch.Records[:0] {
		end := reader.Read(context.Background(), batch)
		for i := range batch.Records {
			if err := c.addEvent(&batch.Records[i]); err != nil && isEvents {
				return fmt.Errorf("%s:%d is not an event: %w", path, batch.Records[i].Line, err)
			} else if err != nil {
				return c.addDocument(data)
			}
			isEvents = true
		}
		if errors.Is(end, io.EOF) {
			return nil
		} else if end != nil {
			return fmt.Errorf("read %s: %w", path, end)
		}
	}
}

// addLines adds each non-empty line of a file, without its line break, as a document.
func (c *corpus) addLines(path string) error {
	data, err := readDecompressed(path, maxCorpusBytes-len(c.lines.bytes))
	if err != nil {
		return err
	}
	for line := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if len(c.lines.bytes) > maxCorpusBytes {
			return newCorpusLimitError(path)
		}
		if err := c.addDocument(line); err != nil {
			return err
		}
	}
	return nil
}

// addDocument adds text as tool results, halving it until each part fits in an
// event.
func (c *corpus) addDocument(text []byte) error {
	if len(text) <= event.MaxSize {
		e := corpora.Event{Session: fmt.Sprint("s", len(c.headers)), Kind: event.ToolResult, Tool: "read", Text: string(text)}
		if line := e.JSON(); len(line) < event.MaxSize {
			return c.addEvent(&event.Record{Value: line})
		}
	}
	return errors.Join(c.addDocument(text[:len(text)/2]), c.addDocument(text[len(text)/2:]))
}

// readDecompressed returns the text of a possibly compressed file. It fails if
// that exceeds limit bytes.
func readDecompressed(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := stream.NewTextReader(file)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	defer text.Close()
	data, err := io.ReadAll(io.LimitReader(text, int64(limit)+1))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	if len(data) > limit {
		return nil, newCorpusLimitError(path)
	}
	return data, nil
}

func newCorpusLimitError(path string) error {
	return fmt.Errorf("--corpus is held in memory, and exceeds the limit of %s at %s: use a subset", formatBytes(maxCorpusBytes), path)
}
