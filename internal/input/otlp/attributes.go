package otlp

import (
	"encoding/json/jsontext"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"

	"sluice/internal/input/jsontree"
)

// attributes are those of a span, log record or resource.
type attributes []*commonpb.KeyValue

// get returns the value of the first of keys that is present, or nil.
func (a attributes) get(keys ...string) *commonpb.AnyValue {
	for _, key := range keys {
		for _, attribute := range a {
			if attribute.GetKey() == key {
				return attribute.GetValue()
			}
		}
	}
	return nil
}

// getText returns the first non-empty string or integer among the values of keys.
func (a attributes) getText(keys ...string) string {
	for _, key := range keys {
		value := a.get(key)
		if integer, ok := value.GetValue().(*commonpb.AnyValue_IntValue); ok {
			return strconv.FormatInt(integer.IntValue, 10)
		} else if text := value.GetStringValue(); text != "" {
			return text
		}
	}
	return ""
}

// parseJSON returns an attribute that is either structured or JSON text.
func (a attributes) parseJSON(key string) (jsontree.Value, error) {
	value := a.get(key)
	if text := value.GetStringValue(); text != "" {
		return jsontree.Parse([]byte(text))
	}
	if value.GetArrayValue() == nil && value.GetKvlistValue() == nil {
		return jsontree.Value{}, nil
	}
	return convertValue(value), nil
}

// convertValue returns value as JSON, or the absent value for nil.
func convertValue(value *commonpb.AnyValue) jsontree.Value {
	if value.GetValue() == nil {
		return jsontree.Value{}
	}
	raw := appendJSON(nil, value)
	if raw[0] == '"' {
		return jsontree.Value{Raw: raw}
	}
	tree, err := jsontree.Parse(raw)
	if err != nil { // past a limit of the parser; as a string it is still scanned
		return jsontree.NewString(string(raw))
	}
	return tree
}

func appendJSON(dst []byte, value *commonpb.AnyValue) []byte {
	switch v := value.GetValue().(type) {
	case *commonpb.AnyValue_StringValue:
		return appendString(dst, v.StringValue)
	case *commonpb.AnyValue_BytesValue:
		return appendString(dst, string(v.BytesValue))
	case *commonpb.AnyValue_BoolValue:
		return strconv.AppendBool(dst, v.BoolValue)
	case *commonpb.AnyValue_IntValue:
		return strconv.AppendInt(dst, v.IntValue, 10)
	case *commonpb.AnyValue_DoubleValue:
		if !math.IsNaN(v.DoubleValue) && !math.IsInf(v.DoubleValue, 0) {
			return strconv.AppendFloat(dst, v.DoubleValue, 'g', -1, 64)
		}
	case *commonpb.AnyValue_ArrayValue:
		dst = append(dst, '[')
		for i, element := range v.ArrayValue.GetValues() {
			dst = appendJSON(appendSeparator(dst, i), element)
		}
		return append(dst, ']')
	case *commonpb.AnyValue_KvlistValue:
		dst = append(dst, '{')
		for i, member := range v.KvlistValue.GetValues() {
			dst = append(appendString(appendSeparator(dst, i), member.GetKey()), ':')
			dst = appendJSON(dst, member.GetValue())
		}
		return append(dst, '}')
	}
	return append(dst, "null"...)
}

func appendString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(slices.Grow(dst, len(s)+len(s)/8), s) // invalid UTF-8 becomes U+FFFD
	return dst
}

func appendSeparator(dst []byte, index int) []byte {
	if index == 0 {
		return dst
	}
	return append(dst, ',')
}

// splitList returns the elements of a list that is flattened to the keys
// "PREFIX.INDEX.REST", in the order of their indexes. An element's keys are the
// RESTs, without elementPrefix.
func (a attributes) splitList(prefix, elementPrefix string) []attributes {
	elements := map[int]attributes{}
	for _, attribute := range a {
		suffix, hasPrefix := strings.CutPrefix(attribute.GetKey(), prefix)
		digits, key, _ := strings.Cut(suffix, ".")
		if !hasPrefix {
			continue
		}
		if index, err := strconv.Atoi(digits); err == nil {
			elements[index] = append(elements[index], &commonpb.KeyValue{Key: strings.TrimPrefix(key, elementPrefix), Value: attribute.GetValue()})
		}
	}
	list := make([]attributes, 0, len(elements))
	for _, index := range slices.Sorted(maps.Keys(elements)) {
		list = append(list, elements[index])
	}
	return list
}

// getMember returns the first of keys that is present, as the member name of a JSON object.
func (a attributes) getMember(name string, keys ...string) jsontree.Value {
	return convertValue(a.get(keys...)).WithName(name)
}
