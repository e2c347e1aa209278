package pathname

import "testing"

func TestMarkWildcardsRoundTrips(t *testing.T) {
	for pattern, expected := range map[string]bool{
		"a*": true, "a?": true, "[ab]": true,
		"a": false, "[]": false, "[a": false, "[a/b]": false,
	} {
		marked := MarkWildcards(pattern)
		if actual := HasWildcard(marked); actual != expected {
			t.Errorf("HasWildcard(MarkWildcards(%q)) = %t, expected %t", pattern, actual, expected)
		}
		if actual := UnmarkWildcards(marked); actual != pattern {
			t.Errorf("UnmarkWildcards(MarkWildcards(%q)) = %q", pattern, actual)
		}
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		expected      bool
	}{
		{"*.md", "soul.md", true},
		{"*.md", "soul.txt", false},
		{"*ab", "aaab", true},
		{"s??l.md", "soul.md", true},
		{"s?l.md", "soul.md", false},
		{"[r-t]oul.md", "soul.md", true},
		{"[a-c]oul.md", "soul.md", false},
		{"[!s]oul.md", "soul.md", true}, // the class may have been [!S] before folding
		{"[[:upper:]]oul.md", "soul.md", true},
		{"*", ".env", false},
		{".*", ".env", true},
		{Unknown, ".env", true},
	} {
		if actual := Match(MarkWildcards(c.pattern), c.name); actual != c.expected {
			t.Errorf("Match(%q, %q) = %t, expected %t", c.pattern, c.name, actual, c.expected)
		}
	}
}

func TestMatchTreatsUnmarkedWildcardAsLiteral(t *testing.T) {
	if Match("*", "a") || !Match("*", "*") {
		t.Error(`an unmarked "*" must match only itself`)
	}
}

func TestTargetsName(t *testing.T) {
	for pattern, expected := range map[string]bool{
		"s*.md": true, "soul*": true, Unknown + "ul.md": true,
		"*.md": false, "s*": false, "*": false, Unknown + "l.md": false,
	} {
		if actual := TargetsName(MarkWildcards(pattern), "soul.md"); actual != expected {
			t.Errorf("TargetsName(%q, soul.md) = %t, expected %t", pattern, actual, expected)
		}
	}
}
