package mcp

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func mustDecode(t *testing.T, text string) *Message {
	t.Helper()
	m, err := Decode([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return m
}

// readCapturedMessages returns the messages that the official SDKs exchanged.
func readCapturedMessages(t testing.TB) []string {
	paths, _ := filepath.Glob("testdata/*.jsonl")
	var messages []string
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		messages = append(messages, strings.Split(strings.TrimSpace(string(data)), "\n")...)
	}
	if len(messages) == 0 {
		t.Fatal("testdata has no messages")
	}
	return messages
}

func TestCapturedMessagesAreUnchanged(t *testing.T) {
	for _, text := range readCapturedMessages(t) {
		m := mustDecode(t, text)
		list, err := DecodeToolList(m)
		if err != nil {
			t.Fatal(err)
		}
		if list != nil {
			m = list.BuildResponse(list.Tools)
		}
		if string(m.Data) != text {
			t.Errorf("got %s, expected %s", m.Data, text)
		}
	}
}

func TestDecodeRejectsAmbiguousMessages(t *testing.T) {
	for text, expected := range map[string]string{
		`[{"id":1,"method":"tools/call"}]`:                                "not a JSON object",
		`{"id":1,"method":"ping"} {"id":2,"method":"tools/call"}`:         "not valid JSON",
		`{"id":1,"method":"ping","method":"tools/call"}`:                  "repeated",
		`{"id":1,"method":"ping","\u004dethod":"tools/call"}`:             "repeated",
		`{"id":1,"method":"tools/call","params":{},"paramſ":{}}`:          "repeated",
		`{"id":1,"method":"tools/call","params":{"name":"a","Name":"b"}}`: "params: a member name is repeated",
		`{"id":1,"method":"tools/call","params":["a",{}]}`:                "params: not a JSON object",
		`{"id":1,"method":"ping","result":{}}`:                            "exactly one",
		`{"id":1,"method":["tools/call"]}`:                                "method must be a string",
		`{"id":null,"method":"tools/call"}`:                               "id must be",
		`{"id":1,"result":` + strings.Repeat("[", 1<<20):                  "not valid JSON",
	} {
		if _, err := Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.80s: got %v, expected %q", text, err, expected)
		}
	}
}

func TestRecoverID(t *testing.T) {
	padding := strings.Repeat("x", 3*IDSearchBytes)
	for text, expected := range map[string]string{
		`{"id":7,"result":"` + padding:                    `7`,
		`{"result":"` + padding + `","id":"a"}`:           `"a"`,
		`{"result":{"text":"` + padding + `","id":7}}`:    ``,
		`{"result":"` + padding + `","id":7,"jsonrpc":2}`: ``,
	} {
		if id, _ := RecoverID([]byte(text)); string(id) != expected {
			t.Errorf("%.30s: got %q, expected %q", text, id, expected)
		}
	}
}

func TestDefinitionIgnoresOrderAndMetadata(t *testing.T) {
	var definitions []string
	for _, tool := range []string{`{"name":"a","description":"\u0062"}`, `{"description": "b", "_meta":{"n":1}, "name":"a"}`} {
		list, err := DecodeToolList(mustDecode(t, `{"id":1,"result":{"tools":[`+tool+`]}}`))
		if err != nil {
			t.Fatal(err)
		}
		definitions = append(definitions, string(list.Tools[0].Definition))
	}
	if definitions[0] != definitions[1] {
		t.Errorf("the definitions differ: %q", definitions)
	}
}

func TestRoutingHeaders(t *testing.T) {
	header := http.Header{}
	call := mustDecode(t, `{"id":1,"method":"tools/call","params":{"name":"é","arguments":{"a":{"b":7},"c":null,"d":false}}}`)
	call.SetRoutingHeaders(header, []byte(`{"inputSchema":{"properties":{
		"a":{"properties":{"b":{"x-mcp-header":"B"}}},"c":{"x-mcp-header":"C"},"d":{"x-mcp-header":"D"}}}}`))
	expected := http.Header{"Mcp-Method": {"tools/call"}, "Mcp-Name": {"=?base64?w6k=?="}, "Mcp-Param-B": {"7"}, "Mcp-Param-D": {"false"}}
	if diff := cmp.Diff(expected, header); diff != "" {
		t.Error(diff)
	}
}

// FuzzDecode checks that encoding/json, which matches names ignoring case, reads
// each accepted message as Decode does, and that every rewrite is a valid message.
func FuzzDecode(f *testing.F) {
	for _, text := range readCapturedMessages(f) {
		f.Add([]byte(text))
	}
	f.Add([]byte("{\"id\":1,\"Method\":\"ping\",\"x\":\r{\"id\":2,\"method\":\"tools/call\"}\n}"))
	f.Add([]byte(`{"id":1,"result":{"content":[ ],"tools":[1,{"name":"a"},{"name":"a"}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if id, _ := RecoverID(data); id != nil {
			mustDecode(t, string(NewError(id, CodeInvalidRequest, string(data[:min(len(data), 8)]))))
		}
		m, err := Decode(bytes.Clone(data))
		if err != nil {
			return
		}
		var peer struct {
			Method string
			Params struct{ Name any }
		}
		if err := json.Unmarshal(m.Data, &peer); err != nil && !json.Valid(m.Data) || peer.Method != m.Method || bytes.ContainsAny(m.Data, "\r\n") {
			t.Fatalf("%q: the peer reads method %q (%v), Decode %q", m.Data, peer.Method, err, m.Method)
		}
		if name, _ := peer.Params.Name.(string); m.Method == MethodCallTool && name != m.GetOperationName() {
			t.Fatalf("%q: the peer calls %q, Decode %q", m.Data, name, m.GetOperationName())
		}

		m.SetRoutingHeaders(http.Header{}, m.Data)
		rewrites := [][]byte{m.RemoveAnswer().Data}
		for _, method := range []string{MethodCallTool, MethodReadResource, methodGetPrompt, MethodInitialize} {
			request := &Message{ID: []byte("1"), Method: method}
			rewrites = append(rewrites, AddWarning(request, m, "warning"), WithholdContent(request, m, "notice"))
		}
		if list, _ := DecodeToolList(m); list != nil {
			rewrites = append(rewrites, list.BuildResponse(list.Tools[:len(list.Tools)/2]).Data)
		}
		for _, rewrite := range rewrites {
			if rewrite != nil && !json.Valid(rewrite) {
				t.Fatalf("%q became %q", m.Data, rewrite)
			}
		}
	})
}
