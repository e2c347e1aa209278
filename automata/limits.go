package automata

import (
	"fmt"
	"regexp/syntax"
)

// The limits of [Compile].
const (
	MaxPatterns     = 1_000_000
	MaxPatternBytes = 256 << 10
	MaxTotalBytes   = 64 << 20
	// MaxExpansion limits a pattern's characters and operators after its counted
	// repeats are expanded.
	MaxExpansion = 500_000
)

// The default and the maximum of [WithStreamWindow], in bytes.
const (
	DefaultStreamWindow = 64 << 10
	MaxStreamWindow     = 256 << 20
)

// DefaultCacheBytes bounds the DFA states of a set, which all of its scanners share.
const DefaultCacheBytes = 32 << 20

func checkTotals(patterns []string) error {
	if len(patterns) > MaxPatterns {
		return fmt.Errorf("pattern count %d exceeds the limit of %d: split them into several sets", len(patterns), MaxPatterns)
	}
	total := 0
	for _, p := range patterns {
		if len(p) <= MaxPatternBytes { // checkLength names the others
			total += len(p)
		}
	}
	if total > MaxTotalBytes {
		return fmt.Errorf("total pattern length of %d bytes exceeds the limit of %d: split them into several sets", total, MaxTotalBytes)
	}
	return nil
}

func checkLength(pattern string) error {
	if len(pattern) > MaxPatternBytes {
		return fmt.Errorf("length of %d bytes exceeds the limit of %d: split it into several patterns", len(pattern), MaxPatternBytes)
	}
	return nil
}

func checkExpansion(re *syntax.Regexp) error {
	if n := countExpandedNodes(re); n > MaxExpansion {
		return fmt.Errorf("its repeats expand to %d elements, more than the limit of %d: lower their counts", n, MaxExpansion)
	}
	return nil
}

// countExpandedNodes returns the size of re with its counted repeats expanded.
func countExpandedNodes(re *syntax.Regexp) int {
	if re.Op == syntax.OpLiteral {
		return len(re.Rune)
	}
	n := 1
	for _, sub := range re.Sub {
		n += countExpandedNodes(sub)
	}
	if re.Op == syntax.OpRepeat {
		n *= max(re.Min, re.Max, 1)
	}
	return n
}
