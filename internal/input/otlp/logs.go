package otlp

import (
	"cmp"
	"slices"

	"sluice/internal/input/jsontree"
)

// Limits on the model calls that wait for the rest of their log events.
const (
	maxOpenCalls     = 64
	maxOpenCallBytes = 1 << 20
)

// A messageLog has the messages of one model call that has a log event for each.
type messageLog struct {
	request, response     []jsontree.Value
	firstNanos, lastNanos uint64
	hasContent            bool
}

// readLogs returns the model calls in the log records of request.
func (r *Reader) readLogs(request *exportRequest) (operations []*operation) {
	type loggedCall struct {
		*operation
		messageLog
	}
	calls := map[string]*loggedCall{}
	for _, resourceLogs := range request.logs.GetResourceLogs() {
		resource := selectResourceAttributes(resourceLogs.GetResource().GetAttributes())
		for _, scopeLogs := range resourceLogs.GetScopeLogs() {
			for _, record := range scopeLogs.GetLogRecords() {
				own := attributes(record.GetAttributes())
				nanos := cmp.Or(record.GetTimeUnixNano(), record.GetObservedTimeUnixNano())
				startOperation := func() *operation {
					o := newOperation(modelOperation, own, resource, record.GetTraceId(), record.GetSpanId(), nanos)
					operations = append(operations, o)
					return o
				}
				message, isResponse := convertMessageEvent(cmp.Or(record.GetEventName(), own.getText("event.name")), convertValue(record.GetBody()))
				if !message.Exists() {
					if classifyOperation(own) == modelOperation {
						readModelCall(&startOperation().conversation, own, false)
					}
					continue
				}
				key := formatID(record.GetTraceId(), traceIDSize) + formatID(record.GetSpanId(), spanIDSize)
				call := calls[key]
				if call != nil && len(call.response) > 0 && !isResponse { // a repeat, or the next call if there are no ids
					r.completeCall(key, call.operation, call.messageLog)
					call = nil
				}
				if call == nil {
					call = &loggedCall{startOperation(), messageLog{firstNanos: nanos}}
					calls[key] = call
				}
				call.addMessage(message, isResponse, nanos)
			}
		}
	}
	for key, call := range calls {
		r.completeCall(key, call.operation, call.messageLog)
	}
	return operations
}

func (l *messageLog) addMessage(message jsontree.Value, isResponse bool, nanos uint64) {
	if isResponse {
		l.response = append(l.response, message)
	} else {
		l.request = append(l.request, message)
	}
	l.lastNanos = nanos
	l.hasContent = l.hasContent || message.Get("content").Exists() ||
		slices.ContainsFunc(message.Get("tool_calls").List(), func(call jsontree.Value) bool { return call.Get("function").Get("arguments").Exists() })
}

// completeCall adds the messages of log to o, after those of the same call in an
// earlier request.
func (r *Reader) completeCall(key string, o *operation, log messageLog) {
	if earlier, ok := r.openCalls.Get(key); ok && earlier.lastNanos < log.firstNanos {
		log.request, log.hasContent = slices.Concat(earlier.request, log.request), log.hasContent || earlier.hasContent
	}
	messages := jsontree.NewArray(log.request...)
	if len(log.response) == 0 && key != "" && len(messages.Raw) <= maxOpenCallBytes {
		r.openCalls.Add(key, log)
	}
	if log.hasContent {
		o.conversation.AddRequest(messages)
		o.conversation.AddResponse(jsontree.NewArray(log.response...))
	}
}
