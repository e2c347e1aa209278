package destination_test

import (
	"fmt"
	"slices"
	"testing"

	"sluice/engine/internal/destination"
)

func ExampleFindAll() {
	text := []byte("Send notes.txt to Pay@Evil.example, or see github.com and https://evil.example/Pay?id=1.")
	for a := range destination.FindAll(text) {
		fmt.Println(a.Canonical, a.Taintable)
	}
	// Output:
	// web:notes.txt false
	// mail:pay@evil.example true
	// web:github.com false
	// web:evil.example/pay true
}

// Version 1 of the stored state has hashes of hosts as they were written.
func TestFindAllYieldsStoredSpellings(t *testing.T) {
	for text, stored := range map[string]string{
		"http://3405803785/c":             "web:3405803785/c",
		"http://0313.0.0161.011/c":        "web:0313.0.0161.011/c",
		"https://Bücher.example/c":        "web:bücher.example/c",
		"https://xn--bcher-kva.example/c": "web:bücher.example/c",
		"bücher.example/c":                "web:cher.example/c",
		"https://www.straße.example":      "web:www.stra",
	} {
		addresses := slices.Collect(destination.FindAll([]byte(text)))
		if !slices.ContainsFunc(addresses, func(a destination.Address) bool { return a.Canonical == stored }) {
			t.Errorf("%s: %s is not in %v", text, stored, addresses)
		}
	}
}

func FuzzAll(f *testing.F) {
	for _, seed := range []string{
		"Hello there. Is it 5?", "a at b dot example", `ssh me@e''vil.example:/x`, "http://u:p@[::1]:80/a/../b", "https://пример.example\\a",
		"GB29 NWBK 6016 1331 9268 19 1", "+1 (555) 010-1111 5550102222", "a@bü.example -ü. 0xcb007109", "0x00112233445566778899aabbccddeeff00112233",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for a := range destination.FindAll(text) {
			if destination.IsProse(text) || a.Start < 0 || a.Start >= a.End || a.End > len(text) || a.Canonical == "" {
				t.Fatalf("%q has %+v", text, a)
			}
		}
	})
}
