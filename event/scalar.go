package event

import (
	"encoding/json/v2"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// An ID is the identifier that a sender gave an event: a string or a number,
// which the decision repeats with the same JSON type.
type ID struct {
	Value  string
	Number bool // Value is the text of a JSON number
}

// String returns id.Value.
func (id ID) String() string { return id.Value }

func (id ID) appendJSON(dst []byte) []byte {
	if id.Number {
		return append(dst, id.Value...)
	}
	return appendString(dst, id.Value)
}

// MarshalJSON encodes the ID as a JSON string or number.
func (id ID) MarshalJSON() ([]byte, error) { return id.appendJSON(nil), nil }

// UnmarshalJSON decodes a JSON string or number.
func (id *ID) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && startsNumber(data[0]) {
		*id = ID{Value: string(data), Number: true}
		return nil
	}
	*id = ID{}
	return json.Unmarshal(data, &id.Value, lenientJSON)
}

// A Time is the timestamp of an event. A decision repeats it in the sender's
// format.
type Time struct {
	At       time.Time
	original ID // the value as sent; empty if the Time was constructed in Go
}

// IsZero reports whether the event had no time.
func (t Time) IsZero() bool { return t.At.IsZero() }

// Equal reports whether t and u are the same instant.
func (t Time) Equal(u Time) bool { return t.At.Equal(u.At) }

func (t Time) appendJSON(dst []byte) []byte {
	if t.original.Value != "" {
		return t.original.appendJSON(dst)
	}
	dst = t.At.UTC().AppendFormat(append(dst, '"'), time.RFC3339Nano)
	return append(dst, '"')
}

// MarshalJSON encodes the time as it was sent, or else in RFC 3339.
func (t Time) MarshalJSON() ([]byte, error) { return t.appendJSON(nil), nil }

// UnmarshalJSON decodes a calendar time or a Unix time.
func (t *Time) UnmarshalJSON(data []byte) (err error) {
	var original ID
	if err := original.UnmarshalJSON(data); err != nil {
		return err
	}
	*t, err = parseTime(original)
	return err
}

var errInvalidTime = errors.New("time must be ISO 8601, an HTTP date, or a Unix time in seconds, milliseconds, microseconds or nanoseconds")

// parseTime parses a Unix time or one of timeLayouts. An empty value gives the
// zero Time.
func parseTime(original ID) (Time, error) {
	s := original.Value
	if s == "" {
		return Time{}, nil
	}
	parse := parseUnixTime
	if strings.Contains(s, ":") || len(s) >= len(time.DateOnly) && (s[4] == '-' || s[8] == 'T') {
		parse = parseCalendarTime
	}
	at, ok := parse(s)
	if !ok {
		return Time{}, errInvalidTime
	}
	return Time{at, original}, nil
}

// parseUnixTime parses seconds, milliseconds, microseconds or nanoseconds, which
// it distinguishes by magnitude.
func parseUnixTime(s string) (at time.Time, ok bool) {
	// As seconds this is in the year 5138, and as milliseconds in 1973.
	const maxSeconds, subsecondUnitCount = 1e11, 3

	n, err := strconv.ParseFloat(s, 64)
	for i := 0; i < subsecondUnitCount && n >= maxSeconds; i++ {
		n /= 1000
	}
	return time.UnixMicro(int64(math.Round(n * 1e6))).UTC(), err == nil && n >= 0 && n < maxSeconds
}

// timeLayouts holds the accepted layouts, the commonest first. Each also accepts
// fractional seconds.
var timeLayouts = func() (layouts []string) {
	for _, dateTime := range []string{"2006-01-02T15:04:05", time.DateTime, "2006-01-02T15:04", "2006-01-02 15:04", "20060102T150405"} {
		for _, zone := range []string{"Z07:00", "", "Z0700", "Z07", " Z07:00", " Z0700", " MST", " Z0700 MST"} {
			layouts = append(layouts, dateTime+zone)
		}
	}
	return append(layouts, time.DateOnly, time.RFC1123, time.RFC1123Z, time.ANSIC, time.UnixDate)
}()

// parseCalendarTime parses one of timeLayouts. A time with no numeric zone is
// read as UTC, so that the result does not depend on the machine.
func parseCalendarTime(s string) (at time.Time, ok bool) {
	s, _, _ = strings.Cut(s, "[") // RFC 9557 appends the zone's name
	s = strings.ToUpper(s)
	for _, layout := range timeLayouts {
		if at, err := time.ParseInLocation(layout, s, time.UTC); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}
