package examples_test

import (
	"os/exec"
	"strings"
	"testing"

	"sluice/internal/service/servicetest"
)

// testdata/version1 holds the programs of the first release's manual, unchanged.
func TestVersion1ProgramsRun(t *testing.T) {
	stateDirectory := servicetest.Start(t, "").Dir
	for _, c := range []struct {
		arguments      []string
		expectedOutput string
	}{
		{[]string{"run", "./testdata/version1/judge"}, "tool_result block threshold\ntool_call deny restricted\nuser_message clear user_message\n"},
		{[]string{"run", "./testdata/version1/client", stateDirectory}, "[0 2]\nATTACK\nrestricted\n"},
		{[]string{"test", "./testdata/version1/consumer"}, "ok"},
	} {
		output, err := exec.CommandContext(t.Context(), "go", c.arguments...).CombinedOutput()
		if err != nil || !strings.Contains(string(output), c.expectedOutput) {
			t.Errorf("go %q returned %v and printed:\n%s\nexpected:\n%s", c.arguments, err, output, c.expectedOutput)
		}
	}
}
