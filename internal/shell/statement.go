package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sluice/internal/pathname"
)

// maxIterations is the number of loop items that are evaluated individually. A
// longer list is evaluated once, as an unknown value with the items as hints.
const maxIterations = 32

// evaluateList evaluates stmts in order, and concatenates their output.
func (interp *interpreter) evaluateList(stmts []*syntax.Stmt, stdin string) string {
	if len(stmts) == 1 {
		return interp.evaluateListItem(stmts[0], stdin)
	}
	var out strings.Builder
	for _, stmt := range stmts {
		out.WriteString(interp.evaluateListItem(stmt, stdin))
	}
	return out.String()
}

// evaluateListItem evaluates one statement of a list. A cd after && applies to
// the rest of its chain, but for later statements the working directory is
// unknown.
func (interp *interpreter) evaluateListItem(stmt *syntax.Stmt, stdin string) string {
	before := interp.dir
	out := interp.evaluateStatement(stmt, stdin)
	if interp.dir != before && interp.vars[failedCdKey] == nil && !handlesFailure(stmt) {
		interp.bindVariable(failedCdKey, []string{before})
	}
	if interp.dirIsUncertain && interp.branchDepth == 0 {
		interp.dir += "/" + pathname.Unknown
		interp.dirIsUncertain = false
	}
	return out
}

// failedCdKey names the pseudo-variable that holds the working directory in
// which the script continues if a cd fails.
const failedCdKey = "cd failed"

// handlesFailure reports whether stmt has the form "a || b".
func handlesFailure(stmt *syntax.Stmt) bool {
	c, ok := stmt.Cmd.(*syntax.BinaryCmd)
	return ok && c.Op == syntax.OrStmt
}

// evaluateBranch evaluates statements that may be skipped at run time.
func (interp *interpreter) evaluateBranch(stmts []*syntax.Stmt, stdin string) string {
	interp.branchDepth++
	defer func() { interp.branchDepth-- }()
	return interp.evaluateList(stmts, stdin)
}

// evaluateStatement evaluates the redirections and the command of stmt.
func (interp *interpreter) evaluateStatement(stmt *syntax.Stmt, stdin string) string {
	if stmt == nil || !interp.chargeWork(0) {
		return ""
	}
	var outputs []string
	for _, r := range stmt.Redirs {
		stdin, outputs = interp.applyRedirection(r, stdin, outputs)
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
			outputs = interp.applyZshClobber(r, call, outputs)
		}
	}
	if stmt.Background {
		defer interp.restoreState(interp.saveState())
	}
	out := interp.evaluateCommand(stmt.Cmd, stdin)
	for _, path := range outputs {
		interp.emitStore(path, out)
	}
	if !interp.chargeWork(len(out) / stepWork) {
		return ""
	}
	return out
}

// applyRedirection reports the effect of r. It returns the new standard input,
// and outputs with the files that r opens for writing appended.
func (interp *interpreter) applyRedirection(r *syntax.Redirect, stdin string, outputs []string) (string, []string) {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return interp.expandHereDocument(r), outputs
	case syntax.WordHdoc:
		return interp.expandWord(r.Word) + "\n", outputs
	}
	for _, path := range interp.expandFields(nil, r.Word) {
		_, err := strconv.Atoi(path)
		switch {
		case r.Op == syntax.DplIn || r.Op == syntax.DplOut && err == nil:
			// Duplicating a file descriptor accesses no file.
		case path == pathname.AnySequence && interp.speculation != speculationNone:
			// An argument such as "div > *" is a selector.
		case strings.HasPrefix(path, "/dev/tcp/") || strings.HasPrefix(path, "/dev/udp/"):
			interp.emitSend(path[len("/dev/tcp/"):])
		case r.Op == syntax.RdrIn:
			interp.emitAccess(Read, path)
			stdin = interp.getFileContent(path, stdin)
		default:
			interp.emitAccess(Write, path)
			outputs = append(outputs, path)
		}
	}
	return stdin, outputs
}

