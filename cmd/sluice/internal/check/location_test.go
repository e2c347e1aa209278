package check

import (
	"strings"
	"testing"
)

// FuzzJSONLocation checks that each offset of a JSON document has a heading of one line.
func FuzzJSONLocation(f *testing.F) {
	f.Add([]byte(` {"tools": [{"name": "a\nb", "input schema": {"description": "text"}}, 7, []]}`), uint16(60))
	f.Fuzz(func(t *testing.T, text []byte, offset uint16) {
		root := parseJSON(text)
		heading := findJSONLocation(root, int(offset)%(len(text)+1)).formatHeading()
		if !root.IsObject() && !root.IsArray() {
			return
		}
		if !strings.HasPrefix(heading, "At $") || strings.IndexAny(heading, "\n\r\x1b") != len(heading)-1 {
			t.Errorf("the heading is %q", heading)
		}
	})
}
