// Package otlp converts OpenTelemetry traces and logs to events. It reads export
// requests in protobuf and JSON, in the GenAI and OpenInference conventions.
//
// The span of a model call has the whole conversation, so it can be converted
// alone, in any order and any number of times. A tool's span matters only if no
// model call has read its result yet.
//
// If such a span has no session or call id, and arrives before every model span that
// has its call, its result can alarm twice.
package otlp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"sluice/event"
	"sluice/internal/input/chat"
	"sluice/internal/input/jsontree"
)

// The sizes of ids, in bytes.
const (
	traceIDSize = 16
	spanIDSize  = 8
)

// Namespaces of link keys.
const (
	callContentLink = "otlp_call"    // to "CALL_ID\nSESSION"
	callIDLink      = "otlp_call_id" // to the session
)

// Counts are the numbers of model calls in export requests.
type Counts struct {
	Complete  int
	Empty     int // with no messages, so that nothing was scanned
	Truncated int // with attributes that the sender dropped
}

// A Reader converts export requests. It is safe for concurrent use.
type Reader struct {
	// openCalls has, by trace and span id, the log events of model calls whose
	// output has not arrived: an exporter's batch can end between two of them.
	openCalls *lru.Cache[string, messageLog]
}

// NewReader returns a reader that has seen nothing.
func NewReader() *Reader {
	openCalls, _ := lru.New[string, messageLog](maxOpenCalls) // fails only on a size below one
	return &Reader{openCalls}
}

// An operation is a model call or a tool's execution.
type operation struct {
	kind         operationKind
	startNanos   uint64
	isTruncated  bool
	conversation chat.Conversation
}

// newOperation returns an operation with the common fields that its attributes give.
func newOperation(kind operationKind, own, resource attributes, traceID, spanID []byte, startNanos uint64) *operation {
	service := resource.getText("service.name")
	o := &operation{kind: kind, startNanos: startNanos, conversation: chat.Conversation{Scope: service, IsHistory: true}}
	o.conversation.Common = event.Fields{
		Session: cmp.Or(own.getText(sessionKeys...), resource.getText(sessionKeys...)), Agent: cmp.Or(findAgent(own), service),
		TraceID: formatID(traceID, traceIDSize), SpanID: formatID(spanID, spanIDSize),
	}
	if nanos := int64(startNanos); nanos > 0 {
		o.conversation.Common.Time = jsontree.NewString(time.Unix(0, nanos).UTC().Format(time.RFC3339Nano)).Raw
	}
	return o
}

// ReadRequest adds the events of an export request to batch, in the order of their
// spans' start times. It returns an error if data is not an export request.
func (r *Reader) ReadRequest(ctx context.Context, data []byte, batch *chat.Batch) (Counts, error) {
	request, err := decodeRequest(data)
	if err != nil {
		return Counts{}, err
	}
	operations := slices.Concat(readSpans(request), r.readLogs(request))
	slices.SortStableFunc(operations, func(a, b *operation) int { return cmp.Compare(a.startNanos, b.startNanos) })
	removeConsumedResults(operations)
	var counts Counts
	for _, o := range operations {
		switch c := &o.conversation; {
		case o.kind == toolOperation:
			addToolExecution(ctx, c, batch)
			continue
		case len(c.Items) == 0 && c.Err == nil:
			counts.Empty++
			continue
		case o.isTruncated:
			counts.Truncated++
		default:
			counts.Complete++
		}
		addModelCall(ctx, &o.conversation, batch)
	}
	return counts, nil
}

func readSpans(request *exportRequest) (operations []*operation) {
	for _, resourceSpans := range request.traces.GetResourceSpans() {
		resource := selectResourceAttributes(resourceSpans.GetResource().GetAttributes())
		for _, scopeSpans := range resourceSpans.GetScopeSpans() {
			for _, span := range scopeSpans.GetSpans() {
				own := attributes(span.GetAttributes())
				kind := classifyOperation(own)
				if kind == otherOperation {
					continue
				}
				o := newOperation(kind, own, resource, span.GetTraceId(), span.GetSpanId(), span.GetStartTimeUnixNano())
				o.isTruncated = span.GetDroppedAttributesCount() > 0
				if kind == modelOperation {
					readModelCall(&o.conversation, own, o.isTruncated)
				} else if call, result := readToolSpan(own); result.Payload.Exists() {
					o.conversation.Items = []chat.Item{call, result}
				}
				operations = append(operations, o)
			}
		}
	}
	return operations
}

