// This program holds the Go snippets of the first release's manual, with what they need to run.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"sluice/automata"
	"sluice/integrations/client"
)

type Args struct {
	Command string `json:"command"`
}

func runCommand(context.Context, Args) (string, error) { return "ATTACK", nil }

func main() {
	if err := errors.Join(matchPatterns(), guardTool(context.Background(), os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

func matchPatterns() error {
	set, err := automata.Compile([]string{`(?i)\binvoice\b`, `refund`, `\d{3}-\d{4}`})
	if err != nil {
		return err
	}
	ids := set.Matching(nil, []byte("Call 555-0100 about the INVOICE."))
	fmt.Println(ids)
	return nil
}

func guardTool(ctx context.Context, stateDir string) error {
	sluice, err := client.Discover(stateDir, client.Gateway)
	if err != nil {
		return err
	}
	run := client.Guard(sluice, client.Tool{Name: "exec", Session: "main"}, runCommand)
	for range 2 {
		output, err := run(ctx, Args{Command: "make"})
		if denied, ok := errors.AsType[*client.DeniedError](err); ok {
			output = string(denied.Decision.Reason)
		} else if err != nil {
			return err
		}
		fmt.Println(output)
	}
	return nil
}
