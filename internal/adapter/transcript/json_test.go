package transcript

import "testing"

func TestSetMemberPreservesOtherBytes(t *testing.T) {
	for _, c := range []struct{ text, expected string }{
		{`{"m":{}}`, `{"m":{"id":7}}`},
		{`{"m":{"a":1e2 }}`, `{"m":{"a":1e2 ,"id":7}}`},
		{`{"id":1, "m" : { "\u0069d" : [ 1 ] , "b":"\u00e9"} }`, `{"id":1, "m" : { "\u0069d" : 7 , "b":"\u00e9"} }`},
		{"{\"x\":\"\xff\",\r\n\"m\":{\"id\":null}}", "{\"x\":\"\xff\",\r\n\"m\":{\"id\":7}}"},
	} {
		actual, err := setMember(c.text, []string{"m"}, "id", "7")
		if actual != c.expected || err != nil {
			t.Errorf("setMember(%q) = %q, %v; expected %q", c.text, actual, err, c.expected)
		}
	}
}

func TestParseJSONRejectsInvalidText(t *testing.T) {
	for _, text := range []string{"", "{", `{"a"}`, `{"a":1]`, "[1,]", "[1 2]", "{} {}", "{}x", "{1:2}"} {
		if _, err := parseJSON(text); err == nil {
			t.Errorf("parseJSON(%q) returned no error", text)
		}
	}
}

func TestCompactJSONPreservesStrings(t *testing.T) {
	expected := "{\"a\":\"\xff<\\u0041\",\"a\":1.0}"
	if actual := compactJSON("{\n \"a\": \"\xff<\\u0041\", \"a\": 1.0\n}"); string(actual) != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
