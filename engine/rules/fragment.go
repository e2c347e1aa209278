package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/internal/fileio/yamlfile"
)

// A fragmentExpander replaces {{name}} in the patterns of one file.
type fragmentExpander struct {
	local    map[string]stringList // the file's fragments, which take precedence
	shared   map[string]stringList // those of all files loaded together
	expanded map[string]string     // "" while a fragment is being expanded
}

func newFragmentExpander(local, shared map[string]stringList) *fragmentExpander {
	return &fragmentExpander{local: local, shared: shared, expanded: map[string]string{}}
}

func (e *fragmentExpander) isDefined(name string) bool { return e.shared[name] != nil }

// expandPattern expands the fragments in source. If no fragment is defined at
// all, double braces mean what they mean to package regexp.
func (e *fragmentExpander) expandPattern(source string) (string, error) {
	var out strings.Builder
	for len(e.shared) > 0 && out.Len() <= maxPatternBytes {
		before, rest, _ := strings.Cut(source, "{{")
		name, after, closed := strings.Cut(rest, "}}")
		if !closed {
			break
		}
		if !isFragmentName(name) {
			out.WriteString(source[:len(before)+1])
			source = source[len(before)+1:]
			continue
		}
		body, err := e.expandFragment(name)
		if err != nil {
			return "", err
		}
		out.WriteString(before)
		out.WriteString(body)
		source = after
	}
	if out.Len()+len(source) > maxPatternBytes {
		return "", fmt.Errorf("a pattern may have at most %d KiB, fragments included", maxPatternBytes>>10)
	}
	return out.String() + source, nil
}

func isFragmentName(s string) bool {
	return s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}

// expandFragment returns the named fragment as one non-capturing group.
func (e *fragmentExpander) expandFragment(name string) (string, error) {
	body, started := e.expanded[name]
	switch {
	case body != "":
		return body, nil
	case started:
		return "", fmt.Errorf("fragment %q contains itself", name)
	case !e.isDefined(name):
		nearest := yamlfile.FindNearestName(name, slices.Sorted(maps.Keys(e.shared)))
		return "", fmt.Errorf("unknown fragment %q; did you mean %q?", name, nearest)
	}
	alternatives := e.local[name]
	if alternatives == nil {
		alternatives = e.shared[name]
	}
	e.expanded[name] = ""
	body, err := e.expandPattern("(?:" + strings.Join(alternatives, "|") + ")")
	e.expanded[name] = body
	return body, err
}

// expandPhrase is expandPattern followed by [ExpandPhrase].
func (e *fragmentExpander) expandPhrase(source string) (string, error) {
	pattern, err := e.expandPattern(source)
	if err != nil || pattern == "" {
		return "", err
	}
	return ExpandPhrase(pattern), nil
}

// ExpandPhrase turns the shorthand of a rule's `phrases` into a pattern: letter
// case is ignored, and each space outside a class matches a run of whitespace.
func ExpandPhrase(phrase string) string {
	out := append(make([]byte, 0, len(phrase)*5/4+4), "(?i)"...)
	inClass := false
	for i := 0; i < len(phrase); i++ {
		switch c := phrase[i]; {
		case c == '\\' && i+1 < len(phrase):
			i++
			out = append(out, c, phrase[i])
		case c != ' ' || inClass:
			inClass = c == '[' || inClass && c != ']'
			out = append(out, c)
		case strings.HasPrefix(phrase[i:], " ?") || strings.HasPrefix(phrase[i:], " *"):
			i++
			out = append(out, `\s*`...)
		case strings.HasPrefix(phrase[i:], " +"):
			out = append(out, `\s`...)
		default:
			out = append(out, `\s+`...)
		}
	}
	return string(out)
}
