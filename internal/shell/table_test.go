package shell

import "testing"

// A row is parsed on first use, so only this test finds an unknown role in a rare one.
func TestEveryProgramHasAnOperandRole(t *testing.T) {
	for name := range getProgramTable() {
		if len(getUsage(name).operands) == 0 {
			t.Errorf("the usage of %s has no operand role", name)
		}
	}
}
