package service_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"sluice/event"
)

// A partialRequest is a request that has been sent up to the middle of its event.
type partialRequest struct {
	*net.TCPConn
	responses *bufio.Reader
	rest      string
}

// beginRequest returns once the service has started to read the body.
func (f fixture) beginRequest(event string) partialRequest {
	conn := must(net.Dial("tcp", strings.TrimPrefix(f.URL, "http://"))).(*net.TCPConn)
	f.t.Cleanup(func() { conn.Close() })
	cut := len(event) - len("ATTACK\"}\n")
	p := partialRequest{conn, bufio.NewReader(conn), event[cut:]}
	fmt.Fprintf(conn, "POST /v1/events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n"+
		"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n", f.Gateway, len(event))
	p.readResponse()
	fmt.Fprint(conn, event[:cut])
	return p
}

func (p partialRequest) readResponse() string {
	response, err := http.ReadResponse(p.responses, nil)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body)))
}

func (p partialRequest) finishRequest() string {
	fmt.Fprint(p, p.rest)
	return p.readResponse()
}

func TestTruncatedRequestRestrictsSession(t *testing.T) {
	f := startService(t, "")
	request := f.beginRequest(formatAttack("s"))
	_ = request.CloseWrite()
	if responseBody := request.readResponse(); summarizeDecisions(responseBody) != "error:unavailable" || !strings.Contains(responseBody, "cut short") {
		t.Errorf("got %s", responseBody)
	}
	f.expectDecisions(formatToolCall("s"), "deny:restricted")
}

func TestSlowRequestRestricts(t *testing.T) {
	f := startService(t, "request_timeout: 2s")
	if responseBody := f.beginRequest(formatAttack("s")).readResponse(); !strings.Contains(responseBody, "too long") {
		t.Errorf("got %s", responseBody)
	}
	f.expectDecisions(formatToolCall("s"), "deny:restricted")
}

func TestRequestOverLimitIsRejectedAndRestrictsSession(t *testing.T) {
	f := startService(t, "max_requests: 1")
	first := f.beginRequest(formatAttack("first"))
	for _, size := range []int{10, 1 << 20} {
		harmless := formatEvent(fmt.Sprint(size), `"kind":"tool_result","text":"`+strings.Repeat("a", size)+`"`)
		if status, responseBody := f.sendRequest(f.Gateway, "POST /v1/events", harmless); status != http.StatusServiceUnavailable || !strings.Contains(responseBody, "too many") {
			t.Errorf("got %d, %s", status, responseBody)
		}
	}
	if responseBody := first.finishRequest(); summarizeDecisions(responseBody) != "block:threshold" {
		t.Errorf("got %s", responseBody)
	}
	f.expectDecisions(formatToolCall("10")+formatToolCall(fmt.Sprint(1<<20))+formatToolCall("other"), "deny:restricted deny:restricted allow")
}

func TestOversizedEventRestrictsOnlyItsSession(t *testing.T) {
	f := startService(t, "")
	huge := `{"kind":"tool_result","text":"` + strings.Repeat("a", event.MaxSize) + `","session":"s"}` + "\n"
	f.expectDecisions(huge+formatToolCall("s")+formatToolCall("other"), "error:too_large deny:restricted allow")
}
