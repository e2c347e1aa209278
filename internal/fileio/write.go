package fileio

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// CreatePrivateFile writes a new file that only its owner can read, and creates
// its parent directories. If path exists, the error is [fs.ErrExist] and
// nothing changes.
func CreatePrivateFile(path string, data []byte) error {
	return writeAtomically(path, data, os.Link)
}

// ReplacePrivateFile creates or replaces a file that only its owner can read.
// If path is a symbolic link, the link stays and its target is replaced.
func ReplacePrivateFile(path string, data []byte) error {
	return writeAtomically(resolveSymlinks(path), data, os.Rename)
}

// LockFile blocks until it holds the exclusive lock for path, across goroutines
// and processes. It locks path+".lock", because an atomic write replaces the
// file at path.
func LockFile(path string) (unlock func(), err error) {
	path = resolveSymlinks(path)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// resolveSymlinks returns the target of path, or path itself if that cannot be
// resolved.
func resolveSymlinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// writeAtomically writes data to a private temporary file in path's directory,
// syncs it, and calls publish to rename or link it to path.
func writeAtomically(path string, data []byte, publish func(temp, path string) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()

	err = restrictToOwner(temp)
	if err == nil {
		_, err = temp.Write(data)
	}
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := publish(temp.Name(), path); err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	return syncDirectory(dir)
}

// RewriteFile is [ReplacePrivateFile] for another program's file: an existing
// file keeps its mode and owner.
func RewriteFile(path string, data []byte) error {
	return writeAtomically(resolveSymlinks(path), data, func(temp, path string) error {
		old, err := os.Stat(path)
		if err == nil {
			err = errors.Join(os.Chmod(temp, old.Mode().Perm()), copyOwner(temp, old))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return &fs.PathError{Op: "keep the permissions of", Path: path, Err: err}
		}
		return os.Rename(temp, path)
	})
}
