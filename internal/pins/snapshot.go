package pins

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// The limits of one pin. They stop a planted link or sparse file from stalling a check.
const (
	maxEntries = 200_000
	maxBytes   = 4 << 30
)

var (
	errTooMany  = fmt.Errorf("a pin holds at most %d files and directories", maxEntries)
	errTooLarge = fmt.Errorf("a pin holds at most %d GiB", maxBytes>>30)
)

// A tree is the entries of a pin by relative path. The pinned path itself is ".".
type tree map[string]entry

// An entry describes one path. Directories have no entry, but links to them do.
type entry struct {
	SHA256  string `json:"sha256,omitempty"`
	Link    string `json:"link,omitempty"`    // the target of a symbolic link, as written
	Special string `json:"special,omitempty"` // the type of a pipe, socket or device
}

// A walker hashes what a program would find under a path. It follows links,
// because skills are often linked in from elsewhere.
type walker struct {
	root               string
	stateDirectory     string // the state directory, with links resolved
	files              tree
	readErrors         map[string]error
	visitedDirectories map[string]bool // directories, with links resolved
	entryCount         int
	byteCount          int64
	buffer             []byte
}

// takeSnapshot returns the entries under root, and the error for each unreadable name.
func (r *Registry) takeSnapshot(root string) (tree, map[string]error) {
	w := walker{root: root, files: tree{}, readErrors: map[string]error{}, visitedDirectories: map[string]bool{}, buffer: make([]byte, 64<<10)}
	if dir, err := filepath.Abs(r.dir); err == nil {
		w.stateDirectory, _ = filepath.EvalSymlinks(dir) // with no state directory there is nothing to skip
	}
	resolved, _ := filepath.EvalSymlinks(root) // visitPath reports any error for root
	w.visitPath(".", resolved)
	if w.entryCount > maxEntries {
		w.readErrors["."] = errTooMany
	}
	return w.files, w.readErrors
}

// visitPath records name, which is relative to the root. resolvedPath is its
// absolute path, with the links in its parent directories resolved.
func (w *walker) visitPath(name, resolvedPath string) {
	w.entryCount++
	if w.entryCount > maxEntries || w.isStatePath(name, resolvedPath) {
		return
	}
	found, err := w.readEntry(name, resolvedPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
		w.readErrors[name] = err
	} else if found != (entry{}) {
		w.files[name] = found
	}
}

// isStatePath reports whether resolvedPath is state that Sluice itself rewrites.
func (w *walker) isStatePath(name, resolvedPath string) bool {
	return name != "." && (resolvedPath == w.stateDirectory || filepath.Dir(resolvedPath) == w.stateDirectory && strings.HasPrefix(filepath.Base(resolvedPath), fileName))
}

// readEntry returns the entry for name, and recurses if it is a directory.
func (w *walker) readEntry(name, resolvedPath string) (found entry, err error) {
	path := filepath.Join(w.root, name)
	info, err := os.Lstat(path)
	if err != nil {
		return found, err
	}
	if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // a Windows junction is irregular
		found.Link, _ = os.Readlink(path) // not everything irregular is a link
		if info, err = os.Stat(path); err != nil {
			return found, err
		}
		if resolvedPath, err = filepath.EvalSymlinks(path); err != nil {
			return found, err
		}
	}
	switch {
	case info.IsDir() && w.visitedDirectories[resolvedPath]: // a cycle, or a second link to one directory
	case info.IsDir():
		w.visitedDirectories[resolvedPath] = true
		err = w.readDir(name, resolvedPath)
	case info.Mode()&^fs.ModeIrregular&fs.ModeType == 0:
		found.SHA256, err = w.hashFile(path, info.Size())
	default:
		found.Special = info.Mode().Type().String()
	}
	return found, err
}

func (w *walker) readDir(name, resolvedPath string) error {
	children, err := os.ReadDir(filepath.Join(w.root, name))
	for _, child := range children {
		w.visitPath(filepath.Join(name, child.Name()), filepath.Join(resolvedPath, child.Name()))
	}
	return err
}

// hashFile returns the file's SHA-256 in hex, and counts size against maxBytes.
func (w *walker) hashFile(path string, size int64) (string, error) {
	if size > maxBytes-w.byteCount {
		return "", errTooLarge
	}
	w.byteCount += size
	// The file may be replaced by a pipe, or grow, after the stat call.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeDevice) != 0 {
		return "", errors.New("replaced while it was read")
	}
	digest := sha256.New()
	if _, err := io.CopyBuffer(digest, io.LimitReader(f, size+1), w.buffer); err != nil {
		return "", err
	}
	return hex.EncodeToString(digest.Sum(nil)), nil
}

// getFirstError returns the error of the first name in sorted order, or nil.
func getFirstError(root string, readErrors map[string]error) error {
	if len(readErrors) == 0 {
		return nil
	}
	name := slices.Min(slices.Collect(maps.Keys(readErrors)))
	return fmt.Errorf("cannot pin %q: %w", filepath.Join(root, name), readErrors[name])
}
