package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"sluice/internal/pathname"
)

// quotingContext determines how the parts of a word are expanded.
type quotingContext uint8

const (
	contextUnquoted   quotingContext = iota // wildcards are active, and expansions are split into fields
	contextAssignment                       // as in a=b: no wildcards and no field splitting
	contextQuoted                           // in double quotes or a here-document
)

// fieldBuilder accumulates the fields that words expand to.
type fieldBuilder struct {
	fields     []string
	current    strings.Builder
	hasCurrent bool // current is a field even if it is empty
}

// appendText appends s to the current field, starting one if necessary.
func (f *fieldBuilder) appendText(s string) {
	f.current.WriteString(s)
	f.hasCurrent = true
}

// endField completes the current field, if there is one.
func (f *fieldBuilder) endField() {
	if f.hasCurrent {
		f.fields = append(f.fields, f.current.String())
		f.current.Reset()
		f.hasCurrent = false
	}
}

// expandFields appends to dst the arguments that words expand to.
func (interp *interpreter) expandFields(dst []string, words ...*syntax.Word) []string {
	f := fieldBuilder{fields: dst}
	for _, w := range words {
		if w == nil {
			continue
		}
		if s, ok := getLiteralText(w); ok && interp.chargeWork(len(s)) {
			f.fields = append(f.fields, s)
			continue
		}
		interp.expandBraces(&f, w)
		// In PowerShell or cmd, the backslashes of an unquoted word would be path separators.
		if last := len(f.fields) - 1; last >= 0 && isWindowsPath(w.Lit()) {
			f.fields[last] = pathname.NewUnknown(f.fields[last], pathname.MarkWildcards(w.Lit()))
		}
	}
	return f.fields
}

// getLiteralText returns the text of w, and true, if w needs no expansion. This
// is the fast path for most words.
func getLiteralText(w *syntax.Word) (string, bool) {
	if len(w.Parts) != 1 {
		return "", false
	}
	switch part := w.Parts[0].(type) {
	case *syntax.Lit:
		return part.Value, !strings.ContainsAny(part.Value, `\*?[{(`)
	case *syntax.SglQuoted:
		return part.Value, !part.Dollar
	}
	return "", false
}

// isWindowsPath reports whether the last backslash in s looks like a path
// separator rather than an escape.
func isWindowsPath(s string) bool {
	i := strings.LastIndexByte(s, '\\')
	return i > 0 && i+1 < len(s) && (isLetter(s[i+1]) || s[i+1] == '.')
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// expandBraces appends to f the fields of each word in the brace expansion of w.
func (interp *interpreter) expandBraces(f *fieldBuilder, w *syntax.Word) {
	split := syntax.Word{Parts: w.Parts} // SplitBraces changes its argument
	if !syntax.SplitBraces(&split) {
		interp.expandParts(f, w.Parts, contextUnquoted)
		f.endField()
		return
	}
	truncateNumericSequences(&split)
	for word, err := range expand.BracesSeq(nil, &split) {
		if err != nil || !interp.chargeWork(0) {
			interp.remainingWork = -1
			return
		}
		interp.expandParts(f, word.Parts, contextUnquoted)
		f.endField()
	}
}

// truncateNumericSequences replaces {1..9999} with its first number. The others
// are no more likely to form a guarded name.
func truncateNumericSequences(w *syntax.Word) {
	for i, part := range w.Parts {
		braces, ok := part.(*syntax.BraceExp)
		if !ok {
			continue
		}
		first := braces.Elems[0].Lit()
		if _, err := strconv.Atoi(first); err == nil && braces.Sequence {
			w.Parts[i] = &syntax.Lit{Value: first}
			continue
		}
		for _, element := range braces.Elems {
			truncateNumericSequences(element)
		}
	}
}

// expandWord expands w to one string, as in an assignment.
func (interp *interpreter) expandWord(w *syntax.Word) string {
	if w == nil {
		return ""
	}
	return interp.expandToString(w.Parts, contextAssignment)
}

// expandToString expands parts and joins the resulting fields with spaces.
func (interp *interpreter) expandToString(parts []syntax.WordPart, q quotingContext) string {
	var f fieldBuilder
	interp.expandParts(&f, parts, q)
	f.endField()
	return strings.Join(f.fields, " ")
}

// expandHereDocument returns the body of the here-document r.
func (interp *interpreter) expandHereDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		body := r.Hdoc.Lit()
		if interp.chargeWork(len(body)) {
			return body // a quoted delimiter disables expansion
		}
	}
	return interp.expandToString(r.Hdoc.Parts, contextQuoted)
}

