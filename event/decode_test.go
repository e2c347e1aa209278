package event_test

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"sluice/event"
)

func decodeLine(line string) (event.Event, *event.DecodeError) {
	return decodeRecord(event.Record{Value: []byte(line)})
}

func decodeRecord(r event.Record) (e event.Event, decodeErr *event.DecodeError) {
	decodeErr = new(event.Decoder).Decode(&r, &e)
	return e, decodeErr
}

func collectParts(text event.Text) (all []string) {
	for _, part := range text.Parts() {
		all = append(all, string(part))
	}
	return all
}

func TestEveryStringIsAPart(t *testing.T) {
	for members, expected := range map[string][]string{
		`"text":"plain"`:                       {"plain"},
		`"text":null`:                          {""},
		`"text":"a\n\u00e9\ud83d\ude00\/\"\\"`: {"a\né😀/\"\\"},
		`"text":"\ud83d \ude00\ud83d\u0041"`:   {"\ufffd \ufffd\ufffdA"},
		"\"text\":\"\xff\xfe\"":                {"\xff\xfe"},
		`"text":[{"k":"v","k":["w",1,true]}]`:  {"k", "v", "k", "w"},
		`"x":["not this"],"text":"a","y":"z"`:  {"a"},
		`"args":{"a":"b"},"Text":["c","d"]`:    {"c", "d"},
	} {
		e, decodeErr := decodeLine(`{` + members + `,"kind":"tool_result"}`)
		if diff := cmp.Diff(expected, collectParts(e.Text)); decodeErr != nil || diff != "" {
			t.Errorf("%s: error %v\n%s", members, decodeErr, diff)
		}
	}
}

func TestArguments(t *testing.T) {
	for args, expected := range map[string][]string{
		`{"to":"a"}`:                     {"to", "a"},
		`" {\"to\":\"\\u0061\"} "`:       {"to", "a"},
		`{"to":12345678,"n":3,"by":"x"}`: {"to", "n", "by", "x", "12345678"},
		`null`:                           {""},
		`""`:                             {""},
	} {
		e, decodeErr := decodeLine(`{"kind":"tool_call","session":"s","tool":"t","text":"no","args":` + args + `}`)
		if diff := cmp.Diff(expected, collectParts(e.Text)); decodeErr != nil || diff != "" || jsontext.Value(e.Args).Kind() != '{' {
			t.Errorf("%s: error %v, args %s\n%s", args, decodeErr, e.Args, diff)
		}
	}
}

func TestNames(t *testing.T) {
	got, decodeErr := decodeLine(`{"ID":7,"Session":"gw1/Main","kind":"User_Message","origin":"GUEST","agent":null,"host":"OpenClaw","text":null}`)
	got.Text = event.Text{}
	expected := event.Event{ID: event.ID{Value: "7", Number: true}, Session: "gw1/Main", Kind: event.UserMessage, Origin: "guest", Host: "openclaw"}
	if diff := cmp.Diff(expected, got); decodeErr != nil || diff != "" || got.IsFromUser() {
		t.Errorf("error %v\n%s", decodeErr, diff)
	}
}

func TestOtherUsesOfContextFieldsAreIgnored(t *testing.T) {
	for members, expected := range map[string]map[string]string{
		`"host":{"name":"gw1"},"skill":["a"],"links":["b"]`: nil,
		`"links":{"self":{"href":"a"},"b":"c"}`:             {"b": "c"},
		`"links":{"a":"x","a":"y","b":"z","b":1,"c":null}`:  {"a": "y"},
		"\"links\":{\"a\xff\":\"\\ud800\"}":                 {"a\ufffd": "\ufffd"},
	} {
		e, decodeErr := decodeLine(`{"kind":"tool_call","session":"s","tool":"t","args":{},` + members + `}`)
		if decodeErr != nil || e.Host != "" || e.Skill != "" || !cmp.Equal(e.Links, expected) {
			t.Errorf("%s: error %v, event %+v", members, decodeErr, e)
		}
	}
}

func TestTimes(t *testing.T) {
	expected := time.Date(2027, 1, 2, 3, 4, 5, 250e6, time.UTC)
	for _, written := range []string{
		`"2027-01-02T03:04:05.25Z"`, `"2027-01-02 04:04:05.25+01:00"`, `"2027-01-02t03:04:05.25z"`, `1798859045.25`, `1798859045250`, `"1798859045250"`,
		`"2027-01-02T04:04:05.25+0100"`, `"2027-01-02T03:04:05.250000"`, `"2027-01-02 03:04:05,250"`, `"2027-01-02 04:04:05.25+01"`, `"20270102T030405.25Z"`,
		`"2027-01-02 04:04:05.25 +0100 CET"`, `"2027-01-02T04:04:05.25+01:00[Europe/Paris]"`, `"Sat, 02 Jan 2027 03:04:05.25 GMT"`,
		`1798859045250000`, `1798859045250000000`,
	} {
		e, decodeErr := decodeLine(`{"kind":"release","session":"s","time":` + written + `}`)
		if echoed, _ := json.Marshal(e.Time); decodeErr != nil || !e.Time.At.Equal(expected) || string(echoed) != written {
			t.Errorf("%s: error %v, time %v, echoed as %s", written, decodeErr, e.Time.At, echoed)
		}
	}
}

