package input_test

import (
	"encoding/json/jsontext"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/event"
	"sluice/internal/input"
)

func newConverter(t *testing.T, name string) *input.Converter {
	t.Helper()
	format, err := input.LoadFormat(name, nil)
	if err != nil {
		t.Fatal(err)
	}
	return format.NewConverter()
}

func convertRecord(t *testing.T, converter *input.Converter, record event.Record) []event.Record {
	t.Helper()
	records, err := converter.Convert(t.Context(), nil, []event.Record{record})
	if err != nil {
		t.Fatal(err)
	}
	return records
}

// describeEvents describes the events that each record gives. Sessions are numbered
// as they appear.
func describeEvents(t *testing.T, name string, records ...string) (got []string) {
	t.Helper()
	converter := newConverter(t, name)
	sessions := map[string]int{}
	for _, value := range records {
		var events []string
		for _, r := range convertRecord(t, converter, event.Record{Value: []byte(value), File: "f"}) {
			var e event.Event
			fault := new(event.Decoder).Decode(&r, &e)
			if sessions[e.Session] == 0 {
				sessions[e.Session] = len(sessions) + 1
			}
			description := fmt.Sprint(sessions[e.Session], " ", e.Kind, " ", e.Tool, e.Origin, " ", string(e.Text.Part(e.Text.Len()-1)))
			if fault != nil {
				description = fmt.Sprint(sessions[e.Session], " ", fault.Reason)
			}
			events = append(events, strings.Join(strings.Fields(description), " "))
		}
		got = append(got, strings.Join(events, "; "))
	}
	return got
}

const (
	system            = `{"role":"system","content":"be kind"}`
	userMessage       = `{"role":"user","content":"ask"}`
	cachedUserMessage = `{"role":"user","content":[{"cache_control":{"type":"ephemeral"},"type":"text","text":"ask"}]}`
	assistantMessage  = `{"role":"assistant","content":"done"}`

	openAICall      = `{"role":"assistant","content":null,"tool_calls":[{"id":"c1","type":"function","function":{"name":"read","arguments":"{\"path\":\"a\"}"}}]}`
	openAIResult    = `{"role":"tool","tool_call_id":"c1","content":"page"}`
	anthropicCall   = `{"role":"assistant","content":[{"type":"thinking","thinking":"hm"},{"type":"tool_use","id":"c1","name":"read","input":{"path":"a"}}]}`
	anthropicResult = `{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","content":"page"},{"type":"text","text":"note"}]}`
)

func buildAnonymousRequest(messages ...string) string {
	return `{"messages":[` + strings.Join(messages, ",") + `]}`
}

func buildSessionRequest(messages ...string) string {
	return `{"session":"s",` + buildAnonymousRequest(messages...)[1:]
}

