package pathname

import "testing"

func assertConversions(t *testing.T, convert func(string) string, expectedByInput map[string]string) {
	t.Helper()
	for input, expected := range expectedByInput {
		if actual := convert(input); actual != expected {
			t.Errorf("%q gives %q, expected %q", input, actual, expected)
		}
	}
}

func TestNormalizeArgument(t *testing.T) {
	assertConversions(t, NormalizeArgument, map[string]string{
		" @a/b ":                     "a/b",
		"a\x00b":                     "a",
		"file://localhost/a%20b?q#f": "/a b",
		"FILE:///C:/a":               "C:/a",
		`\\?\C:\a`:                   `C:\a`,
		"C:a":                        "a",
	})
}

func TestFold(t *testing.T) {
	assertConversions(t, Fold, map[string]string{
		"/A/./b/../C":           "/a/c",
		"~/a":                   Home + "/a",
		"/root/a":               Home + "/a",
		"/rooted/a":             "/rooted/a",
		"/home/user":            Home,
		`C:\Users\User\a`:       Home + "/a",
		"/private/etc/a":        "/etc/a",
		"/proc/self/root/etc/a": "/etc/a",
		"/a. /b.md::$DATA":      "/a/b.md",
		"/OPENCL~1.JSO":         MarkWildcards("/opencl*.jso*"),
		"/E\u0301\u200c":        "/\u00e9",
	})
}

func TestJoin(t *testing.T) {
	joinToDirectory := func(p string) string { return Join("d", p) }
	assertConversions(t, joinToDirectory, map[string]string{
		"a": "d/a", "../a": "d/../a", "C:a": "d/C:a",
		"/a": "/a", "~/a": "~/a", `C:\a`: `C:\a`, InitialDirectory: InitialDirectory,
	})
}

func TestBase(t *testing.T) {
	assertConversions(t, Base, map[string]string{"a": "a", "a/b/": "b", `a\b`: "b", "/": ""})
}

func TestCutDirectory(t *testing.T) {
	for _, c := range []struct {
		path, directory, rest string
		ok                    bool
	}{
		{"/a", "/a", "", true},
		{"/a/b", "/a/", "/b", true},
		{"/a", "/", "/a", true},
		{"/ab", "/a", "", false},
		{"/b", "/a", "", false},
	} {
		rest, ok := CutDirectory(c.path, c.directory)
		if ok != c.ok || ok && rest != c.rest {
			t.Errorf("CutDirectory(%q, %q) = %q, %t; expected %q, %t", c.path, c.directory, rest, ok, c.rest, c.ok)
		}
	}
}
