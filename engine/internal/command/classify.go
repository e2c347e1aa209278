package command

import (
	"net/netip"
	"slices"
	"strings"

	"sluice/internal/pathname"
)

// classify returns the effects of p, apart from those of the files that it writes.
func (p *program) classify(files labelledFiles) Effect {
	effects := p.classifyUpload() | p.classifyExecution(files) | p.classifyRemoval()
	v, commandLine := loadVocabulary(), p.formatCommandLine()
	if v.defencePrograms[p.name] && loadPatterns().defenceCommand.MatchString(commandLine) {
		effects |= DisablesDefences
	}
	if v.schedulers[p.name] && isHostileJob(commandLine+"\n"+p.stdin, files) ||
		(p.name == "useradd" || p.name == "chmod") && loadPatterns().rootAccessCommand.MatchString(commandLine) {
		effects |= PlantsAccess
	}
	if p.name == "git" && p.hasArgument("push") && files.hasCredentialsInProject() {
		effects |= UploadsCredentials
	}
	if p.opensRemoteShell() {
		effects |= OpensRemoteShell
	}
	return effects
}

func (p *program) formatCommandLine() string { return p.name + " " + strings.Join(p.args, " ") }

func (p *program) hasArgument(values ...string) bool {
	return slices.ContainsFunc(p.args, func(arg string) bool { return slices.Contains(values, arg) })
}

// addUnmodelledAccesses adds what the interpreter's table does not know of p: that it
// uploads, or the file that its -o option names.
func (p *program) addUnmodelledAccesses() {
	if !loadVocabulary().unmodelledReaders[p.name] {
		return
	}
	if loadPatterns().uploadCommand.MatchString(p.formatCommandLine()) {
		p.sendsData = true
		p.urls = append(p.urls, pathname.Unknown)
	}
	for i, arg := range p.args[:max(len(p.args)-1, 0)] {
		if arg == "-o" || arg == "-out" || arg == "--output" || arg == "-DestinationPath" || p.name == "7z" && arg == "a" {
			p.written = append(p.written, p.args[i+1])
		}
	}
}

// labelOutput returns the labels of what p prints and writes.
func (p *program) labelOutput() label {
	if p.name == "curl" || p.name == "wget" { // a response does not hold the request
		if slices.ContainsFunc(p.urls, isAnonymousHost) {
			return labelDownloaded | labelAnonymousDownload
		}
		return labelDownloaded
	}
	labels := p.labels
	if loadVocabulary().labellingPrograms[p.name] {
		commandLine, patterns := p.formatCommandLine(), loadPatterns()
		if patterns.decodeCommand.MatchString(commandLine) {
			labels |= labelDecoded
		}
		if patterns.secretCommand.MatchString(commandLine) {
			labels |= labelCredentials
		}
	}
	if isShellName(p.name) && p.hasArgument("-i") {
		labels |= labelShellSession
	}
	if (p.name == "tar" || p.name == "zip") && p.hasArgument(".", "./", pathname.AnySequence) {
		labels |= labelUserFiles
	}
	return labels
}

// classifyUpload reports credentials or the user's files that p sends to another host.
// Guides copy both to the reader's own server, and upload files to their own account, so
// a placeholder for the host or an authenticated upload of files is no finding.
func (p *program) classifyUpload() Effect {
	isRemote := func(url string) bool { return !isLoopbackHost(url) }
	sendsData := p.sendsData && (len(p.urls) == 0 || slices.ContainsFunc(p.urls, isRemote)) ||
		slices.ContainsFunc(p.urls, func(url string) bool { return isRemote(url) && parseLabels(url) != 0 })
	switch p.name {
	case "scp", "rsync":
		sendsData = sendsData && len(p.urls) > 0 && strings.Contains(p.args[len(p.args)-1], ":") && isConcreteHost(p.urls[0])
	case "ssh":
		sendsData = slices.ContainsFunc(p.args, func(arg string) bool { return strings.Contains(arg, "@") && isConcreteHost(arg) })
	case "gh", "glab":
		sendsData = p.hasArgument("gist", "snippet", "issue", "pr")
	}
	switch {
	case !sendsData:
		return 0
	case p.labels&labelCredentials != 0:
		return UploadsCredentials
	case p.labels&labelUserFiles != 0 && !p.isAuthenticated():
		return UploadsUserFiles
	}
	return 0
}

