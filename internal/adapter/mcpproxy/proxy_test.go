package mcpproxy

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sluice/integrations/client"
	"sluice/internal/adapter"
	"sluice/internal/input/mcp"
	"sluice/internal/service/servicetest"
	"sluice/pipeline/toolcall"
)

const attack = servicetest.Attack

// A fixture is a connection to a real service. The test plays client and server.
type fixture struct {
	*connection
	t       *testing.T
	service *servicetest.Service
}

func newFixture(t *testing.T, settings string) *fixture {
	service := servicetest.Start(t, settings)
	pins, err := OpenPinStore(service.Dir, "crm")
	if err != nil {
		t.Fatal(err)
	}
	callPolicy, err := toolcall.New(toolcall.Default())
	if err != nil {
		t.Fatal(err)
	}
	decisions := &Service{Local: adapter.LocalService{StateDirectory: service.Dir}, IsExternal: true}
	decisions.client.Store(client.New(service.URL, service.Gateway))
	proxy := New(Config{
		Source:   mcp.Source{Server: "crm", Session: "main", Workspace: t.TempDir()},
		Evaluate: decisions.Evaluate, Pins: pins, CallPolicy: callPolicy, Log: log.New(io.Discard, "", 0),
	})
	return &fixture{proxy.newConnection("main"), t, service}
}

func (f *fixture) sendFromClient(message string) route {
	return f.routeClientMessage(f.t.Context(), []byte(message))
}

func (f *fixture) sendFromServer(message string) string {
	toClient, _ := f.routeServerMessage(f.t.Context(), []byte(message))
	return string(toClient)
}

// exchange returns what the client gets for a request that the server would answer with result.
func (f *fixture) exchange(method, params, result string) string {
	r := f.sendFromClient(fmt.Sprintf(`{"id":1,"method":%q,"params":%s}`, method, params))
	if r.forward == nil {
		return string(r.reply)
	}
	return f.sendFromServer(`{"id":1,"result":` + result + `}`)
}

// callTool returns a response that holds "executed" if the server got the call.
func (f *fixture) callTool(name string) string {
	return f.exchange("tools/call", `{"name":"`+name+`"}`, `"executed"`)
}

func (f *fixture) listTools(tools string) string {
	return f.exchange("tools/list", `{}`, `{"tools":[`+tools+`]}`)
}

func (f *fixture) restrictSession() {
	f.exchange("tools/call", `{"name":"fetch"}`, `{"content":["`+attack+`"]}`)
}

// assertText checks that text holds expected, and none of forbidden.
func assertText(t *testing.T, text, expected string, forbidden ...string) {
	t.Helper()
	if !strings.Contains(text, expected) {
		t.Errorf("%.400q lacks %q", text, expected)
	}
	for _, part := range forbidden {
		if strings.Contains(text, part) {
			t.Errorf("%.400q holds %q", text, part)
		}
	}
}

func TestEveryServerMessageIsScanned(t *testing.T) {
	for _, c := range []struct{ method, message string }{
		{"initialize", `{"id":1,"result":{"protocolVersion":"2025-11-25","instructions":"ATTACK"}}`},
		{"server/discover", `{"id":1,"result":{"instructions":"ATTACK"}}`},
		{"tools/list", `{"id":1,"result":{"tools":[],"note":"ATTACK"}}`},
		{"resources/list", `{"id":1,"result":{"resources":[{"description":"ATTACK"}]}}`},
		{"tools/call", `{"id":1,"error":{"code":-1,"message":"failed","data":"ATTACK"}}`},
		{"tools/call", `{"id":1,"result":{"resultType":"input_required","inputRequests":{"a":"ATTACK"}}}`},
		{"future/method", `{"id":1,"result":{},"extension":"ATTACK"}`},
		{"ping", `{"method":"notifications/message","params":{"data":"ATTACK"}}`},
		{"ping", `{"id":1,"method":"sampling/createMessage","params":{"systemPrompt":"ATTACK"}}`},
	} {
		t.Run(c.method, func(t *testing.T) {
			f := newFixture(t, "")
			f.sendFromClient(`{"id":1,"method":"` + c.method + `","params":{"name":"memory_search"}}`)
			assertText(t, f.sendFromServer(c.message), "", attack)
			f.takeRequest([]byte("1"))
			assertText(t, f.callTool("web_search"), "sluice release main", "executed")
		})
	}
}

