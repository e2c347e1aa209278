package literal

import (
	"slices"
	"strings"
	"testing"
)

func TestModelRanksCommonAboveRare(t *testing.T) {
	e := NewExtractor(DefaultModel)
	scoreString := func(s string) negLogProb {
		e.extractAtOffset(s, 0)
		return e.steps[len(s)].total
	}
	for _, pair := range [][2]string{{"the", "zqx"}, {"tion", "tiqn"}, {"return", "reveal"}, {"you can", "jailbre"}} {
		if common, rare := scoreString(pair[0]), scoreString(pair[1]); common+3*oneBit > rare {
			t.Errorf("negLogProb of %q is %d, and of %q only %d", pair[0], common, pair[1], rare)
		}
	}
}

func TestTrainedModelFollowsItsSamples(t *testing.T) {
	model := TrainModel(slices.Values([][]byte{[]byte(strings.Repeat("zqxj", 100) + "tion")}))
	const common, rare = 'z' | 'q'<<8 | 'x'<<16 | 'j'<<24, 'j' | 't'<<8 | 'i'<<16 | 'o'<<24
	if a, b := model.lookupNegLogProb(common), model.lookupNegLogProb(rare); a+6*oneBit > b {
		t.Errorf("negLogProb is %d for an n-gram that occurs 100 times, and only %d for one that occurs once", a, b)
	}
}
