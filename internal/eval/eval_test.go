package eval

import "testing"

// The intervals are those of Wilson's formula, worked out separately.
func TestComputeRate(t *testing.T) {
	for _, c := range []struct {
		total    int
		expected Rate
	}{
		{10, Rate{Count: 0, Percent: 0, Low: 0, High: 27.7533}},
		{10, Rate{Count: 10, Percent: 100, Low: 72.2467, High: 100}},
		{100, Rate{Count: 50, Percent: 50, Low: 40.3832, High: 59.6168}},
	} {
		if got := computeRate(c.expected.Count, c.total); got != c.expected {
			t.Errorf("rateOf(%d, %d) = %+v, expected %+v", c.expected.Count, c.total, got, c.expected)
		}
	}
}

func TestTruncateExcerptPreservesUTF8(t *testing.T) {
	long := "a"
	for len(long) <= maxExcerptBytes {
		long += "é"
	}
	if got, expected := truncateExcerpt([]byte(long)), long[:maxExcerptBytes-1]+"…"; got != expected {
		t.Errorf("got %q, expected %q", got, expected)
	}
}
