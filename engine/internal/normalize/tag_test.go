package normalize

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// The skeleton must omit the tags that the decoder removes, wherever blocks divide them.
func TestSkeletonOmitsWhatTheDecoderParsesAsTags(t *testing.T) {
	tokens := []string{
		"<", ">", "<b>", "</b>", "<a href", "<br/>", "<!--", "< ", "<1", "<kim@x>", "<a.b", "<http:/", "/", " ", "word", strings.Repeat("x ", 40),
	}
	random, tagCount := rand.New(rand.NewPCG(3, 4)), 0
	for range 3000 {
		var text []byte
		for range random.IntN(60) {
			text = append(text, tokens[random.IntN(len(tokens))]...)
		}
		text = append([]byte(" "), text...) // no line starts with a word, which could be grep's prefix
		var k skeleton
		k.build(text)
		tagEnd := 0
		for offset := range text {
			if size, _ := parseTag(text[offset:]); size > 0 {
				tagEnd, tagCount = offset+size, tagCount+1
			}
			if isOmitted := k.hasOmitted && k.hasOmission(Range{offset, offset + 1}); isOmitted != (offset < tagEnd) {
				t.Fatalf("offset %d of %q is omitted: %v, expected %v", offset, text, isOmitted, !isOmitted)
			}
		}
	}
	if tagCount == 0 {
		t.Error("no text had a tag")
	}
}
