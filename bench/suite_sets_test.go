package bench

import (
	"math"
	"testing"
)

func TestGeometricMeanOfRatios(t *testing.T) {
	mean := newGeometricMeanRow([]*resultRow{
		newSummaryRow("a", &resultRow{Median: 50}, &resultRow{Median: 100}),
		newSummaryRow("b", &resultRow{Median: 80}, &resultRow{Median: 10}),
	})
	if math.Abs(mean.Median-2) > 1e-9 || mean.Low != 0.5 || mean.High != 8 || mean.Unit != "x libhs" {
		t.Errorf("got %+v, expected a mean of 2 and the range 0.5 to 8", mean)
	}
}
