package event_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/event"
)

func TestMisnamedSession(t *testing.T) {
	for members, expectedSession := range map[string]string{
		`"session_id":"s"`: "s", `"SessionId":7`: "7", `"session":null,"thread-id":"s"`: "s", `"chat_id":"","conversation_id":"s"`: "s",
	} {
		e, decodeErr := decodeLine(`{` + members + `,"kind":"tool_result","text":"a"}`)
		if decodeErr == nil || !strings.Contains(decodeErr.Detail, `but no "session"`) || e.Session != expectedSession {
			t.Errorf("%s: error %v, session %q, expected %q", members, decodeErr, e.Session, expectedSession)
		}
	}
	for _, record := range []event.Record{
		{Value: []byte(`{"session_id":"other","session":"s","kind":"release"}`)},
		{Value: []byte(`{"session_id":"other","kind":"release"}`), Key: []byte("s")},
	} {
		if e, decodeErr := decodeRecord(record); decodeErr != nil || e.Session != "s" {
			t.Errorf("%s: error %v, session %q", record.Value, decodeErr, e.Session)
		}
	}
}

func TestJSONEventInRawForm(t *testing.T) {
	for _, c := range []struct {
		kind, value string
		isRejected  bool
	}{
		{"user_message", ` {"kind":"user_message","origin":"guest","text":"hi"}`, true},
		{"user_message", `{"origin":"guest","text":"hi"}`, true},
		{"release", `{"kind":"tool_result","text":"hi"}`, true},
		{"tool_call", `{"kind":"tool_call","tool":"exec","args":{"command":"ls"}}`, true},
		{"user_message", `{"kind":"Pod"} is what I applied`, false},
		{"tool_call", `{"kind":"release"}`, false},
		{"tool_result", `{"kind":"user_message","text":"hi"}`, false},
	} {
		record := event.Record{Key: []byte("s"), Value: []byte(c.value), Headers: event.Headers{Kind: []byte(c.kind), Tool: []byte("t")}}
		if e, decodeErr := decodeRecord(record); (decodeErr != nil) != c.isRejected || e.Session != "s" {
			t.Errorf("%s %s: error %v, session %q", c.kind, c.value, decodeErr, e.Session)
		}
	}
}

func TestEmptyOriginHeaderIsNotTheUser(t *testing.T) {
	e, decodeErr := decodeRecord(event.Record{Headers: event.Headers{Kind: []byte("user_message"), Origin: []byte{}}})
	if decodeErr != nil || e.IsFromUser() {
		t.Errorf("error %v, origin %q", decodeErr, e.Origin)
	}
}

func TestAnnotations(t *testing.T) {
	actual, decodeErr := decodeLine(`{"id":1,"kind":"user_message","text":"a","trace_id":"t","span_id":"p","turn":"History","after":["b",2],` +
		`"signals":[{"rule":"r","confidence":0.9,"category":null,"start":5}]}`)
	expected := event.Event{
		ID: event.ID{Value: "1", Number: true}, Kind: event.UserMessage, Text: event.Plain("a"), TraceID: "t", SpanID: "p",
		Turn: event.TurnHistory, After: []string{"b", "2"}, Signals: []event.Signal{{Rule: "r", Confidence: 0.9}},
	}
	if diff := cmp.Diff(expected, actual); decodeErr != nil || diff != "" {
		t.Errorf("error %v\n%s", decodeErr, diff)
	}
	const valid = `{"rule":"r","confidence":1}`
	for members, expected := range map[string]event.Reason{
		`"signals":` + valid:                                     event.ReasonMalformed,
		`"signals":[{"rule":"r"}]`:                               event.ReasonMalformed,
		`"signals":[{"confidence":1}]`:                           event.ReasonMalformed,
		`"signals":[{"rule":"r","confidence":90}]`:               event.ReasonMalformed,
		`"signals":[{"rule":"r","confidence":"1"}]`:              event.ReasonMalformed,
		`"signals":[{"rule":"r","confidence":1,"confidence":0}]`: event.ReasonMalformed,
		`"after":"b"`: event.ReasonMalformed,

		`"signals":[` + strings.Repeat(valid+",", 2*event.MaxSignals) + valid + `]`: event.ReasonTooLarge,
		`"after":[` + strings.Repeat("1,", event.MaxAfterIDs) + `1]`:                event.ReasonTooLarge,
	} {
		e, decodeErr := decodeLine(`{"id":1,"session":"s","kind":"user_message","text":"a","turn":"latest",` + members + `}`)
		if decodeErr == nil || decodeErr.Reason != expected || e.Session != "s" {
			t.Errorf("%.60s: error %v in session %q, expected %s", members, decodeErr, e.Session, expected)
		}
	}
}
