package otlp

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	logspb "go.opentelemetry.io/proto/slim/otlp/logs/v1"
	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"sluice/event"
	"sluice/internal/input/jsontree"
)

// SniffLength is the number of bytes that [IsProtobuf] examines.
const SniffLength = 512

// IsProtobuf reports whether prefix begins an export request in protobuf. Its first
// byte is also a newline, but it has control characters that JSON cannot have.
func IsProtobuf(prefix []byte) bool {
	isControl := func(b byte) bool { return b < ' ' && b != '\t' && b != '\n' && b != '\r' }
	return len(prefix) > 0 && prefix[0] == '\n' && slices.ContainsFunc(prefix[:min(len(prefix), SniffLength)], isControl)
}

// HasLengthPrefix reports whether prefix begins with a 32-bit length and an export
// request, which is how the Collector's file exporter writes protobuf.
func HasLengthPrefix(prefix []byte) bool {
	const lengthBytes = 4
	return len(prefix) > lengthBytes && prefix[0] == 0 && IsProtobuf(prefix[lengthBytes:])
}

var (
	errLengthPrefix    = errors.New(`the export request has a length prefix: set "format: json" in the Collector's file exporter`)
	errInvalidProtobuf = errors.New("the record is not an OTLP export request in protobuf, or is truncated, or has invalid UTF-8")
	errInvalidJSON     = errors.New(`the record is not an OTLP export request in JSON, with "resourceSpans" or "resourceLogs"`)
	errTooDeep         = &event.DecodeError{Reason: event.ReasonTooLarge, Detail: fmt.Sprintf("the request is nested more than %d levels deep", event.MaxDepth)}
)

// An exportRequest has the content of an export request of either signal. TracesData
// and LogsData have the same encoding as the requests, without their service types.
type exportRequest struct {
	traces tracepb.TracesData
	logs   logspb.LogsData
}

// decodeRequest detects the encoding and the signal of data, and decodes it. The
// libraries' errors are not returned, since they may quote scanned text.
func decodeRequest(data []byte) (*exportRequest, error) {
	request := new(exportRequest)
	switch {
	case len(data) > event.MaxSize:
		return nil, event.ErrTooLarge
	case len(data) == 0:
		return request, nil
	case HasLengthPrefix(data):
		return nil, errLengthPrefix
	case !IsProtobuf(data):
		return request, request.decodeJSON(data)
	}
	var message proto.Message = &request.logs
	if containsSpan(data, 0) {
		message = &request.traces
	}
	remaining := jsontree.MaxValues
	if err := countMessages(data, message.ProtoReflect().Descriptor(), &remaining, 0); err != nil {
		return nil, err
	}
	if (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, message) != nil {
		return nil, errInvalidProtobuf
	}
	return request, nil
}

func (r *exportRequest) decodeJSON(data []byte) error {
	root, err := jsontree.Parse(data)
	if err != nil {
		return err
	}
	hasSpans, hasLogs := root.Get("resourceSpans", "resource_spans").Exists(), root.Get("resourceLogs", "resource_logs").Exists()
	if !root.IsObject() || !hasSpans && !hasLogs && len(root.Children()) > 0 {
		return errInvalidJSON
	}
	if !decodeMessage(root, r.traces.ProtoReflect()) || !decodeMessage(root, r.logs.ProtoReflect()) {
		return errInvalidJSON
	}
	return nil
}

// visitBytesFields calls visit for each length-delimited field of a message, until
// visit returns false or the message is malformed.
func visitBytesFields(message []byte, visit func(protowire.Number, []byte) bool) {
	for len(message) > 0 {
		number, wireType, fieldLength := protowire.ConsumeField(message)
		if fieldLength < 0 {
			return
		}
		if wireType == protowire.BytesType {
			_, _, tagLength := protowire.ConsumeTag(message)
			if value, _ := protowire.ConsumeBytes(message[tagLength:]); !visit(number, value) {
				return
			}
		}
		message = message[fieldLength:]
	}
}

// traceIDPath has the field numbers from a request to a span's trace id. In a log
// record, the last one is a fixed-width timestamp.
var traceIDPath = [...]protowire.Number{1, 2, 2, 1}

// containsSpan reports whether message has a length-delimited field at traceIDPath[depth:].
func containsSpan(message []byte, depth int) (found bool) {
	visitBytesFields(message, func(number protowire.Number, value []byte) bool {
		found = number == traceIDPath[depth] && (depth == len(traceIDPath)-1 || containsSpan(value, depth+1))
		return !found
	})
	return found
}

// countMessages subtracts the number of nested messages from *remaining, and fails
// below zero. Two bytes of input can decode to a message of 300.
func countMessages(message []byte, descriptor protoreflect.MessageDescriptor, remaining *int, depth int) (err error) {
	*remaining--
	if *remaining < 0 {
		return jsontree.ErrTooManyValues
	} else if depth > event.MaxDepth {
		return errTooDeep
	}
	fields := descriptor.Fields()
	visitBytesFields(message, func(number protowire.Number, value []byte) bool {
		if field := fields.ByNumber(number); field != nil && field.Message() != nil {
			err = countMessages(value, field.Message(), remaining, depth+1)
		}
		return err == nil
	})
	return err
}

// formatID returns a trace or span id of size bytes in hexadecimal. OTLP/JSON has
// it in hexadecimal already, which decodeScalar has decoded as base64.
func formatID(id []byte, size int) string {
	if len(id) == base64.StdEncoding.DecodedLen(hex.EncodedLen(size)) {
		return string(bytes.ToLower(base64.StdEncoding.AppendEncode(nil, id)))
	}
	return hex.EncodeToString(id[:min(len(id), size)])
}