// evaluateCommand dispatches on the syntax node type of cmd.
func (interp *interpreter) evaluateCommand(cmd syntax.Command, stdin string) string {
	switch c := cmd.(type) {
	case nil:
		return stdin // as in $(<file)
	case *syntax.CallExpr:
		return interp.evaluateSimpleCommand(c, stdin)
	case *syntax.BinaryCmd:
		return interp.evaluateBinaryCommand(c, stdin)
	case *syntax.Block:
		return interp.evaluateList(c.Stmts, stdin)
	case *syntax.Subshell:
		return interp.evaluateSubshell(c.Stmts, stdin)
	case *syntax.IfClause:
		var out strings.Builder
		for ; c != nil; c = c.Else {
			out.WriteString(interp.evaluateBranch(c.Cond, stdin) + interp.evaluateBranch(c.Then, stdin))
		}
		return out.String()
	case *syntax.WhileClause:
		return interp.evaluateWhileLoop(c.Cond, c.Do, stdin)
	case *syntax.ForClause:
		return interp.evaluateForLoop(c, stdin)
	case *syntax.RepeatClause:
		interp.expandWord(c.Count)
		return interp.evaluateWhileLoop(nil, c.Do, stdin)
	case *syntax.TryClause:
		return interp.evaluateBranch(c.Try.Stmts, stdin) + interp.evaluateList(c.Always.Stmts, stdin)
	case *syntax.CaseClause:
		interp.expandWord(c.Word)
		var out strings.Builder
		for _, item := range c.Items {
			for _, pattern := range item.Patterns {
				interp.expandWord(pattern)
			}
			out.WriteString(interp.evaluateBranch(item.Stmts, stdin))
		}
		return out.String()
	case *syntax.FuncDecl:
		interp.declareFunction(c)
	case *syntax.DeclClause:
		interp.declareVariables(c)
	case *syntax.TimeClause:
		return interp.evaluateStatement(c.Stmt, stdin)
	default:
		interp.evaluateSubstitutions(cmd)
	}
	return ""
}

// evaluateSubstitutions evaluates the commands nested in a node that has no
// effect itself, such as a test or an arithmetic expression.
func (interp *interpreter) evaluateSubstitutions(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Stmt:
			interp.evaluateSubshell([]*syntax.Stmt{n}, "")
			return false
		case *syntax.SglQuoted:
			interp.evaluateSubscripts(expandSingleQuoted(n))
		case *syntax.Lit:
			interp.evaluateSubscripts(unescapeLiteral(n.Value, contextAssignment))
		}
		return interp.chargeWork(0)
	})
}

// evaluateBinaryCommand evaluates a pipe, && or ||.
func (interp *interpreter) evaluateBinaryCommand(c *syntax.BinaryCmd, stdin string) string {
	right := []*syntax.Stmt{c.Y}
	before := interp.saveState()
	if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
		stdin = interp.evaluateStatement(c.X, stdin)
		interp.restoreState(before)
		// Some shells keep the variables of a pipeline's last command.
		defer func() { interp.dir = before.dir }()
		return interp.evaluateBranch(right, stdin)
	}
	interp.branchDepth = before.branchDepth
	out := interp.evaluateStatement(c.X, stdin)
	moved := interp.dir
	if c.Op == syntax.OrStmt && moved != before.dir { // the right side runs if the cd failed
		interp.dir = before.dir
		defer func() { interp.dir = moved }()
	}
	return out + interp.evaluateBranch(right, stdin)
}

// evaluateSubshell evaluates stmts, then restores the variables and the working
// directory.
func (interp *interpreter) evaluateSubshell(stmts []*syntax.Stmt, stdin string) string {
	defer interp.restoreState(interp.saveState())
	return interp.evaluateList(stmts, stdin)
}

// evaluateWhileLoop evaluates an outermost loop twice, so that the second
// iteration sees the assignments of the first, and a nested loop once.
func (interp *interpreter) evaluateWhileLoop(cond, body []*syntax.Stmt, stdin string) string {
	interp.loopDepth++
	defer func() { interp.loopDepth-- }()
	if interp.loopDepth == 1 {
		interp.evaluateBranch(cond, stdin)
		interp.evaluateBranch(body, stdin)
	}
	return interp.evaluateBranch(cond, stdin) + interp.evaluateBranch(body, stdin)
}

