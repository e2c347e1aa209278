package otlp

import (
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"sluice/internal/input/jsontree"
)

var referenceOptions = protojson.UnmarshalOptions{DiscardUnknown: true}

func readCaptures(t testing.TB) (captures []string) {
	paths, _ := filepath.Glob("../testdata/otlp/*.json")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		captures = append(captures, string(data))
	}
	if len(captures) == 0 {
		t.Fatal("there are no captures")
	}
	return captures
}

func clearEnums(message proto.Message) {
	_ = protorange.Range(message.ProtoReflect(), func(values protopath.Values) error { // the callback never fails
		if nested, isMessage := values.Index(-1).Value.Interface().(protoreflect.Message); isMessage {
			for i := range nested.Descriptor().Fields().Len() {
				if field := nested.Descriptor().Fields().Get(i); field.Enum() != nil {
					nested.Clear(field)
				}
			}
		}
		return nil
	})
}

func TestDecodeMessageAgreesWithProtojson(t *testing.T) {
	texts := readCaptures(t)
	for _, members := range []string{
		`"name":"a\u00e9\n"`, `"name":1`, `"name":null`, `"name":"a","name":"b"`, `"unknown":[{}]`, `"kind":"SPAN_KIND_CLIENT"`,
		`"start_time_unix_nano":1700000000000000001`, `"startTimeUnixNano":"1.7e18"`, `"startTimeUnixNano":1.5`, `"startTimeUnixNano":-1`,
		`"flags":4294967296`, `"flags":"256"`, `"flags":{}`, `"traceId":"ab-_"`, `"traceId":"YQ=="`, `"traceId":"YQ"`, `"traceId":"!"`, `"traceId":1234`,
		`"attributes":{}`, `"attributes":[null]`, `"attributes":[],"attributes":[]`, `"status":[]`,
	} {
		texts = append(texts, `{"resourceSpans":[{"scopeSpans":[{"spans":[{`+members+`}]}]}]}`)
	}
	for _, members := range []string{
		`"boolValue":false`, `"boolValue":"true"`, `"intValue":"-3"`, `"doubleValue":"-Infinity"`, `"doubleValue":1e-3`, `"doubleValue":true`,
		`"stringValue":"","bytesValue":"YQ=="`, `"stringValue":"a","string_value":"b"`, `"stringValue":null,"intValue":0`,
		`"arrayValue":{"values":[{"kvlistValue":{"values":[{"key":"k","value":{}}]}}]}`,
	} {
		texts = append(texts, `{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"body":{`+members+`}}]}]}]}`)
	}
	for _, text := range texts {
		root, err := jsontree.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		var actual, expected exportRequest
		for _, pair := range [][2]proto.Message{{&actual.traces, &expected.traces}, {&actual.logs, &expected.logs}} {
			isValid, referenceErr := decodeMessage(root, pair[0].ProtoReflect()), referenceOptions.Unmarshal([]byte(text), pair[1])
			clearEnums(pair[1])
			if isValid != (referenceErr == nil) || isValid && !proto.Equal(pair[0], pair[1]) {
				t.Errorf("%.150s: isValid is %t, protojson's error is %v, or the messages differ", text, isValid, referenceErr)
			}
		}
	}
}

// BenchmarkDecodeJSON times both decoders, without the parse that checks the limits.
func BenchmarkDecodeJSON(b *testing.B) {
	text := []byte(readCaptures(b)[0])
	root, _ := jsontree.Parse(text)
	b.Run("tree", func(b *testing.B) {
		for b.Loop() {
			decodeMessage(root, new(exportRequest).traces.ProtoReflect())
		}
	})
	b.Run("protojson", func(b *testing.B) {
		for b.Loop() {
			_ = referenceOptions.Unmarshal(text, &new(exportRequest).traces)
		}
	})
}
