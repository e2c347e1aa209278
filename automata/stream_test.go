package automata

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
)

func mustCompile(t testing.TB, patterns []string, opts ...Option) *Set {
	t.Helper()
	set, err := Compile(patterns, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// scanRandomChunks passes text to stream in chunks of random lengths, and finishes it.
func (g generator) scanRandomChunks(stream *Stream, text []byte) (matches []Match) {
	for maxLength := pickRandom(g, 1, 3, 20, 300, 5000, 50_000); len(text) > 0; {
		n := min(g.IntN(maxLength+1), len(text))
		chunk := slices.Clone(text[:n])
		matches, text = stream.Scan(matches, chunk), text[n:]
		clear(chunk)
	}
	return stream.Finish(matches)
}

// assertSameMatches compares got with expected, which is ordered by pattern. The
// sort is stable, so it also checks the order within each pattern.
func (o oracle) assertSameMatches(t testing.TB, text []byte, got, expected []Match) {
	t.Helper()
	slices.SortStableFunc(got, func(a, b Match) int { return cmp.Compare(a.Pattern, b.Pattern) })
	for i := range max(len(got), len(expected)) {
		if got, expected := got[i:min(i+1, len(got))], expected[i:min(i+1, len(expected))]; !slices.Equal(got, expected) {
			m := slices.Concat(expected, got)
			t.Fatalf("got %v, expected %v, where patterns are %#q and %#q and the text from the last start is %.200q",
				got, expected, o[m[0].Pattern], o[m[len(m)-1].Pattern], text[m[len(m)-1].Start:])
		}
	}
}

func TestRandomChunksAgreeWithRegexp(t *testing.T) {
	matchCount := 0
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := generator{rand.New(rand.NewPCG(seed, 1))}
			patterns, trees := g.generatePatterns()
			options := []Option{WithBackend(pickRandom(g, Backends()...)), WithKernel(pickRandom(g, Kernels()...))}
			if seed%3 == 0 { // a cache that keeps overflowing
				options = append(options, WithCache(NewCache(4<<10)))
			}
			o, set := newOracle(patterns), mustCompile(t, patterns, options...)
			stream := set.NewStream()
			for range 8 {
				text, _ := g.generateText(trees)
				text = text[:min(len(text), stream.Window())]
				expected := o.findAll(text, nil)
				matchCount += len(expected)
				o.assertSameMatches(t, text, slices.Collect(set.Matches(text)), expected)
				for range 3 {
					o.assertSameMatches(t, text, g.scanRandomChunks(stream, text), expected)
				}
			}
		})
	}
	if matchCount < int(*seeds) {
		t.Errorf("only %d matches: the generated texts are too weak", matchCount)
	}
}

// With a small window the buffer is compacted often, and long matches are common.
func TestSmallWindowResultsAreIndependentOfChunks(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := generator{rand.New(rand.NewPCG(seed, 2))}
			patterns, trees := g.generatePatterns()
			o, stream := newOracle(patterns), mustCompile(t, patterns, WithStreamWindow(1+g.IntN(100))).NewStream()
			var text []byte
			for len(text) < 3000 {
				text = append(g.appendSampleMatch(text, pickRandom(g, trees...)), g.generateNoise()...)
			}
			whole := stream.Finish(stream.Scan(nil, text))
			slices.SortStableFunc(whole, func(a, b Match) int { return cmp.Compare(a.Pattern, b.Pattern) })
			for range 3 {
				o.assertSameMatches(t, text, g.scanRandomChunks(stream, text), whole)
			}
			expected, hasLongMatch := o.findAll(text, nil), make([]bool, len(patterns))
			for _, m := range expected {
				hasLongMatch[m.Pattern] = hasLongMatch[m.Pattern] || m.End-m.Start > stream.Window()
			}
			isExempt := func(m Match) bool { return hasLongMatch[m.Pattern] }
			o.assertSameMatches(t, text, slices.DeleteFunc(whole, isExempt), slices.DeleteFunc(expected, isExempt))
		})
	}
}

// findWithinBlocks implements the rule in the documentation of Stream, for ASCII text
// and patterns without assertions or empty matches.
func (o oracle) findWithinBlocks(text []byte, window int) (all []Match) {
	for pattern, re := range o {
		anchored := regexp.MustCompile(`^(?:` + re.String() + `)`)
		for start := 0; start < len(text); start++ {
			if span := anchored.FindIndex(text[start:min((start/window+2)*window-1, len(text))]); span != nil {
				all = append(all, Match{Pattern: pattern, Start: start, End: start + span[1]})
				start += span[1] - 1
			}
		}
	}
	return all
}

func TestLongMatchesFollowTheBlockRule(t *testing.T) {
	patterns := []string{`a+`, `<[^>]*>`, `a.*b|a`, `(?s)<.*?needle`, `needle\s+\w+`, `(?s)b.*>|needle|a+ `, `\w+ +needle`}
	o := newOracle(patterns)
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		g := generator{rand.New(rand.NewPCG(seed, 3))}
		stream := mustCompile(t, patterns, WithStreamWindow(1+g.IntN(80))).NewStream()
		var text []byte
		for len(text) < 1500 {
			text = append(text, strings.Repeat(pickRandom(g, "a", "a", " ", "x"), g.IntN(1<<g.IntN(9)))...)
			text = append(text, pickRandom(g, "<", ">", "b", "\n", "needle", " needle ")...)
		}
		o.assertSameMatches(t, text, g.scanRandomChunks(stream, text), o.findWithinBlocks(text, stream.Window()))
	}
}

