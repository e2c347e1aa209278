package otlp

import (
	"encoding/base64"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"sluice/internal/input/jsontree"
)

// This file implements protobuf's JSON mapping for the field types of OTLP. It reads
// the tree that the limits were checked on, where protojson would parse the text again
// (see BenchmarkDecodeJSON). Invalid UTF-8 and lone surrogates become U+FFFD, or one
// tool result could hide the whole request.

// decodeMessage sets the fields of message from object, and reports whether that is
// valid. It skips unknown members and enumerations, which no event depends on.
func decodeMessage(object jsontree.Value, message protoreflect.Message) (isValid bool) {
	if !object.IsObject() {
		return false
	}
	fields := message.Descriptor().Fields()
	var seenFields uint64 // a bit for each field's index; no OTLP message has 64 fields
	for _, member := range object.Children() {
		name := member.Name()
		field := fields.ByJSONName(name)
		if field == nil {
			field = fields.ByTextName(name)
		}
		if field == nil || field.Enum() != nil || !member.Exists() {
			continue
		}
		// Of two values, the host may use the one that would not be scanned.
		oneof := field.ContainingOneof()
		if seenFields&(1<<field.Index()) != 0 || oneof != nil && message.WhichOneof(oneof) != nil || !decodeField(member, message, field) {
			return false
		}
		seenFields |= 1 << field.Index()
	}
	return true
}

// decodeField sets one field of message from value, and reports whether that is valid.
func decodeField(value jsontree.Value, message protoreflect.Message, field protoreflect.FieldDescriptor) (isValid bool) {
	switch {
	case field.IsList():
		return value.IsArray() && decodeList(value, message.Mutable(field).List(), field.Kind())
	case field.Kind() == protoreflect.MessageKind:
		return decodeMessage(value, message.Mutable(field).Message())
	}
	scalar, isValid := decodeScalar(value, field.Kind())
	if isValid {
		message.Set(field, scalar)
	}
	return isValid
}

// decodeList appends the elements of array to list, and reports whether all are valid.
func decodeList(array jsontree.Value, list protoreflect.List, kind protoreflect.Kind) (isValid bool) {
	for _, element := range array.Children() {
		if kind == protoreflect.MessageKind {
			if !decodeMessage(element, list.AppendMutable().Message()) {
				return false
			}
			continue
		}
		scalar, isValid := decodeScalar(element, kind)
		if !isValid {
			return false
		}
		list.Append(scalar)
	}
	return true
}

// decodeScalar converts value to a scalar of kind. A number may be written as a string.
func decodeScalar(value jsontree.Value, kind protoreflect.Kind) (scalar protoreflect.Value, isValid bool) {
	text := value.Text()
	switch kind {
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(text), value.IsString()
	case protoreflect.BytesKind:
		encoding := base64.RawStdEncoding
		if strings.ContainsAny(text, "-_") {
			encoding = base64.RawURLEncoding
		}
		decoded, err := encoding.DecodeString(strings.TrimRight(text, "="))
		return protoreflect.ValueOfBytes(decoded), err == nil && value.IsString()
	case protoreflect.BoolKind:
		valueKind := value.Raw.Kind()
		return protoreflect.ValueOfBool(valueKind == 't'), valueKind == 't' || valueKind == 'f'
	case protoreflect.DoubleKind:
		number, err := strconv.ParseFloat(text, 64)
		return protoreflect.ValueOfFloat64(number), err == nil
	case protoreflect.Int32Kind:
		number, err := strconv.ParseInt(normalizeInteger(text), 10, 32)
		return protoreflect.ValueOfInt32(int32(number)), err == nil
	case protoreflect.Int64Kind:
		number, err := strconv.ParseInt(normalizeInteger(text), 10, 64)
		return protoreflect.ValueOfInt64(number), err == nil
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		number, err := strconv.ParseUint(normalizeInteger(text), 10, 32)
		return protoreflect.ValueOfUint32(uint32(number)), err == nil
	case protoreflect.Fixed64Kind:
		number, err := strconv.ParseUint(normalizeInteger(text), 10, 64)
		return protoreflect.ValueOfUint64(number), err == nil
	default:
		return protoreflect.Value{}, false
	}
}

// normalizeInteger returns the digits of an integer that has a fraction or an exponent,
// such as 1.7e18, and any other text unchanged.
func normalizeInteger(text string) string {
	if !strings.ContainsAny(text, ".eE") {
		return text
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || number != math.Trunc(number) {
		return text
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}
