//go:build !windows

package adapter

import "syscall"

// newDetachedAttributes isolates a child process from the terminal's signals.
func newDetachedAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
