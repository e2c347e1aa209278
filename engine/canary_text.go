package engine

import "strings"

// RemoveCanaries returns text with a space in place of each canary that it holds
// unencoded. It is for the text in which a canary was planted.
func RemoveCanaries(text string) string {
	var result strings.Builder
	for {
		index := strings.Index(text, canaryPrefix)
		if index < 0 {
			return result.String() + text
		}
		if end := index + canaryLength; end <= len(text) && startsWithCanary([]byte(text[index:end])) {
			result.WriteString(text[:index] + " ")
			text = text[end:]
		} else {
			result.WriteString(text[:index+1])
			text = text[index+1:]
		}
	}
}