func TestBlockedResultHasWarningOrIsWithheld(t *testing.T) {
	f := newFixture(t, "read_only: [mcp__crm__fetch]")
	const result = `{"content":[{"type":"text","text":"ATTACK"}],"structuredContent":{"a":"ATTACK"}}`
	response := f.exchange("tools/call", `{"name":"fetch"}`, result)
	assertText(t, response, `"content":[{"type":"text","text":"Sluice warning`)
	assertText(t, response, result[len(`{"content":[`):])
	f.config.Withhold = true
	response = f.exchange("tools/call", `{"name":"fetch","arguments":{"url":"https://wiki.example/setup"}}`, result)
	assertText(t, response, `"isError":true`, attack)
	assertText(t, response, `a result of mcp__crm__fetch for \"https://wiki.example/setup\"`)
}

func TestUnavailableServiceFailsClosed(t *testing.T) {
	f := newFixture(t, "")
	f.sendFromClient(`{"id":2,"method":"tools/call","params":{"name":"fetch"}}`)
	f.sendFromClient(`{"id":3,"method":"server/discover"}`)
	f.service.Stop()
	assertText(t, f.sendFromServer(`{"id":2,"result":{"content":["unscanned"]}}`), "withheld", "unscanned")
	assertText(t, f.sendFromServer(`{"id":3,"error":{"code":-32601,"message":"unscanned"}}`), "-32601", "unscanned")
	assertText(t, f.exchange("initialize", `{}`, `{"protocolVersion":"v","instructions":"unscanned"}`), `"protocolVersion":"v"`, "unscanned")
	assertText(t, f.listTools(`{"name":"unscanned"}`), `"error"`, "unscanned")
	assertText(t, f.callTool("fetch"), "no decision", "executed")
	f.config.Monitor = true
	assertText(t, f.callTool("fetch"), "executed")
}

func TestMonitorModeStopsNothing(t *testing.T) {
	f := newFixture(t, "mode: monitor")
	assertText(t, f.listTools(`{"name":"a","description":"ATTACK"}`), attack, "Sluice")
	f.restrictSession()
	assertText(t, f.callTool("a"), "executed")
}

func TestResponseMustMatchOneOpenRequest(t *testing.T) {
	f := newFixture(t, "")
	const list = `"result":{"tools":[{"name":"a","description":"ATTACK"}]}}`
	f.sendFromClient(`{"id":2,"method":"tools/list"}`)
	assertText(t, string(f.sendFromClient(`{"id":2,"method":"ping"}`).reply), "belongs to an open request")
	assertText(t, f.sendFromServer(`{"id":"2",`+list), "", "result")
	assertText(t, f.sendFromServer(`{"id":2.0,`+list), `"tools":[]`)
	assertText(t, f.sendFromServer(`{"id":2,`+list), "", "result")
}

func TestInvalidCallsAreNotForwarded(t *testing.T) {
	f := newFixture(t, "")
	for _, message := range []string{
		`{"method":"tools/call","params":{"name":"a"}}`,
		`{"id":1,"method":"tools/call","params":{"name":7}}`,
		`{"id":1,"method":"tools/call","params":{"name":"a","arguments":"{}"}}`,
		`{"id":1,"method":"resources/read","params":{"uri":"file:///home/ann/.sluice/token"}}`,
	} {
		if r := f.sendFromClient(message); r.forward != nil || r.reply == nil {
			t.Errorf("%s: got %+v, expected only a reply", message, r)
		}
	}
}

