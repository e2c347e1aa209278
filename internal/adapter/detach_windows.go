package adapter

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// newDetachedAttributes isolates a child process from the console's signals.
func newDetachedAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.DETACHED_PROCESS}
}
