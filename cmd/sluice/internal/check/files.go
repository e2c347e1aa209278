package check

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	stdinPath    = "-"
	gitDirectory = ".git"
)

// A file is a path to scan, unless it is excluded or could not be listed.
type file struct {
	path       string
	isExcluded bool
	isGitData  bool // it is under a nested .git directory
	err        error
}

// A lister expands paths to files.
type lister struct {
	patterns []string
	files    []file
	seen     map[string]bool
}

// listFiles returns each file in or under paths once. An excluded directory is one entry.
func listFiles(paths, excludePatterns []string) ([]file, error) {
	l := lister{seen: map[string]bool{}}
	for _, pattern := range excludePatterns {
		cleaned := path.Clean(filepath.ToSlash(pattern))
		if pattern == "" || !doublestar.ValidatePattern(cleaned) {
			return nil, fmt.Errorf("--exclude: %q is not a valid glob pattern", pattern)
		}
		l.patterns = append(l.patterns, cleaned)
	}
	for _, root := range paths {
		if info, err := os.Stat(root); root != stdinPath && err == nil && info.IsDir() {
			l.addDirectory(root)
		} else {
			l.addFile(file{path: root, isExcluded: root != stdinPath && l.isExcluded(root)})
		}
	}
	return l.files, nil
}

func (l *lister) addFile(f file) {
	if !l.seen[f.path] {
		l.seen[f.path] = true
		l.files = append(l.files, f)
	}
}

// isExcluded reports whether a pattern matches name or its last element. It ignores
// the parents of name, so that "build" does not exclude a whole checkout in /build.
func (l *lister) isExcluded(name string) bool {
	name = filepath.ToSlash(filepath.Clean(name))
	return slices.ContainsFunc(l.patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern, path.Base(name))
	})
}

// addDirectory adds the files under root, except for root's own .git directory. It
// omits entries with no content, such as dangling links and devices.
func (l *lister) addDirectory(root string) {
	// The trailing separator makes the walk follow root if it is a symbolic link.
	_ = filepath.WalkDir(root+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		relative, _ := filepath.Rel(root, name) // name is under root
		f := file{path: name, err: err}
		if name == stdinPath {
			f.path = "./" + name
		}
		f.isExcluded = relative != "." && (l.isExcluded(relative) || l.isExcluded(name))
		f.isGitData = slices.Contains(strings.Split(filepath.ToSlash(relative), "/"), gitDirectory)
		switch {
		case err != nil:
		case entry.IsDir() && relative == gitDirectory:
			return fs.SkipDir
		case f.isExcluded && entry.IsDir():
			l.addFile(f)
			return fs.SkipDir
		case f.isExcluded || entry.Type().IsRegular():
		case entry.IsDir():
			return nil
		default:
			var hasContent bool
			if hasContent, f.err = resolveLink(name); !hasContent {
				return nil
			}
		}
		l.addFile(f)
		return nil
	})
}

// resolveLink reports whether the directory entry name leads to content, and the
// reason if that content cannot be checked.
func resolveLink(name string) (hasContent bool, err error) {
	switch info, err := os.Stat(name); {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return true, err
	case info.IsDir():
		return true, errors.New("it is a link to a directory; name it to check that, or exclude it")
	default:
		return info.Mode().IsRegular(), nil
	}
}
