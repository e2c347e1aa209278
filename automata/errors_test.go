package automata

import (
	"errors"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"sluice/internal/libhs"
)

func TestPatternErrorNamesTheFirstBadPattern(t *testing.T) {
	// There are enough for several workers, and all from the first bad one are bad.
	const first = 1500
	for bad, code := range map[string]syntax.ErrorCode{
		`(open`:   syntax.ErrMissingParen,
		`a(?=b)`:  syntax.ErrInvalidPerlOp,
		`(a)\1`:   syntax.ErrInvalidEscape,
		`a{1001}`: syntax.ErrInvalidRepeatSize,
		"a\xffb":  syntax.ErrInvalidUTF8,
	} {
		patterns := slices.Concat(slices.Repeat([]string{"harmless"}, first), slices.Repeat([]string{bad}, first))
		for _, backend := range Backends() {
			_, err := Compile(patterns, WithBackend(backend))
			if rejected, ok := errors.AsType[*PatternError](err); !ok || rejected.Index != first {
				t.Errorf("%s, %q: got %v, expected an error at pattern %d", backend, bad, err, first)
			}
			if cause, ok := errors.AsType[*syntax.Error](err); !ok || cause.Code != code {
				t.Errorf("%s, %q: got %v, expected %s", backend, bad, err, code)
			}
		}
	}
}

func TestCompileErrorsStateLimitAndRemedy(t *testing.T) {
	longest := strings.Repeat("a", MaxPatternBytes)
	for name, c := range map[string]struct {
		patterns []string
		opts     []Option
		expected string
	}{
		"count":     {make([]string, MaxPatterns+1), nil, "limit of 1000000: split them"},
		"length":    {[]string{"a", longest + "a"}, nil, "pattern 1: length of 262145 bytes exceeds the limit of 262144: split it"},
		"total":     {slices.Repeat([]string{longest}, MaxTotalBytes/MaxPatternBytes+1), nil, "limit of 67108864: split them"},
		"expansion": {[]string{"a", "(?:" + longest[:600] + "){1000}"}, nil, "pattern 1: its repeats expand to"},
		"literal":   {[]string{"a", "\xff"}, []Option{AsLiterals()}, "pattern 1: error parsing regexp: invalid UTF-8"},
		"back end":  {nil, []Option{WithBackend("pcre")}, `"pcre": use vector, ahocorasick or hyperscan`},
		"kernel":    {nil, []Option{WithKernel("mmx")}, `no kernel "mmx"`},
		"window":    {nil, []Option{WithStreamWindow(0)}, "stream window is 0 bytes, expected 1 to"},
	} {
		if _, err := Compile(c.patterns, c.opts...); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s: got %v, expected %q", name, err, c.expected)
		}
	}
}

func TestPatternsWithinTheLimitsMatch(t *testing.T) {
	longest := "b" + strings.Repeat("a", MaxPatternBytes-1)
	set, err := Compile([]string{longest, "(?:" + longest[:499] + "){1000}"})
	if err != nil {
		t.Fatal(err)
	}
	if got := set.Matching(nil, []byte(longest)); !slices.Equal(got, []int{0}) {
		t.Errorf("got %v, expected [0]", got)
	}
}

func TestHyperscanIsListedOrSaysHowToGetIt(t *testing.T) {
	_, err := Compile([]string{"a"}, WithBackend(Hyperscan))
	if listed := slices.Contains(Backends(), Hyperscan); listed != (err == nil) {
		t.Fatalf("back ends %v, but the error is %v", Backends(), err)
	}
	for _, advice := range []string{"libhyperscan-dev", "libvectorscan-dev", "-tags hyperscan"} {
		if !libhs.Built && !strings.Contains(err.Error(), advice) {
			t.Errorf("%q does not mention %s", err, advice)
		}
	}
}

func TestCompileNamesEveryBadPattern(t *testing.T) {
	patterns := slices.Repeat([]string{"harmless"}, 3000)
	patterns[0], patterns[1] = `(open`, strings.Repeat("a", MaxPatternBytes+1)
	patterns[1500], patterns[2999] = "(?:"+strings.Repeat("a", 600)+"){1000}", `a(?=b)`
	for _, backend := range Backends() {
		_, err := Compile(patterns, WithBackend(backend))
		rejected, _ := errors.AsType[PatternErrors](err)
		var indexes []int
		for _, e := range rejected {
			indexes = append(indexes, e.Index)
			if !strings.Contains(err.Error(), e.Error()) {
				t.Errorf("%s: the message %q omits %q", backend, err, e)
			}
		}
		if expected := []int{0, 1, 1500, 2999}; !slices.Equal(indexes, expected) {
			t.Errorf("%s: rejected %v, expected %v", backend, indexes, expected)
		}
	}
}

func TestTextAfterTheLastEndIsOneMorePart(t *testing.T) {
	for _, c := range newScanners(t, []string{`^needle`}, Backends()...) {
		ends := []int{3, -1}
		got := c.Find(nil, []byte("hayneedle"), ends[:1])
		if expected := []Match{{0, 1, 0, 6}}; !slices.Equal(got, expected) || ends[1] != -1 {
			t.Errorf("%s: got %v and ends %v, expected %v and unchanged ends", c.name, got, ends, expected)
		}
	}
}

func TestInvalidEndsPanicWithTheirIndex(t *testing.T) {
	scanner, text := mustCompile(t, []string{`a`}).NewScanner(), []byte("banana")[:4]
	for expected, ends := range map[string][]int{
		"ends[0] is -1, expected 0 to 4": {-1, 4},
		"ends[1] is 2, expected 3 to 4":  {3, 2, 4},
		"ends[1] is 5, expected 1 to 4":  {1, 5},
	} {
		func() {
			defer func() {
				if message, _ := recover().(string); !strings.Contains(message, expected) {
					t.Errorf("ends %v: the panic is %q, expected %q", ends, message, expected)
				}
			}()
			scanner.FindAll(nil, text, ends)
		}()
	}
}
