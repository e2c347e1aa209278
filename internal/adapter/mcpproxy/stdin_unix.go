//go:build !windows

package mcpproxy

import (
	"os"
	"syscall"
)

// OpenStdin returns standard input, in non-blocking mode if it is a client's pipe
// or socket. A blocking read holds a thread, and can leave none that polls for
// the server's response.
func OpenStdin() *os.File {
	input, isPipe := statInputPipe()
	output, err := os.Stdout.Stat()
	// One socket for both directions would make writes non-blocking too.
	if !isPipe || err != nil || os.SameFile(input, output) || syscall.SetNonblock(syscall.Stdin, true) != nil {
		return os.Stdin
	}
	return os.NewFile(uintptr(syscall.Stdin), os.Stdin.Name())
}

// statInputPipe describes standard input, and reports whether it is a pipe or socket.
func statInputPipe() (info os.FileInfo, isPipe bool) {
	info, err := os.Stdin.Stat()
	return info, err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}
