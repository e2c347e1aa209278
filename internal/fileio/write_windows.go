package fileio

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// IsReadableByOthers reports false: mode bits say nothing about access on Windows.
func IsReadableByOthers(string) bool { return false }

// restrictToOwner replaces the inherited access list by one for the current user.
func restrictToOwner(f *os.File) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;;FA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return err
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	const protectedList = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	return windows.SetNamedSecurityInfo(f.Name(), windows.SE_FILE_OBJECT, protectedList, nil, nil, list, nil)
}

// syncDirectory does nothing: Windows cannot flush a directory.
func syncDirectory(string) error { return nil }

// copyOwner does nothing: Windows files have no Unix owner.
func copyOwner(string, fs.FileInfo) error { return nil }
