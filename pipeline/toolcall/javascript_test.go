package toolcall

import "testing"

var scriptCases = map[string]bool{
	`return await read({path: "this/class.md"});`:                                             true,
	"const [a, b] = await Promise.all([ls({}), web_fetch({url: `https://a/`})]); // it's [x]": true,
	`for (const p of ["a", 'b\'']) text((await read({"path": p})).content[0].text ?? "")`:     true,
	`try { return [await ls({})].map((e) => e.name) } catch (e) { return String(e) }`:         true,

	`a.constructor`:                    false,
	`a.\u0063onstructor`:               false,
	`a[k]`:                             false,
	`a?.[k]`:                           false,
	`a.return[k]`:                      false,
	"a.const\nx\nof[k]":                false,
	`const {x, [k]: y} = a`:            false,
	`const {"constructor": y} = a`:     false,
	"const {'\\x63' // c\n: y} = a":    false,
	`a.__proto__`:                      false,
	`Object.entries(a)`:                false,
	"`${a}`":                           false,
	`/"/; a[k]; /"/`:                   false,
	"<!-- '\na[k] <!-- '":              false,
	"// a\u2028a[k]":                   false,
	`read({path: "a string left open)`: false,
}

func TestPlainScript(t *testing.T) {
	for source, expected := range scriptCases {
		if got := isPlainScript(source); got != expected {
			t.Errorf("plainScript(%q) = %v", source, got)
		}
	}
}

// No plain script leaves the scanner inside a string or comment that JavaScript has left.
func FuzzPlainScript(f *testing.F) {
	for source := range scriptCases {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if isPlainScript(source) && isPlainScript(source+"\n;a[k]") {
			t.Errorf("%q hides what follows it", source)
		}
	})
}
