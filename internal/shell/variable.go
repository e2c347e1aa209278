package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"sluice/internal/pathname"
)

// maxOperandBytes limits the operands on which operators such as ${a/b/c} are
// computed. Longer ones give an unknown value.
const maxOperandBytes = 256

// binding is an entry of the undo log: a variable and its previous value.
type binding struct {
	name  string
	value []string
}

// snapshot is the state that a subshell cannot change in its parent.
type snapshot struct {
	dir            string
	undoLogLength  int // length of the undo log
	branchDepth    int
	dirIsUncertain bool
}

// saveState starts a subshell, in which commands are unconditional again, and
// returns the state to pass to restoreState.
func (interp *interpreter) saveState() snapshot {
	s := snapshot{interp.dir, len(interp.undoLog), interp.branchDepth, interp.dirIsUncertain}
	interp.branchDepth = 0
	return s
}

// restoreState ends the subshell that saveState started.
func (interp *interpreter) restoreState(s snapshot) {
	interp.dir = s.dir
	interp.branchDepth = s.branchDepth
	interp.dirIsUncertain = s.dirIsUncertain
	interp.undoBindings(s.undoLogLength)
}

// bindVariable sets a variable without reporting an effect, and appends its
// previous value to the undo log.
func (interp *interpreter) bindVariable(name string, value []string) {
	if interp.vars == nil {
		interp.vars = map[string][]string{}
	}
	interp.undoLog = append(interp.undoLog, binding{name, interp.vars[name]})
	interp.vars[name] = value
}

// undoBindings reverts all but the first n entries of the undo log.
func (interp *interpreter) undoBindings(n int) {
	for _, b := range slices.Backward(interp.undoLog[n:]) {
		interp.vars[b.name] = b.value
	}
	interp.undoLog = interp.undoLog[:n]
}

// assignVariable sets a variable and reports the assignment. Inside a branch the
// previous value may survive, so the result is unknown, with both as hints.
func (interp *interpreter) assignVariable(name string, value ...string) {
	interp.emitEffect(Effect{Op: Assign, Text: name})
	interp.evaluateSubscripts(name)
	interp.evaluateSubscripts(value...)
	if name == "PS4" { // expanded before each command under set -x
		interp.evaluateEmbeddedSubstitutions(strings.Join(value, " "))
	}
	if old := interp.vars[name]; interp.branchDepth > 0 && old != nil && !slices.Equal(old, value) {
		value = []string{pathname.NewUnknown(slices.Concat(old, value)...)}
		interp.chargeWork(len(value[0]))
	}
	interp.bindVariable(name, value)
}

// evaluateAssignment expands the value of a, and passes the name and the value
// to set.
func (interp *interpreter) evaluateAssignment(a *syntax.Assign, set func(name string, value ...string)) {
	if a.Name == nil { // as in: export "A=b"
		for _, field := range interp.expandFields(nil, a.Value) {
			if name, value, ok := strings.Cut(field, "="); ok {
				set(name, value)
			}
		}
		return
	}
	name := a.Name.Value
	if a.Naked {
		set(name, interp.lookUpVariable(name)...)
		return
	}
	var value []string
	if a.Array == nil {
		value = []string{interp.expandWord(a.Value)}
	} else {
		for _, element := range a.Array.Elems {
			if element.Index != nil {
				interp.evaluateSubstitutions(element.Index)
			}
			value = interp.expandFields(value, element.Value)
		}
	}
	if a.Index != nil {
		interp.evaluateSubstitutions(a.Index)
	}
	if a.Index != nil || a.Append && a.Array != nil {
		value = slices.Concat(interp.lookUpVariable(name), value)
	} else if a.Append {
		value[0] = strings.Join(interp.lookUpVariable(name), " ") + value[0]
	}
	set(name, value...)
}

// declareVariables evaluates declare, local, export and similar builtins. A name
// reference (-n) gets the value of its target.
func (interp *interpreter) declareVariables(c *syntax.DeclClause) {
	isNameReference, set := false, interp.assignVariable
	if c.Variant.Value == "export" {
		set = interp.exportVariable
	}
	for _, a := range c.Args {
		interp.evaluateAssignment(a, set)
		if a.Name == nil {
			isNameReference = isNameReference || a.Value.Lit() == "-n"
		} else if isNameReference && a.Value != nil {
			interp.bindVariable(a.Name.Value, interp.lookUpVariable(a.Value.Lit()))
		}
	}
}

// lookUpVariable returns the values of a variable. There is always at least one.
func (interp *interpreter) lookUpVariable(name string) []string {
	if name == "*" {
		name = "@"
	}
	value := interp.vars[name]
	if len(value) == 0 {
		value = []string{interp.getEnvironmentValue(name)}
	}
	for _, v := range value {
		if !interp.chargeWork(len(v)) {
			return []string{""}
		}
	}
	return value
}

