//go:build !windows

package fileio

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// IsReadableByOthers reports whether users outside the file's owner and group can use it.
func IsReadableByOthers(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().Perm()&0o007 != 0
}

// restrictToOwner makes f readable and writable by its owner only.
func restrictToOwner(f *os.File) error { return f.Chmod(0o600) }

// syncDirectory makes a new entry of dir durable across a power failure.
func syncDirectory(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// copyOwner gives path the owner and group of from. It does nothing unless the
// process runs as root, since no other user may change a file's owner.
func copyOwner(path string, from fs.FileInfo) error {
	if stat, ok := from.Sys().(*syscall.Stat_t); ok && os.Geteuid() == 0 {
		return os.Chown(path, int(stat.Uid), int(stat.Gid))
	}
	return nil
}
