package adapter

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// maxSymlinkDepth bounds the recursion of resolveSymlinks.
const maxSymlinkDepth = 40

// ResolveLinks maps each path that reaches a file through a link to that file's real path.
// The service may be on another machine, and never reads the file system.
// findAlias, if not nil, may return another path for a file, which takes precedence.
func ResolveLinks(paths []string, cwd string, findAlias func(path string) string) map[string]string {
	targets := map[string]string{}
	for _, path := range paths {
		absolutePath := MakeAbsolute(path, cwd)
		target := resolveSymlinks(absolutePath, maxSymlinkDepth)
		if findAlias != nil {
			target = cmp.Or(findAlias(absolutePath), target)
		}
		if target != filepath.Clean(absolutePath) {
			targets[path] = target
		}
	}
	return targets
}

// MakeAbsolute expands a leading ~ in path, or prefixes cwd if it is relative.
func MakeAbsolute(path, cwd string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, _ := os.UserHomeDir()
		return home + rest
	}
	if filepath.IsAbs(path) {
		return path
	}
	return cwd + string(filepath.Separator) + path // Join would drop a ".." that follows a link
}

// resolveSymlinks resolves the symbolic links in path, even if its last elements do not exist yet.
func resolveSymlinks(path string, depth int) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	dir, name := filepath.Split(strings.TrimRight(path, string(filepath.Separator)))
	if dir == "" || depth == 0 {
		return filepath.Clean(path)
	}
	dir = resolveSymlinks(dir, depth-1)
	target, err := os.Readlink(filepath.Join(dir, name))
	if err != nil {
		return filepath.Join(dir, name)
	}
	if !filepath.IsAbs(target) {
		target = dir + string(filepath.Separator) + target
	}
	return resolveSymlinks(target, depth/2) // a loop of links must not multiply the work
}
