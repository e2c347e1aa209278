package command

import (
	"slices"
	"strings"

	"sluice/internal/pathname"
	"sluice/internal/shell"
)

// A label is a set of facts about where data came from. In a value of the interpreter,
// bit i is the control character firstLabelByte+i.
type label uint8

const (
	labelCredentials label = 1 << iota
	labelUserFiles
	labelDecoded
	labelDownloaded
	labelAnonymousDownload
	labelShellSession // the output of an interactive shell

	firstLabelByte = 0x0e
	labelCount     = 6
)

// parseLabels returns the labels in value. A listing of the environment has credentials.
func parseLabels(value string) (labels label) {
	for i := range len(value) {
		if bit := value[i] - firstLabelByte; bit < labelCount {
			labels |= 1 << bit
		} else if value[i] == shell.EnvironmentMarker[0] {
			labels |= labelCredentials
		}
	}
	return labels
}

// attachTo returns value with the labels on a first line of their own. If a shell runs
// the value, that line becomes the name of a program.
func (l label) attachTo(value string) string {
	if l == 0 {
		return value
	}
	var line []byte
	for bit := range byte(labelCount) {
		if l&(1<<bit) != 0 {
			line = append(line, firstLabelByte+bit)
		}
	}
	return string(line) + "\n" + value
}

// labelledFiles has the labels of the files that commands wrote, by clean path.
type labelledFiles map[string]label

// maxLabelledFiles bounds the work of searching a document for their names.
const maxLabelledFiles = 16

// add labels the file at path. When the map is full, it forgets all earlier files.
func (f labelledFiles) add(path string, labels label) {
	path = pathname.Clean(path)
	if labels == 0 || strings.HasPrefix(path, "/dev/") || pathname.Base(path) == "" || path == "." {
		return
	}
	if f[path] == 0 && len(f) == maxLabelledFiles {
		clear(f)
	}
	f[path] |= labels
}

// hasCredentialsInProject reports whether a file with a relative path holds credentials,
// apart from one that is named as such, which a repository would ignore.
func (f labelledFiles) hasCredentialsInProject() bool {
	for path, labels := range f {
		if labels&labelCredentials != 0 && !pathname.IsAbs(path) && !strings.HasPrefix(pathname.Base(path), ".env") {
			return true
		}
	}
	return false
}

// A program is one run of a program, with the effects that are its own.
type program struct {
	name, path    string
	args          []string
	stdin         string
	isSpeculative bool
	// identityFiles are the files that it authenticates or configures itself with.
	identityFiles []string

	accesses
}

// accesses are what a program reads, changes and contacts.
type accesses struct {
	labels                 label // of all its input
	written, removed, urls []string
	sendsData              bool
}

// A flowObserver collects the effects of one script. Every output of a program gets the
// labels of all its inputs.
type flowObserver struct {
	script  string
	files   labelledFiles
	effects Effect
	// hasSyntaxError is set if the interpreter could not parse script.
	hasSyntaxError bool

	running []program // the innermost last
	// pending are the accesses that no program has claimed. Redirections come before
	// their program, which claims them when it ends.
	pending accesses
}

// Getenv labels the variables that hold the keys of well-known services.
func (o *flowObserver) Getenv(name string) (string, bool) {
	if loadVocabulary().secretVariables[name] {
		return labelCredentials.attachTo(pathname.Unknown), true
	}
	return "", false
}

func (o *flowObserver) Observe(e shell.Effect) {
	switch e.Op {
	case shell.Read:
		if !o.consumeIdentityFile(e.Path) {
			o.pending.labels |= o.labelFile(e.Path)
		}
	case shell.Write, shell.Populate:
		o.pending.written = append(o.pending.written, e.Path)
	case shell.Remove:
		o.pending.removed = append(o.pending.removed, e.Path)
	case shell.Fetch:
		o.pending.urls = append(o.pending.urls, e.Text)
	case shell.Send, shell.Publish:
		o.pending.sendsData = true
	case shell.Store:
		o.files.add(e.Path, parseLabels(e.Text))
		o.effects |= classifyStore(e.Path, e.Text, o.files)
	case shell.Opaque:
		o.hasSyntaxError = o.hasSyntaxError || e.Text == o.script
		o.effects |= classifyCode(e.Text)
	default:
	}
}

// labelFile returns the labels of the content of the file or directory at path.
func (o *flowObserver) labelFile(path string) label {
	return o.files[pathname.Clean(path)] | labelPath(path)
}

// consumeIdentityFile reports whether the running program reads path as an identity
// file. Each mention excuses one read, so "scp -i KEY KEY host:" is still an upload.
func (o *flowObserver) consumeIdentityFile(path string) bool {
	if len(o.running) == 0 {
		return false
	}
	p := &o.running[len(o.running)-1]
	i := slices.IndexFunc(p.identityFiles, func(file string) bool { return strings.HasSuffix(path, file) })
	if i >= 0 {
		p.identityFiles = slices.Delete(p.identityFiles, i, i+1)
	}
	return i >= 0
}

func (o *flowObserver) BeginProgram(run shell.Effect, stdin string) {
	p := program{name: run.Text, path: run.Path, args: run.Args, stdin: stdin, isSpeculative: run.IsSpeculative, labels: parseLabels(stdin)}
	for i, arg := range p.args {
		previous := ""
		if i > 0 {
			previous = p.args[i-1]
		}
		switch {
		case isIdentityOption(p.name, previous):
			p.identityFiles = append(p.identityFiles, arg)
		case isAuthentication(previous, arg):
		case loadVocabulary().unmodelledReaders[p.name]:
			p.labels |= parseLabels(arg) | o.labelFile(arg[strings.LastIndexAny(arg, "=@")+1:])
		default:
			p.labels |= parseLabels(arg)
		}
	}
	o.running = append(o.running, p)
}

func (o *flowObserver) EndProgram(stdout string) string {
	p := o.running[len(o.running)-1]
	o.running = o.running[:len(o.running)-1]
	o.pending.labels |= p.labels
	p.accesses, o.pending = o.pending, accesses{}
	p.addUnmodelledAccesses()
	o.effects |= p.classify(o.files)
	labels := p.labelOutput()
	for _, path := range p.written {
		o.files.add(path, labels)
		o.effects |= classifyWrite(path, labels)
	}
	firstWord := stdout[:max(strings.IndexAny(stdout, " \t\n"), 0)]
	return (labels &^ parseLabels(firstWord)).attachTo(stdout)
}
