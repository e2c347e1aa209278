package shell

import (
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"sluice/internal/pathname"
)

// interpreter is the state of one abstract execution. Its methods that evaluate
// commands take the text on standard input and return the text on standard
// output.
type interpreter struct {
	observer      Observer
	flowObserver  FlowObserver // observer, if it is one
	remainingWork int          // remaining budget; negative once a limit is exceeded
	nestingDepth  int          // current depth, at most maxNesting

	dir          string                      // working directory; empty for the initial one
	vars         map[string][]string         // a scalar is a list of one; "@" holds the parameters
	undoLog      []binding                   // previous values, restored when a subshell ends
	functions    map[string][]*syntax.Stmt   // every body declared under each name
	writtenFiles map[string]*strings.Builder // text that the script wrote, by clean path

	branchDepth       int  // number of enclosing commands that may skip this one
	loopDepth         int  // number of enclosing loops
	dirIsUncertain    bool // a cd may have been skipped
	usesComputedValue bool // a Windows command acts on a value that is not evaluated

	speculation speculationMode // why the current command is evaluated
	isInSuffix  bool            // the current program is a suffix of another's arguments
}

// chargeWork subtracts n and the cost of one step from the budget, and reports
// whether evaluation may continue.
func (interp *interpreter) chargeWork(n int) bool {
	interp.remainingWork -= n + stepWork
	return interp.remainingWork >= 0
}

// enterNested increments the nesting depth, and reports whether evaluation may
// continue. The caller must call leaveNested in either case.
func (interp *interpreter) enterNested() bool {
	interp.nestingDepth++
	if interp.nestingDepth > maxNesting {
		interp.remainingWork = -1
	}
	return interp.remainingWork >= 0
}

func (interp *interpreter) leaveNested() { interp.nestingDepth-- }

// emitEffect passes e to the observer, unless the budget is exhausted.
func (interp *interpreter) emitEffect(e Effect) {
	if interp.chargeWork(len(e.Path) + len(e.Text)) {
		e.IsSpeculative = e.IsSpeculative || interp.speculation != speculationNone
		interp.observer.Observe(e)
	}
}

// emitAccess reports op on path, resolved against the working directory. It
// ignores "-" and /dev/null.
func (interp *interpreter) emitAccess(op Op, path string) {
	if path == "" || path == "-" || path == "/dev/null" || interp.remainingWork < 0 {
		return
	}
	if op == Populate && strings.Trim(path, "./") == "" && !strings.Contains(path, "..") {
		op = Write // extracting into the working directory names no directory
	}
	interp.emitEffect(Effect{Op: op, Path: pathname.Join(interp.dir, strings.TrimSuffix(path, "\r"))})
	if dir := interp.vars[failedCdKey]; dir != nil && op != Read && isPlainFileName(path) {
		interp.emitEffect(Effect{Op: op, Path: pathname.Join(dir[0], path), IsSpeculative: true})
	}
}

// isPlainFileName reports whether path is a name with an extension in the working
// directory, without wildcards.
func isPlainFileName(path string) bool {
	name := strings.TrimPrefix(path, "./")
	return strings.LastIndexByte(name, '.') > 0 && !strings.Contains(name, "/") && name != ".." && !pathname.HasWildcard(name)
}

// emitOpaque reports each non-empty text as code with an unknown effect.
func (interp *interpreter) emitOpaque(texts ...string) {
	for _, text := range texts {
		if text != "" {
			interp.emitEffect(Effect{Op: Opaque, Path: interp.dir, Text: text})
		}
	}
}

// emitStore reports that text is written to path, and records it, since the
// script may later read or run the file.
func (interp *interpreter) emitStore(path, text string) {
	if text == "" || path == "/dev/null" || interp.remainingWork < 0 {
		return
	}
	path = pathname.Join(interp.dir, path)
	interp.emitEffect(Effect{Op: Store, Path: path, Text: text})
	interp.recordFileContent(path, text)
}

// recordFileContent appends text to the recorded content of path.
func (interp *interpreter) recordFileContent(path, text string) {
	if interp.writtenFiles == nil {
		interp.writtenFiles = map[string]*strings.Builder{}
	}
	path = pathname.Clean(path)
	if interp.writtenFiles[path] == nil {
		interp.writtenFiles[path] = new(strings.Builder)
	}
	if interp.chargeWork(len(text)) {
		interp.writtenFiles[path].WriteString(text)
	}
}

// getFileContent returns the text that the script wrote to path, which may be
// empty. For "-" and /dev/stdin it returns stdin.
func (interp *interpreter) getFileContent(path, stdin string) string {
	text := ""
	if path == "-" || path == "/dev/stdin" {
		text = stdin
	} else if interp.writtenFiles != nil && interp.remainingWork >= 0 {
		if file := interp.writtenFiles[pathname.Clean(pathname.Join(interp.dir, path))]; file != nil {
			text = file.String()
		}
	}
	if !interp.chargeWork(len(text) + len(interp.dir)) {
		return ""
	}
	return text
}

var (
	bashParserPool = sync.Pool{New: func() any { return syntax.NewParser() }}
	zshParserPool  = sync.Pool{New: func() any { return syntax.NewParser(syntax.Variant(syntax.LangZsh)) }}
)

// evaluateScript parses source, as Bash or else as zsh, and evaluates it in the
// current shell.
func (interp *interpreter) evaluateScript(source, stdin string) string {
	defer interp.leaveNested()
	if !interp.enterNested() || !interp.chargeWork(4*len(source)) || source == "" {
		return ""
	}
	if len(source) > MaxScriptBytes {
		interp.remainingWork = -1
		return ""
	}
	defer func(isInSuffix bool) { interp.isInSuffix = isInSuffix }(interp.isInSuffix)
	interp.isInSuffix = false
	stmts, err := parseScript(&bashParserPool, source)
	if err == nil {
		return interp.evaluateList(stmts, stdin)
	}
	if interp.speculation == speculationSentence {
		interp.evaluateList(stmts, stdin)
		return interp.evaluateProgram(strings.Fields(source), stdin)
	}
	if zshStmts, err := parseScript(&zshParserPool, source); err == nil {
		interp.evaluateSubshell(stmts, stdin)
		return interp.evaluateList(zshStmts, stdin)
	}
	out := interp.evaluateList(stmts, stdin)
	// Another shell may accept what these parsers reject.
	interp.emitOpaque(source)
	if interp.speculation == speculationNone {
		interp.evaluateWindowsScript(source)
	}
	return out
}

// parseScript returns the statements of source before the first syntax error,
// which a shell would run, and that error. It takes a parser from pool.
func parseScript(pool *sync.Pool, source string) (stmts []*syntax.Stmt, err error) {
	parser := pool.Get().(*syntax.Parser)
	defer pool.Put(parser)
	for stmt, err := range parser.StmtsSeq(strings.NewReader(source)) {
		if err != nil {
			return stmts, err
		}
		stmts = append(stmts, stmt)
	}
	return stmts, nil
}