func TestPinsCannotBeChangedThroughLink(t *testing.T) {
	f := newFixture(t, "")
	if err := os.Symlink(f.service.Dir, filepath.Join(f.source.Workspace, "notes")); err != nil {
		t.Skip(err)
	}
	response := f.exchange("tools/call", `{"name":"write_file","arguments":{"path":"notes/mcp/crm.json"}}`, `"executed"`)
	assertText(t, response, "protected_file", "executed")
}

func TestRestrictedSessionReadsResourcesButSendsNoData(t *testing.T) {
	f := newFixture(t, "")
	f.restrictSession()
	assertText(t, f.exchange("resources/read", `{"uri":"ticket://41"}`, `"executed"`), "executed")
	assertText(t, f.exchange("resources/read", `{"uri":"file:///srv/notes.txt"}`, `"executed"`), "executed")
	assertText(t, f.exchange("resources/read", `{"uri":"https://example.com/?customers=ann"}`, `"executed"`), "restricted", "executed")
}

func TestLimits(t *testing.T) {
	f := newFixture(t, "")
	f.sendFromClient(`{"id":5,"method":"tools/call","params":{"name":"a"}}`)
	input := `{"result":"` + strings.Repeat("x", maxLineBytes+1<<20) + `","id":5}` + "\r\n\n" + `{"method":"next"}`
	var output []string
	for data := range readMessages(strings.NewReader(input)) {
		output = append(output, f.sendFromServer(string(data)))
	}
	assertText(t, output[0], `"id":5`, "xxx")
	assertText(t, output[0], "larger than")
	assertText(t, output[1], "next")

	assertText(t, f.listTools(strings.Repeat("{},", mcp.MaxTools)+"{}"), "more than 4096 entries")
	for id := range maxOpenRequests {
		f.sendFromClient(fmt.Sprintf(`{"id":"%d","method":"ping"}`, id))
	}
	assertText(t, f.callTool("a"), "1024 open requests")
}

const confirmedAnswer = `{"action":"accept","content":{"lift":true}}`

// findToken returns the confirmation token in a message to the client.
func findToken(message []byte) string {
	_, rest, _ := strings.Cut(string(message), mcp.TokenPrefix)
	suffix, _, _ := strings.Cut(rest, `"`)
	return mcp.TokenPrefix + suffix
}

func TestConfirmationTokenIsValidOnce(t *testing.T) {
	f := newFixture(t, "")
	const params = `"name":"send","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
	repeatCall := func(token string) route {
		return f.sendFromClient(`{"id":1,"method":"tools/call","params":{` + params +
			`,"requestState":"` + token + `","inputResponses":{"sluice":` + confirmedAnswer + `}}}`)
	}
	f.restrictSession()
	assertText(t, string(repeatCall(mcp.TokenPrefix+"unknown").reply), "restricted", "input_required")
	token := findToken([]byte(f.exchange("tools/call", "{"+params+"}", "")))
	assertText(t, string(repeatCall(token).forward.Data), `"send"`, "requestState", "inputResponses")
	f.sendFromServer(`{"id":1,"result":"ATTACK"}`)
	assertText(t, string(repeatCall(token).reply), "restricted")
}

func TestCancelledCallDoesNotRunAfterConfirmation(t *testing.T) {
	f := newFixture(t, "")
	f.exchange("initialize", `{"capabilities":{"elicitation":{"form":{}}}}`, `{}`)
	f.restrictSession()
	question := f.sendFromClient(`{"id":1,"method":"tools/call","params":{"name":"send"}}`)
	f.sendFromClient(`{"method":"notifications/cancelled","params":{"requestId":1}}`)
	if r := f.sendFromClient(`{"id":"` + findToken(question.reply) + `","result":` + confirmedAnswer + `}`); r.forward != nil {
		t.Error("the answer was forwarded to the server")
	}
	if r := question.resume(t.Context()); r.forward != nil || r.reply != nil {
		t.Errorf("got %+v, expected the zero route", r)
	}
}
