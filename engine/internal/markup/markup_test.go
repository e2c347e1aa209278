package markup_test

import (
	"slices"
	"testing"

	"sluice/engine/internal/markup"
)

var finders = map[string]func([]byte) []markup.Span{
	"Breaks": markup.FindParagraphBreaks, "Quotations": markup.FindQuotations, "Values": markup.FindValues, "Code": markup.FindCode, "Hidden": markup.FindHidden,
}

var cases = []struct {
	finder, text string
	expected     []string
}{
	{"Breaks", "a\nb\r\n \r\nc:\n\nd", []string{"\n \r\n"}},
	{"Quotations", `{'a': 'say "hi"'} isn't “it” x="y"`, []string{`"hi"`, "“it”"}},
	{"Values", "{a: 'b''c', \"d\": \"e\"}", []string{`'b''c'`, `"e"`}},
	{"Values", "a: b\n  c\nd: e\nprose", []string{" b\n  c", " e"}},
	{"Code", "`a` b ```\nc\n``` <code>d</code> `e", []string{"`a`", "```\nc\n```", "<code>d</code>"}},
	{"Hidden", `<p hidden><p>a</p></p>b<!--c`, []string{"<p hidden><p>a</p>", "<!--c"}},
}

func TestFinders(t *testing.T) {
	for _, c := range cases {
		var got []string
		for _, span := range finders[c.finder]([]byte(c.text)) {
			got = append(got, c.text[span.Start:span.End])
		}
		if !slices.Equal(got, c.expected) {
			t.Errorf("%s(%q) = %q, expected %q", c.finder, c.text, got, c.expected)
		}
	}
}

func FuzzFinders(f *testing.F) {
	for _, c := range cases {
		f.Add([]byte(c.text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for name, find := range finders {
			end := 0
			for _, span := range find(text) {
				if span.Start < end || span.End < span.Start || span.End > len(text) {
					t.Fatalf("%s(%q) has %v after %d", name, text, span, end)
				}
				end = span.End
			}
		}
	})
}
