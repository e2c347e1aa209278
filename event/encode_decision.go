package event

import (
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// MarshalJSON returns the result of [Decision.AppendJSON].
func (d Decision) MarshalJSON() ([]byte, error) { return d.AppendJSON(nil), nil }

// AppendJSON appends the decision to dst as a JSON object, with no newline. It
// is hand-written because it is on the hot path: BenchmarkEncode compares it
// with the standard library.
func (d *Decision) AppendJSON(dst []byte) []byte {
	dst = append(dst, '{')
	if d.ID != (ID{}) {
		dst = append(dst, `"id":`...)
		dst = append(d.ID.appendJSON(dst), ',')
	}
	dst = appendStringMember(dst, `"session":`, d.Session)
	dst = appendStringMember(dst, `"kind":`, d.Kind.String())
	dst = appendStringMember(dst, `"action":`, string(d.Action))
	dst = appendStringMember(dst, `"reason":`, string(d.Reason))
	dst = append(dst, `"restricted":`...)
	dst = append(strconv.AppendBool(dst, d.Restricted), ',')
	if d.Monitor {
		dst = append(dst, `"monitor":true,`...)
	}
	if d.Repeat {
		dst = append(dst, `"repeat":true,`...)
	}
	if len(d.Signals) > 0 {
		dst = append(dst, `"signals":[`...)
		for i := range d.Signals {
			dst = append(d.Signals[i].appendJSON(dst), ',')
		}
		dst = append(closeContainer(dst, ']'), ',')
	}
	dst = appendStringMember(dst, `"detail":`, d.Detail)
	if d.Part != nil {
		dst = appendNumberMember(dst, `"part":`, int64(*d.Part))
	}
	if d.Start != 0 {
		dst = appendNumberMember(dst, `"start":`, int64(d.Start))
	}
	if d.End != 0 {
		dst = appendNumberMember(dst, `"end":`, int64(d.End))
	}
	if !d.Time.IsZero() {
		dst = append(dst, `"time":`...)
		dst = append(d.Time.appendJSON(dst), ',')
	}
	dst = appendStringMember(dst, `"agent":`, d.Agent)
	dst = appendStringMember(dst, `"tool":`, d.Tool)
	dst = appendStringMember(dst, `"origin":`, d.Origin)
	dst = appendStringMember(dst, `"trust":`, string(d.Trust))
	dst = appendStringMember(dst, `"rule_set":`, d.RuleSet)
	dst = appendStringMember(dst, `"policy_version":`, d.PolicyVersion)
	dst = appendStringMember(dst, `"content":`, d.Content)
	if d.Traced {
		dst = append(dst, `"traced":true,`...)
	}
	dst = appendStringMember(dst, `"trace_id":`, d.TraceID)
	dst = appendStringMember(dst, `"span_id":`, d.SpanID)
	if d.Topic != "" {
		dst = appendStringMember(dst, `"topic":`, d.Topic)
		dst = appendNumberMember(dst, `"partition":`, int64(d.Partition))
		dst = appendNumberMember(dst, `"offset":`, d.Offset)
	}
	return closeContainer(dst, '}')
}

func (s *Signal) appendJSON(dst []byte) []byte {
	dst = appendStringMember(append(dst, '{'), `"rule":`, s.Rule)
	dst = appendStringMember(dst, `"category":`, s.Category)
	dst = append(dst, `"confidence":`...)
	dst = append(strconv.AppendFloat(dst, s.Confidence, 'f', -1, 64), ',')
	dst = appendNumberMember(dst, `"part":`, int64(s.Part))
	dst = appendNumberMember(dst, `"start":`, int64(s.Start))
	dst = appendNumberMember(dst, `"end":`, int64(s.End))
	if s.Monitor {
		dst = append(dst, `"monitor":true,`...)
	}
	return closeContainer(dst, '}')
}

// closeContainer replaces the trailing comma of dst with bracket.
func closeContainer(dst []byte, bracket byte) []byte {
	dst[len(dst)-1] = bracket
	return dst
}

// appendStringMember appends key, value and a comma, unless value is empty. key
// includes its quotes and colon.
func appendStringMember(dst []byte, key, value string) []byte {
	if value == "" {
		return dst
	}
	return append(appendString(append(dst, key...), value), ',')
}

// appendNumberMember appends key, value and a comma. key includes its quotes
// and colon.
func appendNumberMember(dst []byte, key string, value int64) []byte {
	return append(strconv.AppendInt(append(dst, key...), value, 10), ',')
}

// appendString appends s as a JSON string. It also escapes every non-graphic
// character, because senders choose the names in a decision and people read
// decisions in a terminal. Invalid UTF-8 becomes U+FFFD.
func appendString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	// The prefix of printable ASCII that needs no escaping is copied at once.
	plain := 0
	for plain < len(s) && s[plain]-' ' < 0x7f-' ' && s[plain] != '"' && s[plain] != '\\' {
		plain++
	}
	dst = append(dst, s[:plain]...)
	for _, r := range s[plain:] {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case unicode.IsGraphic(r):
			dst = utf8.AppendRune(dst, r)
		default:
			const hex = "0123456789abcdef"
			for _, u := range utf16.AppendRune(make([]uint16, 0, 2), r) {
				dst = append(dst, '\\', 'u', hex[u>>12], hex[u>>8&15], hex[u>>4&15], hex[u&15])
			}
		}
	}
	return append(dst, '"')
}