// getEnvironmentValue returns the value of a positional parameter or of a
// variable that the script has not set, or pathname.Unknown.
func (interp *interpreter) getEnvironmentValue(name string) string {
	if n, err := strconv.Atoi(name); err == nil && n > 0 && n <= len(interp.vars["@"]) {
		return interp.vars["@"][n-1]
	}
	if value, ok := interp.observer.Getenv(name); ok {
		return value
	}
	switch name {
	case "HOME", "USERPROFILE":
		return "~"
	case "PWD":
		return pathname.Join(pathname.InitialDirectory, interp.dir)
	case "IFS":
		return " "
	}
	return pathname.Unknown
}

// expandParameter returns the values of an expansion such as ${name%.md}.
func (interp *interpreter) expandParameter(p *syntax.ParamExp) []string {
	if p.Param == nil || p.Flags != nil || len(p.Modifiers)+len(p.Subscripts) > 0 {
		return []string{interp.expandZshParameter(p)}
	}
	if p.Names != 0 { // ${!prefix*} lists variables, as env does
		return []string{interp.searchEnvironment(p.Param.Value)}
	}
	value := interp.lookUpVariable(p.Param.Value)
	if p.Excl {
		value = interp.lookUpVariable(value[0])
	}
	if p.Index != nil {
		interp.evaluateSubstitutions(p.Index)
		if w, ok := p.Index.(*syntax.Word); len(value) > 1 && (!ok || w.Lit() != "@" && w.Lit() != "*") {
			value = []string{pathname.NewUnknown(value...)}
		}
	}
	switch {
	case p.Length:
		return []string{pathname.Unknown}
	case p.Exp == nil && p.Repl == nil && p.Slice == nil:
		return value
	}
	return []string{interp.applyExpansionOperator(p, strings.Join(value, " "))}
}

// applyExpansionOperator applies the slice, replacement or other operator of p
// to value. The result is unknown if an operand is unknown or too long.
func (interp *interpreter) applyExpansionOperator(p *syntax.ParamExp, value string) string {
	// The operands are expanded here, so that package expand sees only literals.
	operands := []string{value}
	expandOperand := func(w *syntax.Word) *syntax.Word {
		operands = append(operands, interp.expandWord(w))
		return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: operands[len(operands)-1]}}}
	}
	simple := syntax.ParamExp{Param: &syntax.Lit{Value: "v"}}
	switch {
	case p.Slice != nil:
		interp.evaluateSubstitutions(p)
		simple.Slice = p.Slice
	case p.Repl != nil:
		simple.Repl = &syntax.Replace{All: p.Repl.All, Orig: expandOperand(p.Repl.Orig), With: expandOperand(p.Repl.With)}
	default:
		simple.Exp = &syntax.Expansion{Op: p.Exp.Op, Word: expandOperand(p.Exp.Word)}
		if p.Exp.Op == syntax.OtherParamOps && p.Exp.Word.Lit() == "P" {
			interp.evaluateEmbeddedSubstitutions(value)
		}
		if p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull {
			defer interp.assignVariable(p.Param.Value, pathname.NewUnknown(operands...))
		}
	}
	hint := pathname.NewUnknown(operands...)
	hasUnknownOperand := strings.Count(hint, pathname.Unknown) > len(operands)+1
	if len(hint) > maxOperandBytes || hasUnknownOperand || !hasLiteralBounds(p.Slice) || !interp.chargeWork(maxOperandBytes) {
		return hint
	}
	config := &expand.Config{Env: expand.ListEnviron("v=" + value)}
	result, err := expand.Literal(config, &syntax.Word{Parts: []syntax.WordPart{&simple}})
	if err != nil || !interp.chargeWork(len(result)) {
		return hint
	}
	return result
}

// hasLiteralBounds reports whether the bounds of ${v:1:2}, if any, are number
// literals.
func hasLiteralBounds(s *syntax.Slice) bool {
	isNumber := func(e syntax.ArithmExpr) bool {
		if sign, ok := e.(*syntax.UnaryArithm); ok {
			e = sign.X
		}
		w, ok := e.(*syntax.Word)
		return e == nil || ok && w.Lit() != "" && strings.Trim(w.Lit(), "0123456789") == ""
	}
	return s == nil || isNumber(s.Offset) && isNumber(s.Length)
}

// EnvironmentMarker represents a listing of the environment, such as the output
// of env. In an [Opaque] effect that starts with it, the rest of the text is the
// pattern searched for in the listing.
const EnvironmentMarker = "\x07"

// searchEnvironment reports a search of the environment for pattern, and returns
// its unknown result.
func (interp *interpreter) searchEnvironment(pattern string) string {
	interp.emitOpaque(EnvironmentMarker + pattern)
	return pathname.Unknown
}
