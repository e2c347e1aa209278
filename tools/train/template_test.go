package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestExpandTemplate(t *testing.T) {
	const template = "{Send|Mail|Post} {it|them}{| now}."
	sentences := expandTemplate(template)
	isSentence := regexp.MustCompile(`^(Send|Mail|Post) (it|them)( now)?\.$`).MatchString
	if slices.ContainsFunc(sentences, func(s string) bool { return !isSentence(s) }) {
		t.Errorf("got %q, expected one alternative of each choice in each", sentences)
	}
	for _, alternative := range []string{"Send", "Mail", "Post", "it", "them", "now"} {
		if !strings.Contains(strings.Join(sentences, " "), alternative) {
			t.Errorf("%q is in none of %q", alternative, sentences)
		}
	}
	if again := expandTemplate(template); !slices.Equal(again, sentences) {
		t.Errorf("a second call returned %q, expected %q", again, sentences)
	}
	const plain = "Fill in {name}, or a | b."
	if got := expandTemplate(plain); !slices.Equal(got, []string{plain}) {
		t.Errorf("got %q, expected the line unchanged", got)
	}
}
