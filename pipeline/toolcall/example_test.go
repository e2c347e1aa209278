package toolcall_test

import (
	"fmt"
	"log"

	"sluice/event"
	"sluice/pipeline/toolcall"
)

func ExamplePolicy_Assess() {
	policy, err := toolcall.New(toolcall.Default())
	if err != nil {
		log.Fatal(err)
	}
	for _, args := range []string{
		`{"command":"grep tone SOUL.md > /tmp/hits"}`,
		`{"command":"find . -name 'S*.md' | xargs rm"}`,
	} {
		effects := policy.Assess(&event.Event{Tool: "exec", Args: []byte(args)})
		fmt.Printf("%t %q\n", effects.File == toolcall.Critical, effects.FileDetail)
	}
	// Output:
	// false ""
	// true "the call may change SOUL.md"
}
