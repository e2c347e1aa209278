package kafka

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// FuzzShrinkRecord checks that a record and its stub are valid for another decoder,
// and that one within the limit is unchanged. The low limit makes small values oversized.
func FuzzShrinkRecord(f *testing.F) {
	const maxValueBytes = 32
	for _, record := range []kmsg.Record{
		{Value: []byte(`{"session":"s"}`)},
		{Value: []byte(`{"kind":"tool_result","text":"a long text","session":"s","id":7}`)},
		{Key: []byte("s"), Value: bytes.Repeat([]byte("text "), 8), Headers: []kmsg.Header{{Key: "kind", Value: []byte("tool_result")}}},
	} {
		f.Add(record.AppendTo(nil))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		in := recordStream{Reader: bufio.NewReaderSize(bytes.NewReader(data), maxShrinkFieldBytes)}
		body := in.shrinkRecord(maxValueBytes)
		var original, shrunk kmsg.Record
		if in.err != nil || original.ReadFrom(data) != nil {
			return
		}
		if err := shrunk.ReadFrom(kbin.AppendVarintBytes(nil, body)); err != nil {
			t.Fatalf("%q is not a record: %v", body, err)
		}
		if shrunk.OffsetDelta != original.OffsetDelta {
			t.Errorf("the offset delta is %d, expected %d", shrunk.OffsetDelta, original.OffsetDelta)
		}
		if len(original.Value) <= maxValueBytes && (!bytes.Equal(shrunk.Key, original.Key) || !bytes.Equal(shrunk.Value, original.Value)) {
			t.Errorf("got %+v, expected %+v", shrunk, original)
		}
	})
}
