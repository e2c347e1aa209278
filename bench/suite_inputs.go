package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"sluice/event"
)

const (
	resentTurnCount = 200
	spansPerRequest = 512 // the default batch of an OpenTelemetry SDK
)

// quoteValidText returns text as a JSON string of valid UTF-8, which protobuf requires.
func quoteValidText(text string) []byte { return event.JSONString(strings.ToValidUTF8(text, " ")) }

// appendResultEvent appends the JSON line of a tool result.
func appendResultEvent(lines []byte, session, text string) []byte {
	fields := event.Fields{Session: session, Kind: event.ToolResult.String(), Tool: "web_fetch", Text: quoteValidText(text)}
	return append(fields.AppendJSON(lines), '\n')
}

// formatChatTurn returns a call and its result as messages of Chat Completions.
func formatChatTurn(index int, text string) string {
	return fmt.Sprintf(`{"role":"assistant","tool_calls":[{"id":"call_%d","function":{"name":"web_fetch","arguments":"{}"}}]},`+
		`{"role":"tool","tool_call_id":"call_%[1]d","content":%s}`, index, quoteValidText(text))
}

// newFormatCase returns a case that runs "sluice scan" on files with those contents,
// which hold textCount distinct texts of eventSize bytes.
func (r *runner) newFormatCase(ctx context.Context, name, format string, textCount int, contents ...[]byte) (benchmarkCase, error) {
	args := []string{"scan", "--format", format}
	for i, content := range contents {
		path := filepath.Join(r.dir, fmt.Sprint(name, i))
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return benchmarkCase{}, err
		}
		args = append(args, path)
	}
	c := r.newCommandCase(ctx, name, megabytesPerCPUSecond, runtime.GOMAXPROCS(0), args...)
	c.bytes, c.records = textCount*eventSize, textCount
	return c, nil
}

// runConversationSuite measures a conversation whose history is sent in every turn.
func (r *runner) runConversationSuite(ctx context.Context) error {
	texts := r.sampleEventTexts(min(resentTurnCount, max(r.Volume/eventSize, 2)))
	var events, requests []byte
	var history []string
	for i, text := range texts {
		history = append(history, formatChatTurn(i, text))
		requests = fmt.Appendf(requests, `{"session":"s","messages":[%s]}`+"\n", strings.Join(history, ","))
		events = appendResultEvent(events, "s", text)
	}
	resent, err := r.newFormatCase(ctx, "resent history", "openai", len(texts), requests)
	if err != nil {
		return err
	}
	baseline, err := r.newFormatCase(ctx, "JSON events", "events", len(texts), events)
	if err != nil {
		return err
	}
	rows, err := r.measureCases(ctx, resent, baseline)
	if err != nil {
		return err
	}
	setRatios(rows[1], rows[0])
	r.addTable("A conversation that is resent every turn", fmt.Sprintf("%d results of %s, in %s of requests",
		len(texts), formatBytes(eventSize), formatBytes(len(requests))), rows, "Rates count each text once.")
	return nil
}

// newModelSpan returns the span of a model call whose input is one tool result.
func newModelSpan(index int, session, text string) *tracepb.Span {
	newAttribute := func(key, value string) *commonpb.KeyValue {
		return &commonpb.KeyValue{Key: key, Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_StringValue{StringValue: value}}}
	}
	return &tracepb.Span{
		TraceId: fmt.Appendf(nil, "%016d", index), SpanId: fmt.Appendf(nil, "%08d", index), Name: "chat", StartTimeUnixNano: 1.8e18,
		Attributes: []*commonpb.KeyValue{
			newAttribute("gen_ai.operation.name", "chat"), newAttribute("gen_ai.conversation.id", session),
			newAttribute("gen_ai.input.messages", fmt.Sprintf(
				`[{"role":"tool","parts":[{"type":"tool_call_response","id":"call_%d","name":"web_fetch","response":%s}]}]`, index, quoteValidText(text))),
		},
	}
}

// runOTLPSuite measures each encoding of OTLP beside the same texts as events.
func (r *runner) runOTLPSuite(ctx context.Context) error {
	texts := r.sampleEventTexts(max(r.Volume/eventSize, 1))
	var events []byte
	var spans []*tracepb.Span
	for i, text := range texts {
		session := fmt.Sprint("s", i%1000)
		events, spans = appendResultEvent(events, session, text), append(spans, newModelSpan(i, session, text))
	}
	baseline, err := r.newFormatCase(ctx, "events", "events", len(texts), events)
	if err != nil {
		return err
	}
	var cases []benchmarkCase
	for _, encoding := range []struct {
		name    string
		marshal func(proto.Message) ([]byte, error)
	}{{"OTLP protobuf", proto.Marshal}, {"OTLP JSON", protojson.Marshal}} {
		var requests [][]byte
		for batch := range slices.Chunk(spans, spansPerRequest) {
			request, err := encoding.marshal(&tracepb.TracesData{ResourceSpans: []*tracepb.ResourceSpans{{ScopeSpans: []*tracepb.ScopeSpans{{Spans: batch}}}}})
			if err != nil {
				return err
			}
			requests = append(requests, request)
		}
		c, err := r.newFormatCase(ctx, encoding.name, "otlp", len(texts), requests...)
		if err != nil {
			return err
		}
		cases = append(cases, c)
	}
	rows, err := r.measureCases(ctx, append(cases, baseline)...)
	if err != nil {
		return err
	}
	setRatios(rows[2], rows[0], rows[1])
	r.addTable("OTLP", fmt.Sprintf("%s results of %s, one a span", formatCount(len(texts)), formatBytes(eventSize)), rows)
	return nil
}

// runLiteLLMSuite measures the latency of each guardrail check at a tenth of Config.Rate.
func (r *runner) runLiteLLMSuite(ctx context.Context) error {
	const turnCount = 10
	server, err := r.startReadyService(ctx, nil)
	if err != nil {
		return err
	}
	defer server.stop()
	texts := r.sampleEventTexts(turnCount)
	var history []string
	for i, text := range texts {
		history = append(history, formatChatTurn(i, text))
	}
	rate := max(r.Rate/10, 1)
	newCase := func(name, path, body string) benchmarkCase {
		l := loadGenerator{address: server.address, requests: [][]byte{r.formatRequest(server.address, path, []byte(body))}, rate: rate}
		l.total = max(int(5*r.SampleDuration.Seconds()*float64(rate)), 1)
		return benchmarkCase{name, l.total * len(body), l.total, sumPassCosts(func() (cost, error) { return l.sendRequests(ctx) }), p99Milliseconds}
	}
	const path, common = "/beta/litellm_basic_guardrail_api", `{"model":"m","litellm_call_id":"c","litellm_trace_id":"s",`
	rows, err := r.measureCases(ctx,
		newCase("request check", path, common+`"input_type":"request","structured_messages":[`+strings.Join(history, ",")+`]}`),
		newCase("response check", path, fmt.Sprintf(`%s"input_type":"response","texts":[%s]}`, common, quoteValidText(texts[0]))),
		newCase("one event", "/v1/events", string(appendResultEvent(nil, "e", texts[0]))))
	if err != nil {
		return err
	}
	setRatios(rows[2], rows[0], rows[1])
	r.addTable("LiteLLM checks", fmt.Sprintf("%s requests a second; a known history of %d results, or a reply, of %s each",
		formatCount(rate), turnCount, formatBytes(eventSize)), rows)
	return nil
}
