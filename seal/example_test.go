package seal_test

import (
	"fmt"
	"log"
	"log/slog"

	"sluice/seal"
)

func Example() {
	ring := seal.NewRing()
	s := ring.Sign(seal.Germline, []byte("content"))

	ring = ring.Rotate()
	fmt.Println(ring.Verify(seal.Germline, []byte("content"), s))
	fmt.Println(ring.Verify(seal.Pins, []byte("content"), s))
	// Output:
	// <nil>
	// the seal does not match the content
}

func ExampleRing_Pseudonymize() {
	ring, err := seal.Load("testdata/ring-v1.json")
	if err != nil {
		log.Fatal(err)
	}
	options := slog.HandlerOptions{ReplaceAttr: ring.Pseudonymize("session")}
	fmt.Println(options.ReplaceAttr(nil, slog.String("session", "alice")))
	fmt.Println(options.ReplaceAttr(nil, slog.String("tool", "exec")))
	// Output:
	// session=p_f8a0464a4fa34989a73bd36917b46165
	// tool=exec
}
