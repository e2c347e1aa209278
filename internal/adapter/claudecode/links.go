package claudecode

import (
	"cmp"
	"os"
	"path/filepath"

	"sluice/internal/adapter"
)

// UserSettingsPath returns the path of the user-level Claude Code settings.
func UserSettingsPath() string {
	home, _ := os.UserHomeDir() // without one, the path is relative
	return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "settings.json")
}

// resolveLinks is [adapter.ResolveLinks] with the aliases of Claude Code's files.
func resolveLinks(paths []string, cwd string) map[string]string {
	return adapter.ResolveLinks(paths, cwd, func(path string) string { return findProtectedAlias(path, cwd) })
}

// findProtectedAlias returns the usual path of the settings or instruction file that
// path is an alias of, or "". An alias is a hard link, the target of a symbolic
// link, or a file in a relocated settings directory.
func findProtectedAlias(path, cwd string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	project := cmp.Or(os.Getenv(ProjectVariable), cwd)
	settings := filepath.Join(project, ".claude", "settings.json")
	if other, err := os.Stat(UserSettingsPath()); err == nil && os.SameFile(info, other) {
		return settings
	}
	for _, file := range []string{settings, filepath.Join(project, ".claude", "settings.local.json"), filepath.Join(project, "CLAUDE.md")} {
		if other, err := os.Stat(file); err == nil && os.SameFile(info, other) {
			return file
		}
	}
	return ""
}
