package main

import (
	"context"
	"os"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"sluice/integrations/client"
)

func init() {
	// wait-for-file FILE waits until the file is there.
	scriptCommands["wait-for-file"] = func(ts *testscript.TestScript, _ bool, args []string) {
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat(ts.MkAbs(args[0])); err == nil || time.Now().After(deadline) {
				ts.Check(err)
				return
			}
		}
	}
	// post FILE sends events to the service that runs on $SLUICE_STATE.
	scriptCommands["post"] = func(ts *testscript.TestScript, _ bool, args []string) {
		c, err := client.Discover(ts.Getenv("SLUICE_STATE"), client.Gateway)
		ts.Check(err)
		_, err = c.PostEvents(context.Background(), []byte(ts.ReadFile(args[0])))
		ts.Check(err)
	}
}
