package store_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"sluice/event"
	"sluice/gate"
	"sluice/internal/service/store"
	"sluice/pipeline"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	p, err := pipeline.New(pipeline.DefaultConfig())
	if err != nil {
		log.Fatal(err)
	}

	// The store is opened anew for each event, as if the program had restarted.
	for _, e := range []event.Event{
		{Session: "main", Kind: event.Unscanned},
		{Session: "main", Kind: event.ToolCall, Tool: "exec", Args: []byte(`{"command":"make"}`)},
	} {
		store, err := store.Open(filepath.Join(dir, "facts.db"), store.Options{})
		if err != nil {
			log.Fatal(err)
		}
		var findings gate.Findings
		p.Inspect(&e, &findings)
		if err := store.Decide(&findings).Wait(); err != nil {
			log.Fatal(err)
		}
		fmt.Println(findings.Decision.Action, findings.Decision.Reason)
		store.Close()
	}
	// Output:
	// block unscanned
	// deny restricted
}
