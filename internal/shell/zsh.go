package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sluice/internal/pathname"
)

// This file approximates the syntax that only zsh has.

// expandZshParameter returns an unknown value for an expansion with flags,
// modifiers or nesting, such as ${(U)name}. Its hints are the operands.
func (interp *interpreter) expandZshParameter(p *syntax.ParamExp) string {
	var hints []string
	switch {
	case p.Param != nil:
		plain := *p
		plain.Flags, plain.Modifiers, plain.Subscripts = nil, nil, nil
		hints = slices.Clone(interp.expandParameter(&plain))
		for _, subscript := range p.Subscripts {
			interp.evaluateSubstitutions(subscript)
		}
	default:
		interp.evaluateSubstitutions(p)
		if p.NestedParam != nil {
			hints = append(hints, interp.expandToString([]syntax.WordPart{p.NestedParam}, contextQuoted))
		}
		if p.Exp != nil {
			hints = append(hints, interp.expandWord(p.Exp.Word))
		}
		if p.Repl != nil {
			hints = append(hints, interp.expandWord(p.Repl.With))
		}
	}
	value := strings.Join(hints, " ")
	for _, modifier := range p.Modifiers {
		hints = append(hints, strings.Split(modifier.Value, "/")...) // as in :s/a/b/
	}
	if p.Flags != nil {
		if strings.Contains(p.Flags.Value, "e") { // the value is expanded again
			interp.evaluateEmbeddedSubstitutions(value)
		}
		if strings.Contains(p.Flags.Value, "P") { // the value names a variable
			hints = append(hints, interp.lookUpVariable(value)...)
		}
	}
	return pathname.NewUnknown(hints...)
}

// hasZshGlobGroup reports whether the unquoted literal has an opening parenthesis
// that is not escaped, which only the zsh parser accepts.
func hasZshGlobGroup(literal string) bool {
	return strings.Count(literal, "(") > strings.Count(literal, `\(`)
}

// expandZshGlob approximates an unquoted literal with alternatives, as in
// (a|b).md, or with qualifiers, as in *.md(N). A group that may hold code is
// opaque.
func (interp *interpreter) expandZshGlob(literal string) string {
	var out strings.Builder
	for literal != "" {
		before, rest, _ := strings.Cut(literal, "(")
		group, after, _ := strings.Cut(rest, ")")
		out.WriteString(unescapeLiteral(before, contextUnquoted))
		if strings.ContainsAny(group, " :'\"$`{") {
			interp.emitOpaque(group)
		}
		isQualifier := after == "" && !strings.ContainsAny(group, "| ")
		if !isQualifier {
			out.WriteString(approximateExtendedGlob(&syntax.ExtGlob{Op: syntax.GlobOne, Pattern: &syntax.Lit{Value: group}}))
		}
		literal = after
	}
	return out.String()
}

// applyZshClobber reports the file that zsh writes for ">! name" or ">!name",
// which Bash reads as a redirection to "!" or "!name". It returns outputs with
// that file appended.
func (interp *interpreter) applyZshClobber(r *syntax.Redirect, call *syntax.CallExpr, outputs []string) []string {
	if len(outputs) == 0 || !strings.HasPrefix(outputs[len(outputs)-1], "!") {
		return outputs
	}
	path := outputs[len(outputs)-1][1:]
	if i := slices.IndexFunc(call.Args, func(w *syntax.Word) bool { return w.Pos().After(r.OpPos) }); path == "" && i >= 0 {
		path = strings.Join(interp.expandFields(nil, call.Args[i]), " ")
	}
	interp.emitAccess(Write, path)
	return append(outputs, path)
}

// listNames returns the names of a loop or function, which has one name or, in
// zsh, any number.
func listNames(name *syntax.Lit, names []*syntax.Lit) []string {
	if name != nil {
		return []string{name.Value}
	}
	values := make([]string, len(names))
	for i, literal := range names {
		values[i] = literal.Value
	}
	return values
}
