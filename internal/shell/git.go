package shell

import (
	"slices"
	"strings"

	"sluice/internal/pathname"
)

// listGitCommands returns the table rows for Git. A command that changes the
// whole tree without naming a file, such as pull or reset --hard, reports no
// file effect.
func listGitCommands() []programSpec {
	const (
		message   = " -m,--message=text -F,--file=read"
		pathspecs = " --pathspec-from-file=operands -fq --force --quiet"
		remote    = ` -0dfnpqtv --all --delete --depth --dry-run --ff-only --filter
			--force* --heads --no-* --prune --quiet --rebase --recurse-submodules --set-upstream --single-branch --tags`
	)
	return []programSpec{
		{"git", `program -C,--work-tree=directory -c=code --git-dir,--namespace=text -P --literal-pathspecs --no-*`, (*interpreter).evaluateGit},
		{`git-diff git-log git-show git-blame git-annotate git-shortlog git-whatchanged git-format-patch git-archive git-hash-object`,
			"read -o=write" + gitHistoryOptions, nil},
		{"git-diff-tree git-diff-index git-diff-files git-rev-list git-reflog", "listed" + gitHistoryOptions, nil},
		{"git-grep", "pattern read -pW --and --cached --full-name --not --or --untracked" + searchOptions, nil},
		{"git-ls-files", "listed -m" + gitIndexOptions, (*interpreter).evaluateLs},
		{"git-status git-ls-tree git-check-ignore", "listed" + gitIndexOptions, nil},
		{"git-add git-stage git-commit git-tag git-notes git-merge", "read --pathspec-from-file=operands" + message + gitIndexOptions, nil},
		{`git-branch git-switch git-cat-file git-rev-parse git-describe git-remote git-reset git-cherry-pick git-revert
			git-init git-help git-version`, "text -emx" + gitIndexOptions, nil},
		{"git-push", "text -u" + remote, (*interpreter).evaluateGitRemote},
		{"git-fetch git-pull git-ls-remote", "text" + remote, (*interpreter).evaluateGitRemote},
		{"git-clone", "text write -b,--branch,--depth,-o=text -c=code" + remote, (*interpreter).evaluateGitRemote},
		{"git-checkout git-checkout-index", "write -b,-B=text -t --detach --ours --theirs --track" + pathspecs, (*interpreter).evaluateGitPathspecs},
		{"git-restore", "write -s,--source=text -SW --staged --worktree" + pathspecs, (*interpreter).evaluateGitPathspecs},
		{"git-stash", "write -m,--message=text -akpu --include-untracked --index --keep-index --name-only --stat" + pathspecs,
			(*interpreter).evaluateGitPathspecs},
		{"git-clean", "write -e,--exclude=text -dnxX --dry-run" + pathspecs, (*interpreter).evaluateGitPathspecs},
		{"git-rm", "remove -nr --cached --dry-run --ignore-unmatch" + pathspecs, (*interpreter).evaluateGitPathspecs},
		{"git-mv", "read -fkv --force", (*interpreter).evaluateCopy},
		{"git-apply git-am", `read --directory,-p=text --include=write -0Rv --3way --apply --cached --check --ignore-* --index
			--reverse --stat --verbose --whitespace`, (*interpreter).evaluatePatch},
	}
}

// harmlessGitSettings are the prefixes of the arguments of "git -c", in lower
// case, that name neither a program nor an output file.
var harmlessGitSettings = strings.Fields(`advice. color. column. commit.gpgsign core.abbrev core.autocrlf core.filemode
	core.quotepath core.safecrlf core.whitespace diff.algorithm diff.context diff.mnemonicprefix diff.noprefix diff.renames
	init.defaultbranch log. safe.directory status. user.`)

// isHarmlessGitSetting reports whether setting, of the form key=value, leaves
// the effects of Git's commands as the table describes them.
func isHarmlessGitSetting(setting string) bool {
	key, value, _ := strings.Cut(strings.ToLower(setting), "=")
	return isHarmlessValue(value) || slices.ContainsFunc(harmlessGitSettings, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// evaluateGit evaluates "git NAME" as the program "git-NAME".
func (interp *interpreter) evaluateGit(c *invocation) string {
	if len(c.subcommand) == 0 {
		return pathname.Unknown
	}
	// The subcommand has its own row in the program table.
	c.subcommand = slices.Concat([]string{"git-" + c.subcommand[0]}, c.subcommand[1:])
	for _, setting := range c.getOptionValues("-c") {
		c.isUntrusted = c.isUntrusted || !isHarmlessGitSetting(setting)
	}
	return interp.applyRoles(c)
}

// evaluateGitPathspecs evaluates the Git commands that overwrite or remove the
// files matching their pathspecs.
func (interp *interpreter) evaluateGitPathspecs(c *invocation) string {
	// In a command that does not list them, these options have other meanings.
	keepsWorkTree := c.hasOption("--cached", "-n", "--dry-run") || c.hasOption("--staged", "-S") && !c.hasOption("--worktree", "-W")
	namesNoPaths := c.name == "git-stash" && len(c.rawArgs) > 0 && slices.Contains([]string{"show", "list", "save"}, c.rawArgs[0])
	if keepsWorkTree && !c.isUntrusted || namesNoPaths {
		return pathname.Unknown
	}
	for i := range c.args {
		if a := &c.args[i]; a.option == "" {
			// A pathspec has wildcards of its own, and may begin with :/ or :(top).
			if strings.HasPrefix(a.value, ":") {
				a.value = a.value[strings.IndexAny(a.value, "/)")+1:]
			}
			a.value = pathname.MarkWildcards(a.value)
		}
	}
	return interp.applyRoles(c)
}

// evaluateGitRemote reports the hosts that fetch, pull, push and clone contact.
func (interp *interpreter) evaluateGitRemote(c *invocation) string {
	for _, operand := range c.getOperands() {
		host, _, ok := strings.Cut(operand, ":")
		if strings.Contains(operand, "://") {
			interp.emitEffect(Effect{Op: Fetch, Text: operand})
		} else if ok && strings.Contains(host, "@") {
			interp.emitEffect(Effect{Op: Fetch, Text: host})
		}
	}
	if c.name == "git-push" {
		interp.emitEffect(Effect{Op: Publish})
	}
	return interp.applyRoles(c)
}
