// Package lazyregexp compiles regular expressions on first use. A package variable
// that is compiled at start-up adds to the latency of every run of a hook.
package lazyregexp

import (
	"regexp"
	"sync"
)

// New returns a function that returns the compiled pattern, and panics if it is invalid.
func New(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
