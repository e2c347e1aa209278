package toolcall

import (
	"fmt"
	"slices"
	"strings"
)

// A NameSet is a set of tool names. Letter case is ignored, and * in an entry
// matches any sequence of characters. The zero NameSet is empty.
type NameSet struct {
	literals map[string]bool
	patterns [][]string // each split at its asterisks
}

// NewNameSet returns the set of entries. It returns an error for an entry with
// other pattern syntax than *, which would match no tool.
func NewNameSet(entries []string) (NameSet, error) {
	set := NameSet{literals: make(map[string]bool, len(entries))}
	for _, entry := range entries {
		switch {
		case strings.ContainsAny(entry, "?[]{}()|,^$") || strings.Contains(entry, "_.*"):
			return NameSet{}, fmt.Errorf("%q is not a tool name; the only wildcard is *, as in mcp__docs__*", entry)
		case strings.Contains(entry, "*"):
			set.patterns = append(set.patterns, strings.Split(strings.ToLower(entry), "*"))
		default:
			set.literals[strings.ToLower(entry)] = true
		}
	}
	return set, nil
}

// Contains reports whether an entry matches the whole of name.
func (s NameSet) Contains(name string) bool {
	name = strings.ToLower(name)
	return s.literals[name] || slices.ContainsFunc(s.patterns, func(pieces []string) bool {
		rest, ok := strings.CutPrefix(name, pieces[0])
		for i := 1; ok && i < len(pieces)-1; i++ {
			_, rest, ok = strings.Cut(rest, pieces[i])
		}
		return ok && strings.HasSuffix(rest, pieces[len(pieces)-1])
	})
}