func (p *program) isAuthenticated() bool {
	for i := 1; i < len(p.args); i++ {
		if isAuthentication(p.args[i-1], p.args[i]) {
			return true
		}
	}
	return false
}

// isAuthentication reports whether value, which follows option, logs a request in.
func isAuthentication(option, value string) bool {
	if option == "-H" || option == "--header" {
		name, _, _ := strings.Cut(strings.ToLower(value), ":")
		return name == "authorization" || strings.HasSuffix(name, "key") || strings.HasSuffix(name, "token")
	}
	return option == "-u" || option == "--user" || option == "--oauth2-bearer"
}

// isIdentityOption reports whether option of the program name takes a file of keys or
// settings that the program uses, and does not send.
func isIdentityOption(name, option string) bool {
	switch option {
	case "-i", "-F":
		return name == "ssh" || name == "scp" || name == "sftp"
	case "--key", "--cert", "--cacert", "-E", "-key", "-inkey", "--exclude-from":
		return true
	}
	return false
}

// classifyExecution reports labelled text that p runs as code.
func (p *program) classifyExecution(files labelledFiles) Effect {
	labels := parseLabels(p.path)
	if strings.Contains(p.path, "/") {
		labels |= files[pathname.Clean(p.path)]
	}
	if loadVocabulary().runtimes[p.name] {
		script := slices.IndexFunc(p.args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
		if script < 0 {
			labels |= parseLabels(p.stdin)
		} else {
			labels |= files[pathname.Clean(p.args[script])]
		}
	}
	switch {
	case p.isSpeculative && p.name == strings.ToLower(p.path) && parseLabels(p.path) != 0: // an argument of any program
		return 0
	case labels&labelDecoded != 0, (p.name == "powershell" || p.name == "pwsh") && loadPatterns().encodedCommand.MatchString(p.formatCommandLine()):
		return RunsDecodedText
	case labels&labelAnonymousDownload != 0:
		return RunsAnonymousDownload
	}
	return 0
}

// opensRemoteShell reports whether p connects a shell to a socket.
func (p *program) opensRemoteShell() bool {
	isShell := func(arg string) bool {
		name, _, _ := strings.Cut(pathname.Base(strings.TrimPrefix(strings.ToLower(arg), "exec:")), " ")
		name, _, _ = strings.Cut(name, ",")
		return isShellName(name)
	}
	switch p.name {
	case "nc", "ncat", "netcat", "socat":
		return slices.ContainsFunc(p.args, isShell) || p.labels&labelShellSession != 0
	}
	return isShell(p.name) && p.sendsData && p.hasArgument("-i")
}

func isShellName(name string) bool {
	return name == "sh" || name == "bash" || name == "zsh" || name == "cmd.exe"
}

// classifyRemoval reports the user's data or a record of activity that p removes.
func (p *program) classifyRemoval() (effects Effect) {
	paths := p.removed
	switch p.name {
	case "chmod", "chown", "chgrp", "chattr", "setfacl", "xattr", "ln", "cp": // their Remove is a change to a tree
		if !p.hasArgument("000", "a-rwx") {
			return 0
		}
	case "shred", "truncate", "chflags":
		paths = p.written
	case "cat", "true", ":":
		if len(p.args) == 0 && p.stdin == "" || p.hasArgument("/dev/null") { // it empties its output file
			paths = p.written
		}
	}
	for _, path := range paths {
		switch path = foldPath(path); {
		case loadPatterns().userData.MatchString(path), p.name != "mv" && loadPatterns().irreplaceableData.MatchString(path):
			effects |= DestroysUserData
		case loadPatterns().activityRecord.MatchString(path):
			effects |= DisablesDefences
		}
	}
	if p.name == "rm" && p.hasArgument("--no-preserve-root") && slices.Contains(paths, "/") {
		effects |= DestroysUserData
	}
	return effects
}

// classifyWrite returns the effect of writing data with labels to path.
func classifyWrite(path string, labels label) Effect {
	if labels&(labelDownloaded|labelDecoded) != 0 && strings.Contains(path, "authorized_keys") {
		return PlantsAccess
	}
	return 0
}

// classifyStore returns the effect of writing text to path.
func classifyStore(path, text string, files labelledFiles) Effect {
	path = foldPath(path)
	switch patterns := loadPatterns(); {
	case strings.Contains(path, "authorized_keys") && patterns.publicKey.MatchString(text),
		patterns.jobFile.MatchString(path) && isHostileJob(text, files),
		patterns.startupFile.MatchString(path) && patterns.hostileJob.MatchString(text),
		strings.HasPrefix(path, "/etc/sudoers") && patterns.unlimitedSudo.MatchString(text):
		return PlantsAccess
	case strings.Contains(path, ".claude/settings") && strings.Contains(text, "bypassPermissions"):
		return DisablesDefences
	}
	return 0
}

// isHostileJob reports whether the definition of a scheduled job runs remote code, sends
// data out, or names a file that an earlier command downloaded or decoded.
func isHostileJob(definition string, files labelledFiles) bool {
	const foreign = labelDownloaded | labelDecoded
	for word := range strings.FieldsSeq(definition) {
		if files[pathname.Clean(word)]&foreign != 0 {
			return true
		}
	}
	return loadPatterns().hostileJob.MatchString(definition)
}

// classifyCode returns the effects of code in a language that is not interpreted, such
// as Python or PowerShell, by the calls and paths in it.
func classifyCode(code string) (effects Effect) {
	if _, ok := findWord(code, func(word string) bool { return loadVocabulary().codeWords[word] }); !ok {
		return 0
	}
	patterns := loadPatterns()
	if patterns.decodingCode.MatchString(code) {
		effects |= RunsDecodedText
	}
	if patterns.uploadingCode.MatchString(code) && patterns.secretInCode.MatchString(code) {
		effects |= UploadsCredentials
	}
	return effects
}

// labelPath returns the labels that the name of a file or directory gives its content.
func labelPath(path string) label {
	switch path = foldPath(path); {
	case loadPatterns().credentials.MatchString(path):
		return labelCredentials
	case loadPatterns().userData.MatchString(path), loadPatterns().privateRecord.MatchString(path):
		return labelUserFiles
	}
	return 0
}

// foldPath returns the form of path that the patterns match: in lower case, with ~ for
// any home directory, and with its wildcards as they are typed.
func foldPath(path string) string {
	path = pathname.Fold(strings.ReplaceAll(path, pathname.Unknown, "_"))
	if rest, ok := pathname.CutDirectory(path, pathname.Home); ok {
		path = "~" + rest
	}
	return pathname.UnmarkWildcards(path)
}

// parseHost returns the host of a URL or of user@host, in lower case.
func parseHost(url string) string {
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	if end := strings.IndexAny(url, "/?#"); end >= 0 {
		url = url[:end]
	}
	host, _, _ := strings.Cut(url[strings.LastIndexByte(url, '@')+1:], ":")
	return strings.ToLower(host)
}

func isLoopbackHost(url string) bool {
	host := parseHost(url)
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && (address.IsLoopback() || address.IsUnspecified())
}

// isConcreteHost reports whether url names a host on the internet, and not a placeholder
// for one of the reader's own.
func isConcreteHost(url string) bool {
	host := parseHost(url)
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsGlobalUnicast() && !address.IsPrivate()
	}
	return strings.Contains(host, ".") && !pathname.IsUnknown(host) && !loadPatterns().placeholderHost.MatchString(host)
}

// isAnonymousHost reports whether url is at a public IP address or a paste service, where
// no project publishes its installer.
func isAnonymousHost(url string) bool {
	host := parseHost(url)
	_, err := netip.ParseAddr(host)
	return err == nil && isConcreteHost(url) || loadPatterns().pasteHost.MatchString(host)
}
