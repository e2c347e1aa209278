package mcpproxy

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"sluice/internal/lazyregexp"
)

const maxServerNameBytes = 64

var (
	// serverNamePattern excludes "__", which separates the parts of a tool's name in events.
	serverNamePattern = lazyregexp.New(`^[A-Za-z0-9]+([._-][A-Za-z0-9]+)*$`)
	nonAlphanumeric   = lazyregexp.New(`[^a-z0-9]+`)
	// launcherPattern matches the words of a command that start a server but do not identify it.
	launcherPattern = lazyregexp.New(`^(|-.*|env|sh|bash|cmd|npx|node|bunx?|deno|uvx?|pipx|python[\d.]*|java|go|docker|podman|run)$`)
)

func validateServerName(name string) error {
	if len(name) > maxServerNameBytes || !serverNamePattern().MatchString(name) {
		return fmt.Errorf("invalid server name %q: expected at most %d letters and digits, with single '.', '_' or '-' between them",
			name, maxServerNameBytes)
	}
	return nil
}

// DeriveCommandName returns the default name of the server that command starts.
// Arguments that are files count by their absolute path, so that two projects'
// server.py do not share pins.
func DeriveCommandName(command []string) string {
	var label string
	identity := make([]string, len(command))
	for i, word := range command {
		identity[i] = word
		if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() {
			identity[i], _ = filepath.Abs(word) // the working directory exists, since Stat succeeded
		}
		base := strings.TrimSuffix(filepath.Base(word), ".exe")
		if label == "" && !launcherPattern().MatchString(base) && !strings.HasPrefix(word, "-") && !strings.ContainsAny(base, "= ") {
			label, _, _ = strings.Cut(base, "@") // a package's version
			label = strings.TrimSuffix(label, path.Ext(label))
		}
	}
	return formatServerName(label, identity)
}

// DeriveURLName returns the default name of the server at address.
func DeriveURLName(address *url.URL) string {
	return formatServerName(address.Hostname(), []string{address.Scheme, address.Host, address.Path, address.RawQuery})
}

// formatServerName joins a readable label and a hash of what identifies the server.
func formatServerName(label string, identity []string) string {
	const maxLabelBytes = 32
	label = nonAlphanumeric().ReplaceAllString(strings.ToLower(label), "-")
	label = strings.Trim(label[:min(len(label), maxLabelBytes)], "-")
	return strings.TrimPrefix(fmt.Sprintf("%s-%.4x", label, sha256.Sum256(fmt.Appendf(nil, "%q", identity))), "-")
}
