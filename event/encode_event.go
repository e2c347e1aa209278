package event

import (
	"encoding/json/jsontext"
	"fmt"
	"strings"
	"sync"
)

// Fields holds the wire fields of an event, for a program that sends events.
// Nothing is validated when it is encoded: that is the job of the [Decoder].
//
// Each [jsontext.Value] must hold one JSON value, such as the result of
// [JSONString]. An empty field is omitted, so an empty text must be given as
// JSONString("") and absent arguments as null.
type Fields struct {
	ID        jsontext.Value // a string or a number
	Session   string
	Agent     string
	Kind      string         // the result of [Kind.String]
	Time      jsontext.Value // RFC 3339, or Unix seconds or milliseconds
	Skill     string
	Host      string
	Workspace string
	Tool      string
	Origin    string
	TraceID   string
	SpanID    string
	Turn      Turn
	After     jsontext.Value // an array of ids
	Signals   jsontext.Value // an array of objects with "rule" and "confidence"
	Links     jsontext.Value // an object whose values are strings
	ReadOnly  bool
	Args      jsontext.Value // an object, or a string that contains one
	Text      jsontext.Value // any value
	Gene      jsontext.Value
	Genome    jsontext.Value
}

// AppendJSON appends the event to dst as a JSON object, with no trailing
// newline. Members are written in the order of the struct's fields, so that a
// request truncated in its payload still names its session.
//
// Each [jsontext.Value] is copied verbatim, and invalid UTF-8 is preserved. The
// result is a single line unless one of the values contains a newline.
func (f *Fields) AppendJSON(dst []byte) []byte {
	dst = append(dst, '{')
	emptyLength := len(dst)
	dst = appendRawField(dst, fieldID, f.ID)
	dst = appendStringField(dst, fieldSession, f.Session)
	dst = appendStringField(dst, fieldAgent, f.Agent)
	dst = appendStringField(dst, fieldKind, f.Kind)
	dst = appendRawField(dst, fieldTime, f.Time)
	dst = appendStringField(dst, fieldSkill, f.Skill)
	dst = appendStringField(dst, fieldHost, f.Host)
	dst = appendStringField(dst, fieldWorkspace, f.Workspace)
	dst = appendStringField(dst, fieldTool, f.Tool)
	dst = appendStringField(dst, fieldOrigin, f.Origin)
	dst = appendStringField(dst, fieldTraceID, f.TraceID)
	dst = appendStringField(dst, fieldSpanID, f.SpanID)
	dst = appendStringField(dst, fieldTurn, string(f.Turn))
	dst = appendRawField(dst, fieldAfter, f.After)
	dst = appendRawField(dst, fieldSignals, f.Signals)
	dst = appendRawField(dst, fieldLinks, f.Links)
	if f.ReadOnly {
		dst = appendRawField(dst, fieldReadOnly, jsontext.Value("true"))
	}
	dst = appendRawField(dst, fieldArgs, f.Args)
	dst = appendRawField(dst, fieldText, f.Text)
	dst = appendRawField(dst, fieldGene, f.Gene)
	dst = appendRawField(dst, fieldGenome, f.Genome)
	if len(dst) == emptyLength {
		return append(dst, '}')
	}
	return closeContainer(dst, '}')
}

// appendRawField appends one member and a comma, unless value is empty.
func appendRawField(dst []byte, key field, value jsontext.Value) []byte {
	if len(value) == 0 {
		return dst
	}
	dst = append(dst, '"')
	dst = append(dst, fieldNames[key]...)
	dst = append(dst, '"', ':')
	dst = append(dst, value...)
	return append(dst, ',')
}

// appendStringField appends one member and a comma, unless value is empty.
func appendStringField(dst []byte, key field, value string) []byte {
	if value == "" {
		return dst
	}
	return appendRawField(dst, key, JSONString(value))
}

// JSONString returns s as a JSON string. It escapes only quotes, backslashes
// and control characters. Unlike [jsontext.AppendQuote], it preserves invalid
// UTF-8, so that the scanner sees the same bytes as the agent.
func JSONString(s string) jsontext.Value {
	escaped := stringEscaper().Replace(s)
	quoted := make(jsontext.Value, 0, len(escaped)+len(`""`))
	quoted = append(quoted, '"')
	quoted = append(quoted, escaped...)
	return append(quoted, '"')
}

// stringEscaper replaces the bytes that a JSON string cannot contain. Where two
// pairs have the same key, the first takes precedence.
var stringEscaper = sync.OnceValue(func() *strings.Replacer {
	pairs := []string{`"`, `\"`, `\`, `\\`, "\n", `\n`, "\t", `\t`}
	for control := range rune(' ') {
		pairs = append(pairs, string(control), fmt.Sprintf(`\u%04x`, control))
	}
	return strings.NewReplacer(pairs...)
})