func TestErrorsNameTheCauseAndKeepTheSession(t *testing.T) {
	const result, call, gene = `"kind":"tool_result",`, `"kind":"tool_call","tool":"t",`, `"kind":"gene_write","gene":`
	for members, expected := range map[string]string{
		`"kind":"hunter2","text":""`:                        "malformed: kind must be one of",
		`"text":""`:                                         "malformed: kind must be one of",
		result + `"content":"hunter2"`:                      `malformed: a tool_result needs "text"`,
		result + `"text":"a","TEXT":"hunter2"`:              `malformed: the key "text" is repeated`,
		result + `"text":"a","t\u0065xt":"b"`:               `malformed: the key "text" is repeated`,
		result + `"text":"a","hunter2":1,"x":2,"hunter2":3`: "malformed: a top-level key is repeated",
		result + `"text":hunter2`:                           "malformed: invalid JSON at byte 29",
		result + `"text":"\q"`:                              "malformed: invalid JSON at byte 30",
		result + `"text":"\u12"`:                            "malformed: invalid JSON at byte 30",
		result + "\"text\":\"\x01\"":                        "malformed: invalid JSON at byte 30",
		result + `"text":{bad:[1,]}`:                        "malformed: invalid JSON",
		result + `"text":01`:                                "malformed: invalid JSON",
		result + `"text":"","origin":["guest"]`:             `malformed: "origin" must be a string`,
		result + `"text":"","time":"2027-13-02T03:04:05"`:   "malformed: time must be",
		result + `"text":"","time":"NaN"`:                   "malformed: time must be",
		call + `"args":[]`:                                  `malformed: "args" must be an object`,
		call + `"args":"hunter2"`:                           `malformed: "args" must be an object`,
		call + `"args":"{} {}"`:                             "malformed: invalid JSON",
		`"kind":"tool_call","args":{}`:                      `malformed: a tool_call event needs "tool"`,
		`"kind":"genome_load","genome":null`:                `malformed: "genome" must be an object`,
		gene + `{"id":"a","stratum":"b","body":"hunter2"}`:  "malformed: a gene needs",
		gene + `{"id":"a","stratum":"b","text":["c"]}`:      `malformed: the gene's "text" must be text`,
		gene + `{"id":"a","text":"b","Text":"c"}`:           `malformed: the gene's key "text" is repeated`,

		result + `"text":"","id":"` + strings.Repeat("x", event.MaxNameLength+1) + `"`:                 `too_large: "id" is longer`,
		result + `"text":"` + strings.Repeat("x", event.MaxSize) + `"`:                                 "too_large: the event is larger",
		result + `"text":` + strings.Repeat("[", event.MaxDepth) + strings.Repeat("]", event.MaxDepth): "too_large: the JSON is nested",
	} {
		e, decodeErr := decodeLine(`{` + members + `,"session":"s"}`)
		if decodeErr == nil {
			t.Errorf("%.80s: no error", members)
		} else if got := fmt.Sprintf("%s: %v", decodeErr.Reason, decodeErr); !strings.HasPrefix(got, expected) || strings.Contains(got, "hunter2") || e.Session != "s" {
			t.Errorf("%.80s: got %q in session %q, expected %q", members, got, e.Session, expected)
		}
	}
}

func TestTruncatedEventKeepsItsSession(t *testing.T) {
	const start, rest = `{"id":1,"session":"s"`, `,"kind":"tool_result","text":["a\"b",{"session":"other"}]}`
	for n := range len(rest) {
		if e, decodeErr := decodeLine(start + rest[:n]); decodeErr == nil || e.Session != "s" || e.ID.Value != "1" {
			t.Errorf("cut after %q: error %v, session %q, id %v", rest[:n], decodeErr, e.Session, e.ID)
		}
	}
}

func TestDecoderSurvivesChangesOfSize(t *testing.T) {
	var decoder event.Decoder
	for _, size := range []int{10, 4 << 20, 10, 0, 2 << 20} {
		var e event.Event
		line := `{"k\u0069nd":"tool_result","session":"s\n","text":{"\t":"` + strings.Repeat(`\"`, size) + `"}}`
		decodeErr := decoder.Decode(&event.Record{Value: []byte(line)}, &e)
		if decodeErr != nil || e.Session != "s\n" || !slices.Equal(collectParts(e.Text), []string{"\t", strings.Repeat(`"`, size)}) {
			t.Errorf("%d escapes: error %v, session %q, %d bytes of text", size, decodeErr, e.Session, len(e.Text.Bytes))
		}
	}
}

