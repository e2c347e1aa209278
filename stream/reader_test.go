package stream_test

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"sluice/event"
	"sluice/stream"
)

// readSessions returns the session of each event in input, followed by
// "!REASON@LINE" if the event is invalid.
func readSessions(t *testing.T, input io.Reader) (got []string, err error) {
	t.Helper()
	var (
		files   = stream.Files{Stdin: input}
		batch   stream.Batch
		decoder event.Decoder
		e       event.Event
	)
	for err == nil {
		batch.Records = batch.Records[:0]
		err = files.Read(t.Context(), &batch)
		for _, record := range batch.Records {
			if record.Offset != int64(len(got)) {
				t.Fatalf("record %d has offset %d", len(got), record.Offset)
			}
			if fault := decoder.Decode(&record, &e); fault != nil {
				e.Session += fmt.Sprintf("!%s@%d", fault.Reason, record.Line)
			}
			got = append(got, e.Session)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return got, err
}

func formatEvent(session string) string {
	return `{"kind":"tool_result","text":[{"a":"}{\"["}],"session":"` + session + `"}`
}

func indentJSON(value, indent string) string {
	text := jsontext.Value(value)
	if err := text.Indent(jsontext.WithIndent(indent)); err != nil {
		panic(err)
	}
	return string(text)
}

func compressText(text string, writer func(io.Writer) io.WriteCloser) string {
	var b strings.Builder
	w := writer(&b)
	_, err := io.WriteString(w, text)
	if errors.Join(err, w.Close()) != nil {
		panic("compression failed")
	}
	return b.String()
}

func compressGzip(text string) string {
	return compressText(text, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

func TestLayoutsGiveTheSameEvents(t *testing.T) {
	a, b := formatEvent("a"), formatEvent("é")
	lines, array := a+"\n"+b+"\n", "["+a+","+b+"]"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(a + "\r\n" + b + "\r\n")
	for name, input := range map[string]string{
		"lines":            lines,
		"no final newline": a + "\n" + b,
		"files joined":     a + b + "\n",
		"CRLF":             a + "\r\n" + b + "\r\n",
		"CR":               a + "\r" + b + "\r",
		"blank lines":      "\n \n\t" + a + " \n\n\n" + b + "\n\n",
		"byte-order marks": "\uFEFF" + a + "\n\uFEFF" + b,
		"UTF-16":           utf16,
		"array":            array,
		"array of lines":   "[\n" + a + ",\n" + b + "\n]\n",
		"indented array":   indentJSON(array, "    "),
		"indented":         indentJSON(a, "  ") + "\n" + indentJSON(b, "\t"),
		"indented, CRLF":   strings.ReplaceAll(indentJSON(a, " ")+"\n"+indentJSON(b, " "), "\n", "\r\n"),
		"not indented":     indentJSON(a, "") + "\n" + indentJSON(b, ""),
		"gzip members":     compressGzip(a+"\n") + compressGzip(b),
		"gzipped UTF-16":   compressGzip(utf16),
		"zstd": compressText(lines, func(w io.Writer) io.WriteCloser {
			z, _ := zstd.NewWriter(w)
			return z
		}),
	} {
		for _, r := range []io.Reader{
			strings.NewReader(input),
			iotest.OneByteReader(strings.NewReader(input)),
			iotest.DataErrReader(strings.NewReader(input)),
		} {
			if got, err := readSessions(t, r); err != nil || !cmp.Equal(got, []string{"a", "é"}) {
				t.Errorf("%s, %T: got %q, %v", name, r, got, err)
			}
		}
	}
}

func TestInvalidEventsDoNotAffectOthers(t *testing.T) {
	for input, expected := range map[string]string{
		"":                                        "",
		"[ ]\n":                                   "",
		"not json\nOK":                            "!malformed@1 ok",
		"OK\n[1,2]\n[]\n\"x\"\nOK":                "ok !malformed@2 !malformed@3 !malformed@4 ok",
		"{\"session\":\"a\",\"text\":\"cut\nOK":   "a!malformed@1 ok",
		"{\"session\":\"a\",\nnot json\nOK":       "a!malformed@1 !malformed@2 ok",
		"{\"session\":\"a\",\"text\":[\nOK":       "a!malformed@1 ok",
		"{\n  \"session\": \"a\"\n\n{\n}\nOK":     "a!malformed@1 !malformed@4 ok",
		"[OK,\n{\"session\":\"a\"},\nOK]":         "ok a!malformed@2 ok",
		"[OK,5,\"x\",OK,null]":                    "ok !malformed@1 !malformed@1 ok !malformed@1",
		"{\"session\":\"a\"\n  OK":                "a!malformed@1 ok",
		"{\"session\":\"a\",\"text\":[\n\nOK":     "a!malformed@1 ok",
		"{\n \"session\":\"a\",\n \"text\":[\nOK": "a!malformed@1 ok",
		"[OK,": "ok !malformed@1",
	} {
		got, err := readSessions(t, strings.NewReader(strings.ReplaceAll(input, "OK", formatEvent("ok"))))
		if err != nil || strings.Join(got, " ") != expected {
			t.Errorf("%q: got %q, %v; expected %s", input, got, err, expected)
		}
	}
}

type infiniteReader struct{}

func (infiniteReader) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'x'
	}
	return len(p), nil
}

func TestSizeLimit(t *testing.T) {
	const head, tail = `{"kind":"tool_result","text":"`, `","session":"big"}`
	for size, expected := range map[int]string{event.MaxSize: "big", event.MaxSize + 1: "big!too_large@1", 8 * event.MaxSize: "big!too_large@1"} {
		text := io.LimitReader(infiniteReader{}, int64(size-len(head)-len(tail)))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got, err := readSessions(t, io.MultiReader(strings.NewReader(head), text, strings.NewReader(tail+"\r\n"+formatEvent("next"))))
		runtime.ReadMemStats(&after)
		if err != nil || !cmp.Equal(got, []string{expected, "next"}) {
			t.Errorf("%d bytes: got %q, %v", size, got, err)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; size > 2*event.MaxSize && allocated > uint64(size) {
			t.Errorf("rejecting %d bytes allocated %d", size, allocated)
		}
	}
}

func TestTruncatedArchiveIsAnError(t *testing.T) {
	archive := compressGzip(formatEvent("a") + "\n" + formatEvent("b") + "\n")
	if got, err := readSessions(t, strings.NewReader(archive[:len(archive)-4])); !errors.Is(err, io.ErrUnexpectedEOF) || len(got) != 2 {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestReadDoesNotBlockAfterFirstRecord(t *testing.T) {
	var reader stream.Reader
	var batch stream.Batch
	failOnRead := readerFunc(func() { t.Error("Read blocked although a complete record was buffered") })
	reader.Reset(io.MultiReader(strings.NewReader(formatEvent("a")+"\n{\"kind\""), failOnRead), "")
	if err := reader.Read(t.Context(), &batch); err != nil || len(batch.Records) != 1 {
		t.Errorf("got %d records, %v", len(batch.Records), err)
	}
}

type readerFunc func()

func (f readerFunc) Read([]byte) (int, error) {
	f()
	return 0, io.EOF
}

// readRecords returns the line number and value of each record in input.
func readRecords(ctx context.Context, input io.Reader) (all []string) {
	var reader stream.Reader
	var batch stream.Batch
	for reader.Reset(input, ""); reader.Read(ctx, &batch) == nil; batch.Records = batch.Records[:0] {
		for _, r := range batch.Records {
			all = append(all, fmt.Sprintf("%d %s", r.Line, r.Value))
		}
	}
	return all
}

func FuzzReader(f *testing.F) {
	for _, seed := range []string{formatEvent("a"), "[{},\n{\n \"a\":[\n", "{}{}{} x\r\n[]", "{\"a\\\n", strings.Repeat("{}", 1100) + "x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		// Without the blank line, it could be a value in JSON that is not indented.
		input += "\n\n" + formatEvent("last") + "\n"
		whole := readRecords(t.Context(), strings.NewReader(input))
		if diff := cmp.Diff(whole, readRecords(t.Context(), iotest.OneByteReader(strings.NewReader(input)))); diff != "" {
			t.Errorf("the records depend on how the input arrives:\n%s", diff)
		}
		if expected := fmt.Sprintf("%d %s", strings.Count(input, "\n"), formatEvent("last")); !strings.Contains(strings.Join(whole, "\n"), expected) {
			t.Errorf("lost the last event: %q", whole)
		}
	})
}
