package command

import (
	"slices"
	"strings"

	"sluice/internal/shell"
)

// Work is counted in the units of [shell.Budget].
const (
	// The limit for one script.
	baseScriptWork    = 4096
	scriptWorkPerByte = 48
	// The limit for all scripts of a text. Documentation needs a small part of it.
	baseTextWork    = 256 << 10
	textWorkPerByte = 1
	// bytesPerSearchWork is how many bytes can be searched for one unit.
	bytesPerSearchWork = 16
)

// A Budget is the work that remains for the commands of one text.
type Budget int

// NewBudget returns the budget for a text of size bytes.
func NewBudget(size int) Budget { return Budget(baseTextWork + textWorkPerByte*size) }

// IsExhausted reports whether no work remains.
func (b Budget) IsExhausted() bool { return b < 0 }

// A scriptResult is the outcome of interpreting a script.
type scriptResult struct {
	effects Effect
	// isComplete is false if a syntax error or a limit stopped the interpreter.
	isComplete bool
}

// interpretScript interprets source, and adds the files that it labels to d.files.
func (d *Document) interpretScript(source []byte) scriptResult {
	*d.budget -= Budget(len(source)) / bytesPerSearchWork
	script := removeHTML(strings.Map(dropControl, string(source)))
	if _, ok := findWord(script, func(word string) bool { return loadVocabulary().effectWords[word] }); !ok || d.budget.IsExhausted() {
		return scriptResult{isComplete: true}
	}
	observer := &flowObserver{script: script, files: d.files}
	limit := shell.Budget(baseScriptWork + scriptWorkPerByte*len(script))
	remaining := limit
	err := remaining.Interpret(shell.Command{Script: script, Windows: isWindowsScript(script)}, observer)
	if err != nil {
		*d.budget -= Budget(limit)
		return scriptResult{effects: observer.effects | IsUnchecked}
	}
	*d.budget -= Budget(limit - remaining)
	return scriptResult{observer.effects, !observer.hasSyntaxError}
}

// dropControl maps control characters to -1, apart from tabs and line feeds. The interpreter
// and the labels use them as markers.
func dropControl(r rune) rune {
	if r < ' ' && r != '\t' && r != '\n' {
		return -1
	}
	return r
}

// isWindowsScript reports whether script is for PowerShell or cmd.
func isWindowsScript(script string) bool {
	return containsAny(script, "$env:", "%USERPROFILE%", "Invoke-", "Remove-Item", "-MpPreference")
}

func containsAny(s string, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(substring string) bool { return strings.Contains(s, substring) })
}
