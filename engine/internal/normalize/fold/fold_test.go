package fold

import (
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestOf(t *testing.T) {
	for r, want := range map[rune]form{
		'a': {}, '忽': {}, 'क': {}, 'ا': {}, '😀': {}, utf8.RuneError: {}, -1: {},
		'é': {Variant, "e"}, 'ệ': {Variant, "e"}, 'Đ': {Variant, "D"}, 'ß': {Variant, "ss"}, 'ﬁ': {Variant, "fi"}, 'ｶ': {Variant, "カ"},
		'Ａ': {Styled, "A"}, '𝓏': {Styled, "z"}, 'ʀ': {Styled, "r"}, '’': {Typographic, "'"}, '：': {Typographic, ":"},
		'о': {Foreign, "o"}, 'І': {Foreign, "I"}, 'н': {Foreign, "h"}, 'й': {Foreign, "и"}, 'ж': {Foreign, ""},
		'\u0301': {class: Combining}, '\u200b': {class: Ignorable}, '\U000E0041': {class: Ignorable},
	} {
		if class, to := Lookup(r); (form{class, to}) != want {
			t.Errorf("%q: got %v %q, want %v", r, class, to, want)
		}
	}
}

func TestNothingGrows(t *testing.T) {
	for r := range unicode.MaxRune + 1 {
		class, to := Lookup(r)
		if to != "" && len(to) > utf8.RuneLen(r) || to == "" && (class == Variant || class == Typographic || class == Styled) {
			t.Errorf("%U folds to %q", r, to)
		}
	}
}