// expandParts appends the expansion of each part of a word to f.
func (interp *interpreter) expandParts(f *fieldBuilder, parts []syntax.WordPart, q quotingContext) {
	for _, part := range parts {
		if !interp.chargeWork(0) {
			return
		}
		switch p := part.(type) {
		case *syntax.Lit:
			interp.chargeWork(len(p.Value))
			if q == contextUnquoted && hasZshGlobGroup(p.Value) {
				f.appendText(interp.expandZshGlob(p.Value))
			} else {
				f.appendText(unescapeLiteral(p.Value, q))
			}
		case *syntax.SglQuoted:
			interp.chargeWork(len(p.Value))
			f.appendText(expandSingleQuoted(p))
		case *syntax.DblQuoted:
			f.appendText("")
			interp.expandParts(f, p.Parts, contextQuoted)
		case *syntax.ParamExp:
			for i, value := range interp.expandParameter(p) {
				if i > 0 {
					f.endField()
				}
				interp.appendExpansion(f, value, q)
			}
		case *syntax.CmdSubst:
			output := strings.TrimRight(interp.evaluateSubshell(p.Stmts, ""), "\n")
			interp.appendExpansion(f, replaceEmptyWithUnknown(output), q)
		case *syntax.ProcSubst:
			path := "/dev/fd/" + strconv.Itoa(len(interp.writtenFiles))
			interp.recordFileContent(path, interp.evaluateSubshell(p.Stmts, ""))
			f.appendText(path)
		case *syntax.ExtGlob:
			if p.Op == syntax.GlobZeroOrMore && !strings.Contains(p.Pattern.Value, "|") { // in zsh, * with qualifiers
				f.appendText(interp.expandZshGlob("*(" + p.Pattern.Value + ")"))
			} else {
				f.appendText(approximateExtendedGlob(p))
			}
		default:
			interp.evaluateSubstitutions(part)
			f.appendText(pathname.Unknown)
		}
	}
}

// replaceEmptyWithUnknown returns s, or pathname.Unknown if s is empty.
func replaceEmptyWithUnknown(s string) string {
	if s == "" {
		return pathname.Unknown
	}
	return s
}

// appendExpansion appends the result of an expansion to f. If it is unquoted, it
// is split into fields and its wildcards are marked.
func (interp *interpreter) appendExpansion(f *fieldBuilder, value string, q quotingContext) {
	if !interp.chargeWork(len(value)) {
		return
	}
	if q != contextUnquoted {
		f.appendText(value)
		return
	}
	separators := " \t\n"
	if ifs := interp.vars["IFS"]; len(ifs) > 0 && len(ifs[0]) < stepWork {
		separators += ifs[0]
	}
	for interp.chargeWork(0) {
		i := strings.IndexAny(value, separators)
		if i < 0 {
			break
		}
		if i > 0 {
			f.appendText(pathname.MarkWildcards(value[:i]))
		}
		f.endField()
		value = value[i+1:]
	}
	if value != "" {
		f.appendText(pathname.MarkWildcards(value))
	}
}

// unescapeLiteral removes the backslashes of s and, in an unquoted context,
// marks the wildcards that are not escaped.
func unescapeLiteral(s string, q quotingContext) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(s, `\`)
		if q == contextUnquoted {
			before = pathname.MarkWildcards(before)
		}
		if !found && b.Len() == 0 {
			return before
		}
		b.WriteString(before)
		if after == "" {
			return b.String()
		}
		if q == contextQuoted && !strings.Contains("$`\"\\\n", after[:1]) {
			b.WriteByte('\\')
		}
		if after[0] != '\n' {
			b.WriteByte(after[0])
		}
		s = after[1:]
	}
}

// expandSingleQuoted returns the text of '…', or of $'…' with its escapes
// decoded.
func expandSingleQuoted(p *syntax.SglQuoted) string {
	if !p.Dollar {
		return p.Value
	}
	s, err := expand.Literal(nil, &syntax.Word{Parts: []syntax.WordPart{p}})
	if err != nil {
		return pathname.NewUnknown(p.Value)
	}
	return s
}

// approximateExtendedGlob returns a value that stands for the matches of a
// pattern such as @(a|b) or !(a).
func approximateExtendedGlob(p *syntax.ExtGlob) string {
	if p.Op == syntax.GlobExcept {
		return pathname.AnySequence
	}
	choices := strings.Split(pathname.MarkWildcards(p.Pattern.Value), "|")
	if p.Op == syntax.GlobOne && len(choices) == 1 && !strings.Contains(choices[0], "(") {
		return choices[0]
	}
	for i := range choices {
		choices[i] += pathname.AnySequence
	}
	return pathname.NewUnknown(choices...)
}