// evaluateForLoop evaluates the body once for each item. In a deeply nested
// loop, or above maxIterations items, they are merged into one unknown value.
func (interp *interpreter) evaluateForLoop(c *syntax.ForClause, stdin string) string {
	words, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		interp.evaluateSubstitutions(c.Loop)
		return interp.evaluateWhileLoop(nil, c.Do, stdin)
	}
	items := interp.vars["@"]
	if words.InPos.IsValid() || words.Lparen.IsValid() {
		items = interp.expandFields(nil, words.Items...)
	}
	if len(items) == 0 || len(items) > maxIterations || (interp.loopDepth > 1 || words.Name == nil) && len(items) > 1 {
		items = []string{pathname.NewUnknown(items...)}
	}
	if pathname.HasWildcard(items[0]) { // there may be no iteration at all
		interp.branchDepth++
		defer func() { interp.branchDepth-- }()
	}
	interp.loopDepth++
	defer func() { interp.loopDepth-- }()
	var out strings.Builder
	for _, item := range items {
		for _, name := range listNames(words.Name, words.Names) {
			interp.bindVariable(name, []string{item})
		}
		out.WriteString(interp.evaluateList(c.Do, stdin))
	}
	return out.String()
}

// evaluateSimpleCommand evaluates assignments followed by an optional call. A
// name that is only possibly a function is evaluated as a program too.
func (interp *interpreter) evaluateSimpleCommand(c *syntax.CallExpr, stdin string) string {
	args := interp.expandFields(make([]string, 0, len(c.Args)), c.Args...)
	if len(args) > 0 && len(c.Assigns) > 0 && args[0] != "read" {
		// The assignments apply to this command only, though a cd in it persists.
		defer interp.undoBindings(len(interp.undoLog))
	}
	for _, a := range c.Assigns {
		if len(args) > 0 {
			interp.evaluateAssignment(a, interp.exportVariable)
		} else {
			interp.evaluateAssignment(a, interp.assignVariable)
		}
	}
	if len(args) == 0 {
		return ""
	}
	out := interp.callFunction(args[0], args[1:], stdin)
	if interp.functions[args[0]] == nil || interp.vars[functionPrefix+args[0]] == nil {
		out += interp.evaluateProgram(args, stdin)
	}
	return out
}

// functionPrefix prefixes the pseudo-variable that marks a name as
// unconditionally declared as a function.
const functionPrefix = "function "

// declareFunction records f, and evaluates its body once, since a trap may call
// it.
func (interp *interpreter) declareFunction(f *syntax.FuncDecl) {
	interp.evaluateSubshell([]*syntax.Stmt{f.Body}, "")
	names := listNames(f.Name, f.Names)
	if len(names) == 0 { // zsh runs an anonymous function at once
		outer := interp.vars["@"]
		interp.bindVariable("@", interp.expandFields(nil, f.Args...))
		interp.evaluateStatement(f.Body, "")
		interp.bindVariable("@", outer)
	}
	if interp.functions == nil {
		interp.functions = map[string][]*syntax.Stmt{}
	}
	for _, name := range names {
		interp.functions[name] = append(interp.functions[name], f.Body)
		if interp.branchDepth == 0 {
			interp.bindVariable(functionPrefix+name, []string{name})
		}
	}
}

// callFunction evaluates every function body declared under name, with args as
// the positional parameters.
func (interp *interpreter) callFunction(name string, args []string, stdin string) string {
	bodies := interp.functions[name]
	defer interp.leaveNested()
	if !interp.enterNested() || bodies == nil {
		return ""
	}
	// While the function runs its name refers to a program, which ends recursion.
	delete(interp.functions, name)
	outer := interp.vars["@"]
	interp.bindVariable("@", args)
	out := interp.evaluateList(bodies, stdin)
	interp.bindVariable("@", outer)
	interp.functions[name] = append(bodies, interp.functions[name]...)
	return out
}
