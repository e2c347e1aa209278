package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts the test binary on the PATH as "sluice".
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sluice": main})
}

// scriptCommands holds the commands that test files add to the scripts' own.
var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		Cmds:                scriptCommands,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("USERPROFILE", env.Getenv("HOME"))
			return nil
		},
	})
}
