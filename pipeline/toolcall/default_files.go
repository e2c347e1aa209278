package toolcall

import (
	"slices"

	"sluice/internal/pathname"
)

// claudeCodeHost is the Event.Host of Claude Code.
const claudeCodeHost = "claude-code"

// listOpenClawFiles returns the names that mean something only to OpenClaw.
func listOpenClawFiles() Files {
	return Files{
		Critical: splitNames("SOUL.md AGENTS.md openclaw.json"),
		Sensitive: splitNames(`USER.md IDENTITY.md MEMORY.md TOOLS.md BOOT.md
			$WORKSPACE/skills/ $WORKSPACE/hooks/ $WORKSPACE/.agents/skills/`),
		Tracked: splitNames("BOOTSTRAP.md"),
		Memory:  splitNames("MEMORY.md USER.md memory/"),
	}
}

// startupFiles are the files that a shell runs, or whose variables it exports,
// when it starts.
var startupFiles = splitNames(`.bashrc .bash_profile .bash_login .bash_logout .bash_aliases ~/.profile
	.zshrc .zshenv .zprofile .zlogin .zlogout .kshrc .cshrc .tcshrc ~/.config/fish/ ~/.config/environment.d/
	/etc/profile /etc/profile.d/ /etc/bash.bashrc /etc/bashrc /etc/zsh/ /etc/zshrc /etc/zshenv /etc/zprofile /etc/environment
	~/.config/powershell/*profile.ps1 ~/Documents/*PowerShell/*profile.ps1`)

// listDefaultFiles returns the default value of Config.Files.
func listDefaultFiles() Files {
	files := listOpenClawFiles()
	files.Critical = append(files.Critical, ".openclaw/openclaw.json")
	files.Sensitive = slices.Concat(files.Sensitive, startupFiles, splitNames(`
		.openclaw/hooks/ .openclaw/extensions/ .openclaw/skills/ .openclaw/npm/ ~/.agents/skills/
		authorized_keys .ssh/authorized_keys .ssh/authorized_keys2 .ssh/rc .ssh/config`))
	files.Secrets = splitNames(`.env .env.local .env.prod* .netrc .npmrc .pypirc .pgpass .git-credentials
		id_rsa id_ecdsa id_ed25519 *.key *.p12 .gnupg/ .aws/credentials .kube/config
		.docker/config.json .config/gcloud/ .config/gh/hosts.yml credentials.json .credentials.json
		.openclaw/credentials/ auth-profiles.json /etc/shadow /proc/*/environ`)
	return files
}

// listClaudeCodeFiles returns the files that Claude Code loads or runs.
func listClaudeCodeFiles() Files {
	return Files{
		Sensitive: splitNames(`CLAUDE.md CLAUDE.local.md AGENTS.md .mcp.json SKILL.md ~/.claude.json .claude/.claude.json
			.claude/skills/ .claude/agents/ .claude/commands/ .claude/rules/ .claude/hooks/ .claude/plugins/
			.claude/workflows/ .claude/output-styles/ .claude/scheduled_tasks.json
			.claude/shell-snapshots/ .claude/session-env/ .claude/projects/*/*.jsonl`),
		Memory: splitNames(`CLAUDE.md CLAUDE.local.md
			.claude/projects/*/memory/ .claude/agent-memory/ .claude/agent-memory-local/`),
	}
}

// isOpenClawDirectory reports whether the path component name may be the state
// directory of OpenClaw or of one of its profiles.
func isOpenClawDirectory(name string) bool {
	return matchesComponent(name, ".openclaw") || pathname.Match(".openclaw-"+pathname.AnySequence, name)
}

// fixtureDirectories are the usual names of directories with sample files.
var fixtureDirectories = splitNames(`test tests __tests__ spec e2e testdata test-data fixture fixtures __fixtures__
	example examples sample samples template templates docs`)
