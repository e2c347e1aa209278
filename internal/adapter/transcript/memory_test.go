package transcript

import (
	"runtime"
	"strings"
	"testing"
)

func TestParsedTranscriptRetainsNoTree(t *testing.T) {
	const message = `{"role":"user","content":[{"type":"text","text":"hi"}],"usage":{"a":1,"b":2,"c":3,"d":[1,2,3,4,5,6,7,8]}}`
	measureHeap := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	for format, text := range map[string]string{
		"lines": strings.Repeat(message+"\n", 10_000),
		"list":  "[" + strings.Repeat(message+",", 10_000) + message + "]",
	} {
		before := measureHeap()
		parsed, err := parseTranscript(format, text)
		if ratio := (float64(measureHeap()) - float64(before)) / float64(len(text)); err != nil || ratio > 4 {
			t.Errorf("%s: retained %.1f times the text's size, expected at most 4; error %v", format, ratio, err)
		}
		runtime.KeepAlive(parsed)
	}
}
