package fileio

import (
	"io/fs"
	"os"
)

// IsSameVersion reports whether two results of [os.Stat] describe one file that
// has not been replaced or written in between. Either may be nil.
func IsSameVersion(first, second fs.FileInfo) bool {
	return os.SameFile(first, second) && first.ModTime().Equal(second.ModTime()) && first.Size() == second.Size()
}
