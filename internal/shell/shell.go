package shell

import "errors"

// MaxScriptBytes is the length in bytes of the longest script that is interpreted.
const MaxScriptBytes = 256 << 10

// Work is counted in bytes processed, and limited in proportion to the script.
const (
	baseWork    = 256 << 10 // budget of an empty script
	workPerByte = 48        // budget added for each byte of the script
	stepWork    = 16        // fixed cost of one step
	maxNesting  = 24        // depth of nested shells, functions and wrappers
)

// Op is a kind of effect.
type Op uint8

// The kinds of effect.
const (
	Read     Op = iota // Path is read, recursively
	Write              // Path is written, or its attributes are
	Remove             // Path is removed, moved or modified, recursively
	Populate           // the directory Path receives files with unknown names
	Copy               // the directory Path receives a copy of the file Text
	Store              // Text is written to Path
	Patch              // the patch Text is applied in the directory Path
	Opaque             // Text is code or an argument with an unknown effect, run in the directory Path
	Fetch              // the URL Text is requested
	Send               // data is sent with a request
	Publish            // data is sent to an unknown host
	Assign             // the variable named Text is set
	Run                // the program Text, from the file Path, is run with Args and Env
)

// Effect is one action that a script may perform. A relative Path is relative to
// the directory in which the script started.
type Effect struct {
	Op   Op
	Path string
	Text string
	Args []string    // valid during the call of Observe
	Env  Environment // valid during the call of Observe
	// IsSpeculative is true if the effect is that of an argument which parses as a
	// command, given to a program that is not known to run it, or if it occurs
	// only after a failed cd.
	IsSpeculative bool
}

// Observer receives the effects of a script and supplies its environment.
type Observer interface {
	// Observe is called for each effect, in order. An effect may be repeated.
	Observe(Effect)
	// Getenv returns the value of a variable that the script has not set. ok is
	// false if the value is unknown.
	Getenv(name string) (value string, ok bool)
}

// A FlowObserver is an Observer that follows data through programs. It can label the
// output of one, and finds the label again in the arguments or input of another.
type FlowObserver interface {
	Observer
	// BeginProgram is called before the effects of a program. Calls nest, as sudo and
	// sh run other programs. run is the program's [Run] effect.
	BeginProgram(run Effect, stdin string)
	// EndProgram is called after its effects, and returns the text to use as its output.
	EndProgram(stdout string) string
}

// Command is the input of the interpreter: a script, or a program that is run
// without a shell.
type Command struct {
	Script  string     // source text; ignored if Args is not nil
	Windows bool       // Script is for PowerShell or cmd
	Args    []string   // a program and its arguments
	Env     []Variable // variables exported before the command starts
}

// Variable is an environment variable of a Command.
type Variable struct{ Name, Value string }

// Budget is the work that remains for interpreting commands. The commands of one
// tool call share one Budget.
type Budget int

// NewBudget returns the budget for commands with a total length of size bytes.
func NewBudget(size int) Budget { return Budget(baseWork + workPerByte*min(size, MaxScriptBytes)) }

var (
	// ErrTooComplex means that a script exceeded MaxScriptBytes, the nesting
	// limit or the budget. The reported effects are incomplete.
	ErrTooComplex = errors.New("the command is too long, or expands too far")
	// ErrInternal means that the interpreter panicked. The reported effects are
	// incomplete.
	ErrInternal = errors.New("the command could not be checked; write it another way")
)

// Interpret reports the effects of c to o, and subtracts the work done from b.
// It returns ErrTooComplex or ErrInternal if it stopped before the end of c.
func (b *Budget) Interpret(c Command, o Observer) (err error) {
	// The command is untrusted. A panic here must deny one call, not terminate
	// the process that guards every agent.
	defer func() {
		if recover() != nil {
			err = ErrInternal
		}
	}()
	interp := interpreter{observer: o, remainingWork: int(*b)}
	interp.flowObserver, _ = o.(FlowObserver)
	for _, v := range c.Env {
		interp.branchDepth++ // of a repeated variable, either value may hold
		interp.exportVariable(v.Name, v.Value)
		interp.branchDepth--
	}
	switch {
	case len(c.Script) > MaxScriptBytes:
		return ErrTooComplex
	case c.Args != nil:
		interp.evaluateProgram(c.Args, "")
	case c.Windows:
		interp.evaluateWindowsScript(c.Script)
	default:
		interp.evaluateScript(c.Script, "")
	}
	*b = Budget(interp.remainingWork)
	if interp.remainingWork < 0 {
		return ErrTooComplex
	}
	return nil
}