func TestWindowFitsEveryBoundedPattern(t *testing.T) {
	long := "<" + strings.Repeat("0123456789", DefaultStreamWindow/4) + ">"
	patterns := []string{long, `x(?s:.{1000}){1}y`}
	text := []byte("  " + long + "x" + strings.Repeat("😀", 1000) + "y")
	g := generator{rand.New(rand.NewPCG(0, 4))}
	for pattern, expected := range []Match{{Start: 2, End: 2 + len(long)}, {Start: 2 + len(long), End: len(text)}} {
		stream := mustCompile(t, patterns[pattern:pattern+1], WithStreamWindow(16)).NewStream()
		if got := g.scanRandomChunks(stream, text); !slices.Equal(got, []Match{expected}) {
			t.Errorf("pattern %d: got %v, expected %v", pattern, got, expected)
		}
	}
}

func TestStreamReportsMatchesOnceDecided(t *testing.T) {
	stream := mustCompile(t, []string{`refund`, `\bkey\d+`, `end$`}).NewStream()
	for _, step := range []struct {
		chunk    string
		expected []Match
	}{
		{"a ref", nil},
		{"und", []Match{{0, 0, 2, 8}}},
		{" key1", nil},
		{"2", nil},
		{" end", []Match{{1, 0, 9, 14}}},
		{" end", nil},
	} {
		if got := stream.Scan(nil, []byte(step.chunk)); !slices.Equal(got, step.expected) {
			t.Errorf("Scan(%q) = %v, expected %v", step.chunk, got, step.expected)
		}
	}
	if got, expected := stream.Finish(nil), []Match{{2, 0, 19, 22}}; !slices.Equal(got, expected) {
		t.Errorf("Finish = %v, expected %v", got, expected)
	}
}

// measureAllocatedBytes returns the count of heap bytes that run allocates.
func measureAllocatedBytes(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestStreamMemoryIsBounded(t *testing.T) {
	stream := mustCompile(t, []string{`(?s)begin.*end`, `begin\s+x`, `needle`}).NewStream()
	chunk := bytes.Repeat([]byte(" "), 4096)
	var matches []Match
	allocated := measureAllocatedBytes(func() {
		stream.Scan(nil, []byte("begin"))
		for range 2048 {
			stream.Scan(nil, chunk)
		}
		matches = stream.Scan(nil, []byte("needle"))
	})
	if expected := []Match{{2, 0, 5 + 8<<20, 11 + 8<<20}}; allocated > 3<<20 || !slices.Equal(matches, expected) {
		t.Errorf("8 MiB allocated %d bytes and matched %v, expected at most 3 MiB and %v", allocated, matches, expected)
	}
}

func TestStreamsShareASetConcurrently(t *testing.T) {
	patterns := listCasePatterns()
	set, text := mustCompile(t, patterns), []byte(strings.Repeat("A needle, key 12; ignore  previous\n", 50))
	expectedCount := len(newOracle(patterns).findAll(text, nil))
	var workers sync.WaitGroup
	for seed := range uint64(8) {
		workers.Go(func() {
			g := generator{rand.New(rand.NewPCG(seed, 5))}
			if got := len(g.scanRandomChunks(set.NewStream(), text)); got != expectedCount {
				t.Errorf("seed %d: got %d matches, expected %d", seed, got, expectedCount)
			}
		})
	}
	workers.Wait()
}

func TestMatchReaderYieldsMatchesThenTheError(t *testing.T) {
	set, failure := mustCompile(t, []string{`\d+`}), fmt.Errorf("connection lost: %w", io.EOF)
	for name, c := range map[string]struct {
		reader        io.Reader
		expected      []Match
		expectedError error
	}{
		"single bytes":  {iotest.OneByteReader(strings.NewReader("12 345")), []Match{{0, 0, 0, 2}, {0, 0, 3, 6}}, nil},
		"data with EOF": {iotest.DataErrReader(strings.NewReader("12 345")), []Match{{0, 0, 0, 2}, {0, 0, 3, 6}}, nil},
		"failure":       {io.MultiReader(strings.NewReader("12 345"), iotest.ErrReader(failure)), []Match{{0, 0, 0, 2}, {}}, failure},
	} {
		var got []Match
		var lastError error
		for m, err := range set.MatchReader(c.reader) {
			got, lastError = append(got, m), err
		}
		if !slices.Equal(got, c.expected) || !errors.Is(lastError, c.expectedError) {
			t.Errorf("%s: got %v and %v, expected %v and %v", name, got, lastError, c.expected, c.expectedError)
		}
	}
}

func TestMatchReaderStopsReadingWithTheLoop(t *testing.T) {
	reader := strings.NewReader(strings.Repeat("1 ", 1<<20))
	for _, err := range mustCompile(t, []string{`\d`}).MatchReader(reader) {
		if err != nil {
			t.Fatal(err)
		}
		break
	}
	if readCount := reader.Size() - int64(reader.Len()); readCount == 0 || readCount > 64<<10 {
		t.Errorf("read %d bytes, expected one chunk", readCount)
	}
}

func TestMatchesAllocatesLittleAndStopsEarly(t *testing.T) {
	set, text := mustCompile(t, []string{`\w`, `(?s)<.*>`}), []byte("<"+strings.Repeat("a", 1<<20)+">")
	var counts [2]int
	allocated := measureAllocatedBytes(func() {
		for m := range set.Matches(text) {
			counts[m.Pattern] += m.End - m.Start
		}
	})
	if expected := [2]int{1 << 20, len(text)}; allocated > 1<<20 || counts != expected {
		t.Errorf("allocated %d bytes and matched %v, expected at most 1 MiB and %v", allocated, counts, expected)
	}
	for m := range set.Matches(text) {
		if expected := (Match{Start: 1, End: 2}); m != expected {
			t.Errorf("the first match is %v, expected %v", m, expected)
		}
		break
	}
}