func TestKafkaRecords(t *testing.T) {
	newRawRecord := func(kind, value string) event.Record {
		r := event.Record{Key: []byte("key"), Value: []byte(value)}
		r.Headers.Set("Kind", []byte(kind))
		r.Headers.Set("tool", []byte("exec"))
		return r
	}
	record := newRawRecord("tool_result", `{"not":"decoded"}`)
	if e, decodeErr := decodeRecord(record); decodeErr != nil || e.Session != "key" || e.Tool != "exec" || &e.Text.Bytes[0] != &record.Value[0] {
		t.Errorf("raw result: %+v, %v", e, decodeErr)
	}
	if e, decodeErr := decodeRecord(newRawRecord("tool_call", `{"command":"ls"}`)); decodeErr != nil || !cmp.Equal(collectParts(e.Text), []string{"command", "ls"}) {
		t.Errorf("raw call: %+v, %v", e, decodeErr)
	}
	if e, decodeErr := decodeRecord(newRawRecord("", "text")); decodeErr == nil || e.Session != "key" {
		t.Errorf("empty kind: %+v, %v", e, decodeErr)
	}
	for value, expected := range map[string]string{`{"kind":"release"}`: "key", `{"kind":"release","session":"own"}`: "own", `junk`: "key", ``: "key"} {
		if e, _ := decodeRecord(event.Record{Key: []byte("key"), Value: []byte(value)}); e.Session != expected {
			t.Errorf("%s: session %q, expected %q", value, e.Session, expected)
		}
	}
}

// lenientOptions make the standard library accept what the Decoder accepts.
var lenientOptions = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func isValidJSON(value []byte) bool { return jsontext.Value(value).IsValid(lenientOptions) }

// collectStringsWithLibrary is the oracle: every string of value, as jsontext decodes it.
func collectStringsWithLibrary(t *testing.T, value []byte) (all []string) {
	decoder := jsontext.NewDecoder(bytes.NewReader(value), lenientOptions)
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
		if token.Kind() == '"' {
			all = append(all, token.String())
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		`"a\n\ud83d\ude00 and a tail that is longer than one vector \u00e9\\\" of thirty-two bytes"`, `[{"a":-1.5e+3},null,"\ud800"]`, `{"a" 1}`, "\"\xe0\x80\"",
		`{"kind":"tool_call","session":"s","tool":"t","args":"{\"a\":12345678}"}`, `{"kind":"gene_write","gene":{"id":"a","stratum":"b","removed":true,"overrides":["c"]}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		if _, decodeErr := decodeLine(string(value)); decodeErr == nil && !isValidJSON(bytes.TrimPrefix(value, []byte("\uFEFF"))) {
			t.Fatal("accepted an event that is not JSON")
		}
		line := `{"session":"s","kind":"tool_result","text":[` + string(value) + `]}`
		e, decodeErr := decodeLine(line)
		switch {
		case e.Session != "s":
			t.Fatalf("lost the session: %v", decodeErr)
		case decodeErr == nil && !isValidJSON([]byte(line)):
			t.Fatal("accepted text that is not JSON")
		case !isValidJSON(value) || decodeErr != nil && decodeErr.Reason == event.ReasonTooLarge:
			return
		case decodeErr != nil:
			t.Fatalf("rejected valid JSON: %v", decodeErr)
		}
		expected, got := collectStringsWithLibrary(t, value), collectParts(e.Text)
		for i := range got {
			got[i] = string([]rune(got[i])) // as the library replaces invalid bytes
		}
		if len(expected) == 0 {
			expected = []string{""}
		}
		if diff := cmp.Diff(expected, got); diff != "" {
			t.Fatal(diff)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	text, _ := json.Marshal(strings.Repeat("<a href=\"/docs\">Read the manual</a>\n\tfirst, and then résumé the work.\n", 60))
	line := []byte(`{"id":"e7","session":"gw1/main","kind":"tool_result","tool":"web_fetch","text":` + string(text) + `}`)
	runCase := func(name string, decode func() int) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(line)))
			for b.Loop() {
				if decode() == 0 {
					b.Fatal("no text")
				}
			}
		})
	}
	var (
		decoder event.Decoder
		e       event.Event
	)
	runCase("sluice", func() int {
		_ = decoder.Decode(&event.Record{Value: line}, &e)
		return len(e.Text.Bytes)
	})
	runCase("encoding-json", func() int {
		var e struct {
			Text string `json:"text"`
		}
		_ = json.Unmarshal(line, &e)
		return len(e.Text)
	})
}

func ExampleDecoder() {
	record := event.Record{Value: []byte(`{"session":"gw1/main","kind":"tool_result","text":[{"type":"text","text":"Hello"}]}`)}
	var (
		decoder event.Decoder
		e       event.Event
	)
	if decodeErr := decoder.Decode(&record, &e); decodeErr != nil {
		fmt.Println(decodeErr)
		return
	}
	fmt.Printf("%s in %s: part 3 of %d is %s\n", e.Kind, e.Session, e.Text.Len(), e.Text.Part(3))
	// Output: tool_result in gw1/main: part 3 of 4 is Hello
}
