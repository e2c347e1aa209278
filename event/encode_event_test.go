package event_test

import (
	"encoding/json/jsontext"
	"testing"

	"sluice/event"
)

func TestFieldsAppendJSON(t *testing.T) {
	cases := []struct {
		fields   event.Fields
		expected string
	}{
		{event.Fields{}, `{}`},
		{event.Fields{Kind: "tool_result", Text: event.JSONString("")}, `{"kind":"tool_result","text":""}`},
		{
			event.Fields{
				ID: jsontext.Value(`7`), Session: `s"1`, Agent: "a", Kind: "tool_call", Time: jsontext.Value(`1.5`),
				Skill: "k", Host: "h", Workspace: "/w", Tool: "t", Origin: "o",
				Links: jsontext.Value(`{"a":"b"}`), Args: jsontext.Value(`{ "x":1 }`), Text: jsontext.Value(`null`),
				Gene: jsontext.Value(`{}`), Genome: jsontext.Value(`[]`),
			},
			`{"id":7,"session":"s\"1","agent":"a","kind":"tool_call","time":1.5,"skill":"k","host":"h","workspace":"/w",` +
				`"tool":"t","origin":"o","links":{"a":"b"},"args":{ "x":1 },"text":null,"gene":{},"genome":[]}`,
		},
	}
	for _, c := range cases {
		actual := string(c.fields.AppendJSON([]byte("prefix ")))
		if actual != "prefix "+c.expected {
			t.Errorf("AppendJSON() = %s, expected prefix %s", actual, c.expected)
		}
	}
}

func TestEncodedEventPreservesEveryByte(t *testing.T) {
	allBytes := make([]byte, 256)
	for i := range allBytes {
		allBytes[i] = byte(i)
	}
	expected := string(allBytes)
	fields := event.Fields{Session: expected, Kind: event.ToolResult.String(), Text: event.JSONString(expected)}

	var decoder event.Decoder
	var actual event.Event
	if err := decoder.Decode(&event.Record{Value: fields.AppendJSON(nil)}, &actual); err != nil {
		t.Fatal(err)
	}
	if actual.Session != expected || string(actual.Text.Bytes) != expected {
		t.Errorf("session = %q, text = %q, expected %q for both", actual.Session, actual.Text.Bytes, expected)
	}
}
