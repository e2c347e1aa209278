package service_test

import (
	"encoding/json/v2"
	"strconv"
	"strings"
)

// queryJSON returns the value at path in document: a string unquoted, a missing
// value as "", and any other value as JSON.
func queryJSON(document, path string) string {
	var root any
	if err := json.Unmarshal([]byte(document), &root); err != nil {
		return err.Error()
	}
	switch value := selectValue(root, path).(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		return string(must(json.Marshal(value, json.Deterministic(true))))
	}
}

// selectValue follows a dot-separated path of member names and array indexes.
// "#" selects from every element of an array, and "[a,b]" selects several paths.
func selectValue(value any, path string) any {
	if path == "" {
		return value
	}
	selected := []any{}
	if strings.HasPrefix(path, "[") {
		for subpath := range strings.SplitSeq(strings.Trim(path, "[]"), ",") {
			selected = append(selected, selectValue(value, subpath))
		}
		return selected
	}
	step, rest, _ := strings.Cut(path, ".")
	switch container := value.(type) {
	case map[string]any:
		return selectValue(container[step], rest)
	case []any:
		for i, element := range container {
			if step == strconv.Itoa(i) {
				return selectValue(element, rest)
			}
			selected = append(selected, selectValue(element, rest))
		}
		if step == "#" {
			return selected
		}
	}
	return nil
}
