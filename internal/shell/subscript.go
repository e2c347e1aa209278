package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sluice/internal/lazyregexp"
)

// A shell expands some values a second time: an array subscript wherever it
// expects a variable name or a number, and a prompt string. Quoted command
// substitutions in them run.

// activeSubscriptPattern matches a subscript with a command substitution in it.
var activeSubscriptPattern = lazyregexp.New("\\w\\[[^\\]\n]*(?:\\$\\(|`)")

// evaluateSubscripts evaluates the command substitutions of each of texts that
// has the form name[$(command)].
func (interp *interpreter) evaluateSubscripts(texts ...string) {
	for _, text := range texts {
		if strings.Contains(text, "[") && activeSubscriptPattern().MatchString(text) {
			interp.evaluateEmbeddedSubstitutions(text)
		}
	}
}

// evaluateEmbeddedSubstitutions evaluates the command substitutions in text, as
// if it were a here-document. Text that does not parse is opaque.
func (interp *interpreter) evaluateEmbeddedSubstitutions(text string) {
	defer interp.leaveNested()
	if !interp.enterNested() || !interp.chargeWork(4*len(text)) {
		return
	}
	word, err := syntax.NewParser().Document(strings.NewReader(text))
	if err != nil {
		interp.emitOpaque(text)
	} else if word != nil {
		interp.expandToString(word.Parts, contextQuoted)
	}
}
