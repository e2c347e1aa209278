package toolcall

// Config is the tool policy of one agent. Tool names, actions and argument
// names are compared without regard to case.
type Config struct {
	// ReadOnly names the tools that may run in a restricted session, as far as
	// their description in Tools allows. Its entries are those of a [NameSet].
	ReadOnly []string `yaml:"read_only"`
	// Tools describes tools by name. What other tools do is inferred from the
	// names of their arguments.
	Tools map[string]Tool `yaml:"tools" env:"-"`
	// Files lists the guarded files.
	Files Files `yaml:"files" envPrefix:"FILES_"`
	// HostFiles amends Files for the events of one host. An entry here overrides
	// the same entry in any tier of Files.
	HostFiles map[string]Files `yaml:"host_files" env:"-"`
	// Capabilities, if set, is all that the agent may do.
	Capabilities *Manifest `yaml:"capabilities" env:"-"`
	// Skills holds a further manifest for the calls of each named skill.
	Skills map[string]Manifest `yaml:"skills" env:"-"`
	// Exceptions lists the tools, paths and hosts that the operator trusts.
	Exceptions Exceptions `yaml:"exceptions" envPrefix:"EXCEPTIONS_"`

	// SelfProtected holds the paths of this installation of Sluice.
	SelfProtected SelfProtectedPaths `yaml:"-" env:"-"`
	// NoFileGuard disables the tiers and the protection of Sluice itself.
	NoFileGuard bool `yaml:"-" env:"-"`
}

// Files lists files by tier. An entry is a name ("SOUL.md") or a sequence of
// path components ("memory/*.md") that matches at any depth, or a path that
// starts with "/", "~" or "$WORKSPACE/". It also matches everything below it.
type Files struct {
	Critical  []string `yaml:"critical"`  // writes are denied
	Sensitive []string `yaml:"sensitive"` // writes advise
	Tracked   []string `yaml:"tracked"`   // writes are logged
	Memory    []string `yaml:"memory"`    // what is written is scanned
	Secrets   []string `yaml:"secrets"`   // reading requires the secrets capability
}

// SelfProtectedPaths holds the absolute paths of Sluice's files and directories, in addition
// to the default locations. No tier or exception lets an agent change them.
type SelfProtectedPaths struct {
	Files   []string // settings, rules, state, the program
	Private []string // key rings and tokens, which cannot be read either
}

// Exceptions exempt calls from checks. No exception applies to Sluice's own
// files, tokens or commands, or extends a manifest.
type Exceptions struct {
	Tools []string `yaml:"tools"` // exempt from tiers, secrets, taint tracking and anomalies
	Paths []string `yaml:"paths"` // in no tier; written like the entries of Files
	Hosts []string `yaml:"hosts"` // may be sent data; subdomains included
}

// Tool describes a tool by what its arguments mean. An argument is found by
// its name, also inside nested objects and lists.
type Tool struct {
	// Needs lists the capabilities that every call requires.
	Needs []Capability `yaml:"needs"`

	Reads    []string `yaml:"reads"`    // files, or directories read recursively
	Lists    []string `yaml:"lists"`    // directories whose entries are listed but not read
	Writes   []string `yaml:"writes"`   // files written
	Removes  []string `yaml:"removes"`  // files or directories removed or moved
	Targets  []string `yaml:"targets"`  // files read under ReadActions, and otherwise written
	Content  []string `yaml:"content"`  // the text that is written
	Patches  []string `yaml:"patches"`  // patches, unified or in the "*** Update File:" form
	Commands []string `yaml:"commands"` // shell commands, or lists of a program and its arguments
	Keys     []string `yaml:"keys"`     // keystrokes sent to a shell, as text, key names or (in "hex") bytes
	Code     []string `yaml:"code"`     // programs or instructions with an unknown effect
	URLs     []string `yaml:"urls"`     // URLs that are fetched
	Workdir  []string `yaml:"workdir"`  // the working directory; only the first name is relied on
	Env      []string `yaml:"env"`      // objects of variables for the commands
	// Shell is the language of Commands: "posix" (the default) or "windows".
	Shell string `yaml:"shell"`

	// Memory is set for a tool that stores all of its Content in memory.
	Memory bool `yaml:"memory"`

	// Action names the argument that selects the action. The default is "action".
	Action string `yaml:"action"`
	// ReadActions, unless nil, are the only actions under which the tool is
	// read-only.
	ReadActions []string `yaml:"read_actions"`
	// Changes lists arguments whose presence makes a call not read-only.
	Changes []string `yaml:"changes"`
	// Scripts lists arguments that hold JavaScript whose own calls are gated one
	// by one. The call is read-only if the script can do nothing but make them.
	Scripts []string `yaml:"scripts"`
	// Polls is set for a tool whose read-only calls are repeated while waiting.
	Polls bool `yaml:"polls"`
	// Configures lists the actions that rewrite the host's settings.
	Configures []string `yaml:"configures"`
	// Manages lists the actions ("*" for all) that can disable a plugin.
	Manages []string `yaml:"manages"`

	// Wraps is set for a tool that only calls another one.
	Wraps *Wrapper `yaml:"wraps"`

	// isPartial is set for a description that says only which calls read. For
	// manifests and secrets the tool counts as undescribed.
	isPartial bool
}

// Wrapper names the arguments that hold a wrapped call.
type Wrapper struct {
	Tool string `yaml:"tool"` // the argument that holds the inner tool's name
	Args string `yaml:"args"` // the argument that holds the inner arguments
}

// Default returns the built-in configuration, which describes the tools of
// OpenClaw, Claude Code and the model providers. Each call returns a new value,
// which the caller may modify.
func Default() Config {
	tools := describeOpenClawTools()
	addClaudeCodeTools(tools)
	addProviderTools(tools)
	return Config{
		ReadOnly:  splitNames(readOnlyOpenClawTools + readOnlyClaudeCodeTools + readOnlyProviderTools),
		Tools:     tools,
		Files:     listDefaultFiles(),
		HostFiles: map[string]Files{claudeCodeHost: listClaudeCodeFiles()},
	}
}
