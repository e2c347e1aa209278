package main

import (
	"net"
	"regexp"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	// choose-address sets the service's address, and its clients' URL, to a free port.
	scriptCommands["choose-address"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		ts.Check(err)
		ts.Setenv("SLUICE_LISTEN", listener.Addr().String())
		ts.Setenv("SLUICE_URL", "http://"+listener.Addr().String())
		ts.Check(listener.Close())
	}
	// wait-for-stdout PATTERN COMMAND... runs the command until its output matches.
	scriptCommands["wait-for-stdout"] = func(ts *testscript.TestScript, _ bool, args []string) {
		pattern := regexp.MustCompile("(?m)" + args[0])
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
			if err := ts.Exec(args[1], args[2:]...); pattern.MatchString(ts.ReadFile("stdout")) {
				return
			} else if time.Now().After(deadline) {
				ts.Fatalf("the output does not match %s; the last error was %v", pattern, err)
			}
		}
	}
}