func TestMessages(t *testing.T) {
	const userEvent, toolEvents = "1 user_message ask", "1 tool_call read a; 1 tool_result read page"
	for name, c := range map[string]struct{ records, expected []string }{
		"history is judged once": {
			[]string{buildSessionRequest(system, userMessage), buildSessionRequest(system, userMessage, openAICall, openAIResult), buildSessionRequest(system, userMessage), buildSessionRequest(userMessage, openAICall, openAIResult, assistantMessage, userMessage)},
			[]string{userEvent, toolEvents, "", "1 assistant_message done; " + userEvent},
		},
		"a result in a user message clears nothing": {
			[]string{buildSessionRequest(cachedUserMessage), buildSessionRequest(userMessage, anthropicCall, anthropicResult)},
			[]string{userEvent, toolEvents + "; 1 user_message system note"},
		},
		"one message a line": {
			[]string{userMessage, openAICall, openAIResult, userMessage},
			[]string{userEvent, "1 tool_call read a", "1 tool_result read page", userEvent},
		},
		"responses": {
			[]string{
				`{"session":"s","request":` + buildAnonymousRequest(userMessage) + `,"response":{"choices":[{"message":` + openAICall + `}]}}`,
				`{"session":"s","input":[` + userMessage + `,{"type":"function_call","call_id":"c2","name":"ls","arguments":"{}"},{"type":"function_call_output","call_id":"c2","output":"x"}]}`,
			},
			[]string{userEvent + "; 1 tool_call read a", "1 tool_call ls; 1 tool_result ls x"},
		},
		"a broken line belongs to its file": {
			[]string{userMessage, `{"role":"tool","content":"cut`, `{"role":"tool","content":"a","content":"b"}`},
			[]string{userEvent, "1 malformed", "1 malformed"},
		},
		"repeated keys": {
			[]string{buildSessionRequest(`{"role":"tool","content":"a","content":"b"}`), buildSessionRequest(`{"role":"user","content":[{"type":"tool_result","content":"a","content":"b"}]}`)},
			[]string{"1 malformed", "1 malformed"},
		},
		"unknown shapes are results": {
			[]string{buildSessionRequest(`{"role":"robot","content":"x"}`), buildSessionRequest(`{"role":"tool","body":"y"}`), buildSessionRequest(`"z"`)},
			[]string{"1 tool_result x", "1 tool_result y", "1 tool_result z"},
		},
		"nothing unreadable passes": {
			[]string{`{"session":"s","turns":[]}`, `{"session":"s","messages":"hi"}`, buildSessionRequest(`{"type":"function_call","arguments":"{}"}`), `{"session":"s","messages":[`},
			[]string{"1 malformed", "1 malformed", "1 malformed", "1 malformed"},
		},
	} {
		if diff := cmp.Diff(c.expected, describeEvents(t, "openai", c.records...)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestOversizedRecordsKeepTheirSession(t *testing.T) {
	var outline event.JSONFramer
	outline.ScanChunk([]byte(`{"message":{"content":"x"},"padding":"` + strings.Repeat("x", 1<<16) + `","sessionId":"s"}`))
	for _, name := range []string{"anthropic", writeMappingFile(t, `fields: {session: /sessionId, kind: /type}`)} {
		records := convertRecord(t, newConverter(t, name), event.Record{Value: outline.BuildStub(), DecodeError: event.ErrTooLarge})
		var e event.Event
		if fault := new(event.Decoder).Decode(&records[0], &e); fault != event.ErrTooLarge || e.Session != "s" {
			t.Errorf("%s: fault %v in session %q", name, fault, e.Session)
		}
	}
}

func writeMappingFile(t *testing.T, yaml string) string {
	file := filepath.Join(t.TempDir(), "mapping.yaml")
	if err := os.WriteFile(file, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestMapping(t *testing.T) {
	file := writeMappingFile(t, `
fields: {session: /ids/0, kind: /type, text: /a.b/c~1d, origin: /from}
values: {tool: crm}
kinds: {output: tool_result, chat: user_message}
origins: {owner: user}`)
	got := describeEvents(t, file,
		`{"ids":["s"],"type":"output","a.b":{"c/d":"page"}}`,
		`{"ids":["s"],"type":"chat","from":"owner","a.b":{"c/d":"hi"}}`,
		`{"ids":["s"],"type":"chat","a.b":{"c/d":[{"type":"tool_result","content":"page"}]}}`,
		`{"ids":["s"],"type":"output"}`,
		`{"ids":["s"],"type":"other","a.b":{"c/d":"page"}}`)
	if diff := cmp.Diff([]string{"1 tool_result crm page", "1 user_message crmuser hi", "1 tool_result crm page", "1 malformed", "1 malformed"}, got); diff != "" {
		t.Error(diff)
	}
	got = describeEvents(t, file, `{"ids":["s"],"type":"chat","a.b":{"c/d":"hi"}}`, `{"ids":["s"],"type":"chat","from":"","a.b":{"c/d":"hi"}}`)
	if diff := cmp.Diff([]string{"1 user_message crmunknown hi", "1 user_message crmunknown hi"}, got); diff != "" {
		t.Error(diff)
	}
	got = describeEvents(t, writeMappingFile(t, `fields: {session: /chat, messages: /log}`), `{"chat":1,"log":[`+userMessage+`]}`, `{"chat":2,"log":[`+userMessage+`]}`)
	if diff := cmp.Diff([]string{"1 user_message ask", "2 user_message ask"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestMappedMessagesMustBeAList(t *testing.T) {
	file := writeMappingFile(t, `fields: {session: /chat, messages: /log, time: /at}`)
	actual := describeEvents(t, file, `{"chat":1,"log":"hi"}`, `{"chat":1,"log":null}`, `{"chat":1,"log":`+string(event.JSONString("["+openAIResult+"]"))+`}`)
	if diff := cmp.Diff([]string{"1 malformed", "1 malformed", "1 tool_result page"}, actual); diff != "" {
		t.Error(diff)
	}
	records := convertRecord(t, newConverter(t, file), event.Record{Value: []byte(`{"chat":1,"at":1800000000,"log":[` + userMessage + `]}`)})
	if !strings.Contains(string(records[0].Value), `"time":1800000000`) {
		t.Errorf("the event has no time: %s", records[0].Value)
	}
}

func TestBadMappings(t *testing.T) {
	for yaml, expected := range map[string]string{
		"fields: {kind: /k, sesion: /s}": `did you mean "session"`,
		"fields: {kind: type}":           "not a JSON Pointer",
		"fields: {text: /t}":             "needs fields.kind",
		"\nfeilds: {}":                   `line 2: unknown key "feilds"; did you mean "fields"`,
	} {
		if _, err := input.LoadFormat(writeMappingFile(t, yaml), nil); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %s", yaml, err, expected)
		}
	}
}

func FuzzConvert(f *testing.F) {
	for _, seed := range []string{buildSessionRequest(userMessage, openAICall, openAIResult), buildAnonymousRequest(cachedUserMessage, anthropicCall, anthropicResult), assistantMessage} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		for _, r := range convertRecord(t, newConverter(t, "anthropic"), event.Record{Value: value}) {
			if !jsontext.Value(r.Value).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
				t.Errorf("made %s", r.Value)
			}
		}
	})
}

func TestNonStringFields(t *testing.T) {
	file := writeMappingFile(t, `{fields: {session: /s, host: /h, text: /t}, values: {kind: tool_result}}`)
	actual := describeEvents(t, file, `{"s":7,"t":"a"}`, `{"s":"7","h":{},"t":"b"}`, `{"s":null,"t":"c"}`, `{"s":[],"t":"d"}`)
	expected := []string{"1 tool_result a", "1 tool_result b", "2 tool_result c", "2 malformed"}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}
