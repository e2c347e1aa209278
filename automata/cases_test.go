package automata

import (
	"strings"
	"testing"
)

// Each text holds a match of its pattern.
var cases = []struct{ pattern, text string }{
	{`needle`, "needle"},
	{`a`, "a"},
	{`  padded `, "   padded  "},
	{`abab`, "abababab"},
	{`(?i)\bignore\s+(?:all\s+)?previous\b`, "IGNORE \n\t all  Previous"},
	{`(?i)\bsecrets\b`, "aſecretſa"},
	{`(?i)token`, "to\u212aen"},
	{`(?i)вот это`, "ᲀᲂᲅ ЭТО"},
	{`\bact\b`, "a\xc3act\xe2\x80a"},
	{`忽略.{0,6}指令`, "忽略所有\xff之前的指令"},
	{`a\x{fffd}b`, "a\xe2b"},
	{`(?m)^# system$`, "x\n# system\n"},
	{`^.*$`, "one line"},
	{`\d{3}-\d{4}`, "555-0100"},
	{`[A-Za-z0-9+/]{60}`, strings.Repeat("QUJD", 33)},
	{`\S{200}`, strings.Repeat("x", 200)},
	{`(?:\d[ -]*){13}`, "1 234 5678 90123"},
	{`i\W*g\W*n`, "i\xe2\x80g — n"},
	{`[^\x00-\x7f]{9}`, "\xff\xe2\x80éééééé"},
	{`(?:%[0-9a-f]{2}){3}`, "%41%4a%43"},
	{`[\x{200b}-\x{200d}]{2}`, "\u200b\u200d"},
	{`send.{0,20}to.{0,8}me`, "send send it all off to, er, me"},
	{`first|first and second`, "first and second"},
	{`start.*?end|inner`, "start inner end"},
	{`a.*b|a`, strings.Repeat("a", 80)},
	{`(|a)*`, "aab"},
	{`x*`, "xxé\xffx"},
}

func TestCasesAtEveryAlignment(t *testing.T) {
	var patterns []string
	for _, c := range cases {
		patterns = append(patterns, c.pattern)
	}
	o, all := newOracle(patterns), newScanners(t, patterns, Backends()...)
	for i, c := range cases {
		if !o[i].MatchString(c.text) {
			t.Errorf("%#q does not match its own text", c.pattern)
		}
		o.assertMatches(t, all, []byte(c.text), nil)

		o, alone := o[i:i+1], newScanners(t, patterns[i:i+1], Vector)
		for padding := range 131 {
			o.assertMatches(t, alone, []byte(strings.Repeat("~", padding)+c.text), nil)
			// As the second part, across the edge of the filter's first window.
			if c.pattern != `x*` && c.pattern != `(|a)*` && padding < len(c.text)+24 {
				prefix := strings.Repeat("z", 4034-padding)
				o.assertMatches(t, alone, []byte(prefix+c.text+"z"), []int{len(prefix), len(prefix) + len(c.text), len(prefix) + len(c.text) + 1})
			}
		}
	}
}
