package check

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"sluice/internal/console"
	"sluice/internal/lazyregexp"
)

// Limits on a JSON path, which bound its length and the time to find it.
const (
	maxPathDepth = 32
	maxNameRunes = 80
)

// A position is a line and a column in code points, both from 1.
type position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

func findPosition(text []byte, offset int) position {
	before := text[:offset]
	return position{bytes.Count(before, []byte("\n")) + 1, utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1}
}

// A jsonLocation identifies a value of a JSON document. It is zero in any other document.
type jsonLocation struct {
	// Path is a JSONPath, such as $.tools[2].description.
	Path string `json:"json_path,omitempty"`
	// Name is the member "name" of the innermost enclosing object that has one, such as a tool.
	Name string `json:"name,omitempty"`
}

func (l jsonLocation) formatLocation() string {
	if l.Name == "" {
		return l.Path
	}
	return fmt.Sprintf("%s (%s)", l.Path, l.Name)
}

// formatHeading returns the line above the snippets at l, or "" if l is zero.
func (l jsonLocation) formatHeading() string {
	if l.Path == "" {
		return ""
	}
	return "At " + console.EscapeLine(l.formatLocation()) + ":\n"
}

// parseJSON returns the root of text, which does not exist unless text is valid JSON.
func parseJSON(text []byte) gjson.Result {
	if !jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return gjson.Result{}
	}
	return gjson.ParseBytes(text)
}

var identifierPattern = lazyregexp.New(`^[A-Za-z_]\w*$`)

// findJSONLocation returns the location of the innermost member or element of root
// that ends after the byte offset.
func findJSONLocation(root gjson.Result, offset int) (location jsonLocation) {
	if root.Type != gjson.JSON {
		return location
	}
	location.Path = "$"
	for depth, parent := 0, root; depth < maxPathDepth && parent.Type == gjson.JSON && parent.Index <= offset; depth++ {
		if name := parent.Get("name"); name.Type == gjson.String {
			location.Name = truncateName(name.Str)
		}
		var key, child gjson.Result
		for k, v := range parent.ForEach {
			if offset < v.Index+len(v.Raw) {
				key, child = k, v
				break
			}
		}
		switch name := truncateName(key.Str); {
		case !child.Exists():
		case parent.IsArray():
			location.Path += fmt.Sprintf("[%d]", key.Int())
		case identifierPattern().MatchString(name):
			location.Path += "." + name
		default:
			location.Path += fmt.Sprintf("[%q]", name)
		}
		parent = child
	}
	return location
}

func truncateName(name string) string { return fmt.Sprintf("%.*s", maxNameRunes, name) }
