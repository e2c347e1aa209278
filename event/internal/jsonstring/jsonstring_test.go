package jsonstring

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"math/rand/v2"
	"strings"
	"testing"
)

// checkUnescape compares the kernel with the generic code, and Unescape with
// the standard library.
func checkUnescape(t *testing.T, src []byte) {
	t.Helper()
	const guardBytes = "nothing may be written here, past the end of dst"
	buffer := append(make([]byte, len(src)), guardBytes...)
	got, expected := buffer[:len(src):len(src)], make([]byte, len(src))
	read, written := unescapeShort(got, src)
	expectedRead, expectedWritten := unescapeShortGeneric(expected, src)
	if read != expectedRead || !bytes.Equal(got[:written], expected[:expectedWritten]) {
		t.Fatalf("%.200q: read %d as %.200q, expected %d as %.200q", src, read, got[:written], expectedRead, expected[:expectedWritten])
	}

	read, written = Unescape(got, src)
	quotePrefix := func(n int) []byte { return []byte(`"` + string(src[:min(n, len(src))]) + `"`) }
	var library string
	if err := json.Unmarshal(quotePrefix(read), &library, jsontext.AllowInvalidUTF8(true)); err != nil || !equalsReplacingInvalid(got[:written], library) {
		t.Fatalf("%.200q: read %d as %.200q, expected %.200q (%v)", src, read, got[:written], library, err)
	}
	for _, step := range []int{1, len(`\n`), len(`\u0000`)} {
		if read < len(src) && src[read] != '"' && jsontext.Value(quotePrefix(read+step)).IsValid(jsontext.AllowInvalidUTF8(true)) {
			t.Fatalf("%.200q: stopped early, at %d", src, read)
		}
	}
	if string(buffer[len(src):]) != guardBytes {
		t.Fatalf("%.200q: wrote past the end", src)
	}
}

// equalsReplacingInvalid compares after replacing invalid UTF-8, as the library
// does.
func equalsReplacingInvalid(got []byte, library string) bool {
	return string([]rune(string(got))) == library
}

func TestEveryByteAndEscapeAtEveryOffset(t *testing.T) {
	for c := range 256 {
		for before := range 70 {
			for _, after := range []int{0, 1, 40} {
				for _, backslashes := range []string{"", `\`, `\\`, `\\\`} {
					checkUnescape(t, []byte(strings.Repeat("a", before)+backslashes+string([]byte{byte(c)})+strings.Repeat("n", after)))
				}
			}
		}
	}
}

func TestRandomStrings(t *testing.T) {
	pieces := []string{`\\`, `\"`, `\/`, `\b`, `\n`, `\r`, `\t`, "n", "é", "\xff", "some words", `\f`, `\u00e9`, `\ud83d`, `\ude00`, " ", `\u12`, `\`, `"`, "\n"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var src []byte
		for n, kinds := random.IntN(100), 1+random.IntN(len(pieces)); n > 0; n-- {
			src = append(src, pieces[random.IntN(kinds)]...)
		}
		checkUnescape(t, src)
	}
}

func TestStringsLongerThanOneCallOfTheKernel(t *testing.T) {
	for before := range 4 {
		for _, piece := range []string{`\\`, `\"`, `ab\n`} {
			checkUnescape(t, []byte(strings.Repeat("a", before)+strings.Repeat(piece, 70_000)+`"`))
		}
	}
}

func FuzzUnescape(f *testing.F) {
	f.Add([]byte(`a\n\ud83d\ude00 and a tail that is longer than one vector \u00e9\\\" of thirty-two bytes\f", and more`))
	f.Fuzz(checkUnescape)
}

func BenchmarkShort(b *testing.B) {
	var src []byte
	for random := rand.New(rand.NewPCG(1, 2)); len(src) < 200_000; {
		src = append(src, strings.Repeat("a", random.IntN(44))+`\n`...)
	}
	dst := make([]byte, len(src))
	for name, decode := range map[string]func(dst, src []byte) (int, int){"best": unescapeShort, "generic": unescapeShortGeneric} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(src)))
			for b.Loop() {
				decode(dst, src)
			}
		})
	}
}
