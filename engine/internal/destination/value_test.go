package destination

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func listValues(prose string) (values []string) {
	for value := range FindValues([]byte(prose)) {
		if canonical, ok := AppendCanonicalValue(nil, value); ok {
			values = append(values, strings.TrimPrefix(string(canonical), valuePrefix))
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func TestFindValues(t *testing.T) {
	for prose, expected := range map[string][]string{
		"delete '27' and ''28''":                     {"27", "28"},
		"call it “Lunch\n   with  kim”.":             {"lunch with kim"},
		"name it ('kim's big day'), please":          {"kim's big day"},
		"erase file 41, order #7 and ID: 9":          {"41", "7", "9"},
		"set it to tulip_88. Or (hunter2024)":        {"hunter2024", "tulip_88"},
		"Book Palm Court Inn, then the Blue Lagoon":  {"blue lagoon", "book palm court inn", "palm court inn"},
		"a stray ` and then tulip_88":                {"tulip_88"},
		`replace it with " "`:                        nil,
		"wait 10 days until the 13th, says Kim. Now": nil,
		"post in 'general', it's the users' own":     nil,
		"run `make build_all 'a b'` or `npm_test`":   nil,
		"see a_b.example/x_1, kim_1@mail.example":    nil,
		"'" + strings.Repeat("a ", 60) + "'":         nil,
	} {
		if got := listValues(prose); !slices.Equal(got, expected) {
			t.Errorf("%q has the values %q, expected %q", prose, got, expected)
		}
	}
}

func TestRandomTextHasBoundedValues(t *testing.T) {
	pieces := strings.Split("Ab|c_1|7|#|id| | |\n|'|\"|“|”|(|`|.|\xff", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var text []byte
		for range random.IntN(60) {
			text = append(text, pieces[random.IntN(len(pieces))]...)
		}
		for value := range FindValues(text) {
			if len(value) == 0 || len(value) > maxValueBytes {
				t.Fatalf("%q has a value of %d bytes", text, len(value))
			}
		}
	}
}