// selectResourceAttributes returns those that newOperation reads, so that a long
// list is not searched again for each span.
func selectResourceAttributes(all attributes) (selected attributes) {
	for _, attribute := range all {
		key := attribute.GetKey()
		if (key == "service.name" || slices.Contains(sessionKeys, key)) && selected.get(key) == nil && len(selected) <= len(sessionKeys) {
			selected = append(selected, attribute)
		}
	}
	return selected
}

// removeConsumedResults empties each tool operation whose result is in a later
// model call of the same trace. operations must be sorted by time.
func removeConsumedResults(operations []*operation) {
	type resultKey struct{ traceID, content string }
	if !slices.ContainsFunc(operations, func(o *operation) bool { return o.kind == toolOperation }) {
		return
	}
	consumed := map[resultKey]bool{}
	for _, o := range slices.Backward(operations) {
		c := &o.conversation
		for i := range c.Items {
			it := &c.Items[i]
			if it.Kind != event.ToolResult || c.Err != nil {
				continue
			}
			if key := (resultKey{c.Common.TraceID, it.ContentKey()}); o.kind == modelOperation {
				consumed[key] = true
			} else if consumed[key] {
				c.Items = nil
				break
			}
		}
	}
}

// addModelCall adds a conversation, and links the calls of its current turn to it.
func addModelCall(ctx context.Context, c *chat.Conversation, batch *chat.Batch) {
	if c.Err != nil { // with an id, a repeat of the span does not restrict again
		c.Common.ID, c.Common.Turn = event.JSONString(c.Common.TraceID+"/"+c.Common.SpanID), event.TurnHistory
		batch.Add(c)
		return
	}
	if first := &c.Items[0]; c.Common.Session == "" && first.Kind == event.ToolResult { // the provider stores the history
		c.Common.Session = batch.FindLink(ctx, callIDLink, c.Common.TraceID, first.CallID)
	}
	batch.Add(c)
	for i := c.FindLastUserMessage() + 1; i < len(c.Items); i++ {
		it := &c.Items[i]
		if it.Kind != event.ToolCall || max(len(it.CallID), len(c.Common.Session)) > event.MaxNameLength {
			continue
		}
		batch.Links.Set(it.CallID+"\n"+c.Common.Session, callContentLink, c.Common.TraceID, buildCallKey(it))
		if it.CallID != "" {
			batch.Links.Set(c.Common.Session, callIDLink, c.Common.TraceID, it.CallID)
		}
	}
}

// buildCallKey identifies a call by its tool and arguments. It ignores the name of
// a single argument, which some tool spans omit.
func buildCallKey(call *chat.Item) string {
	if arguments := call.Payload.ParseEmbedded().Children(); len(arguments) == 1 && arguments[0].Text() != "" {
		return call.Tool + "\n" + arguments[0].Text()
	}
	return call.ContentKey()
}

// addToolExecution adds the result of a tool span, and its call unless a model span
// had that. The model span also supplies a missing session or call id.
func addToolExecution(ctx context.Context, c *chat.Conversation, batch *chat.Batch) {
	if len(c.Items) == 0 {
		return
	}
	call, result := &c.Items[0], &c.Items[1]
	var linkedCallID, linkedSession string
	if call.CallID != "" {
		linkedSession = batch.FindLink(ctx, callIDLink, c.Common.TraceID, call.CallID)
	}
	if linkedSession == "" {
		linkedCallID, linkedSession, _ = strings.Cut(batch.FindLink(ctx, callContentLink, c.Common.TraceID, buildCallKey(call)), "\n")
	}
	c.Common.Session = cmp.Or(c.Common.Session, linkedSession, "trace:"+c.Common.TraceID)
	call.CallID = cmp.Or(call.CallID, linkedCallID, c.Common.SpanID)
	result.CallID = call.CallID
	if linkedSession == c.Common.Session {
		c.Items = c.Items[1:]
	}
	batch.Add(c)
}
