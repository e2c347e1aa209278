package mcpproxy

import "os"

// OpenStdin returns standard input.
func OpenStdin() *os.File { return os.Stdin }
