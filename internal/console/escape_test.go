package console_test

import (
	"fmt"

	"sluice/internal/console"
)

func ExampleEscapeLine() {
	fmt.Println(console.EscapeLine("\x1b[2Jgw1/\u202eniam\n\"नमस्ते\" \xff\u009b"))
	// Output: \x1b[2Jgw1/\u202eniam\n"नमस्ते" \xff\u009b
}

func ExampleEscapeLines() {
	fmt.Println(console.EscapeLines("one\r\ntwo"))
	// Output:
	// one\r
	// two
}
