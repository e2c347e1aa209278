package automata

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

// The smallest cache replaces a table during most scans, while other goroutines read it.
func TestScannersThatShareStatesAgreeWithRegexp(t *testing.T) {
	const seedCount, goroutineCount = 30, 4
	for seed := range uint64(seedCount) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			patterns, trees := generator{rand.New(rand.NewPCG(seed, 0))}.generatePatterns()
			cacheBytes := []int{1 << 10, 16 << 10, DefaultCacheBytes}[seed%3]
			o, set := newOracle(patterns), mustCompile(t, patterns, WithCache(NewCache(cacheBytes)))
			var group sync.WaitGroup
			for stream := range uint64(goroutineCount) {
				group.Go(func() {
					g, scanner := generator{rand.New(rand.NewPCG(seed, 1+stream))}, set.NewScanner()
					for range 8 {
						text, ends := g.generateText(trees)
						if actual, expected := scanner.FindAll(nil, text, ends), o.findAll(text, ends); !slices.Equal(actual, expected) {
							t.Errorf("patterns %q in %q: got %v, expected %v", patterns, text, actual, expected)
						}
					}
				})
			}
			group.Wait()
		})
	}
}
